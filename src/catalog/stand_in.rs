//! The filters for output that no command's own filter is for.

use super::{Catalog, Choice};
use crate::language::{GENERIC, Io, LISTS, PLAIN};

impl Catalog {
    /// The choice where the user did not ask for tokcut. A command with no filter may be printing
    /// a file, so it gets the plain one and not the generic.
    pub(crate) fn unasked(&self, choice: Choice) -> Choice {
        match choice {
            Choice { known: true, .. } | Choice { io: Io::Raw, .. } => choice,
            _ if choice.is_left_alone || choice.secret => Choice { io: Io::Raw, ..choice },
            _ => Choice { for_any_program: true, ..self.named(PLAIN, &[]) },
        }
    }

    /// The choice for the lines that `picker` takes from `source`, if they cannot be source text.
    pub(crate) fn picked(&self, source: &Choice, picker: &Choice) -> Option<Choice> {
        let filter = picker.picks.as_ref().filter(|_| picker.is_worth_wrapping())?;
        source.is_own_text().then(|| self.named(filter, &picker.args))
    }

    /// The filter for output that any of these commands may have printed. `None` if one of them
    /// must not be cut.
    pub(crate) fn mixed(&self, choices: &[&Choice]) -> Option<Choice> {
        let are_all = |is_so: fn(&Choice) -> bool| {
            choices.iter().all(|it| (is_so(it) || it.one_line) && !it.excluded)
                && choices.iter().any(|it| it.is_worth_wrapping())
        };
        let filter = if are_all(|it| it.lists) {
            LISTS
        } else if are_all(Choice::is_own_text) {
            GENERIC
        } else {
            PLAIN
        };
        let secret = choices.iter().any(|choice| choice.secret);
        let sized = choices.iter().any(|choice| choice.is_window());
        let mut mixed = Choice { secret, sized, ..self.named(filter, &[]) };
        if filter != PLAIN {
            return Some(Choice { runs: choices.len(), free_text: filter == GENERIC, ..mixed });
        }
        for &choice in choices {
            let choice = self.unasked(choice.clone());
            if choice.io == Io::Raw || choice.unbounded {
                return None;
            }
            mixed.verbatim |= choice.verbatim;
            mixed.purpose = if choice.is_build() { mixed.purpose } else { choice.purpose };
        }
        (!choices.is_empty()).then_some(mixed)
    }
}
