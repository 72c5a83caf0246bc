# shellcheck shell=bash
# For bash and zsh. Functions rather than aliases, so that the user's aliases expand into them
# and completion stays as it is. A function of the user's own is left alone.

__tokcut_binary=@TOKCUT@

# zsh has its own in job.zsh.
if [ -z "${ZSH_VERSION-}" ]; then
    # bash names a job after the last command outside a trap. So the function is called again, as
    # it was typed, and the trap before that call does the work.
    __tokcut_run() {
        if [ -n "${__tokcut_ended-}" ]; then return "$__tokcut_ended"; fi
        # Inside a trap ours does not fire, and with -T it would displace the user's. A copy of the
        # function under another name would call something else.
        if [[ -n ${__tokcut_call-} || $- != *m* || $- == *T* || ${FUNCNAME[1]} != "$1" ]]; then
            "$__tokcut_binary" exec --alias -- "$@"
            return
        fi
        local __tokcut_call=$1 __tokcut_ended __tokcut_word __tokcut_aliases=-u
        for __tokcut_word in "${@:2}"; do
            printf -v __tokcut_call '%s %q' "$__tokcut_call" "$__tokcut_word"
        done
        if shopt -q expand_aliases; then __tokcut_aliases=-s; fi
        shopt -u expand_aliases
        eval "shopt $__tokcut_aliases expand_aliases; trap '
            trap - DEBUG
            \"\$__tokcut_binary\" exec --alias -- \"\$@\" && __tokcut_ended=0 || __tokcut_ended=\$?
        ' DEBUG; $__tokcut_call" && __tokcut_ended=0 || __tokcut_ended=$?
        trap - DEBUG
        return "$__tokcut_ended"
    }
fi

# Only a program that is there has a function, so that `command -v` tells the truth. This runs again
# before each prompt, since activating an environment may bring a program or take it away.
__tokcut_follow_path() {
    local __tokcut_status=$? __tokcut_name __tokcut_before=$__tokcut_found __tokcut_find='type -P'
    if [ -n "${ZSH_VERSION-}" ]; then
        __tokcut_find='whence -p'
        # Or it would hold on to what it finds, and miss a program that is installed later.
        setopt local_options no_hash_cmds
    fi
    __tokcut_found=' '
    # shellcheck disable=SC2043
    for __tokcut_name in @NAMES@; do
        if eval "$__tokcut_find $__tokcut_name" >/dev/null; then
            __tokcut_found="$__tokcut_found$__tokcut_name "
            [[ $__tokcut_before == *" $__tokcut_name "* ]] || __tokcut_define "$__tokcut_name"
        elif [[ $__tokcut_before == *" $__tokcut_name "* && $(typeset -f "$__tokcut_name") == *__tokcut_run* ]]; then
            unset -f "$__tokcut_name"
        fi
    done
    # The next hook of the prompt may show it.
    [ -n "${ZSH_VERSION-}" ] || return "$__tokcut_status"
}

__tokcut_define() {
    typeset -f "$1" >/dev/null || eval "function $1 {
        if [ -n \"\${__tokcut_ended-}\" ] || { [ -t 1 ] && [ -x \"\${__tokcut_binary-}\" ]; }
        then __tokcut_run $1 \"\$@\"
        else command $1 \"\$@\"; fi
    }"
}

# Claude Code copies the startup file's functions, which would displace those of the plugin.
if [ -z "${CLAUDECODE-}" ] || [ -t 0 ]; then
    __tokcut_found=' '
    __tokcut_follow_path
    if [ -n "${ZSH_VERSION-}" ]; then
        [[ ${precmd_functions[*]-} == *__tokcut_follow_path* ]] || precmd_functions+=(__tokcut_follow_path)
    elif [[ $- == *i* && ${PROMPT_COMMAND[*]-} != *__tokcut_follow_path* ]]; then
        # The variable may be read-only, or be exported to shells that lack the function.
        # shellcheck disable=SC2016
        printf -v PROMPT_COMMAND '%s${__tokcut_found+__tokcut_follow_path}' \
            "${PROMPT_COMMAND:+$PROMPT_COMMAND$'\n'}" 2>/dev/null || true
    fi
fi

# The completions of tokcut, and of the `caveman` link beside it, load on the first Tab.
if [ -z "${ZSH_VERSION-}" ]; then
    # Status 124 makes bash try again with what was loaded.
    __tokcut_complete() {
        [ -x "$__tokcut_binary" ] && eval "$("$__tokcut_binary" completions bash "${1##*/}")" && return 124
    }
    complete -F __tokcut_complete tokcut
    if [ "${__tokcut_binary%/*}/caveman" -ef "$__tokcut_binary" ]; then complete -F __tokcut_complete caveman; fi
elif typeset -f compdef >/dev/null; then
    # shellcheck disable=SC2154 # zsh sets `service` to the name that is being completed.
    __tokcut_complete() {
        [ -x "$__tokcut_binary" ] && eval "$("$__tokcut_binary" completions zsh "$service")" && "_$service" "$@"
    }
    compdef __tokcut_complete tokcut
    if [ "${__tokcut_binary%/*}/caveman" -ef "$__tokcut_binary" ]; then compdef __tokcut_complete caveman; fi
fi
