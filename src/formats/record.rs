//! The record that `predict` and `annotate` write, as JSON. Its positions count from 1, and its
//! ranges include both ends.

use std::io::BufRead;

use serde::{Deserialize, Serialize};

use super::FormatError;
use crate::protein::{Bridge, Orientation, Pairing, Sequence};

/// One sequence with its strands and bridges.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// The sequence's name.
    pub id: String,
    /// Its residues.
    pub sequence: String,
    /// The first and last residue of each strand.
    pub strands: Vec<[usize; 2]>,
    /// The paired residues.
    pub bridges: Vec<RecordBridge>,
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
            sequence: sequence.residues.clone(),
            strands: pairing.strands.iter().map(|strand| [strand.start + 1, strand.end]).collect(),
            bridges: pairing.bridges.iter().map(bridge).collect(),
            ..Self::default()
        }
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

    /// Puts the strands in order, and checks that every position is in the sequence.
    fn checked(mut self) -> Result<Self, FormatError> {
        self.strands.sort_unstable();
        let length = self.length();
        let is_span = |first: usize, last: usize| 1 <= first && first <= last && last <= length;
        let problem = if let Some([first, last]) =
            self.strands.iter().find(|s| !is_span(s[0], s[1]))
        {
            format!("strand {first}-{last} is not within 1-{length}")
        } else if let Some(pair) = self.strands.windows(2).find(|pair| pair[0][1] >= pair[1][0]) {
            format!("two strands hold residue {}", pair[1][0])
        } else if let Some(bridge) = self.bridges.iter().find(|b| b.i == b.j || !is_span(b.i, b.j))
        {
            format!("bridge {}-{} needs 1 ≤ i < j ≤ {length}", bridge.i, bridge.j)
        } else {
            return Ok(self);
        };
        Err(FormatError::Content(format!("record {}: {problem}", self.id)))
    }
}

/// Reads records written as JSON Lines or as one JSON array.
pub fn read(mut reader: impl BufRead) -> Result<Vec<Record>, FormatError> {
    let mut text = String::new();
    reader.read_to_string(&mut text)?;
    let records: Result<Vec<Record>, _> = if text.trim_start().starts_with('[') {
        serde_json::from_str(&text)
    } else {
        serde_json::Deserializer::from_str(&text).into_iter().collect()
    };
    let not_records = |error| {
        FormatError::Content(format!("expected records as `--format jsonl` writes them: {error}"))
    };
    records.map_err(not_records)?.into_iter().map(Record::checked).collect()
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
