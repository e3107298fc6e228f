//! Why a sequence could not be parsed.

use bytesize::ByteSize;

use super::LONGEST_SEQUENCE;
use crate::error::{Error, OutOfMemory};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ParseError {
    /// Positions are 16-bit.
    #[error("it has {0} residues, and the limit is {LONGEST_SEQUENCE}")]
    TooLong(usize),
    #[error(transparent)]
    Memory(OutOfMemory),
    /// The cells that a grammar can reach are known only by visiting them.
    #[error(
        "the grammar reaches too many cells of the parse table for {}; use a shorter sequence or a less ambiguous grammar",
        ByteSize(*limit).display().si()
    )]
    TooManyCells { limit: u64 },
    /// A dense table has four indices.
    #[error("the {engine} parses up to rank 1, and this grammar has rank {rank}; use the search")]
    Rank { engine: &'static str, rank: usize },
    /// Sums over parses left the range of 64-bit floats.
    #[error("the probabilities of its parses span too wide a range to be summed")]
    Range,
    /// Not a fault: see [`ParseSettings::largest_table`](super::ParseSettings::largest_table).
    #[error("it needs a table larger than was allowed")]
    Deferred,
}

impl ParseError {
    /// Refuses a length whose `bytes` are over the limit. They must grow with the length.
    pub(super) fn check_memory(
        engine: &'static str,
        length: usize,
        limit: u64,
        bytes: impl Fn(usize) -> u64,
    ) -> Result<(), Self> {
        let needed = bytes(length);
        if needed <= limit {
            return Ok(());
        }
        let longest = Vec::from_iter(1..length).partition_point(|&length| bytes(length) <= limit);
        let work = format!("on each rank, the {engine}");
        let advice = format!("{longest} of its {length} residues would fit");
        Err(Self::Memory(OutOfMemory { needed, limit, work, advice }))
    }
}

impl From<ParseError> for Error {
    fn from(error: ParseError) -> Self {
        match error {
            ParseError::Memory(shortage) => Self::OutOfMemory(shortage),
            ParseError::Rank { .. } | ParseError::Range => Self::invalid(error),
            _ => Self::TooLarge(error.to_string()),
        }
    }
}
