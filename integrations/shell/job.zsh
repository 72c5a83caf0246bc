# In zsh, a job that starts in a function loses its status at Ctrl-Z. One in a sourced file does not.
__tokcut_run() {
    if [[ ! -o monitor || ! -e /dev/fd/1 ]]; then
        "$__tokcut_binary" exec --alias -- "$@"
        return
    fi
    local __tokcut_file __tokcut_ended
    exec {__tokcut_file}< <(print -r -- 'exec {__tokcut_file}<&-
        "$__tokcut_binary" exec --alias -- "$@" && __tokcut_ended=0 || __tokcut_ended=$?')
    { source /dev/fd/$__tokcut_file "$@" } always { TRY_BLOCK_INTERRUPT=0 TRY_BLOCK_ERROR=0 }
    # Ctrl-C would leave `source` with status 1, so it is raised again out here.
    [[ -n $__tokcut_ended ]] || /bin/sh -c 'kill -INT $$'
    return $__tokcut_ended
}

# Nor has such a job any text. So for a line that starts with one of the functions, its name leads
# straight to tokcut, which knows it by TOKCUT_ALIAS.
__tokcut_before_line() {
    emulate -L zsh
    local name=${3%%[[:space:]]*}
    if [[ ${functions[$name]-} == *__tokcut_run* && $3 != *command* && -x $__tokcut_binary ]]; then
        export TOKCUT_ALIAS=$name
        disable -f -- $name
        hash -- $name=$__tokcut_binary
    fi
}

__tokcut_after_line() {
    emulate -L zsh
    if [[ -n ${TOKCUT_ALIAS-} ]]; then
        { enable -f -- $TOKCUT_ALIAS; unhash -- $TOKCUT_ALIAS } 2>/dev/null
        unset TOKCUT_ALIAS
    fi
}

# The user's own hooks run outside these two.
typeset -ga preexec_functions precmd_functions
preexec_functions=("${(@)preexec_functions:#__tokcut_before_line}" __tokcut_before_line)
precmd_functions=(__tokcut_after_line "${(@)precmd_functions:#__tokcut_after_line}")
