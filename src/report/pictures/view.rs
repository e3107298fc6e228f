//! A record as pictures need it, perhaps judged against another.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::style::{Verdict, rainbow};
use crate::evaluate::Comparison;
use crate::formats::record::{Record, RecordBridge};
use crate::protein::{Pairing, Sheet, SheetShape, StrandPair};
use crate::report::printable;

pub(super) struct View<'a> {
    pub record: &'a Record,
    pub residues: Vec<char>,
    pub pairing: Pairing,
    /// With the pairs that have no register, and without lone bridges.
    pub sheets: Vec<Sheet>,
    pub ladders: BTreeMap<StrandPair, Vec<&'a RecordBridge>>,
    other: Option<Other<'a>>,
}

/// The truth for a prediction, and the prediction for the truth.
struct Other<'a> {
    pairing: Pairing,
    pairs: BTreeSet<StrandPair>,
    is_observed: &'a [bool],
    /// The verdict on a pair that it lacks.
    lacking: Verdict,
}

impl<'a> View<'a> {
    pub fn both(record: &'a Record, truth: Option<&'a Comparison>) -> (Self, Option<Self>) {
        let Some(Comparison { truth, is_observed, .. }) = truth else {
            return (Self::new(record, None), None);
        };
        let other = |record: &Record, lacking| {
            Some(Other { pairs: record.pairs(), pairing: record.pairing(), is_observed, lacking })
        };
        (
            Self::new(record, other(truth, Verdict::Wrong)),
            Some(Self::new(truth, other(record, Verdict::Missed))),
        )
    }

    fn new(record: &'a Record, other: Option<Other<'a>>) -> Self {
        let (pairing, ladders) = (record.pairing(), record.ladders());
        let residues = printable(&record.sequence).chars().collect();
        let mut view = Self { record, residues, sheets: Vec::new(), pairing, ladders, other };
        let sheets = record.in_sheets().sheets().into_iter();
        view.sheets = sheets.map(|sheet| view.cut_where_weakest(sheet)).collect();
        view
    }

    /// The number of a residue that is counted from 0.
    pub fn number(&self, at: usize) -> String {
        crate::report::number(self.record, at + 1)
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
                _ if bridges.len() == 1 => {}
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

    /// A bridge that the other side lacks is shifted if its whole ladder is.
    pub fn verdict(&self, bridge: &RecordBridge) -> Verdict {
        let (Some(other), bridge) = (&self.other, bridge.counted_from_zero()) else {
            return Verdict::None;
        };
        let is_shifted = |pair| self.verdict_on_pair(pair) == Verdict::Shifted;
        if !(other.is_observed[bridge.i] && other.is_observed[bridge.j]) {
            Verdict::Unobserved
        } else if other.pairing.joins(&bridge) {
            Verdict::Right
        } else if self.pairing.pair_of(&bridge).is_some_and(is_shifted) {
            Verdict::Shifted
        } else {
            other.lacking
        }
    }

    /// Two strands pair rightly if they overlap two that pair the same way. Their register is
    /// shifted if both sides have one, and they share no bridge.
    pub fn verdict_on_pair(&self, pair: StrandPair) -> Verdict {
        let Some(other) = &self.other else { return Verdict::None };
        let is_observed =
            |strand: usize| other.is_observed[self.pairing.strands[strand].clone()].contains(&true);
        let is_alike = |theirs| self.pairing.pairs_alike(pair, &other.pairing, theirs);
        let all = self.ladders[&pair].iter().map(|bridge| bridge.counted_from_zero());
        let bridges = all
            .filter(|bridge| other.is_observed[bridge.i] && other.is_observed[bridge.j])
            .collect_vec();
        let has_register = || {
            other
                .pairing
                .bridges
                .iter()
                .filter_map(|bridge| other.pairing.pair_of(bridge))
                .any(is_alike)
        };
        if !is_observed(pair.first)
            || !is_observed(pair.second)
            || (bridges.is_empty() && !self.ladders[&pair].is_empty())
        {
            Verdict::Unobserved
        } else if bridges.iter().any(|bridge| other.pairing.joins(bridge)) {
            Verdict::Right
        } else if !other.pairs.iter().copied().any(is_alike) {
            other.lacking
        } else if !bridges.is_empty() && has_register() {
            Verdict::Shifted
        } else {
            Verdict::Paired
        }
    }

    pub fn has_probabilities(&self) -> bool {
        !self.record.pair_probabilities.is_empty()
            || self.record.bridges.iter().any(|bridge| bridge.probability.is_some())
    }

    /// The true bridges that the prediction lacks.
    pub fn missed(&self) -> impl Iterator<Item = (&'a RecordBridge, Verdict)> {
        let is_lacking = |bridge: &&RecordBridge| self.verdict(bridge) > Verdict::Right;
        self.record.bridges.iter().filter(is_lacking).map(|bridge| (bridge, Verdict::Missed))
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
