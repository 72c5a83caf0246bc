//! A record's named values.

use std::rc::Rc;

use crate::text::name::Name;

/// The values are shared, since a rule gives what it remembers to every later record.
#[derive(Clone, Default)]
pub(crate) struct Fields(Vec<(Name, Rc<[u8]>)>);

impl Fields {
    pub(crate) fn get(&self, name: Name) -> Option<&[u8]> {
        self.0.iter().find(|(known, _)| *known == name).map(|(_, value)| &**value)
    }

    pub(crate) fn set(&mut self, name: Name, value: impl AsRef<[u8]>) {
        self.remove(name);
        self.0.push((name, value.as_ref().into()));
    }

    pub(crate) fn remove(&mut self, name: Name) {
        self.0.retain(|(known, _)| *known != name);
    }

    /// Adds the fields of `other` that this lacks.
    pub(crate) fn fill_from(&mut self, other: &Self) {
        for (name, value) in &other.0 {
            if self.get(*name).is_none() {
                self.0.push((*name, value.clone()));
            }
        }
    }

    /// Roughly the memory that they take.
    pub(crate) fn size(&self) -> usize {
        self.0.iter().map(|(_, value)| value.len() + 64).sum()
    }
}
