//! Whether a person reads the output, and what is then done with the command.

use crate::language::Io;
use crate::run::Plan;
use crate::sys;
use crate::sys::settings::{Form, Settings};

impl Plan<'_> {
    pub(crate) fn is_for_person(&self, settings: &Settings) -> bool {
        self.reader.terminal && settings.form_at_terminal() == Form::Person
    }

    /// The same plan as a person wants it. A command with a view gets that. Any other runs
    /// untouched, unless it reports on work and was typed after `tokcut exec`: an alias does not
    /// say that the person wants less of this very output.
    pub(crate) fn for_person(mut self, is_alias: bool) -> Self {
        if self.io == Io::Raw {
            return self;
        }
        match self.catalog.view_of(&self.choice) {
            Ok(Some((choice, view))) => {
                (self.io, self.choice, self.view) = (choice.io, choice, Some(view.into()));
            }
            Ok(None) if is_alias || self.choice.is_for_reading() => self.io = Io::Raw,
            // Whatever a terminal changes, it changes for the bare command too.
            Ok(None) => self.io = Io::Pty,
            Err(error) => {
                sys::warn(format_args!("{error:#}; this view is not used"));
                self.io = Io::Raw;
            }
        }
        self
    }
}
