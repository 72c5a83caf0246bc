# shellcheck shell=bash
# Loaded into the bash or zsh that runs one Claude Code command.

__tokcut_binary=@TOKCUT@

# Makes each installed program a function that compacts what goes to the model. That is a plain
# file, so descriptor 9 is kept on it to tell it from a redirect.
__tokcut_wrap() {
    local __name
    for __name in "$@"; do
        if command -v "$__name" >/dev/null && ! typeset -f "$__name" >/dev/null; then
            exec 9>&1
            eval "function $__name {
                if [ /dev/fd/1 -ef /dev/fd/9 ] && __tokcut_knows $__name \"\$@\"
                then __tokcut_exec $__name \"\$@\" 9>&-
                else command $__name \"\$@\" 9>&-; fi
            }"
        fi
    done
}

# A function cannot see the rest of its pipeline, so it is told whether that may print secrets.
__tokcut_exec() {
    if [ -n "${__tokcut_secret_input-}" ] && [ -p /dev/stdin ]; then
        "$__tokcut_binary" exec --wired --secret -- "$@"
    else
        "$__tokcut_binary" exec --wired -- "$@"
    fi
}

__tokcut_knows() {
    "$__tokcut_binary" rewrite -- "$(printf '%q ' "$@")" >/dev/null 2>&1
}

__tokcut_any_alias() {
    local __name
    for __name in "$@"; do
        if alias "$__name" >/dev/null 2>&1; then return 0; fi
    done
    return 1
}

# Stands for tokcut in a rewritten line: __tokcut exec --wired [OPTION...] -- COMMAND...
# A function must run in this shell. Claude Code's own searches are compacted through a pipe.
__tokcut() {
    local -a __options
    __options=()
    while [ "$1" != -- ]; do
        __options+=("$1")
        shift
    done
    shift
    if [ ! -x "$__tokcut_binary" ]; then
        "$@"
    elif ! typeset -f "$1" >/dev/null; then
        "$__tokcut_binary" "${__options[@]}" -- "$@"
    elif [[ $1 == grep || $1 == find || $1 == rg ]]; then
        if [[ ${__options[*]} != *--as* ]]; then __options+=(--as "$(printf '%q ' "$@")"); fi
        "$@" | "$__tokcut_binary" filter "${__options[@]:2}"
        # shellcheck disable=SC2154 # zsh sets it.
        return "${PIPESTATUS[0]-${pipestatus[1]}}"
    else
        "$@"
    fi
}
