# shellcheck shell=sh
# Installs the pinned tools of the scripts in this folder, into target/tools. Source it from the
# repository's root.

tools=$PWD/target/tools

# from_pypi PACKAGE==VERSION...: puts their programs on PATH.
from_pypi() {
    [ -x "$tools/python/bin/pip" ] || python3 -m venv "$tools/python"
    "$tools/python/bin/pip" install --quiet --disable-pip-version-check "$@"
    PATH=$tools/python/bin:$PATH
}

# from_conda PACKAGE=VERSION [ARGUMENT...]: installs it into $tools/PACKAGE=VERSION.
from_conda() {
    [ ! -d "$tools/$1/conda-meta" ] || return 0
    if ! command -v micromamba >/dev/null; then
        echo "install $1, or micromamba so that it can be fetched from conda-forge" >&2
        return 1
    fi
    micromamba create --yes --prefix "$tools/$1" --override-channels -c conda-forge "$@" >/dev/null
}

# need PROGRAM VERSION: one that is on PATH already is used as it is.
need() {
    command -v "$1" >/dev/null && return
    from_conda "$1=$2" && PATH=$PATH:$tools/$1=$2/bin
}

step() {
    printf '\n== %s\n' "$*"
    "$@"
}

sha256() {
    if command -v sha256sum >/dev/null; then sha256sum "$@"; else shasum -a 256 "$@"; fi
}

host_target() {
    rustc -vV | sed -n 's/^host: //p'
}
