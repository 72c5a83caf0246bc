//! The pipelines of a shell line that print for its reader.

use std::collections::HashSet;
use std::sync::OnceLock;

use rable::{ListItem, ListOperator, Node, NodeKind};

use super::outputs::Outputs;
use super::variables::Replaced;
use super::{secrets, word};

/// A simple command.
pub(super) struct Command {
    /// Where its first word starts, in bytes.
    pub(super) offset: usize,
    /// Its words as they were typed, with any quotes.
    pub(super) typed: Vec<String>,
    pub(super) words: Vec<String>,
    /// It names a program, and prints for the reader alone.
    pub(super) is_wrappable: bool,
    pub(super) outputs: Outputs,
    pub(super) replaced: Replaced,
    /// Its input is redirected, so it does not come from the stage before.
    pub(super) reads_elsewhere: bool,
}

/// `None` for a stage that is not a simple command.
pub(super) type Stage = Option<Command>;

pub(super) struct Pipeline {
    pub(super) stages: Vec<Stage>,
    /// Whether it runs depends on how an earlier command ended.
    pub(super) is_conditional: bool,
    pub(super) is_in_loop: bool,
}

#[derive(Default)]
pub(super) struct ShellLine {
    /// Every pipeline that runs in the foreground, outside functions and substitutions, in order.
    /// What else may print stands as a pipeline of one unknown stage.
    pub(super) pipelines: Vec<Pipeline>,
    pub(super) flow: Flow,
    /// The shell itself runs text that the line does not show, as with `source`.
    pub(super) runs_unseen_code: bool,
    /// The words of every command, at any depth.
    pub(super) all_commands: Vec<Vec<String>>,
    /// It has a process substitution or a here-string.
    pub(super) has_hidden_input: bool,
    /// Whether one of `all_commands` prints secrets, once that has been asked.
    pub(super) has_secret: OnceLock<bool>,
}

/// The order in which a line's commands print. Each kind says less than the one before.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Flow {
    /// `a && b && c`: each runs only if all before it succeeded.
    #[default]
    Chain,
    /// In the order of the line, each once at most.
    Sequence,
    /// Some may run more than once.
    Loop,
    /// Some may print at any time, as a background job does.
    Unordered,
}

pub(super) fn parse(line: &str) -> Option<ShellLine> {
    let nodes = std::panic::catch_unwind(|| rable::parse(line, false)).ok()?.ok()?;
    let offsets = line.char_indices().map(|(offset, _)| offset).chain([line.len()]).collect();
    let mut walk = Walk {
        line,
        offsets,
        pipelines: Vec::new(),
        flow: Flow::Chain,
        is_conditional: false,
        defined: HashSet::new(),
        replaced: Replaced::default(),
        is_redirected: false,
        runs_unseen_code: false,
    };
    let is_command =
        |node: &&Node| !matches!(node.kind, NodeKind::Empty | NodeKind::Comment { .. });
    if nodes.iter().filter(is_command).count() > 1 {
        walk.flow = Flow::Sequence;
    }
    for node in &nodes {
        walk.node(node, Outputs::of_line())?;
    }
    // A function may be defined after its first use, in a loop.
    let Walk { mut pipelines, defined, flow, runs_unseen_code, .. } = walk;
    for command in pipelines.iter_mut().flat_map(|pipeline| &mut pipeline.stages).flatten() {
        if command.words.first().is_some_and(|name| defined.contains(name)) {
            (command.is_wrappable, command.words) = (false, vec!["command".into()]);
        }
    }
    let has_hidden_input = line.contains("<(") || line.contains("<<<");
    Some(ShellLine {
        pipelines,
        flow,
        runs_unseen_code,
        all_commands: secrets::commands_in(&nodes),
        has_hidden_input,
        has_secret: OnceLock::new(),
    })
}

struct Walk<'a> {
    line: &'a str,
    /// The parser counts characters; this gives their byte offsets.
    offsets: Vec<usize>,
    pipelines: Vec<Pipeline>,
    flow: Flow,
    /// Whether the node that is being walked may be skipped.
    is_conditional: bool,
    /// Functions and aliases, which tokcut could not run.
    defined: HashSet<String>,
    replaced: Replaced,
    /// The shell's own output may have been redirected for good.
    is_redirected: bool,
    runs_unseen_code: bool,
}

