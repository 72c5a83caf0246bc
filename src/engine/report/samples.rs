//! One sample and a count for each shape of line that is no error, in bounded memory.

use std::rc::Rc;

use foldhash::HashMap;

use super::outliers::Outliers;
use super::piece::Piece;
use crate::text::severity::Severity;
use crate::text::shape;

/// A family's first few shapes are rare, and outrank the later ones of any family.
const FAMILY_SAMPLES: usize = 3;
const MAX_FAMILIES: usize = 4096;
/// A new shape after this many known ones interrupts a routine.
const ROUTINE_LINES: usize = 20;
const MAX_MEASURED_SHAPES: usize = 64;

/// The order in which samples get the room that there is.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rank {
    Interruption,
    RareWarning,
    Rare,
    Warning,
    Common,
}

pub(super) struct Sample {
    pub(super) piece: Rc<Piece>,
    pub(super) count: usize,
    pub(super) rank: Rank,
    outliers: Option<Box<Outliers>>,
}

pub(super) struct Samples {
    /// The bytes that each rank may store, so that many of one cannot crowd out another.
    capacity: usize,
    stored: [usize; Rank::Common as usize + 1],
    samples: Vec<Sample>,
    by_shape: HashMap<u64, usize>,
    /// How many shapes each family has had.
    families: HashMap<u64, usize>,
    measured_shapes: usize,
    known_in_a_row: usize,
}

impl Samples {
    pub(super) fn new(budget: usize) -> Self {
        Self {
            capacity: budget.saturating_mul(2),
            stored: Default::default(),
            samples: Vec::new(),
            by_shape: HashMap::default(),
            families: HashMap::default(),
            measured_shapes: 0,
            known_in_a_row: 0,
        }
    }

    pub(super) fn push(&mut self, piece: &Rc<Piece>) {
        if let Some(&at) = self.by_shape.get(&piece.shape) {
            self.known_in_a_row += 1;
            let sample = &mut self.samples[at];
            sample.count += 1;
            if sample.count == 3 && self.measured_shapes < MAX_MEASURED_SHAPES {
                self.measured_shapes += 1;
                sample.outliers.insert(Box::default()).add(&sample.piece);
            }
            if let Some(outliers) = &mut sample.outliers {
                outliers.add(piece);
            }
            return;
        }
        let rank = self.rank(piece);
        let stored = &mut self.stored[rank as usize];
        if *stored < self.capacity {
            *stored += piece.cost();
            self.by_shape.insert(piece.shape, self.samples.len());
            self.samples.push(Sample { piece: piece.clone(), count: 1, rank, outliers: None });
        }
    }

    fn rank(&mut self, piece: &Piece) -> Rank {
        let is_warning = piece.severity == Severity::Warning;
        if piece.severity == Severity::Pass {
            return Rank::Common;
        } else if std::mem::take(&mut self.known_in_a_row) >= ROUTINE_LINES {
            return Rank::Interruption;
        }
        let rare = if is_warning { Rank::RareWarning } else { Rank::Rare };
        let has_room =
            self.stored[rare as usize] < self.capacity && self.families.len() < MAX_FAMILIES;
        let is_rare = has_room && {
            let shapes = self.families.entry(shape::family(piece.body())).or_default();
            *shapes += 1;
            *shapes <= FAMILY_SAMPLES
        };
        match (is_rare, is_warning) {
            (true, _) => rare,
            (false, true) => Rank::Warning,
            (false, false) => Rank::Common,
        }
    }

    /// By rank, then in the order of the output.
    pub(super) fn ranked(&self) -> Vec<&Sample> {
        let mut ranked: Vec<_> = self.samples.iter().collect();
        ranked.sort_by_key(|sample| sample.rank);
        ranked
    }

    pub(super) fn outliers(&self) -> impl Iterator<Item = &Rc<Piece>> {
        self.samples
            .iter()
            .flat_map(|sample| &sample.outliers)
            .flat_map(|outliers| outliers.pieces())
    }
}
