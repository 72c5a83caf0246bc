//! What is remembered of one conversation, in a file of one line: `1 SWITCH TOLD`.
//! SWITCH is a mode or `-`, and TOLD is a mode or `fork`.

use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::Mode;
use crate::sys::os;

const MAX_FILE_BYTES: u64 = 64;
const DAY: Duration = Duration::from_secs(24 * 60 * 60);
const KEPT_DAYS: u32 = 30;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct State {
    /// What the user chose inside the conversation.
    pub(super) switch: Option<Mode>,
    /// What the model was last told. `None` in a fork, until its parent's mode is known.
    pub(super) told: Option<Mode>,
}

pub(super) struct StateFile {
    folder: PathBuf,
    name: String,
}

impl StateFile {
    /// The id is hashed, so that any id makes a safe file name.
    pub(super) fn new(folder: PathBuf, conversation: &str) -> Self {
        Self { folder, name: crate::sys::digest::of(conversation)[..32].into() }
    }

    /// Anything but a small regular file in the known format counts as no state.
    pub(super) fn read(&self) -> Option<State> {
        self.refuse_linked_folder().ok()?;
        let file = os::open_unless_link(&self.folder.join(&self.name)).ok()?;
        if !file.metadata().is_ok_and(|about| about.is_file() && about.len() <= MAX_FILE_BYTES) {
            return None;
        }
        let line = io::read_to_string(file.take(MAX_FILE_BYTES)).ok()?;
        let ["1", switch, told] = line.split_whitespace().collect::<Vec<_>>()[..] else {
            return None;
        };
        let told = if told == "fork" { None } else { Some(told.parse().ok()?) };
        Some(State { switch: switch.parse().ok(), told })
    }

    /// Renames over the name, so a link there is replaced and never followed.
    pub(super) fn write(&self, state: State) -> io::Result<()> {
        os::create_private_folders(&self.folder)?;
        self.refuse_linked_folder()?;
        let mut draft = tempfile::NamedTempFile::new_in(&self.folder)?;
        let switch = state.switch.map_or("-".into(), Mode::name);
        writeln!(draft, "1 {switch} {}", state.told.map_or("fork".into(), Mode::name))?;
        draft.persist(self.folder.join(&self.name))?;
        let _ = self.prune();
        Ok(())
    }

    fn refuse_linked_folder(&self) -> io::Result<()> {
        if self.folder.is_symlink() {
            return Err(io::Error::other(format!("{} is a symlink", self.folder.display())));
        }
        Ok(())
    }

    /// Looks through the folder at most once a day, to keep hooks quick.
    fn prune(&self) -> io::Result<()> {
        let stamp = self.folder.join("pruned");
        if age(&stamp).is_some_and(|age| age < DAY) {
            return Ok(());
        }
        tempfile::NamedTempFile::new_in(&self.folder)?.persist(stamp)?;
        for entry in fs::read_dir(&self.folder)? {
            let path = entry?.path();
            if age(&path).is_some_and(|age| age > DAY * KEPT_DAYS) {
                let _ = fs::remove_file(path);
            }
        }
        Ok(())
    }
}

fn age(path: &Path) -> Option<Duration> {
    fs::symlink_metadata(path).ok()?.modified().ok()?.elapsed().ok()
}

#[cfg(test)]
mod tests {
    use std::fs::File;
    use std::os::unix::fs::{PermissionsExt, symlink};
    use std::time::SystemTime;

    use super::*;
    use crate::caveman::Level;

    const ULTRA: State = State { switch: Some(Mode::On(Level::Ultra)), told: Some(Mode::Off) };

    #[test]
    fn any_id_gives_a_private_file_inside_the_folder() {
        let root = tempfile::tempdir().unwrap();
        let file = StateFile::new(root.path().join("caveman"), "../../escape\n");
        file.write(ULTRA).unwrap();
        assert_eq!(file.read(), Some(ULTRA));
        let path = file.folder.join(&file.name);
        assert_eq!(fs::read_to_string(&path).unwrap(), "1 ultra off\n");
        assert_eq!(fs::metadata(path).unwrap().permissions().mode() & 0o777, 0o600);
    }

    #[test]
    fn other_content_is_no_state() {
        let root = tempfile::tempdir().unwrap();
        let file = StateFile::new(root.path().into(), "a");
        for content in ["", "2 off off", "1 off obey-me", &format!("1 off off{:64}", "")] {
            fs::write(root.path().join(&file.name), content).unwrap();
            assert_eq!(file.read(), None, "{content:?}");
        }
    }

    #[test]
    fn links_are_not_followed() {
        let root = tempfile::tempdir().unwrap();
        let (file, other) = (StateFile::new(root.path().into(), "a"), root.path().join("other"));
        fs::write(&other, "1 off off\n").unwrap();
        symlink(&other, root.path().join(&file.name)).unwrap();
        assert_eq!(file.read(), None);
        file.write(ULTRA).unwrap();
        assert_eq!(fs::read_to_string(other).unwrap(), "1 off off\n");

        symlink(root.path(), root.path().join("link")).unwrap();
        let linked = StateFile::new(root.path().join("link"), "a");
        assert!(linked.read().is_none() && linked.write(ULTRA).is_err());
    }

    #[test]
    fn old_conversations_are_forgotten() {
        let root = tempfile::tempdir().unwrap();
        let [old, recent, new] = ["a", "b", "c"].map(|id| StateFile::new(root.path().into(), id));
        old.write(ULTRA).unwrap();
        recent.write(ULTRA).unwrap();
        for (name, days) in [(&*old.name, 31), (&recent.name, 29), ("pruned", 2)] {
            let file = File::open(root.path().join(name)).unwrap();
            file.set_modified(SystemTime::now() - DAY * days).unwrap();
        }
        new.write(ULTRA).unwrap();
        assert_eq!([old.read(), recent.read(), new.read()], [None, Some(ULTRA), Some(ULTRA)]);
    }
}
