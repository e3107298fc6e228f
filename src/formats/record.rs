//! The record that `predict` and `annotate` write, as JSON. Its positions count from 1, and its
//! ranges include both ends.

use std::collections::BTreeMap;
use std::io::BufRead;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::FormatError;
use crate::protein::{
    Bridge, Chain, InterchainBridge, Orientation, Pairing, Sequence, Sheet, SheetShape, StrandPair,
};

/// One sequence with its strands and bridges.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// The sequence's name.
    pub id: String,
    /// The rest of its FASTA header.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub description: String,
    /// Its residues.
    pub sequence: String,
    /// The first and last residue of each strand.
    pub strands: Vec<[usize; 2]>,
    /// The paired residues.
    pub bridges: Vec<RecordBridge>,
    /// A structure's bridges to its other chains, by chain.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub interchain_bridges: Vec<InterchainBridge>,
    /// The parse's log-odds against the background.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub score_bits: Option<f64>,
    /// The name of the grammar that gave the parse.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub grammar: Option<String>,
    /// How many of the grammars would score as well on a shuffled copy of the sequence.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub e_value: Option<f64>,
    /// For each residue of the sequence, the probability that it is in a strand.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub strand_probabilities: Option<Vec<f64>>,
    /// For each strand, the mean probability of its residues.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mean_strand_probabilities: Option<Vec<f64>>,
    /// The strands that pair.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub strand_pairs: Option<Vec<RecordPair>>,
    /// The strands side by side.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sheets: Option<Vec<RecordSheet>>,
    /// The name of the model that predicted it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// How its language model computed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub precision: Option<String>,
    /// The kinds of clue that the model had.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evidence: Option<Vec<String>>,
    /// The probability from which bridges were reported.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min_probability: Option<f64>,
    /// The number of grammars that competed, on which the E-value depends.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub grammars: Option<usize>,
    /// The seed of the shuffles behind the E-value.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seed: Option<u64>,
    /// The E-value above which no hit was reported.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_e_value: Option<f64>,
    /// The release that made it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sheetgram: Option<String>,
    /// Every pair of residues that has some chance to be a bridge, for pictures. It is not stored.
    #[serde(skip)]
    pub likely_pairs: Vec<([usize; 2], f64)>,
}

/// Two strands with a ladder between them, by their places in the record's list.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct RecordPair {
    /// The earlier strand.
    pub first: usize,
    /// The later strand.
    pub second: usize,
    /// How they run.
    pub orientation: Orientation,
    /// The probability that they pair so, in any register.
    pub probability: f64,
}

impl RecordPair {
    /// The same pair, counted from 1.
    pub fn new(StrandPair { first, second, orientation }: StrandPair, probability: f64) -> Self {
        Self { first: first + 1, second: second + 1, orientation, probability }
    }
}

/// A [`Sheet`], as three lists that go from one of its edges to the other.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RecordSheet {
    /// The strands, by their places in the record's list.
    pub order: Vec<usize>,
    /// The column of each. Strands that lie end to end share one.
    pub columns: Vec<usize>,
    /// `+` or `-` for each. Strands with the same sign run the same way.
    pub directions: String,
    /// Whether the two edges are joined.
    pub barrel: bool,
}

impl RecordSheet {
    /// The same sheet, counted from 1.
    pub fn new(Sheet { strands, shape }: &Sheet) -> Self {
        Self {
            order: strands.iter().map(|placed| placed.strand + 1).collect(),
            columns: strands.iter().map(|placed| placed.place + 1).collect(),
            directions: strands
                .iter()
                .map(|placed| if placed.points_up { '+' } else { '-' })
                .collect(),
            barrel: *shape == SheetShape::Barrel,
        }
    }
}

/// Two paired residues, with `i < j`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct RecordBridge {
    /// The earlier residue.
    pub i: usize,
    /// The later residue.
    pub j: usize,
    /// How their strands run.
    pub orientation: Orientation,
    /// The probability that the two are paired, where it was computed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub probability: Option<f64>,
}

impl RecordBridge {
    /// The same bridge as the library counts positions.
    pub fn counted_from_zero(&self) -> Bridge {
        Bridge::new(self.i - 1, self.j - 1, self.orientation)
    }
}

impl Record {
    /// A record without scores.
    pub fn new(sequence: &Sequence, pairing: &Pairing) -> Self {
        let bridge = |&Bridge { i, j, orientation }| RecordBridge {
            i: i + 1,
            j: j + 1,
            orientation,
            probability: None,
        };
        Self {
            id: sequence.id.clone(),
            description: sequence.description.clone(),
            sequence: sequence.residues.clone(),
            strands: pairing.strands.iter().map(|strand| [strand.start + 1, strand.end]).collect(),
            bridges: pairing.bridges.iter().map(bridge).collect(),
            ..Self::default()
        }
    }

    /// The true record of a known chain.
    pub fn of_chain(chain: &Chain) -> Self {
        let from_one = |bridge: &InterchainBridge| InterchainBridge {
            i: bridge.i + 1,
            j: bridge.j + 1,
            ..bridge.clone()
        };
        Self {
            interchain_bridges: chain.interchain_bridges.iter().map(from_one).collect(),
            sheetgram: Some(crate::VERSION.into()),
            ..Self::new(&chain.sequence, &chain.pairing)
        }
    }

