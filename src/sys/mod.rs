//! Files, folders, PATH and messages. It imports no other module of tokcut.

pub(crate) mod atomic;
pub(crate) mod digest;
pub(crate) mod dirs;
mod message;
pub(crate) mod os;
pub(crate) mod programs;
pub(crate) mod settings;
pub(crate) mod shell;
pub(crate) mod text_file;
pub(crate) mod toml_file;

pub(crate) use message::{debug, is_debugging, warn};
