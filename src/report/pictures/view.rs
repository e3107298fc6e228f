//! A record as pictures need it, perhaps judged against another.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::canvas::rainbow;
use crate::formats::record::{Record, RecordBridge};
use crate::protein::{Pairing, Sheet, SheetShape, StrandPair};
use crate::report::printable;

pub(super) struct View<'a> {
    pub record: &'a Record,
    pub residues: Vec<char>,
    pub pairing: Pairing,
    /// With the pairs that have no register.
    pub sheets: Vec<Sheet>,
    pub ladders: BTreeMap<StrandPair, Vec<&'a RecordBridge>>,
    other: Option<Other>,
}

/// The truth for a prediction, and the prediction for the truth.
struct Other {
    pairing: Pairing,
    pairs: BTreeSet<StrandPair>,
    /// What to call a pair that it lacks.
    lacking: &'static str,
}

impl<'a> View<'a> {
    pub fn both(record: &'a Record, truth: Option<&'a Record>) -> (Self, Option<Self>) {
        (
            Self::new(record, truth, "wrong"),
            truth.map(|truth| Self::new(truth, Some(record), "missed")),
        )
    }

    fn new(record: &'a Record, other: Option<&Record>, lacking: &'static str) -> Self {
        let (pairing, ladders) = (record.pairing(), record.ladders());
        let other =
            other.map(|other| Other { pairs: other.pairs(), pairing: other.pairing(), lacking });
        let residues = printable(&record.sequence).chars().collect();
        let mut view = Self { record, residues, sheets: Vec::new(), pairing, ladders, other };
        view.sheets =
            record.layout().into_iter().map(|sheet| view.cut_where_weakest(sheet)).collect();
        view
    }

    /// Turns a ring so that the fewest bridges have to go round the back.
    pub fn cut_where_weakest(&self, mut sheet: Sheet) -> Sheet {
        let place_of =
            BTreeMap::from_iter(sheet.strands.iter().map(|placed| (placed.strand, placed.place)));
        let columns = place_of.values().max().map_or(1, |last| last + 1);
        let mut bridges_before = vec![0; columns];
        for (pair, bridges) in self.ladders_of(&sheet) {
            let [one, other] = [pair.first, pair.second].map(|strand| place_of[&strand]);
            match one.abs_diff(other) {
                1 => bridges_before[one.max(other)] += bridges.len(),
                apart if apart + 1 == columns && sheet.shape == SheetShape::Barrel => {
                    bridges_before[0] += bridges.len()
                }
                _ => return sheet,
            }
        }
        let edge = bridges_before.iter().position_min().unwrap_or(0);
        for placed in &mut sheet.strands {
            placed.place = (placed.place + columns - edge) % columns;
        }
        sheet.strands.sort_unstable();
        sheet
    }

    /// `right`, `wrong`, `missed`, or nothing where there is no truth. They are classes of the style.
    pub fn verdict(&self, bridge: &RecordBridge) -> &'static str {
        self.judge(|other| other.pairing.joins(&bridge.counted_from_zero()))
    }

    /// Two strands pair rightly if they overlap two that pair the same way, in any register.
    pub fn verdict_on_pair(&self, pair: StrandPair) -> &'static str {
        self.judge(|other| {
            other.pairs.iter().any(|&theirs| self.pairing.pairs_alike(pair, &other.pairing, theirs))
        })
    }

    fn judge(&self, is_shared: impl Fn(&Other) -> bool) -> &'static str {
        self.other
            .as_ref()
            .map_or("", |other| if is_shared(other) { "right" } else { other.lacking })
    }

    pub fn has_probabilities(&self) -> bool {
        !self.record.pair_probabilities.is_empty()
            || self.record.bridges.iter().any(|bridge| bridge.probability.is_some())
    }

    pub fn missed(&self) -> impl Iterator<Item = &'a RecordBridge> {
        self.record.bridges.iter().filter(|bridge| self.verdict(bridge) == "missed")
    }

    pub fn ladders_of(&self, sheet: &Sheet) -> Vec<(StrandPair, &[&'a RecordBridge])> {
        let holds = |strand| sheet.strands.iter().any(|placed| placed.strand == strand);
        let is_in = |pair: &StrandPair| holds(pair.first) && holds(pair.second);
        self.ladders
            .iter()
            .filter(|(pair, _)| is_in(pair))
            .map(|(&pair, bridges)| (pair, &bridges[..]))
            .collect()
    }

    pub fn colour(&self, strand: usize) -> String {
        rainbow(strand, self.pairing.strands.len(), 78)
    }
}
