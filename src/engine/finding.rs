//! A failing test or a diagnostic, which the report counts and groups by its cause.

use std::rc::Rc;

use super::fields::Fields;

pub(crate) struct Finding {
    /// The id that runs the test again, or the diagnostic's place.
    pub(crate) name: Vec<u8>,
    pub(crate) is_test: bool,
    /// It did not fail in the last run of this command.
    pub(crate) is_new: bool,
    /// How it stood by itself. `None` while that is still its record.
    pub(crate) alone: Option<Rc<Alone>>,
    /// What a fold has put under it and under others, as one error under several titles.
    pub(crate) shared: Rc<[u8]>,
    /// It only names an earlier failure again, which had this name, if that is known.
    pub(crate) repeats: Option<Vec<u8>>,
}

pub(crate) struct Alone {
    pub(crate) text: Vec<u8>,
    pub(crate) fields: Fields,
}

impl Finding {
    pub(crate) fn new(name: Vec<u8>, is_test: bool) -> Self {
        Self { name, is_test, is_new: false, alone: None, shared: Rc::default(), repeats: None }
    }

    /// Roughly the memory that it takes.
    pub(crate) fn size(&self) -> usize {
        let alone = self.alone.as_ref().map_or(0, |it| it.text.len() + it.fields.size());
        size_of::<Self>() + self.name.len() + alone
    }
}
