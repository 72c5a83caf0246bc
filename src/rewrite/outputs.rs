//! Where a command's descriptors lead, after redirections.

/// Descriptors from 10 up are taken to lead elsewhere.
const TRACKED: usize = 10;

#[derive(Clone, Copy, PartialEq)]
enum Target {
    Reader,
    Nowhere,
    File,
    /// A device, a pipe, or who knows.
    Elsewhere,
    /// The line has not opened it.
    Unopened,
}

impl Target {
    /// zsh adds a second target to the first, where bash replaces it.
    fn then(self, next: Self) -> Self {
        match (self, next) {
            (Self::File, Self::File | Self::Nowhere) => Self::File,
            (Self::File | Self::Elsewhere, _) | (_, Self::Unopened) => Self::Elsewhere,
            _ => next,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Outputs([Target; TRACKED]);

impl Outputs {
    pub(super) fn of_line() -> Self {
        let mut targets = [Target::Unopened; TRACKED];
        targets[1..=2].fill(Target::Reader);
        Self(targets)
    }

    pub(super) fn unknown() -> Self {
        Self([Target::Elsewhere; TRACKED])
    }

    /// tokcut compacts both streams, so neither may end up in a file or a program.
    pub(super) fn reach_only_the_reader(self) -> bool {
        self.0[1] == Target::Reader && matches!(self.0[2], Target::Reader | Target::Nowhere)
    }

    /// Whether this descriptor leads to whoever reads the line's output.
    pub(super) fn reaches_the_reader(self, descriptor: usize) -> bool {
        self.0[descriptor] == Target::Reader
    }

    /// Whether stdout or stderr leads somewhere that may pass it on to the reader.
    pub(super) fn may_lead_back(self) -> bool {
        self.0[1..=2].contains(&Target::Elsewhere)
    }

    /// Applies `2>&1`, `> file` and the like. `descriptor` is negative if none was written.
    pub(super) fn redirect(&mut self, descriptor: i32, operator: &str, word: &str) {
        let copied = word.parse::<usize>().ok().filter(|_| operator.ends_with('&'));
        let target = match copied {
            Some(source) => self.0.get(source).copied().unwrap_or(Target::Elsewhere),
            None if word == "/dev/null" => Target::Nowhere,
            None if word.contains("/dev/") || word.contains("/proc/") => Target::Elsewhere,
            None if word.starts_with(['>', '<']) || word.ends_with('-') => Target::Elsewhere,
            None => Target::File,
        };
        // `1>&2-` also closes 2.
        if let Some(moved) =
            word.strip_suffix('-').and_then(|source| self.0.get_mut(source.parse::<usize>().ok()?))
        {
            *moved = Target::Elsewhere;
        }
        let changed = match usize::try_from(descriptor) {
            _ if operator.starts_with('&') => 1..=2,
            Ok(1) | Err(_) if operator == ">&" && copied.is_none() => 1..=2,
            Ok(written) => written..=written,
            Err(_) if operator.starts_with('<') => 0..=0,
            Err(_) => 1..=1,
        };
        for earlier in self.0.get_mut(changed).unwrap_or_default() {
            *earlier = earlier.then(target);
        }
    }
}
