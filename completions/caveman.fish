# Print an optspec for argparse to handle cmd's options that are independent of any subcommand.
function __fish_caveman_global_optspecs
    string join \n h/help V/version
end

function __fish_caveman_needs_command
    # Figure out if the current invocation already has a command.
    set -l cmd (commandline -opc)
    set -e cmd[1]
    argparse -s (__fish_caveman_global_optspecs) -- $cmd 2>/dev/null
    or return
    if set -q argv[1]
        # Also print the command, so this can be used to figure out what it is.
        echo $argv[1]
        return 1
    end
    return 0
end

function __fish_caveman_using_subcommand
    set -l cmd (__fish_caveman_needs_command)
    test -z "$cmd"
    and return 1
    contains -- $cmd[1] $argv
end

complete -c caveman -n "__fish_caveman_needs_command" -s h -l help -d 'Print help'
complete -c caveman -n "__fish_caveman_needs_command" -s V -l version -d 'Print version'
complete -c caveman -n "__fish_caveman_needs_command" -f -a "on" -d 'Turn terse answers on; a level\'s name alone does that too'
complete -c caveman -n "__fish_caveman_needs_command" -f -a "off" -d 'Turn terse answers off'
complete -c caveman -n "__fish_caveman_needs_command" -f -a "status" -d 'Show the mode and where it comes from'
complete -c caveman -n "__fish_caveman_needs_command" -f -a "rules" -d 'Print the rules that agents are given'
complete -c caveman -n "__fish_caveman_needs_command" -f -a "compress" -d 'Have a model shorten the prose of a Markdown memory file'
complete -c caveman -n "__fish_caveman_needs_command" -f -a "lite" -d 'Whole sentences without filler'
complete -c caveman -n "__fish_caveman_needs_command" -f -a "full" -d 'Fragments without articles'
complete -c caveman -n "__fish_caveman_needs_command" -f -a "ultra" -d 'The fewest words that keep every fact'
complete -c caveman -n "__fish_caveman_needs_command" -f -a "wenyan-lite" -d 'Plain Chinese with a classical turn'
complete -c caveman -n "__fish_caveman_needs_command" -f -a "wenyan-full" -d 'Classical Chinese'
complete -c caveman -n "__fish_caveman_needs_command" -f -a "wenyan-ultra" -d 'Classical Chinese at its barest'
complete -c caveman -n "__fish_caveman_needs_command" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c caveman -n "__fish_caveman_using_subcommand on" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c caveman -n "__fish_caveman_using_subcommand off" -s h -l help -d 'Print help'
complete -c caveman -n "__fish_caveman_using_subcommand status" -s h -l help -d 'Print help'
complete -c caveman -n "__fish_caveman_using_subcommand rules" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c caveman -n "__fish_caveman_using_subcommand compress" -l accept -d 'Write these proposals of the last run, without asking the model again' -r
complete -c caveman -n "__fish_caveman_using_subcommand compress" -l dry-run -d 'Ask the model, show the diff and write nothing'
complete -c caveman -n "__fish_caveman_using_subcommand compress" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c caveman -n "__fish_caveman_using_subcommand lite" -s h -l help -d 'Print help'
complete -c caveman -n "__fish_caveman_using_subcommand full" -s h -l help -d 'Print help'
complete -c caveman -n "__fish_caveman_using_subcommand ultra" -s h -l help -d 'Print help'
complete -c caveman -n "__fish_caveman_using_subcommand wenyan-lite" -s h -l help -d 'Print help'
complete -c caveman -n "__fish_caveman_using_subcommand wenyan-full" -s h -l help -d 'Print help'
complete -c caveman -n "__fish_caveman_using_subcommand wenyan-ultra" -s h -l help -d 'Print help'
complete -c caveman -n "__fish_caveman_using_subcommand help; and not __fish_seen_subcommand_from on off status rules compress lite full ultra wenyan-lite wenyan-full wenyan-ultra help" -f -a "on" -d 'Turn terse answers on; a level\'s name alone does that too'
complete -c caveman -n "__fish_caveman_using_subcommand help; and not __fish_seen_subcommand_from on off status rules compress lite full ultra wenyan-lite wenyan-full wenyan-ultra help" -f -a "off" -d 'Turn terse answers off'
complete -c caveman -n "__fish_caveman_using_subcommand help; and not __fish_seen_subcommand_from on off status rules compress lite full ultra wenyan-lite wenyan-full wenyan-ultra help" -f -a "status" -d 'Show the mode and where it comes from'
complete -c caveman -n "__fish_caveman_using_subcommand help; and not __fish_seen_subcommand_from on off status rules compress lite full ultra wenyan-lite wenyan-full wenyan-ultra help" -f -a "rules" -d 'Print the rules that agents are given'
complete -c caveman -n "__fish_caveman_using_subcommand help; and not __fish_seen_subcommand_from on off status rules compress lite full ultra wenyan-lite wenyan-full wenyan-ultra help" -f -a "compress" -d 'Have a model shorten the prose of a Markdown memory file'
complete -c caveman -n "__fish_caveman_using_subcommand help; and not __fish_seen_subcommand_from on off status rules compress lite full ultra wenyan-lite wenyan-full wenyan-ultra help" -f -a "lite" -d 'Whole sentences without filler'
complete -c caveman -n "__fish_caveman_using_subcommand help; and not __fish_seen_subcommand_from on off status rules compress lite full ultra wenyan-lite wenyan-full wenyan-ultra help" -f -a "full" -d 'Fragments without articles'
complete -c caveman -n "__fish_caveman_using_subcommand help; and not __fish_seen_subcommand_from on off status rules compress lite full ultra wenyan-lite wenyan-full wenyan-ultra help" -f -a "ultra" -d 'The fewest words that keep every fact'
complete -c caveman -n "__fish_caveman_using_subcommand help; and not __fish_seen_subcommand_from on off status rules compress lite full ultra wenyan-lite wenyan-full wenyan-ultra help" -f -a "wenyan-lite" -d 'Plain Chinese with a classical turn'
complete -c caveman -n "__fish_caveman_using_subcommand help; and not __fish_seen_subcommand_from on off status rules compress lite full ultra wenyan-lite wenyan-full wenyan-ultra help" -f -a "wenyan-full" -d 'Classical Chinese'
complete -c caveman -n "__fish_caveman_using_subcommand help; and not __fish_seen_subcommand_from on off status rules compress lite full ultra wenyan-lite wenyan-full wenyan-ultra help" -f -a "wenyan-ultra" -d 'Classical Chinese at its barest'
complete -c caveman -n "__fish_caveman_using_subcommand help; and not __fish_seen_subcommand_from on off status rules compress lite full ultra wenyan-lite wenyan-full wenyan-ultra help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c caveman -n '__fish_seen_subcommand_from on rules' -fa 'lite full ultra wenyan-lite wenyan-full wenyan-ultra'
