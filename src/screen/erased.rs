//! Messages that a progress display has erased along with its own rows.
//!
//! A display goes up by the number of rows that it drew. If another process printed an error in
//! between, that is erased instead, which would not have happened on a pipe.

use super::frame;
use super::row::ScreenRow;

const MAX_MESSAGES: usize = 16;

#[derive(Default)]
pub(super) struct Erased {
    /// Each message, and whether the reader has yet to get it.
    messages: Vec<(Vec<u8>, bool)>,
}

impl Erased {
    /// To be called with a row that is about to be erased or written over.
    pub(super) fn note(&mut self, ScreenRow { text: row, is_given, .. }: &ScreenRow) {
        let is_known = |(known, _): &(Vec<u8>, bool)| frame::has_same_words(known, row);
        if *is_given || !frame::is_message(row) || self.messages.iter().any(is_known) {
            return;
        }
        if self.messages.len() == MAX_MESSAGES {
            self.messages.retain(|(_, is_owed)| *is_owed);
        }
        if self.messages.len() < MAX_MESSAGES {
            self.messages.push((row.trim_ascii_end().into(), true));
        }
    }

    /// A message that is drawn again was part of the display.
    pub(super) fn note_shown(&mut self, row: &[u8]) {
        for (message, is_owed) in &mut self.messages {
            *is_owed &= !frame::has_same_words(message, row);
        }
    }

    /// The messages that have not been shown, and that none of `rows` shows now.
    pub(super) fn take<'a>(
        &mut self,
        rows: impl Iterator<Item = &'a [u8]> + Clone,
    ) -> Vec<Vec<u8>> {
        let mut lost = Vec::new();
        for (message, is_owed) in &mut self.messages {
            if *is_owed && !rows.clone().any(|row| frame::has_same_words(message, row)) {
                *is_owed = false;
                lost.push(message.clone());
            }
        }
        lost
    }
}
