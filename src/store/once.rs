//! Lets separate runs do a thing only once.

use std::io::ErrorKind;

use super::folder;
use crate::sys::digest;

/// Whether no run has asked with this key in the last day or so. False if nothing can be stored.
pub(crate) fn is_first(key: &str) -> bool {
    let name = format!("{}once-{}", folder::SHORT_LIVED, &digest::of(key)[..16]);
    let outcome =
        folder::in_first_usable(|place| match folder::create(&place.join(&name), |_| Ok(())) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(false),
            created => created.map(|_| true),
        });
    outcome.unwrap_or(false)
}
