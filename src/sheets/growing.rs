//! Sheets that grow by one pair of strands at a time, and refuse what could not exist.

use std::ops::Range;

use itertools::Itertools;

use crate::protein::bulge::LONGEST_STEP;
use crate::protein::{Bridge, Orientation, Pairing, SheetShape, StrandPair};

/// The sheets are kept apart, so that a change is checked only against its own.
pub(super) struct GrowingSheets {
    /// Its bridges are those of the sheet that was checked last.
    pairing: Pairing,
    /// For each strand, an index into `sheets`.
    sheet_of: Vec<usize>,
    sheets: Vec<Members>,
}

#[derive(Clone, Default)]
struct Members {
    bridges: Vec<Bridge>,
    /// The pairs that have no bridges.
    loose: Vec<StrandPair>,
}

impl Members {
    fn add(&mut self, other: &Self, pair: StrandPair, ladder: &[Bridge]) {
        self.bridges.extend(other.bridges.iter().chain(ladder));
        self.loose.extend(other.loose.iter().copied().chain(ladder.is_empty().then_some(pair)));
    }
}

impl GrowingSheets {
    pub fn new(strands: Vec<Range<usize>>) -> Self {
        Self {
            sheet_of: (0..strands.len()).collect(),
            sheets: vec![Members::default(); strands.len()],
            pairing: Pairing { strands, bridges: Vec::new() },
        }
    }

    pub fn pair_of(&self, bridge: &Bridge) -> Option<StrandPair> {
        self.pairing.pair_of(bridge)
    }

    /// Adds a pair with some of its bridges or with none, if it fits, and tells whether it did.
    pub fn take(&mut self, pair: StrandPair, ladder: &[Bridge]) -> bool {
        let fits = self.fits(pair, ladder);
        if fits {
            self.add(pair, ladder);
        }
        fits
    }

    /// The same for one that is known to fit.
    pub fn add(&mut self, pair: StrandPair, ladder: &[Bridge]) {
        let [kept, merged] = [pair.first, pair.second].map(|strand| self.sheet_of[strand]);
        let other = if kept == merged {
            Members::default()
        } else {
            std::mem::take(&mut self.sheets[merged])
        };
        self.sheets[kept].add(&other, pair, ladder);
        self.sheet_of.iter_mut().filter(|sheet| **sheet == merged).for_each(|sheet| *sheet = kept);
    }

    fn fits(&mut self, pair: StrandPair, ladder: &[Bridge]) -> bool {
        let [kept, merged] = [pair.first, pair.second].map(|strand| self.sheet_of[strand]);
        let mut sheet = self.sheets[kept].clone();
        let is_same = |other: &StrandPair| (other.first, other.second) == (pair.first, pair.second);
        let of_pair = |bridge: &&Bridge| self.pair_of(bridge).as_ref().is_some_and(is_same);
        let rungs = Vec::from_iter(sheet.bridges.iter().filter(of_pair).chain(ladder).sorted());
        let is_new = rungs.len() == ladder.len() && !sheet.loose.iter().any(is_same);
        if !is_new && (ladder.is_empty() || !is_one_register(&rungs)) {
            return false;
        }
        let none = Members::default();
        sheet.add(if kept == merged { &none } else { &self.sheets[merged] }, pair, ladder);
        self.pairing.bridges = sheet.bridges;
        self.pairing.add_stand_ins(sheet.loose.into_iter().sorted())
            && self.pairing.sheets().iter().all(|sheet| sheet.shape != SheetShape::Tangled)
    }
}

/// Whether bridges, in order, run one way and shift by no more than a bulge allows.
fn is_one_register(bridges: &[&Bridge]) -> bool {
    bridges.iter().tuple_windows().all(|(one, next)| {
        let is_onward = match one.orientation {
            Orientation::Parallel => one.j < next.j,
            Orientation::Antiparallel => one.j > next.j,
        };
        one.orientation == next.orientation
            && one.i < next.i
            && is_onward
            && (next.i - one.i).abs_diff(next.j.abs_diff(one.j)) < LONGEST_STEP
    })
}
