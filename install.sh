#!/bin/sh
# Installs tokcut, and wires the shells and agents that it finds. In a release archive it takes the
# program beside it, and in a checkout it builds one. Plain POSIX sh, for GNU and BSD tools alike.
set -eu

usage() {
    cat <<'END'
Usage: ./install.sh [OPTION...]

  --prefix DIR   install into DIR/bin and DIR/share (default: ~/.local)
  --binary FILE  install this program (default: the one beside this script, or else build one)
  --no-aliases   give shells no aliases, only tokcut on their PATH
  --no-agents    leave the agents alone
  --no-caveman   keep terse answers off, until tokcut caveman on
  --dry-run      show what would change, and change nothing; a checkout is still built
  --uninstall    undo it all; settings and the ledger are kept
END
}

fail() {
    printf 'install.sh: %s\n' "$1" >&2
    exit "${2:-1}"
}

here=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
prefix=${HOME:?HOME is not set}/.local
built='' dry_run='' uninstall='' init_options=''

while [ $# -gt 0 ]; do
    case $1 in
        --prefix=*) prefix=${1#*=} ;;
        --binary=*) built=${1#*=} ;;
        --prefix | --binary)
            case ${2-} in '' | -*) fail "$1 needs a path" 2 ;; esac
            if [ "$1" = --prefix ]; then prefix=$2; else built=$2; fi
            shift
            ;;
        --no-aliases | --no-agents | --no-caveman) init_options="$init_options $1" ;;
        --dry-run) dry_run=$1 ;;
        --uninstall) uninstall=$1 ;;
        -h | --help) usage && exit ;;
        *) fail "unknown option $1; see --help" 2 ;;
    esac
    shift
done

case $prefix in
    '') fail "--prefix needs a path" 2 ;;
    /*) ;;
    \~ | \~/*) prefix=$HOME${prefix#\~} ;;
    *) prefix=$PWD/$prefix ;;
esac
prefix=${prefix%/}
tokcut=$prefix/bin/tokcut
caveman=$prefix/bin/caveman
# The files under the prefix that `tokcut uninstall` is to remove.
manifest=$prefix/share/tokcut/installed

# Calls FUNCTION SOURCE DESTINATION for each completion script of PROGRAM.
each_completion() {
    "$1" "$here/completions/$2.bash" "$prefix/share/bash-completion/completions/$2"
    "$1" "$here/completions/_$2" "$prefix/share/zsh/site-functions/_$2"
    "$1" "$here/completions/$2.fish" "$prefix/share/fish/vendor_completions.d/$2.fish"
}

# Likewise for every file that comes with the program. Another tool's `caveman` keeps its own.
each_file() {
    each_completion "$1" tokcut
    if ! caveman_is_taken; then each_completion "$1" caveman; fi
    "$1" "$here/man/tokcut.1" "$prefix/share/man/man1/tokcut.1"
}

print_under_prefix() {
    printf '%s\n' "${2#"$prefix"/}"
}

# Says VERB PATH, and fails in a dry run, where the caller must not go on to do it.
will() {
    printf '%s%s %s\n' "${dry_run:+would }" "$1" "$2"
    [ -z "$dry_run" ]
}

# Renames into place, so a running tokcut is not disturbed.
put() {
    ! cmp -s "$1" "$2" || return 0
    will install "$2" || return 0
    if ! { mkdir -p "${2%/*}" && cp "$1" "$2.new" && chmod "${3:-644}" "$2.new" && mv -f "$2.new" "$2"; }; then
        rm -f "$2.new"
        fail "cannot write $2; choose another --prefix"
    fi
}

remove() {
    if [ -e "$2" ] || [ -L "$2" ]; then
        will delete "$2" || return 0
        rm -f "$2"
    fi
}

remove_with_folders() {
    [ -e "$2" ] || return 0
    remove "$@"
    [ -n "$dry_run" ] || rmdir "${2%/*}" "${2%/*/*}" 2>/dev/null || true
}

caveman_is_ours() {
    [ "$(readlink "$caveman")" = tokcut ]
}

caveman_is_taken() {
    { [ -e "$caveman" ] || [ -L "$caveman" ]; } && ! caveman_is_ours
}

# init PROGRAM [OPTION...]
init() {
    program=$1
    shift
    # shellcheck disable=SC2086 # Each is empty, or a list of plain options.
    "$program" init $init_options $dry_run $uninstall "$@"
}

# A dry run builds too, since only the program knows what it would wire.
build() {
    cargo=$(command -v cargo) || cargo=${CARGO_HOME:-$HOME/.cargo}/bin/cargo
    "$cargo" --version >/dev/null 2>&1 ||
        fail "building tokcut needs Rust 1.93 or later; install it from https://rustup.rs and run this again"
    echo "build $here"
    "$cargo" build --release --locked --manifest-path "$here/Cargo.toml" --target-dir "$target" \
        --config "$here/.cargo/config.toml" ||
        fail "the build failed, and nothing was installed"
}

if [ -n "$uninstall" ]; then
    [ -z "$init_options" ] || fail "--uninstall removes everything; for a part, use tokcut init TARGET --uninstall" 2
    if [ -x "$tokcut" ] && [ -f "$manifest" ]; then
        exec "$tokcut" uninstall ${dry_run:+"$dry_run"}
    elif [ -x "$tokcut" ]; then
        init "$tokcut" || fail "tokcut is kept until that is mended"
    else
        echo "$tokcut is not installed; was it put under another --prefix?"
    fi
    each_file remove_with_folders
    if caveman_is_ours; then remove '' "$caveman"; fi
    remove '' "$tokcut"
    remove '' "$manifest"
    [ -n "$dry_run" ] || rmdir "${manifest%/*}" 2>/dev/null || true
    exit
fi

if [ -z "$built" ] && { [ -f "$here/tokcut" ] || [ ! -f "$here/Cargo.toml" ]; }; then
    built=$here/tokcut
fi
if [ -z "$built" ]; then
    target=${CARGO_TARGET_DIR:-$here/target}
    built=$target/release/tokcut
    build
elif [ ! -f "$built" ] || [ ! -x "$built" ]; then
    fail "$built is not a program"
elif ! "$(dirname -- "$built")/${built##*/}" --version >/dev/null 2>&1; then
    fail "$built does not run on this machine ($(uname -sm)), and nothing was installed"
fi

put "$built" "$tokcut" 755
if caveman_is_taken; then
    echo "keep $caveman, which is not ours; use tokcut caveman instead"
elif ! caveman_is_ours && will link "$caveman"; then
    ln -s tokcut "$caveman"
fi
each_file put
listed=$(echo bin/caveman && each_file print_under_prefix)
if [ "$listed" != "$(cat "$manifest" 2>/dev/null)" ] && will write "$manifest"; then
    mkdir -p "${manifest%/*}"
    printf '%s\n' "$listed" >"$manifest"
fi

if [ -z "$dry_run" ]; then
    init "$tokcut"
else
    init "$(dirname -- "$built")/${built##*/}" --installed-at "$tokcut"
fi
