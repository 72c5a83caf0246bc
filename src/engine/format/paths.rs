//! `paths`: a list of paths as an indented tree that writes each folder once.

use std::mem;

use bstr::ByteSlice;
use foldhash::HashMap;
use serde::Deserialize;

use crate::engine::record::Record;
use crate::engine::stage::{Hold, MAX_HELD, RunState, Sink, Stage};
use crate::language::list::List;
use crate::language::template::Values;
use crate::language::template::{quote, split_path};
use crate::text::name::Name;

/// So few paths are more useful whole.
const MIN_PATHS: usize = 5;
const MAX_DEPTH: usize = 100;
const NAMES_A_LINE: usize = 100;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(in crate::engine) struct Keys {
    on: List<Name>,
    /// The records are lines of a drawn tree, with the fields `indent` and `name`.
    #[serde(default)]
    drawn: bool,
    /// Every folder is one of the paths, so none needs to be marked as such.
    #[serde(default)]
    complete: bool,
}

impl Keys {
    pub(in crate::engine) fn stage(self) -> Paths {
        Paths { keys: self, paths: Vec::new(), others: Vec::new(), size: 0, above: Vec::new() }
    }
}

pub(in crate::engine) struct Paths {
    keys: Keys,
    /// Each path's record and its components.
    paths: Vec<(Box<Record>, Vec<Vec<u8>>)>,
    /// Other records, which follow the tree so as not to split it.
    others: Vec<Box<Record>>,
    size: usize,
    /// The folders above the last drawn line.
    above: Vec<Vec<u8>>,
}

impl Paths {
    fn components(&mut self, record: &Record) -> Option<Vec<Vec<u8>>> {
        if !self.keys.drawn {
            let mut parts: Vec<_> =
                record.text.split_inclusive(|&byte| byte == b'/').map(Vec::from).collect();
            let folders = parts.len().checked_sub(1).filter(|&folders| folders < MAX_DEPTH)?;
            for folder in &mut parts[..folders] {
                folder.pop();
            }
            return Some(parts);
        }
        let depth = (record.field(Name("indent"))?.chars().count() / 4).checked_sub(1)?;
        if depth > self.above.len() || depth >= MAX_DEPTH {
            return None;
        }
        self.above.truncate(depth);
        self.above.push(record.field(Name("name"))?.into());
        Some(self.above.clone())
    }
}

impl Stage for Paths {
    fn push(&mut self, record: Box<Record>, run: &RunState, out: &mut Sink) {
        let components = record.is_for(&self.keys.on).then(|| self.components(&record)).flatten();
        // A drawn tree is in order already, and what follows it may be the next one's root.
        if self.size > MAX_HELD || (components.is_none() && self.keys.drawn) {
            self.flush(run, out);
        }
        match components {
            Some(components) => {
                self.size +=
                    record.size() + components.iter().map(|part| part.len() + 64).sum::<usize>();
                self.paths.push((record, components));
            }
            None if self.paths.is_empty() => out.emit(record),
            None => {
                self.size += record.size();
                self.others.push(record);
            }
        }
    }

    fn flush(&mut self, _: &RunState, out: &mut Sink) {
        let mut paths = mem::take(&mut self.paths);
        self.size = 0;
        if paths.len() < MIN_PATHS && !self.keys.drawn {
            out.records.extend(paths.into_iter().map(|(record, _)| record));
        } else if let Some((first, _)) = paths.first() {
            let tag = first.tag;
            let name = split_path(&first.text).1.to_vec();
            let one_name = !self.keys.drawn
                && paths.iter().all(|(_, parts)| parts.len() > 1 && parts.last() == Some(&name));
            if one_name {
                for (_, parts) in &mut paths {
                    parts.pop();
                }
                let mut heading = Record::pinned([&name, &b" in each of:"[..]].concat());
                heading.role.heading = 3;
                out.emit(heading);
            }
            let (records, paths): (Vec<_>, Vec<_>) = paths.into_iter().unzip();
            let mut root = Folder::default();
            for (position, parts) in paths.iter().enumerate() {
                root.insert(parts, position);
            }
            let is_complete = self.keys.drawn || self.keys.complete || root.lists_every_folder();
            let mark_listed = one_name || !is_complete;
            Printer { out, records, tag, mark_listed }.folder(&root, b"", b"", 0);
        }
        out.records.append(&mut self.others);
    }

