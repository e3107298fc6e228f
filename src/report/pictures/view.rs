//! A record as pictures need it, perhaps judged against another.

use std::collections::{BTreeMap, BTreeSet};

use super::canvas::rainbow;
use crate::formats::record::{Record, RecordBridge};
use crate::protein::{Pairing, Sheet, StrandPair};
use crate::report::printable;

pub(super) struct View<'a> {
    pub record: &'a Record,
    pub residues: Vec<char>,
    pub pairing: Pairing,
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
        let (pairing, mut ladders) = (record.pairing(), BTreeMap::<_, Vec<_>>::new());
        for bridge in &record.bridges {
            if let Some(pair) = pairing.pair_of(&bridge.counted_from_zero()) {
                ladders.entry(pair).or_default().push(bridge);
            }
        }
        let other = other.map(Record::pairing).map(|pairing| Other {
            pairs: pairing.strand_pairs(),
            pairing,
            lacking,
        });
        let residues = printable(&record.sequence).chars().collect();
        Self { record, residues, sheets: pairing.sheets(), pairing, ladders, other }
    }

    /// `right`, `wrong`, `missed`, or nothing where there is no truth. They are classes of the style.
    pub fn verdict(&self, bridge: &RecordBridge) -> &'static str {
        self.judge(|other| other.pairing.joins(&bridge.counted_from_zero()))
    }

    /// Two strands pair rightly if they do so in any register.
    pub fn verdict_on_ladder(&self, bridges: &[&RecordBridge]) -> &'static str {
        self.judge(|other| {
            let mut pairs =
                bridges.iter().filter_map(|own| other.pairing.pair_of(&own.counted_from_zero()));
            pairs.any(|pair| other.pairs.contains(&pair))
        })
    }

    fn judge(&self, is_shared: impl Fn(&Other) -> bool) -> &'static str {
        self.other
            .as_ref()
            .map_or("", |other| if is_shared(other) { "right" } else { other.lacking })
    }

    pub fn missed(&self) -> impl Iterator<Item = &'a RecordBridge> {
        self.record.bridges.iter().filter(|bridge| self.verdict(bridge) == "missed")
    }

    pub fn ladders_of(&self, sheet: &Sheet) -> Vec<(StrandPair, &[&'a RecordBridge])> {
        let is_in =
            |pair: &StrandPair| sheet.strands.iter().any(|placed| placed.strand == pair.first);
        self.ladders
            .iter()
            .filter(|(pair, _)| is_in(pair))
            .map(|(&pair, own)| (pair, &own[..]))
            .collect()
    }

    pub fn colour(&self, strand: usize) -> String {
        rainbow(strand, self.pairing.strands.len(), 78)
    }
}
