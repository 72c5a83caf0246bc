# shellcheck shell=bash
# Read by bash through BASH_ENV, and by zsh from ~/.zshenv, before an agent's command and after
# its permission check. It runs the command with tokcut in front of the programs that it knows.

# Any other shell may be writing to a program, which must get the real output.
__tokcut_agent_started_this_shell() {
    local agent=@AGENT@ parent
    case $agent in
        codex)
            # Codex's outer shell only loads a snapshot, and then starts the real one.
            [[ -n ${CODEX_TOOL_CALL_ID-} && $1 != __CODEX_SNAPSHOT_* ]] || return 1
            if [[ -r /proc/$PPID/comm ]] && read -r parent <"/proc/$PPID/comm"; then
                [[ $parent == codex* ]]
            else
                __tokcut_leads_group
            fi
            ;;
        gemini) [[ $1 == 'shopt -u promptvars '* ]] ;;
        droid)
            # Droid's outer shell only watches over the real one.
            if [[ $0 == factory-execute-supervisor ]]; then export TOKCUT_AGENT_PID=$$; fi
            [[ $PPID == "${TOKCUT_AGENT_PID-}" && $0 != factory-execute-supervisor ]]
            ;;
        opencode | kilo) [[ $PPID == "${TOKCUT_AGENT_PID-}" ]] ;;
        pi) [[ $PPID == "${TOKCUT_AGENT_PID-}" ]] && __tokcut_leads_group ;;
        qwen) [[ -n ${QWEN_CODE-} ]] && __tokcut_leads_group ;;
        *) return 1 ;;
    esac
}

# An agent gives each of its commands a process group, so that it can end them.
__tokcut_leads_group() {
    kill -0 -- "-$$" 2>/dev/null
}

# A function must still run in place of the program of its name.
__tokcut_rewrite() {
    local functions
    if [[ -n ${ZSH_VERSION-} ]]; then functions=$(typeset +f); else functions=$(compgen -A function); fi
    printf %s "$1" | @TOKCUT@ hook @AGENT@-shell "$functions"
}

__tokcut_line=${BASH_EXECUTION_STRING-${ZSH_EXECUTION_STRING-}}
__tokcut_users_file=${TOKCUT_USER_BASH_ENV-}
if [[ -n $__tokcut_line ]] && __tokcut_agent_started_this_shell "$__tokcut_line"; then
    unset BASH_ENV TOKCUT_ZSHENV TOKCUT_AGENT_PID TOKCUT_USER_BASH_ENV
    if [[ -n $__tokcut_users_file ]]; then export BASH_ENV=$__tokcut_users_file; fi
else
    __tokcut_line=
fi
if [[ -z ${ZSH_VERSION-} && -r $__tokcut_users_file ]]; then
    # shellcheck disable=SC1090 # It is the user's.
    . "$__tokcut_users_file"
fi
if [[ -n $__tokcut_line ]]; then
    __tokcut_line=$(__tokcut_rewrite "$__tokcut_line" 2>/dev/null) || __tokcut_line=
fi
unset -f __tokcut_agent_started_this_shell __tokcut_leads_group __tokcut_rewrite

if [[ -z $__tokcut_line ]]; then
    unset __tokcut_line __tokcut_users_file
elif [[ -n ${ZSH_VERSION-} && $- == *l* ]]; then
    exec "$ZSH_ARGZERO" -lc "$__tokcut_line"
elif [[ -n ${ZSH_VERSION-} ]]; then
    exec "$ZSH_ARGZERO" -c "$__tokcut_line"
elif shopt -q login_shell || [[ -n $__tokcut_users_file ]]; then
    # A new bash would lack what the startup files defined, or run them twice.
    eval "$__tokcut_line"
    exit
else
    # Unlike `eval`, this keeps the wording of the shell's own error messages.
    exec "$BASH" --norc -c "$__tokcut_line" "$0"
fi