    fn holds(&self) -> Hold {
        Hold::Group.when(!self.paths.is_empty())
    }
}

#[derive(Default)]
struct Folder<'a> {
    /// In the order of their first appearance.
    entries: Vec<(&'a [u8], Folder<'a>)>,
    positions: HashMap<&'a [u8], usize>,
    /// The positions of the paths that name it. It has none if it is only above some.
    listed: Vec<usize>,
    /// Whether it was listed with a slash at its end.
    slash: bool,
}

impl<'a> Folder<'a> {
    fn insert(&mut self, parts: &'a [Vec<u8>], position: usize) {
        let Some((name, rest)) = parts.split_first() else {
            self.listed.push(position);
            return;
        };
        let (name, slash) = name.strip_suffix(b"/").map_or((&name[..], false), |name| (name, true));
        let at = *self.positions.entry(name).or_insert(self.entries.len());
        if at == self.entries.len() {
            self.entries.push((name, Folder::default()));
        }
        self.entries[at].1.slash |= slash;
        self.entries[at].1.insert(rest, position);
    }

    fn is_listed(&self) -> bool {
        !self.listed.is_empty()
    }

    /// Whether, below the common root, every folder is one of the paths, as in a plain `find`.
    fn lists_every_folder(&self) -> bool {
        match self.entries.as_slice() {
            [(_, only)] if !self.is_listed() => only.lists_every_folder(),
            entries => {
                entries.iter().all(|(_, entry)| entry.is_listed() && entry.lists_every_folder())
            }
        }
    }

    /// Follows folders that hold nothing but the next, giving `a/b/c` and the last of them.
    fn chain(&self, name: &[u8]) -> (Vec<u8>, &Self) {
        let (mut name, mut folder) = (name.to_vec(), self);
        while let (false, [(next, inner)]) = (folder.is_listed(), folder.entries.as_slice()) {
            name = [&name, &b"/"[..], next].concat();
            folder = inner;
        }
        name.extend((folder.slash && folder.entries.is_empty()).then_some(b'/'));
        (name, folder)
    }
}

struct Printer<'a> {
    out: &'a mut Sink,
    records: Vec<Box<Record>>,
    tag: Option<Name>,
    /// Show a folder that is itself one of the paths by a `.` among its names.
    mark_listed: bool,
}

impl Printer<'_> {
    fn folder(&mut self, folder: &Folder, title: &[u8], path: &[u8], depth: usize) {
        let entries = folder.entries.iter().map(|(name, entry)| entry.chain(name));
        let (files, folders): (Vec<_>, Vec<_>) =
            entries.partition(|(_, entry)| entry.entries.is_empty());
        let is_marked = folder.is_listed() && self.mark_listed;
        let itself = is_marked.then_some((b".".as_slice().into(), &[][..]));
        let files = files.iter().map(|(name, file)| (quote(name), file.listed.as_slice()));
        let names: Vec<_> = itself.into_iter().chain(files).collect();
        if names.is_empty() && !title.is_empty() {
            self.line(title.to_vec(), path, &folder.listed);
        }
        let mut own = folder.listed.as_slice();
        for chunk in names.chunks(NAMES_A_LINE) {
            let colon = if title.is_empty() { "" } else { ": " };
            let names = bstr::join(" ", chunk.iter().map(|(name, _)| name));
            let listed = chunk.iter().flat_map(|(_, listed)| *listed);
            let positions: Vec<_> = mem::take(&mut own).iter().chain(listed).copied().collect();
            self.line([title, colon.as_bytes(), &names].concat(), path, &positions);
        }
        for (name, inner) in folders {
            let title = [&b" ".repeat(depth), &name, &b"/"[..]].concat();
            self.folder(inner, &title, &[path, &name, b"/"].concat(), depth + 1);
        }
    }

    fn line(&mut self, text: Vec<u8>, path: &[u8], positions: &[usize]) {
        let mut record = Record { tag: self.tag, ..Record::written(text) };
        for &position in positions {
            self.out.fold(&mut record, &mut self.records[position]);
        }
        record.fields.set(Name::DIR, if path.is_empty() { b"./" } else { path });
        self.out.emit(record);
    }
}
