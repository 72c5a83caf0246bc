//! Which view a person gets of a command.

use anyhow::Result;

use super::{Catalog, Choice};
use crate::engine;
use crate::language::view::{VIEW_SUFFIX, View};
use crate::language::{Definition, Io, Purpose, args};

impl Catalog {
    /// The view of the chosen filter, if it has one, and the choice that runs the view's stages.
    pub(crate) fn view_of(&self, choice: &Choice) -> Result<Option<(Choice, View)>> {
        let Some(source) = self.library.named(&format!("{}{VIEW_SUFFIX}", choice.filter)) else {
            return Ok(None);
        };
        if source.path.is_some() {
            engine::check(source, &self.library)?;
        }
        let (definition, view) = (Definition::of(source)?, View::of(source)?);
        let is_raw = definition.io == Io::Raw || args::any_given(&definition.raw_if, &choice.args);
        let viewed = Choice {
            filter: source.name.to_string(),
            io: if is_raw { Io::Raw } else { Io::Pty },
            // First, since flags end at `--`.
            args: [&view.as_if[..], &choice.args].concat().into(),
            ..choice.clone()
        };
        Ok(Some((viewed, view)))
    }
}

impl Choice {
    /// Whether the output is text that was asked for, such as a diff or a listing.
    pub(crate) fn is_for_reading(&self) -> bool {
        self.purpose == Purpose::Read || self.verbatim
    }
}