    /// Keeps the likely ones of some pairs, which are counted from 0.
    pub fn set_likely_pairs(&mut self, pairs: impl Iterator<Item = ([usize; 2], f64)>) {
        const LEAST: f64 = 0.03;
        self.likely_pairs =
            pairs.filter(|pair| pair.1 >= LEAST).map(|([i, j], p)| ([i + 1, j + 1], p)).collect();
    }

    /// The name and the value of each field that tells how it was predicted.
    pub fn settings(&self) -> impl Iterator<Item = (&'static str, String)> {
        let number = |value: Option<f64>| value.map(|value| format!("{value:?}"));
        let all = [
            ("model", self.model.clone()),
            ("evidence", self.evidence.as_ref().map(|kinds| kinds.join("+"))),
            ("precision", self.precision.clone()),
            ("min_probability", number(self.min_probability)),
            ("grammars", self.grammars.map(|count| count.to_string())),
            ("seed", self.seed.map(|seed| seed.to_string())),
            ("max_e_value", number(self.max_e_value)),
            ("sheetgram", self.sheetgram.clone()),
        ];
        all.into_iter().filter_map(|(name, value)| Some((name, value?)))
    }

    /// One line of JSON, without its ending.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a record is plain data")
    }

    /// The number of residues.
    pub fn length(&self) -> usize {
        self.sequence.chars().count()
    }

    /// The mean probability of a strand's residues, where it was computed.
    pub fn strand_probability(&self, [first, last]: [usize; 2]) -> Option<f64> {
        let residues = self.strand_probabilities.as_ref()?.get(first - 1..last)?;
        Some(crate::numbers::decimals(residues.iter().sum::<f64>() / residues.len() as f64, 4))
    }

    /// The strands and bridges, counted from 0.
    pub fn pairing(&self) -> Pairing {
        let bridges = self.bridges.iter().map(RecordBridge::counted_from_zero);
        let mut pairing = Pairing::new([], bridges.collect());
        pairing.strands = self.strands.iter().map(|&[first, last]| first - 1..last).collect();
        pairing
    }

    /// The bridges between each two strands, in order.
    pub fn ladders(&self) -> BTreeMap<StrandPair, Vec<&RecordBridge>> {
        self.pairing().ladders(&self.bridges, RecordBridge::counted_from_zero)
    }

    /// The probability of a pair of strands, where it was computed.
    pub fn pair_probability(&self, pair: StrandPair) -> Option<f64> {
        let is_same = |other: &&RecordPair| **other == RecordPair::new(pair, other.probability);
        Some(self.strand_pairs.as_ref()?.iter().find(is_same)?.probability)
    }

    /// Puts the strands in order, and checks that every position is in the sequence.
    fn checked(mut self) -> Result<Self, FormatError> {
        let length = self.length();
        let is_outside = |b: &&RecordBridge| b.i == 0 || b.i >= b.j || b.j > length;
        let problem = sort_strands(&mut self.strands, length).err().or_else(|| {
            let bridge = self.bridges.iter().find(is_outside)?;
            Some(format!("bridge {}-{} needs 1 ≤ i < j ≤ {length}", bridge.i, bridge.j))
        });
        let problem = problem.or_else(|| {
            let count =
                self.strand_probabilities.as_ref().map(Vec::len).filter(|&own| own != length)?;
            Some(format!("{length} residues have {count} strand probabilities"))
        });
        match problem {
            Some(problem) => Err(FormatError::Content(format!("record {}: {problem}", self.id))),
            None => Ok(self),
        }
    }
}

pub fn sort_strands(strands: &mut [[usize; 2]], length: usize) -> Result<(), String> {
    strands.sort_unstable();
    if let Some([first, last]) = strands.iter().find(|s| s[0] == 0 || s[0] > s[1] || s[1] > length)
    {
        return Err(format!("strand {first}-{last} is not within 1-{length}"));
    }
    let overlap = strands.windows(2).find(|pair| pair[0][1] >= pair[1][0]);
    overlap.map_or(Ok(()), |pair| Err(format!("two strands hold residue {}", pair[1][0])))
}

pub fn parse<T: DeserializeOwned>(text: &str) -> Result<Vec<T>, FormatError> {
    let records = if text.trim_start().starts_with('[') {
        serde_json::from_str(text)
    } else {
        serde_json::Deserializer::from_str(text).into_iter().collect()
    };
    records.map_err(|error| {
        FormatError::Content(format!("expected records as `--format jsonl` writes them: {error}"))
    })
}

/// Reads records written as JSON Lines or as one JSON array.
pub fn read(mut reader: impl BufRead) -> Result<Vec<Record>, FormatError> {
    let mut text = String::new();
    reader.read_to_string(&mut text)?;
    parse(&text)?.into_iter().map(Record::checked).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const LINE: &str = r#"{"id":"a","sequence":"VKGGTV","strands":[[1,2],[5,6]],"bridges":[{"i":1,"j":6,"orientation":"antiparallel"}]}"#;

    #[test]
    fn a_record_survives_the_round_trip() {
        let record = read(format!("[{LINE}]").as_bytes()).unwrap().remove(0);
        assert_eq!(record.pairing().strands, [0..2, 4..6]);
        let again = Record::new(&Sequence::from_text("a", "VKGGTV").unwrap(), &record.pairing());
        assert_eq!(serde_json::to_string(&again).unwrap(), LINE);
    }

    #[test]
    fn positions_outside_the_sequence_are_refused() {
        for (good, bad) in [("[1,2]", "[0,2]"), ("[5,6]", "[2,6]"), ("\"j\":6", "\"j\":7")] {
            assert!(read(LINE.replace(good, bad).as_bytes()).is_err(), "{bad}");
        }
    }
}
