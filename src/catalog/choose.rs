//! Which filter a command gets.

use std::cmp::Reverse;
use std::slice;

use super::words::{Arguments, inline_script, is_program, names, program_of};
use super::{Catalog, Choice};
use crate::engine;
use crate::language::args::{self, glob};
use crate::language::{Definition, GENERIC, Io, PLAIN, Source};

const MAX_WRAPPERS: usize = 8;

/// A filter whose `commands` and conditions fit a command.
struct Candidate<'a> {
    source: &'a Source,
    command: &'a str,
    definition: Definition,
    arguments: Arguments<'a>,
    /// What follows the command's words.
    rest: Arguments<'a>,
}

/// What is learnt from every filter that fits, at any depth, whichever of them is chosen.
#[derive(Default)]
struct Cautions {
    secret: bool,
    is_left_alone: bool,
}

impl Catalog {
    pub(crate) fn choose(&self, argv: &[String]) -> Choice {
        self.choose_reporting(argv, &mut drop)
    }

    /// A custom filter that proves broken is reported, and the next best is chosen.
    pub(crate) fn choose_reporting(
        &self,
        argv: &[String],
        report: &mut dyn FnMut(anyhow::Error),
    ) -> Choice {
        let mut cautions = Cautions::default();
        let choice = self.known(argv, MAX_WRAPPERS, report, &mut cautions);
        let Cautions { secret, is_left_alone } = cautions;
        Choice { secret, is_left_alone, ..choice.unwrap_or_else(|| self.unknown(argv)) }
    }

    /// The choice for `argv`, which was told to use the filter in `like`.
    pub(crate) fn borrowed(&self, like: Choice, argv: &[String]) -> Choice {
        let own = self.choose(argv);
        let speaks_for_itself = own.speaks_for_itself;
        let like = Choice { secret: like.secret || own.secret, speaks_for_itself, ..like };
        // Whatever colours or redraws a relay passes on have been decided upstream.
        if own.relays_from(&like) { like.relayed_by(&own).within(Io::Pipe) } else { like }
    }

    /// A filter as people know it, where it is not known which of its commands was run.
    pub(crate) fn typed_name(&self, filter: &str) -> String {
        let definition = self.library.named(filter).and_then(|source| Definition::of(source).ok());
        let Definition { commands, wanted, .. } = definition.unwrap_or_default();
        match &commands[..] {
            [] if filter == PLAIN => "(no filter, plain)".into(),
            [] if filter == GENERIC => "(no filter)".into(),
            [] => filter.into(),
            [first, _, ..] if first.replace(' ', "-") != filter => {
                typed(first, wanted.first()) + " etc."
            }
            [first, ..] => typed(first, wanted.first()),
        }
    }

    fn generic(&self, argv: &[String]) -> Choice {
        self.named(GENERIC, argv.get(1..).unwrap_or_default())
    }

    fn unknown(&self, argv: &[String]) -> Choice {
        Choice { known: false, ..self.generic(argv) }
    }

    pub(super) fn named(&self, filter: &str, args: &[String]) -> Choice {
        let definition = self.library.named(filter).and_then(|source| Definition::of(source).ok());
        Choice::new(filter, &definition.unwrap_or_default(), args)
    }

