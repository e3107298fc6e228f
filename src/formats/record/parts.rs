//! The pairs, templates, sheets and bridges of a record.

use serde::{Deserialize, Serialize};

use crate::protein::{Bridge, Orientation, Sheet, StrandPair, Topology};

/// Two strands that pair, by their places in the record's list.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RecordPair {
    /// The earlier strand.
    pub first: usize,
    /// The later strand.
    pub second: usize,
    /// How they run.
    pub orientation: Orientation,
    /// The probability that they pair so, in any register, where it was computed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub probability: Option<f64>,
}

impl RecordPair {
    /// The same pair, counted from 1.
    pub(crate) fn new(
        StrandPair { first, second, orientation }: StrandPair,
        probability: Option<f64>,
    ) -> Self {
        Self { first: first + 1, second: second + 1, orientation, probability }
    }

    pub(crate) fn counted_from_zero(&self) -> StrandPair {
        StrandPair { first: self.first - 1, second: self.second - 1, orientation: self.orientation }
    }
}

/// A known structure that is aligned with a stretch of the sequence.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RecordTemplate {
    /// A domain of CATH, a chain of the PDB, or the id of one of the user's.
    pub id: String,
    /// The first and last aligned residue of the sequence.
    pub range: [usize; 2],
    /// The percentage of the aligned residues that are identical.
    pub identity: f64,
    /// How many unrelated templates would fit as well.
    pub e_value: f64,
}

/// A sheet, as three lists that go from one of its edges to the other.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RecordSheet {
    /// The strands, by their places in the record's list.
    pub order: Vec<usize>,
    /// The column of each. Strands that lie end to end share one.
    pub columns: Vec<usize>,
    /// `+` or `-` for each. Strands with the same sign run the same way.
    pub directions: String,
    /// Whether its strands close into a barrel.
    pub barrel: bool,
    /// Its wiring, such as `2-1+4+3-`, which is the same for all sheets that are wired alike.
    #[serde(default)]
    pub topology: String,
    /// The probability that all its pairs of strands are real, in any register.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub probability: Option<f64>,
}

impl RecordSheet {
    /// The same sheet, counted from 1.
    pub(crate) fn new(Sheet { strands, .. }: &Sheet, topology: Topology) -> Self {
        Self {
            order: strands.iter().map(|placed| placed.strand + 1).collect(),
            columns: strands.iter().map(|placed| placed.place + 1).collect(),
            directions: strands
                .iter()
                .map(|placed| if placed.points_up { '+' } else { '-' })
                .collect(),
            barrel: topology.barrel.is_some(),
            topology: topology.spelling,
            probability: None,
        }
    }
}

/// Two paired residues, with `i < j`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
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
    pub(crate) fn counted_from_zero(&self) -> Bridge {
        Bridge::new(self.i - 1, self.j - 1, self.orientation)
    }
}
