//! `dedent`: a run of records loses the indentation of its first, so that columns stay aligned.

use serde::Deserialize;

use super::{RunState, Sink, Stage};
use crate::engine::record::Record;
use crate::language::list::List;
use crate::text::name::Name;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Keys {
    on: List<Name>,
    /// The indentation stands after this text, and keeps one space.
    after: String,
}

impl Keys {
    pub(super) fn stage(self) -> Dedent {
        Dedent { keys: self, indentation: None }
    }
}

pub(super) struct Dedent {
    keys: Keys,
    indentation: Option<usize>,
}

impl Stage for Dedent {
    fn push(&mut self, mut record: Box<Record>, _: &RunState, out: &mut Sink) {
        let after = self.keys.after.as_bytes();
        if !record.is_for(&self.keys.on) {
            self.indentation = None;
        } else if let Some(rest) = record.text.strip_prefix(after) {
            let spaces = rest.iter().take_while(|&&byte| byte == b' ').count();
            // A blank line does not tell how far the others are indented.
            self.indentation = self.indentation.or(Some(spaces).filter(|_| spaces < rest.len()));
            let removed = spaces.min(self.indentation.unwrap_or(0));
            let kept = usize::from(!after.is_empty()).min(removed);
            record.text.drain(after.len() + kept..after.len() + removed);
            if record.lines.is_value() {
                out.protect(&mut record);
            }
        }
        out.emit(record);
    }

    fn finish(&mut self, _: &RunState, _: &mut Sink) {
        self.indentation = None;
    }
}
