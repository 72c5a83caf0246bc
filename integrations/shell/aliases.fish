# A function or alias of the user's own is left alone. One that ships with fish, such as ls, adds
# flags for colour, so it stays and only its call of the program is changed.

set -g __tokcut_binary @TOKCUT@

function __tokcut_run
    if isatty stdout; and test -x "$__tokcut_binary"
        # A job shows its source text, so that is spelled out.
        eval (string escape -- $__tokcut_binary exec --alias -- $argv)
    else
        command $argv
    end
end

for __tokcut_name in @NAMES@
    set -l name $__tokcut_name
    functions -q $name; or continue
    set -l file (functions --details $name)
    string match -q -- "$__fish_data_dir/functions/*" $file
    or string match -q -- 'embedded:*' $file
    or continue
    functions $name | string replace -r '^(\s*)command (.*\$argv)$' '$1__tokcut_run $2' | source
end
set -e __tokcut_name

# Only a program that is there has a function, so that `type` tells the truth. Activating an
# environment may bring a program or take it away.
function __tokcut_follow_path --on-variable PATH --on-event fish_prompt
    set -l before $__tokcut_found
    set -g __tokcut_found
    for name in @NAMES@
        if command -q $name
            set -a __tokcut_found $name
            contains -- $name $before; or functions -q $name
            or echo "function $name; __tokcut_run $name \$argv; end" | source
        else if contains -- $name $before; and functions $name | string match -q "*__tokcut_run $name *"
            functions -e $name
        end
    end
end
__tokcut_follow_path

if status is-interactive
    $__tokcut_binary completions fish | source
    set -l link (string replace -r '[^/]*$' caveman -- $__tokcut_binary)
    if test -L $link; and string match -q tokcut -- (readlink $link)
        $__tokcut_binary completions fish caveman | source
    end
end
