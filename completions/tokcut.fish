# Print an optspec for argparse to handle cmd's options that are independent of any subcommand.
function __fish_tokcut_global_optspecs
    string join \n h/help V/version
end

function __fish_tokcut_needs_command
    # Figure out if the current invocation already has a command.
    set -l cmd (commandline -opc)
    set -e cmd[1]
    argparse -s (__fish_tokcut_global_optspecs) -- $cmd 2>/dev/null
    or return
    if set -q argv[1]
        # Also print the command, so this can be used to figure out what it is.
        echo $argv[1]
        return 1
    end
    return 0
end

function __fish_tokcut_using_subcommand
    set -l cmd (__fish_tokcut_needs_command)
    test -z "$cmd"
    and return 1
    contains -- $cmd[1] $argv
end

complete -c tokcut -n "__fish_tokcut_needs_command" -s h -l help -d 'Print help'
complete -c tokcut -n "__fish_tokcut_needs_command" -s V -l version -d 'Print version'
complete -c tokcut -n "__fish_tokcut_needs_command" -f -a "exec" -d 'Run a command and print its output in compact form'
complete -c tokcut -n "__fish_tokcut_needs_command" -f -a "filter" -d 'Compact standard input as if a command had printed it'
complete -c tokcut -n "__fish_tokcut_needs_command" -f -a "raw" -d 'Show the whole output of a command whose lines were cut'
complete -c tokcut -n "__fish_tokcut_needs_command" -f -a "rewrite" -d 'Print a shell line with its known commands wrapped; exit 1 if there are none'
complete -c tokcut -n "__fish_tokcut_needs_command" -f -a "filters" -d 'List, inspect, test and trust filters'
complete -c tokcut -n "__fish_tokcut_needs_command" -f -a "init" -d 'Wire tokcut into coding agents and shells'
complete -c tokcut -n "__fish_tokcut_needs_command" -f -a "uninstall" -d 'Take all the wiring out, and delete saved output and what install.sh installed'
complete -c tokcut -n "__fish_tokcut_needs_command" -f -a "doctor" -d 'Show what is wired, try it, and name the fix for what fails'
complete -c tokcut -n "__fish_tokcut_needs_command" -f -a "hook" -d 'Answer an agent\'s or a shell\'s call; `tokcut init` sets these up'
complete -c tokcut -n "__fish_tokcut_needs_command" -f -a "caveman" -d 'Make agents answer tersely'
complete -c tokcut -n "__fish_tokcut_needs_command" -f -a "gain" -d 'Show the tokens that compaction has saved'
complete -c tokcut -n "__fish_tokcut_needs_command" -f -a "discover" -d 'Replay the history of Claude Code, Codex and Hermes, to show what tokcut would have saved'
complete -c tokcut -n "__fish_tokcut_needs_command" -f -a "session" -d 'List recent conversations, and how much of each went through tokcut'
complete -c tokcut -n "__fish_tokcut_needs_command" -f -a "completions" -d 'Print the completion script for a shell'
complete -c tokcut -n "__fish_tokcut_needs_command" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c tokcut -n "__fish_tokcut_using_subcommand exec" -l as -d 'Use the filter of this other command' -r
complete -c tokcut -n "__fish_tokcut_using_subcommand exec" -l reader -d 'Run it as it is if its output no longer leads there' -r
complete -c tokcut -n "__fish_tokcut_using_subcommand exec" -l part -d 'Share one budget with the other commands of a line: this is the Kth of N, with + in a loop' -r
complete -c tokcut -n "__fish_tokcut_using_subcommand exec" -l pty -d 'Run it under a PTY, whatever its filter asks for'
complete -c tokcut -n "__fish_tokcut_using_subcommand exec" -l pipe -d 'Give it a pipe instead of a PTY'
complete -c tokcut -n "__fish_tokcut_using_subcommand exec" -l raw -d 'Run it as it is, with no wrapping and no filter'
complete -c tokcut -n "__fish_tokcut_using_subcommand exec" -l wired -d 'A hook put tokcut here: add no terminal for the user\'s code, and keep an unknown program\'s text'
complete -c tokcut -n "__fish_tokcut_using_subcommand exec" -l alias -d 'A shell alias runs it: at a person\'s terminal, leave it alone unless it has a view'
complete -c tokcut -n "__fish_tokcut_using_subcommand exec" -l name-reader -d 'Only print a name for where the line\'s output leads, for a later `--reader`'
complete -c tokcut -n "__fish_tokcut_using_subcommand exec" -l secret -d 'The output may hold secrets, so save none of it'
complete -c tokcut -n "__fish_tokcut_using_subcommand exec" -l relay -d 'Pass the bytes on unfiltered; `filters record` reads them this way'
complete -c tokcut -n "__fish_tokcut_using_subcommand exec" -s h -l help -d 'Print help'
complete -c tokcut -n "__fish_tokcut_using_subcommand filter" -l as -d 'The command whose filter to use [default: the generic filter]' -r
complete -c tokcut -n "__fish_tokcut_using_subcommand filter" -l status -d 'The status that the command ended with; `filter` itself still exits 0' -r
complete -c tokcut -n "__fish_tokcut_using_subcommand filter" -l part -d 'Share one budget with the other commands of a line: this is the Kth of N, with + in a loop' -r
complete -c tokcut -n "__fish_tokcut_using_subcommand filter" -l if-known -d 'Take CMD as a shell line, and give a filter only text that its command is sure to have printed'
complete -c tokcut -n "__fish_tokcut_using_subcommand filter" -l secret -d 'The output may hold secrets, so save none of it'
complete -c tokcut -n "__fish_tokcut_using_subcommand filter" -s h -l help -d 'Print help'
complete -c tokcut -n "__fish_tokcut_using_subcommand raw" -l lines -d 'Only these lines, counted from 1: A-B, A-, -B or A' -r
complete -c tokcut -n "__fish_tokcut_using_subcommand raw" -l grep -d 'Only lines that match, each with its number' -r
complete -c tokcut -n "__fish_tokcut_using_subcommand raw" -l only -d 'Only the lines of one failing test, file or folder, by a name that the output listed' -r
complete -c tokcut -n "__fish_tokcut_using_subcommand raw" -l cut -d 'Only the lines that were cut'
complete -c tokcut -n "__fish_tokcut_using_subcommand raw" -l bytes -d 'The bytes as they came, with their escapes and redraws'
complete -c tokcut -n "__fish_tokcut_using_subcommand raw" -s h -l help -d 'Print help'
complete -c tokcut -n "__fish_tokcut_using_subcommand rewrite" -l program -d 'Shell text to insert in place of `tokcut`, such as its absolute path' -r
complete -c tokcut -n "__fish_tokcut_using_subcommand rewrite" -s h -l help -d 'Print help'
complete -c tokcut -n "__fish_tokcut_using_subcommand filters; and not __fish_seen_subcommand_from list which show explain test record trust help" -s h -l help -d 'Print help'
complete -c tokcut -n "__fish_tokcut_using_subcommand filters; and not __fish_seen_subcommand_from list which show explain test record trust help" -f -a "list" -d 'List every filter with its commands'
complete -c tokcut -n "__fish_tokcut_using_subcommand filters; and not __fish_seen_subcommand_from list which show explain test record trust help" -f -a "which" -d 'Say which filter a command gets, and how it is run'
complete -c tokcut -n "__fish_tokcut_using_subcommand filters; and not __fish_seen_subcommand_from list which show explain test record trust help" -f -a "show" -d 'Print a filter\'s file'
complete -c tokcut -n "__fish_tokcut_using_subcommand filters; and not __fish_seen_subcommand_from list which show explain test record trust help" -f -a "explain" -d 'Print each line of some output with what became of it, and the rule that did it'
complete -c tokcut -n "__fish_tokcut_using_subcommand filters; and not __fish_seen_subcommand_from list which show explain test record trust help" -f -a "test" -d 'Check your filters, and run recorded cases through them'
complete -c tokcut -n "__fish_tokcut_using_subcommand filters; and not __fish_seen_subcommand_from list which show explain test record trust help" -f -a "record" -d 'Run a command and save what it prints as a case'
complete -c tokcut -n "__fish_tokcut_using_subcommand filters; and not __fish_seen_subcommand_from list which show explain test record trust help" -f -a "trust" -d 'Use this project\'s .tokcut/filters, until their content changes'
complete -c tokcut -n "__fish_tokcut_using_subcommand filters; and not __fish_seen_subcommand_from list which show explain test record trust help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c tokcut -n "__fish_tokcut_using_subcommand filters; and __fish_seen_subcommand_from list" -l all -d 'Also the parts that filters share, and the files that say what a command does in a line'
complete -c tokcut -n "__fish_tokcut_using_subcommand filters; and __fish_seen_subcommand_from list" -s h -l help -d 'Print help'
complete -c tokcut -n "__fish_tokcut_using_subcommand filters; and __fish_seen_subcommand_from which" -s h -l help -d 'Print help'
complete -c tokcut -n "__fish_tokcut_using_subcommand filters; and __fish_seen_subcommand_from show" -l expand -d 'Under each `use`, print the file that it names, as a comment'
complete -c tokcut -n "__fish_tokcut_using_subcommand filters; and __fish_seen_subcommand_from show" -s h -l help -d 'Print help'
complete -c tokcut -n "__fish_tokcut_using_subcommand filters; and __fish_seen_subcommand_from explain" -l as -d 'The command whose filter to use on standard input [default: the generic filter]' -r
complete -c tokcut -n "__fish_tokcut_using_subcommand filters; and __fish_seen_subcommand_from explain" -l status -d 'The exit status of the command that printed the input' -r
complete -c tokcut -n "__fish_tokcut_using_subcommand filters; and __fish_seen_subcommand_from explain" -s h -l help -d 'Print help'
complete -c tokcut -n "__fish_tokcut_using_subcommand filters; and __fish_seen_subcommand_from test" -l update -d 'Accept the new output of each case that still keeps its facts'
complete -c tokcut -n "__fish_tokcut_using_subcommand filters; and __fish_seen_subcommand_from test" -s h -l help -d 'Print help'
complete -c tokcut -n "__fish_tokcut_using_subcommand filters; and __fish_seen_subcommand_from record" -l keep -d 'Text that the compact output must always hold' -r
complete -c tokcut -n "__fish_tokcut_using_subcommand filters; and __fish_seen_subcommand_from record" -l source -d 'The tool and its version' -r
complete -c tokcut -n "__fish_tokcut_using_subcommand filters; and __fish_seen_subcommand_from record" -l piped -d 'Only measure what the command prints to a pipe, which the case may then never exceed'
complete -c tokcut -n "__fish_tokcut_using_subcommand filters; and __fish_seen_subcommand_from record" -l view -d 'Record for the view that a person gets at a terminal'
complete -c tokcut -n "__fish_tokcut_using_subcommand filters; and __fish_seen_subcommand_from record" -s h -l help -d 'Print help'
complete -c tokcut -n "__fish_tokcut_using_subcommand filters; and __fish_seen_subcommand_from trust" -l revoke -d 'Stop using them'
complete -c tokcut -n "__fish_tokcut_using_subcommand filters; and __fish_seen_subcommand_from trust" -s h -l help -d 'Print help'
complete -c tokcut -n "__fish_tokcut_using_subcommand filters; and __fish_seen_subcommand_from help" -f -a "list" -d 'List every filter with its commands'
complete -c tokcut -n "__fish_tokcut_using_subcommand filters; and __fish_seen_subcommand_from help" -f -a "which" -d 'Say which filter a command gets, and how it is run'
complete -c tokcut -n "__fish_tokcut_using_subcommand filters; and __fish_seen_subcommand_from help" -f -a "show" -d 'Print a filter\'s file'
complete -c tokcut -n "__fish_tokcut_using_subcommand filters; and __fish_seen_subcommand_from help" -f -a "explain" -d 'Print each line of some output with what became of it, and the rule that did it'
complete -c tokcut -n "__fish_tokcut_using_subcommand filters; and __fish_seen_subcommand_from help" -f -a "test" -d 'Check your filters, and run recorded cases through them'
complete -c tokcut -n "__fish_tokcut_using_subcommand filters; and __fish_seen_subcommand_from help" -f -a "record" -d 'Run a command and save what it prints as a case'
complete -c tokcut -n "__fish_tokcut_using_subcommand filters; and __fish_seen_subcommand_from help" -f -a "trust" -d 'Use this project\'s .tokcut/filters, until their content changes'
complete -c tokcut -n "__fish_tokcut_using_subcommand filters; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c tokcut -n "__fish_tokcut_using_subcommand init" -l agent -d 'Another way to name a target' -r -f -a "claude\t''
hermes\t''
codex\t''
copilot\t''
gemini\t''
opencode\t''
pi\t''
qwen\t''
kilo\t''
cline\t''
droid\t''
vibe\t''
bash\t''
zsh\t''
fish\t''
other\t''"
complete -c tokcut -n "__fish_tokcut_using_subcommand init" -l installed-at -d 'The path at which install.sh would have put the program' -r -F
complete -c tokcut -n "__fish_tokcut_using_subcommand init" -l all -d 'Wire all that are found, also those that were left out or uninstalled before'
complete -c tokcut -n "__fish_tokcut_using_subcommand init" -l dry-run -d 'Show what would change, and change nothing'
complete -c tokcut -n "__fish_tokcut_using_subcommand init" -l uninstall -d 'Take the wiring out again'
complete -c tokcut -n "__fish_tokcut_using_subcommand init" -l no-aliases -d 'Give shells no aliases, only tokcut on their PATH'
complete -c tokcut -n "__fish_tokcut_using_subcommand init" -l no-agents -d 'Leave the agents alone'
complete -c tokcut -n "__fish_tokcut_using_subcommand init" -l no-caveman -d 'Keep tokcut\'s terse answers off in every agent, until `tokcut caveman on`'
complete -c tokcut -n "__fish_tokcut_using_subcommand init" -s h -l help -d 'Print help'
complete -c tokcut -n "__fish_tokcut_using_subcommand uninstall" -l dry-run -d 'Show what would change, and change nothing'
complete -c tokcut -n "__fish_tokcut_using_subcommand uninstall" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c tokcut -n "__fish_tokcut_using_subcommand doctor" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c tokcut -n "__fish_tokcut_using_subcommand hook" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c tokcut -n "__fish_tokcut_using_subcommand caveman; and not __fish_seen_subcommand_from on off status rules compress lite full ultra wenyan-lite wenyan-full wenyan-ultra help" -s h -l help -d 'Print help'
complete -c tokcut -n "__fish_tokcut_using_subcommand caveman; and not __fish_seen_subcommand_from on off status rules compress lite full ultra wenyan-lite wenyan-full wenyan-ultra help" -s V -l version -d 'Print version'
complete -c tokcut -n "__fish_tokcut_using_subcommand caveman; and not __fish_seen_subcommand_from on off status rules compress lite full ultra wenyan-lite wenyan-full wenyan-ultra help" -f -a "on" -d 'Turn terse answers on; a level\'s name alone does that too'
complete -c tokcut -n "__fish_tokcut_using_subcommand caveman; and not __fish_seen_subcommand_from on off status rules compress lite full ultra wenyan-lite wenyan-full wenyan-ultra help" -f -a "off" -d 'Turn terse answers off'
complete -c tokcut -n "__fish_tokcut_using_subcommand caveman; and not __fish_seen_subcommand_from on off status rules compress lite full ultra wenyan-lite wenyan-full wenyan-ultra help" -f -a "status" -d 'Show the mode and where it comes from'
complete -c tokcut -n "__fish_tokcut_using_subcommand caveman; and not __fish_seen_subcommand_from on off status rules compress lite full ultra wenyan-lite wenyan-full wenyan-ultra help" -f -a "rules" -d 'Print the rules that agents are given'
complete -c tokcut -n "__fish_tokcut_using_subcommand caveman; and not __fish_seen_subcommand_from on off status rules compress lite full ultra wenyan-lite wenyan-full wenyan-ultra help" -f -a "compress" -d 'Have a model shorten the prose of a Markdown memory file'
complete -c tokcut -n "__fish_tokcut_using_subcommand caveman; and not __fish_seen_subcommand_from on off status rules compress lite full ultra wenyan-lite wenyan-full wenyan-ultra help" -f -a "lite" -d 'Whole sentences without filler'
complete -c tokcut -n "__fish_tokcut_using_subcommand caveman; and not __fish_seen_subcommand_from on off status rules compress lite full ultra wenyan-lite wenyan-full wenyan-ultra help" -f -a "full" -d 'Fragments without articles'
complete -c tokcut -n "__fish_tokcut_using_subcommand caveman; and not __fish_seen_subcommand_from on off status rules compress lite full ultra wenyan-lite wenyan-full wenyan-ultra help" -f -a "ultra" -d 'The fewest words that keep every fact'
complete -c tokcut -n "__fish_tokcut_using_subcommand caveman; and not __fish_seen_subcommand_from on off status rules compress lite full ultra wenyan-lite wenyan-full wenyan-ultra help" -f -a "wenyan-lite" -d 'Plain Chinese with a classical turn'
complete -c tokcut -n "__fish_tokcut_using_subcommand caveman; and not __fish_seen_subcommand_from on off status rules compress lite full ultra wenyan-lite wenyan-full wenyan-ultra help" -f -a "wenyan-full" -d 'Classical Chinese'
complete -c tokcut -n "__fish_tokcut_using_subcommand caveman; and not __fish_seen_subcommand_from on off status rules compress lite full ultra wenyan-lite wenyan-full wenyan-ultra help" -f -a "wenyan-ultra" -d 'Classical Chinese at its barest'
complete -c tokcut -n "__fish_tokcut_using_subcommand caveman; and not __fish_seen_subcommand_from on off status rules compress lite full ultra wenyan-lite wenyan-full wenyan-ultra help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c tokcut -n "__fish_tokcut_using_subcommand caveman; and __fish_seen_subcommand_from on" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c tokcut -n "__fish_tokcut_using_subcommand caveman; and __fish_seen_subcommand_from off" -s h -l help -d 'Print help'
complete -c tokcut -n "__fish_tokcut_using_subcommand caveman; and __fish_seen_subcommand_from status" -s h -l help -d 'Print help'
complete -c tokcut -n "__fish_tokcut_using_subcommand caveman; and __fish_seen_subcommand_from rules" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c tokcut -n "__fish_tokcut_using_subcommand caveman; and __fish_seen_subcommand_from compress" -l accept -d 'Write these proposals of the last run, without asking the model again' -r
complete -c tokcut -n "__fish_tokcut_using_subcommand caveman; and __fish_seen_subcommand_from compress" -l dry-run -d 'Ask the model, show the diff and write nothing'
complete -c tokcut -n "__fish_tokcut_using_subcommand caveman; and __fish_seen_subcommand_from compress" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c tokcut -n "__fish_tokcut_using_subcommand caveman; and __fish_seen_subcommand_from lite" -s h -l help -d 'Print help'
complete -c tokcut -n "__fish_tokcut_using_subcommand caveman; and __fish_seen_subcommand_from full" -s h -l help -d 'Print help'
complete -c tokcut -n "__fish_tokcut_using_subcommand caveman; and __fish_seen_subcommand_from ultra" -s h -l help -d 'Print help'
complete -c tokcut -n "__fish_tokcut_using_subcommand caveman; and __fish_seen_subcommand_from wenyan-lite" -s h -l help -d 'Print help'
complete -c tokcut -n "__fish_tokcut_using_subcommand caveman; and __fish_seen_subcommand_from wenyan-full" -s h -l help -d 'Print help'
complete -c tokcut -n "__fish_tokcut_using_subcommand caveman; and __fish_seen_subcommand_from wenyan-ultra" -s h -l help -d 'Print help'
complete -c tokcut -n "__fish_tokcut_using_subcommand caveman; and __fish_seen_subcommand_from help" -f -a "on" -d 'Turn terse answers on; a level\'s name alone does that too'
complete -c tokcut -n "__fish_tokcut_using_subcommand caveman; and __fish_seen_subcommand_from help" -f -a "off" -d 'Turn terse answers off'
complete -c tokcut -n "__fish_tokcut_using_subcommand caveman; and __fish_seen_subcommand_from help" -f -a "status" -d 'Show the mode and where it comes from'
complete -c tokcut -n "__fish_tokcut_using_subcommand caveman; and __fish_seen_subcommand_from help" -f -a "rules" -d 'Print the rules that agents are given'
complete -c tokcut -n "__fish_tokcut_using_subcommand caveman; and __fish_seen_subcommand_from help" -f -a "compress" -d 'Have a model shorten the prose of a Markdown memory file'
complete -c tokcut -n "__fish_tokcut_using_subcommand caveman; and __fish_seen_subcommand_from help" -f -a "lite" -d 'Whole sentences without filler'
complete -c tokcut -n "__fish_tokcut_using_subcommand caveman; and __fish_seen_subcommand_from help" -f -a "full" -d 'Fragments without articles'
complete -c tokcut -n "__fish_tokcut_using_subcommand caveman; and __fish_seen_subcommand_from help" -f -a "ultra" -d 'The fewest words that keep every fact'
complete -c tokcut -n "__fish_tokcut_using_subcommand caveman; and __fish_seen_subcommand_from help" -f -a "wenyan-lite" -d 'Plain Chinese with a classical turn'
complete -c tokcut -n "__fish_tokcut_using_subcommand caveman; and __fish_seen_subcommand_from help" -f -a "wenyan-full" -d 'Classical Chinese'
complete -c tokcut -n "__fish_tokcut_using_subcommand caveman; and __fish_seen_subcommand_from help" -f -a "wenyan-ultra" -d 'Classical Chinese at its barest'
complete -c tokcut -n "__fish_tokcut_using_subcommand caveman; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c tokcut -n "__fish_tokcut_using_subcommand gain" -l since -d 'Start here: a local date (2026-01-31), or a time ago (12h, 7d, 2w, 3mo; a bare number is days)' -r
complete -c tokcut -n "__fish_tokcut_using_subcommand gain" -s p -l project -d 'Only this project, or the one that holds DIR' -r -F
complete -c tokcut -n "__fish_tokcut_using_subcommand gain" -s f -l format -d 'How to print the report' -r -f -a "text\t''
json\t''
csv\t''"
complete -c tokcut -n "__fish_tokcut_using_subcommand gain" -s g -l graph -d 'A bar for each day, from the first with a run in the last 30'
complete -c tokcut -n "__fish_tokcut_using_subcommand gain" -s d -l daily -d 'A row for each local day'
complete -c tokcut -n "__fish_tokcut_using_subcommand gain" -s w -l weekly -d 'A row for each ISO week'
complete -c tokcut -n "__fish_tokcut_using_subcommand gain" -s m -l monthly -d 'A row for each month'
complete -c tokcut -n "__fish_tokcut_using_subcommand gain" -s H -l history -d 'The last 20 runs and recalls'
complete -c tokcut -n "__fish_tokcut_using_subcommand gain" -s a -l all -d 'Commands, days, weeks and months, with no row left out'
complete -c tokcut -n "__fish_tokcut_using_subcommand gain" -l reset -d 'Start again from zero, keeping the old ledger until the next reset'
complete -c tokcut -n "__fish_tokcut_using_subcommand gain" -s h -l help -d 'Print help'
complete -c tokcut -n "__fish_tokcut_using_subcommand discover" -l since -d 'Start here: a local date (2026-01-31), or a time ago (12h, 7d, 2w, 3mo; a bare number is days)' -r
complete -c tokcut -n "__fish_tokcut_using_subcommand discover" -s p -l project -d 'Only this project, or the one that holds DIR' -r -F
complete -c tokcut -n "__fish_tokcut_using_subcommand discover" -s f -l format -d 'How to print the report' -r -f -a "text\t''
json\t''"
complete -c tokcut -n "__fish_tokcut_using_subcommand discover" -s a -l all -d 'All of the history, not just 30 days, with no row left out'
complete -c tokcut -n "__fish_tokcut_using_subcommand discover" -s h -l help -d 'Print help'
complete -c tokcut -n "__fish_tokcut_using_subcommand session" -l since -d 'Start here: a local date (2026-01-31), or a time ago (12h, 7d, 2w, 3mo; a bare number is days)' -r
complete -c tokcut -n "__fish_tokcut_using_subcommand session" -s p -l project -d 'Only this project, or the one that holds DIR' -r -F
complete -c tokcut -n "__fish_tokcut_using_subcommand session" -s f -l format -d 'How to print the report' -r -f -a "text\t''
json\t''"
complete -c tokcut -n "__fish_tokcut_using_subcommand session" -s a -l all -d 'All of the history, not just 30 days, with no row left out'
complete -c tokcut -n "__fish_tokcut_using_subcommand session" -s h -l help -d 'Print help'
complete -c tokcut -n "__fish_tokcut_using_subcommand completions" -s h -l help -d 'Print help'
complete -c tokcut -n "__fish_tokcut_using_subcommand help; and not __fish_seen_subcommand_from exec filter raw rewrite filters init uninstall doctor hook caveman gain discover session completions help" -f -a "exec" -d 'Run a command and print its output in compact form'
complete -c tokcut -n "__fish_tokcut_using_subcommand help; and not __fish_seen_subcommand_from exec filter raw rewrite filters init uninstall doctor hook caveman gain discover session completions help" -f -a "filter" -d 'Compact standard input as if a command had printed it'
complete -c tokcut -n "__fish_tokcut_using_subcommand help; and not __fish_seen_subcommand_from exec filter raw rewrite filters init uninstall doctor hook caveman gain discover session completions help" -f -a "raw" -d 'Show the whole output of a command whose lines were cut'
complete -c tokcut -n "__fish_tokcut_using_subcommand help; and not __fish_seen_subcommand_from exec filter raw rewrite filters init uninstall doctor hook caveman gain discover session completions help" -f -a "rewrite" -d 'Print a shell line with its known commands wrapped; exit 1 if there are none'
complete -c tokcut -n "__fish_tokcut_using_subcommand help; and not __fish_seen_subcommand_from exec filter raw rewrite filters init uninstall doctor hook caveman gain discover session completions help" -f -a "filters" -d 'List, inspect, test and trust filters'
complete -c tokcut -n "__fish_tokcut_using_subcommand help; and not __fish_seen_subcommand_from exec filter raw rewrite filters init uninstall doctor hook caveman gain discover session completions help" -f -a "init" -d 'Wire tokcut into coding agents and shells'
complete -c tokcut -n "__fish_tokcut_using_subcommand help; and not __fish_seen_subcommand_from exec filter raw rewrite filters init uninstall doctor hook caveman gain discover session completions help" -f -a "uninstall" -d 'Take all the wiring out, and delete saved output and what install.sh installed'
complete -c tokcut -n "__fish_tokcut_using_subcommand help; and not __fish_seen_subcommand_from exec filter raw rewrite filters init uninstall doctor hook caveman gain discover session completions help" -f -a "doctor" -d 'Show what is wired, try it, and name the fix for what fails'
complete -c tokcut -n "__fish_tokcut_using_subcommand help; and not __fish_seen_subcommand_from exec filter raw rewrite filters init uninstall doctor hook caveman gain discover session completions help" -f -a "hook" -d 'Answer an agent\'s or a shell\'s call; `tokcut init` sets these up'
complete -c tokcut -n "__fish_tokcut_using_subcommand help; and not __fish_seen_subcommand_from exec filter raw rewrite filters init uninstall doctor hook caveman gain discover session completions help" -f -a "caveman" -d 'Make agents answer tersely'
complete -c tokcut -n "__fish_tokcut_using_subcommand help; and not __fish_seen_subcommand_from exec filter raw rewrite filters init uninstall doctor hook caveman gain discover session completions help" -f -a "gain" -d 'Show the tokens that compaction has saved'
complete -c tokcut -n "__fish_tokcut_using_subcommand help; and not __fish_seen_subcommand_from exec filter raw rewrite filters init uninstall doctor hook caveman gain discover session completions help" -f -a "discover" -d 'Replay the history of Claude Code, Codex and Hermes, to show what tokcut would have saved'
complete -c tokcut -n "__fish_tokcut_using_subcommand help; and not __fish_seen_subcommand_from exec filter raw rewrite filters init uninstall doctor hook caveman gain discover session completions help" -f -a "session" -d 'List recent conversations, and how much of each went through tokcut'
complete -c tokcut -n "__fish_tokcut_using_subcommand help; and not __fish_seen_subcommand_from exec filter raw rewrite filters init uninstall doctor hook caveman gain discover session completions help" -f -a "completions" -d 'Print the completion script for a shell'
complete -c tokcut -n "__fish_tokcut_using_subcommand help; and not __fish_seen_subcommand_from exec filter raw rewrite filters init uninstall doctor hook caveman gain discover session completions help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c tokcut -n '__fish_seen_subcommand_from on rules' -fa 'lite full ultra wenyan-lite wenyan-full wenyan-ultra'
