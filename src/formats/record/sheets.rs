//! The pairs of strands that a record has, and the sheets and motifs that they make.

use std::collections::{BTreeMap, BTreeSet};

use super::{Record, RecordBridge, RecordPair, RecordSheet};
use crate::protein::{Pairing, StrandPair, Wiring};

impl Record {
    /// The same with its pairs of strands, unless it has them, and with its sheets and motifs.
    pub(crate) fn with_sheets(mut self) -> Self {
        let in_sheets = self.in_sheets();
        let (wiring, mut sheets, mut barrels) =
            (Wiring::new(&in_sheets), Vec::new(), BTreeSet::new());
        for sheet in in_sheets.sheets() {
            let topology = wiring.topology(&in_sheets, &sheet);
            barrels.extend(topology.barrel);
            sheets.push(RecordSheet::new(&sheet, topology));
        }
        let helices =
            Vec::from_iter(self.helices().into_iter().map(|[first, last]| first - 1..last));
        let motifs = wiring.motifs(&helices).into_iter().map(str::to_owned);
        let barrels = barrels.into_iter().map(|strands| format!("barrel-{strands}"));
        if self.strand_pairs.is_none() {
            self.strand_pairs =
                Some(self.pairs().into_iter().map(|pair| RecordPair::new(pair, None)).collect());
        }
        Self { sheets: Some(sheets), motifs: Some(motifs.chain(barrels).collect()), ..self }
    }

    /// The pairs of strands, with and without bridges.
    pub(crate) fn pairs(&self) -> BTreeSet<StrandPair> {
        self.ladders().into_keys().collect()
    }

    /// The bridges between each two strands that pair, in order. There may be none.
    pub(crate) fn ladders(&self) -> BTreeMap<StrandPair, Vec<&RecordBridge>> {
        let mut ladders = self.pairing().ladders(&self.bridges, RecordBridge::counted_from_zero);
        for pair in self.strand_pairs.iter().flatten() {
            ladders.entry(pair.counted_from_zero()).or_default();
        }
        ladders
    }

    /// Its strands, with the bridges that make its sheets.
    pub(crate) fn in_sheets(&self) -> Pairing {
        self.pairing()
            .in_sheets(self.strand_pairs.iter().flatten().map(RecordPair::counted_from_zero))
    }

    /// The probability of a pair of strands, where it was computed.
    pub(crate) fn pair_probability(&self, pair: StrandPair) -> Option<f64> {
        self.strand_pairs
            .as_ref()?
            .iter()
            .find(|other| other.counted_from_zero() == pair)?
            .probability
    }
}