    fn known(
        &self,
        argv: &[String],
        depth: usize,
        report: &mut dyn FnMut(anyhow::Error),
        cautions: &mut Cautions,
    ) -> Option<Choice> {
        let (program, args) = argv.split_first().filter(|_| depth > 0)?;
        let is_for_program = |command: &&str| is_program(program_of(command), program);
        let mut sources = self.library.for_program(names(program));
        sources.retain(|source| source.commands().any(|command| is_for_program(&command)));
        let value_flags: Vec<&str> =
            sources.iter().flat_map(|source| source.value_flags()).collect();
        let arguments = Arguments { rest: args, value_flags: &value_flags };
        let is_listed_in = |setting: &[String]| {
            let mut commands = setting.iter().map(String::as_str).filter(is_for_program);
            commands.any(|command| arguments.after(command).is_some())
        };
        let mut candidates: Vec<Candidate> = sources
            .into_iter()
            .filter_map(|source| {
                let fitting = source
                    .commands()
                    .filter(is_for_program)
                    .filter_map(|command| Some((command, arguments.after(command)?)));
                let (command, rest) = fitting.max_by_key(|(command, _)| closeness(command))?;
                let definition = Definition::of(source).ok()?;
                Some(Candidate { source, command, definition, arguments, rest })
            })
            .filter(|candidate| candidate.applies(args))
            .collect();
        cautions.secret |= candidates.iter().any(|candidate| candidate.prints_secrets(args));
        if is_listed_in(&self.exclude) {
            return Some(Choice { io: Io::Raw, excluded: true, ..self.generic(argv) });
        }
        candidates.retain(|candidate| !self.library.is_hidden(candidate.source));
        candidates.sort_by_key(|candidate| Reverse(candidate.precedence()));
        let (roles, filters): (Vec<_>, Vec<_>) =
            candidates.into_iter().partition(|candidate| candidate.definition.is_role());
        let is_left_alone = roles.iter().any(|Candidate { definition, .. }| {
            definition.left_alone || definition.silent || definition.one_line
        });
        cautions.is_left_alone |= is_left_alone;

        let chosen = filters.iter().find_map(|candidate| {
            if candidate.source.path.is_some() {
                engine::check(candidate.source, &self.library).map_err(&mut *report).ok()?;
            }
            let Some(inner) = candidate.inner() else { return Some(candidate.choice(args)) };
            // Its conditions are about its own arguments, not those of the command inside.
            let io = device(&candidate.definition, &args[..args.len() - inner.len()]);
            cautions.is_left_alone |= io == Io::Raw;
            if candidate.definition.remote_shell {
                // Each hop parses the line again, and needs no quotes that would bound their number.
                let hops = inner.iter().flat_map(|word| word.split_whitespace());
                let hops = hops.filter(|word| word.contains(candidate.command)).count();
                let script =
                    Some(if hops < MAX_WRAPPERS { inner.join(" ") } else { String::new() });
                return Some(Choice { script, is_remote: true, ..self.unknown(argv) }.within(io));
            }
            let mut choice = self.known(inner, depth - 1, report, cautions)?.within(io);
            choice.speaks_for_itself &= candidate.definition.speaks_for_itself;
            // `pnpm outdated --json` may be the wrapper's own subcommand.
            (!choice.for_any_program || choice.io == Io::Raw).then_some(choice)
        });
        let mut choice = match (chosen, inline_script(argv)) {
            (Some(choice), _) if !choice.for_any_program => choice,
            (_, Some(line)) => Choice { script: Some(line.into()), ..self.unknown(argv) },
            (Some(choice), None) if !is_left_alone => {
                Choice { for_any_program: !is_listed_in(&self.include), ..choice }
            }
            (_, None) if is_listed_in(&self.include) => self.generic(argv),
            (_, None) if roles.is_empty() || depth < MAX_WRAPPERS => return None,
            (_, None) => self.unknown(argv),
        };
        // `bin/black` or `bin/test` may be a script of the project's own.
        let is_bare = !program.contains('/');
        choice.speaks_for_itself &= is_bare;
        // Under WSL, a Windows program on a terminal draws through a console of its own.
        if program.ends_with(".exe") {
            choice = choice.within(Io::Pipe);
        }
        for role in &roles {
            choice.silent |= role.definition.silent && is_bare;
            choice.is_session |= role.definition.session;
            choice.lists |= role.definition.lists;
            if role.reads_only_its_input() {
                choice.one_line |= role.definition.one_line;
                choice.relays_only.extend_from_slice(&role.definition.relays_only);
                choice.picks = choice.picks.or(role.definition.picks.clone());
            }
        }
        Some(choice)
    }
}