impl Walk<'_> {
    /// `around` is what the redirections of the enclosing constructs leave.
    fn node(&mut self, node: &Node, around: Outputs) -> Option<()> {
        use NodeKind::*;
        let (inner, redirects): (Vec<&Node>, &[Node]) = match &node.kind {
            Command { .. } => return self.pipeline(std::slice::from_ref(node), around),
            NodeKind::Pipeline { commands, .. } => return self.pipeline(commands, around),
            List { items } => return self.list(items, around),
            Negation { pipeline } | Time { pipeline, .. } => (vec![pipeline], &[]),
            Subshell { body, redirects } | BraceGroup { body, redirects } => {
                (vec![body], redirects)
            }
            If { condition, then_body, else_body, redirects } => (
                [condition, then_body].into_iter().chain(else_body).map(AsRef::as_ref).collect(),
                redirects,
            ),
            Case { patterns, redirects, .. } => {
                (patterns.iter().filter_map(|arm| arm.body.as_ref()).collect(), redirects)
            }
            While { condition, body, redirects } | Until { condition, body, redirects } => {
                return self.repeated(&[condition, body], around, redirects);
            }
            For { var, body, redirects, .. } => {
                self.replaced.note_variable(var);
                return self.repeated(&[body], around, redirects);
            }
            ForArith { body, redirects, .. } => {
                return self.repeated(&[body], around, redirects);
            }
            Function { name, body } => {
                self.defined.insert(name.clone());
                // Its body is left alone, but a call may redirect the shell for good.
                let before = self.pipelines.len();
                self.node(body, around)?;
                self.pipelines.truncate(before);
                return Some(());
            }
            Empty | Comment { .. } | ConditionalExpr { .. } | ArithmeticCommand { .. } => {
                return Some(());
            }
            Coproc { .. } => {
                self.note_unordered_output();
                return Some(());
            }
            _ => return self.pipeline(std::slice::from_ref(node), around),
        };
        let around = redirected(around, redirects);
        self.flow = self.flow.max(Flow::Sequence);
        let branches = matches!(node.kind, If { .. } | Case { .. });
        inner.into_iter().try_for_each(|node| self.node_that(branches, node, around))
    }

    fn node_that(&mut self, is_conditional: bool, node: &Node, around: Outputs) -> Option<()> {
        let outer = self.is_conditional;
        self.is_conditional |= is_conditional;
        self.node(node, around)?;
        self.is_conditional = outer;
        Some(())
    }

    fn list(&mut self, items: &[ListItem], around: Outputs) -> Option<()> {
        let ends_job =
            |item: &ListItem| !matches!(item.operator, Some(ListOperator::And | ListOperator::Or));
        if items.iter().rev().skip(1).any(|item| item.operator != Some(ListOperator::And)) {
            self.flow = self.flow.max(Flow::Sequence);
        }
        for job in items.split_inclusive(ends_job) {
            // `&` sends the whole `a && b` before it to the background.
            if job.last()?.operator == Some(ListOperator::Background) {
                self.note_unordered_output();
                continue;
            }
            for (position, item) in job.iter().enumerate() {
                self.node_that(position > 0, &item.command, around)?;
            }
        }
        Some(())
    }

    fn note_unordered_output(&mut self) {
        self.flow = Flow::Unordered;
        self.pipelines.push(Pipeline {
            stages: vec![None],
            is_conditional: true,
            is_in_loop: false,
        });
    }

    /// What a loop's first round does to the shell holds for its second.
    fn repeated(&mut self, parts: &[&Node], around: Outputs, redirects: &[Node]) -> Option<()> {
        let around = redirected(around, redirects);
        let before = (self.pipelines.len(), self.is_redirected, self.replaced);
        self.flow = self.flow.max(Flow::Loop);
        parts.iter().try_for_each(|part| self.node_that(true, part, around))?;
        for pipeline in &mut self.pipelines[before.0..] {
            pipeline.is_in_loop = true;
        }
        if (self.is_redirected, self.replaced) != (before.1, before.2) {
            self.pipelines.truncate(before.0);
            self.note_unordered_output();
        }
        Some(())
    }

    fn pipeline(&mut self, stages: &[Node], around: Outputs) -> Option<()> {
        let stages = stages.iter().map(|stage| self.stage(stage, around)).collect::<Option<_>>()?;
        self.pipelines.push(Pipeline {
            stages,
            is_conditional: self.is_conditional,
            is_in_loop: false,
        });
        Some(())
    }

    fn stage(&mut self, node: &Node, around: Outputs) -> Option<Stage> {
        let NodeKind::Command { assignments, words, redirects } = &node.kind else {
            return Some(None);
        };
        let outputs =
            if self.is_redirected { Outputs::unknown() } else { redirected(around, redirects) };
        let reads_elsewhere = redirects.iter().any(|redirect| match &redirect.kind {
            NodeKind::Redirect { op, varfd, .. } => varfd.is_none() && op.starts_with('<'),
            _ => true,
        });
        let values: Vec<String> = words.iter().map(|word| word::value(text(word))).collect();
        let mut replaced = self.replaced;
        for assignment in assignments {
            replaced.note_assignment(text(assignment));
        }
        self.note_effects(words, redirects, replaced);
        let (offset, names_program) = match words.first() {
            Some(first) => (self.offset(first)?, !word::is_dynamic(text(first))),
            None => (0, false),
        };
        let is_wrappable = names_program && outputs.reach_only_the_reader();
        let typed = words.iter().map(|word| text(word).into()).collect();
        Some(Some(Command {
            offset,
            typed,
            outputs,
            words: values,
            is_wrappable,
            replaced,
            reads_elsewhere,
        }))
    }

    /// What a command changes for the rest of the line.
    fn note_effects(&mut self, words: &[Node], redirects: &[Node], assigned: Replaced) {
        let is_prefix = |word: &&str| ["command", "builtin", "--", "-p"].contains(word);
        let words: Vec<&str> = words.iter().map(text).skip_while(is_prefix).collect();
        let Some((name, arguments)) = words.split_first() else {
            self.replaced = assigned;
            return;
        };
        let name = word::value(name);
        let name = name.as_str();
        self.runs_unseen_code |= ["source", ".", "eval"].contains(&name)
            || name.starts_with(['$', '`']) && !name.contains('/');
        self.replaced.note_command(name, arguments);
        let values = arguments.iter().map(|argument| word::value(argument));
        if name == "trap" {
            self.flow = Flow::Unordered;
        }
        match name {
            "exec" if !redirects.iter().all(merely_merges) => self.is_redirected = true,
            "eval" | "trap" if arguments.iter().any(|word| word.contains("exec")) => {
                self.is_redirected = true
            }
            // `hash -p FILE NAME` gives a name a meaning that only this shell knows.
            "alias" | "hash" => {
                self.defined.extend(values.map(|word| word.split('=').take(1).collect()))
            }
            _ => {}
        }
    }

    /// Where the word starts, provided that the line really has it there.
    fn offset(&self, word: &Node) -> Option<usize> {
        let offset = *self.offsets.get(word.span.start)?;
        self.line[offset..].starts_with(text(word)).then_some(offset)
    }
}

fn redirected(mut outputs: Outputs, redirects: &[Node]) -> Outputs {
    for redirect in redirects {
        if let NodeKind::Redirect { op, target, fd, varfd: None } = &redirect.kind {
            outputs.redirect(*fd, op, text(target));
        }
    }
    outputs
}

pub(super) fn text(word: &Node) -> &str {
    match &word.kind {
        NodeKind::Word { value, .. } => value,
        _ => "",
    }
}

/// Whether it is `2>&1`.
fn merely_merges(redirect: &Node) -> bool {
    matches!(&redirect.kind, NodeKind::Redirect { op, target, fd: 2, .. }
        if op == ">&" && text(target) == "1")
}
