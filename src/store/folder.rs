//! The private folders of saved output, and how long their files last.
//!
//! Output that a marker names is in a file named by its id. Other files there start with
//! [`SHORT_LIVED`].

use std::cmp::Reverse;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::sys::{digest, dirs, os, settings};

/// Six digits are two tokens, and enough that an expired id is seldom given again.
const IDS: std::ops::Range<u32> = 100_000..1_000_000;
pub(super) const ID_LENGTH: usize = 6;
/// How the names of the files that last for a day start.
pub(super) const SHORT_LIVED: &str = ".day-";
/// A sweep looks at each file, so this bounds its cost.
const MAX_FILES: usize = 500;
/// A folder with more files than this is swept only once in [`SWEEP_INTERVAL`].
const FEW_FILES: usize = 20;
const SWEEP_INTERVAL: Duration = Duration::from_secs(600);
/// An empty file, as old as the last sweep of such a folder.
const SWEPT: &str = ".swept";
/// About as much as an agent shows whole.
const TRIAL_BYTES: usize = 32 << 10;
const DAY: Duration = Duration::from_secs(24 * 60 * 60);
/// A marker must be of use, even with `days = 0` or after the many later ones of a loop.
const MIN_LIFETIME: Duration = Duration::from_secs(60 * 60);

/// In the order of preference. The second serves when the home directory is read-only, and each
/// home has its own, so that none is given another's last output.
pub(super) fn all() -> impl Iterator<Item = PathBuf> {
    let Some(own) = dirs::state().map(|state| state.join("raw")) else {
        return vec![temporary()].into_iter();
    };
    let spare = temporary().with_extension(&digest::of(own.as_os_str().as_encoded_bytes())[..8]);
    vec![own, spare].into_iter()
}

/// Also where 0.1.0 saved for every read-only home.
pub(super) fn all_ever_used() -> impl Iterator<Item = PathBuf> {
    all().chain(dirs::state().map(|_| temporary()))
}

pub(super) fn temporary() -> PathBuf {
    std::env::temp_dir().join(format!("tokcut-{}", os::user_id()))
}

/// Tries to write to a file with no name, since a disk may be full or a sandbox forbid it.
pub(super) fn check_writable() -> io::Result<()> {
    if os::max_file_size() < TRIAL_BYTES as u64 {
        return Err(ErrorKind::FileTooLarge.into());
    }
    in_first_usable(|folder| tempfile::tempfile_in(folder)?.write_all(&[0; TRIAL_BYTES]))
}

/// In a shared temporary folder, someone else may have made it first.
pub(super) fn is_private(folder: &Path) -> bool {
    fs::symlink_metadata(folder).is_ok_and(|found| found.is_dir() && os::is_private(&found))
}

/// Creates the folder if need be, and fails unless it is private.
pub(super) fn prepare(folder: &Path) -> io::Result<()> {
    if !is_private(folder) {
        os::create_private_folders(folder)?;
        if !is_private(folder) {
            return Err(io::Error::other("its folder is not private"));
        }
    }
    Ok(())
}

/// Does the work in the first folder where it succeeds.
pub(super) fn in_first_usable<T>(mut work: impl FnMut(&Path) -> io::Result<T>) -> io::Result<T> {
    let mut outcome = Err(ErrorKind::NotFound.into());
    for folder in all() {
        outcome = prepare(&folder).and_then(|()| work(&folder));
        if outcome.is_ok() {
            break;
        }
    }
    outcome
}

/// A new file that holds what `fill` writes, or no file at all.
pub(super) fn create(
    path: &Path,
    fill: impl FnOnce(&mut File) -> io::Result<()>,
) -> io::Result<File> {
    let mut file = os::private_file().write(true).create_new(true).open(path)?;
    fill(&mut file).inspect_err(|_| _ = fs::remove_file(path))?;
    Ok(file)
}