impl<'a> Candidate<'a> {
    /// The command that it runs, if it is a wrapper.
    fn inner(&self) -> Option<&'a [String]> {
        let operands = self.definition.wraps?;
        let rest = match self.command.rsplit_once(' ') {
            // An interpreter's pattern ends in a glob for the program that it is given.
            Some((own, last)) if last.starts_with('*') => self.arguments.after(own)?,
            _ => self.rest,
        };
        Some(rest.wrapped(operands, self.definition.remote_shell))
    }

    fn applies(&self, args: &[String]) -> bool {
        let Definition { wanted, unless, operands, .. } = &self.definition;
        let mut given = self.rest.operands().peekable();
        let is_wanted = |operand| operands.iter().any(|pattern| glob(pattern, operand));
        args::allow(wanted, unless, args)
            && (operands.is_empty() || (given.peek().is_some() && given.all(is_wanted)))
    }

    fn prints_secrets(&self, args: &[String]) -> bool {
        let Definition { secret, secret_if, .. } = &self.definition;
        let runs_another = self.inner().is_some_and(|inner| !inner.is_empty());
        (*secret && !runs_another) || args::any_given(secret_if, args)
    }

    /// Higher wins: custom, then closer, then with conditions.
    fn precedence(&self) -> impl Ord + use<> {
        let Definition { wanted, unless, operands, wraps, .. } = &self.definition;
        (
            self.source.path.is_some(),
            closeness(self.command),
            !(wanted.is_empty() && unless.is_empty() && operands.is_empty()),
            wraps.is_some(),
        )
    }

    fn choice(&self, args: &[String]) -> Choice {
        let is_given = |flag: &&String| args::any_given(slice::from_ref(flag), args);
        Choice {
            typed: typed(self.command, self.definition.wanted.iter().find(is_given)),
            relays: self.definition.relays && self.reads_only_its_input(),
            for_any_program: self.command == "*",
            runs_scripts: self
                .definition
                .runs_scripts
                .iter()
                .any(|pattern| glob(pattern, self.command)),
            ..Choice::new(&self.source.name, &self.definition, args)
        }
    }

    /// Whether it has no operands, or only those that `relay_operands` says are not input files.
    fn reads_only_its_input(&self) -> bool {
        let operands = self.rest.operands().collect::<Vec<_>>().join("\n");
        match &self.definition.relay_operands {
            Some(pattern) => regex::bytes::RegexBuilder::new(&format!("^(?:{pattern})$"))
                .unicode(false)
                .build()
                .is_ok_and(|pattern| pattern.is_match(operands.as_bytes())),
            None => operands.is_empty(),
        }
    }
}

fn typed(command: &str, flag: Option<&String>) -> String {
    let flag = flag.map(|flag| flag.trim_end_matches('*')).filter(|flag| flag.starts_with('-'));
    flag.map_or_else(|| command.into(), |flag| format!("{command} {flag}"))
}

/// A program named outright, then more words, then less left to a glob.
fn closeness(command: &str) -> (bool, usize, usize) {
    let spelled_out = if command.contains('*') { command.len() } else { usize::MAX };
    (!program_of(command).contains('*'), command.split(' ').count(), spelled_out)
}

fn device(definition: &Definition, args: &[String]) -> Io {
    match definition.io {
        _ if args::any_given(&definition.raw_if, args) => Io::Raw,
        Io::Pty if definition.verbatim || definition.exact => Io::Pipe,
        Io::Pty if args::any_given(&definition.pipe_if, args) => Io::Pipe,
        io => io,
    }
}

impl Choice {
    fn new(filter: &str, definition: &Definition, args: &[String]) -> Self {
        // No tool's filter knows its help text.
        let asks_for_help =
            filter != GENERIC && args.iter().any(|arg| arg == "--help" || arg == "--version");
        Self {
            filter: filter.into(),
            typed: String::new(),
            io: if asks_for_help { Io::Raw } else { device(definition, args) },
            known: true,
            begins: definition.begins.to_vec(),
            speaks_for_itself: definition.speaks_for_itself,
            free_text: definition.free_text,
            sized: args::any_given(&definition.window_if, args),
            is_partial: args::any_given(&definition.partial_if, args),
            appendable: definition.appendable,
            verbatim: definition.verbatim,
            is_exact: definition.exact,
            unbounded: definition.unbounded,
            purpose: definition.budget,
            args: args.into(),
            runs: 1,
            ..Self::default()
        }
    }

    /// The same choice inside a wrapper or a shell that needs `outer`. The stricter device wins.
    pub(crate) fn within(self, outer: Io) -> Self {
        let io = match (outer, self.io) {
            (Io::Raw, _) | (_, Io::Raw) => Io::Raw,
            (Io::Pipe, _) | (_, Io::Pipe) => Io::Pipe,
            (Io::Pty, Io::Pty) => Io::Pty,
        };
        Self { io, ..self }
    }
}
