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
    if functions -q $name
        set -l file (functions --details $name)
        string match -q -- "$__fish_data_dir/functions/*" $file
        or string match -q -- 'embedded:*' $file
        or continue
        functions $name | string replace -r '^(\s*)command (.*\$argv)$' '$1__tokcut_run $2' | source
    else
        echo "function $name; __tokcut_run $name \$argv; end" | source
    end
end
set -e __tokcut_name

if status is-interactive
    $__tokcut_binary completions fish | source
    set -l link (string replace -r '[^/]*$' caveman -- $__tokcut_binary)
    if test -L $link; and string match -q tokcut -- (readlink $link)
        $__tokcut_binary completions fish caveman | source
    end
end