/// Calls `create` with paths that are named by new ids, until one does not exist yet.
pub(super) fn with_new_id<T>(
    folder: &Path,
    mut create: impl FnMut(&Path) -> io::Result<T>,
) -> io::Result<(T, PathBuf)> {
    loop {
        let path = folder.join(fastrand::u32(IDS).to_string());
        match create(&path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            created => return Ok((created?, path)),
        }
    }
}

/// The id that names a file, if one does.
pub(super) fn id(path: &Path) -> Option<&str> {
    path.file_name()?.to_str().filter(|name| name.parse().is_ok_and(|id| IDS.contains(&id)))
}

pub(super) struct StoredFile {
    pub(super) path: PathBuf,
    pub(super) written: SystemTime,
    bytes: u64,
}

/// Our files in a folder, newest first.
pub(super) fn entries(folder: &Path) -> Vec<StoredFile> {
    let entry = |file: io::Result<fs::DirEntry>| {
        let file = file.ok()?;
        let (path, metadata) = (file.path(), file.metadata().ok()?);
        let is_ours = id(&path).is_some() || file.file_name().to_str()?.starts_with(SHORT_LIVED);
        is_ours.then_some(StoredFile {
            path,
            written: metadata.modified().ok()?,
            bytes: metadata.len(),
        })
    };
    let mut entries: Vec<StoredFile> = match fs::read_dir(folder) {
        Ok(files) if is_private(folder) => files.filter_map(entry).collect(),
        _ => Vec::new(),
    };
    entries.sort_by_key(|entry| Reverse(entry.written));
    entries
}

/// Removes old saved output. It is cheap enough for every start of tokcut.
pub(crate) fn expire(limits: settings::RecallLimits) {
    for folder in all_ever_used() {
        let stamp = folder.join(SWEPT);
        let age = fs::metadata(&stamp).ok().and_then(|it| it.modified().ok()?.elapsed().ok());
        if age.is_none_or(|age| age > SWEEP_INTERVAL) {
            if age.is_some() {
                let _ = fs::remove_file(&stamp);
            }
            if sweep(&folder, limits).len() > FEW_FILES {
                let _ = create(&stamp, |_| Ok(()));
            }
        }
    }
}

/// Whether files that are too young to go have used up `total_mb`.
pub(super) fn is_full(folder: &Path, limits: settings::RecallLimits) -> bool {
    sweep(folder, limits).iter().map(|file| file.bytes).sum::<u64>() >> 20 >= limits.total_mb.into()
}

/// Removes what is too old or too much, oldest first, and returns what is left.
fn sweep(folder: &Path, limits: settings::RecallLimits) -> Vec<StoredFile> {
    let (mut entries, mut files, mut bytes) = (entries(folder), 0, 0);
    entries.retain(|entry| {
        let has_id = id(&entry.path).is_some();
        files += usize::from(has_id);
        bytes += entry.bytes;
        let is_surplus = files > MAX_FILES || bytes >> 20 >= limits.total_mb.into();
        let days = if has_id { limits.days } else { limits.days.min(1) };
        let lifetime = if is_surplus { MIN_LIFETIME } else { MIN_LIFETIME.max(DAY * days) };
        let has_expired = entry.written.elapsed().is_ok_and(|age| age > lifetime);
        !has_expired || fs::remove_file(&entry.path).is_err()
    });
    entries
}

/// Deletes all saved output, unless it is a dry run. Returns the folders that had any.
pub(crate) fn delete_all(is_dry_run: bool) -> io::Result<Vec<PathBuf>> {
    let used: Vec<PathBuf> = all_ever_used().filter(|folder| !entries(folder).is_empty()).collect();
    for folder in used.iter().filter(|_| !is_dry_run) {
        entries(folder).iter().try_for_each(|entry| fs::remove_file(&entry.path))?;
        let _ = fs::remove_file(folder.join(SWEPT));
        // The temporary one may also hold records for the ledger.
        let _ = fs::remove_dir(folder);
    }
    Ok(used)
}
