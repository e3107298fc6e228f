//! Why a sequence could not be parsed.

use bytesize::ByteSize;

use super::LONGEST_SEQUENCE;

/// A job that an engine refuses.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ParseError {
    /// Positions are 16-bit.
    #[error("it has {0} residues, and the limit is {LONGEST_SEQUENCE}")]
    TooLong(usize),
    /// A table would not fit.
    #[error(
        "the {engine} needs {} a rank for {length} residues and may use {}; {longest} residues would fit",
        ByteSize(*needed).display().si(), ByteSize(*limit).display().si()
    )]
    Memory {
        /// The engine.
        engine: &'static str,
        /// The sequence's length.
        length: usize,
        /// The bytes that it needs.
        needed: u64,
        /// The bytes that it may use.
        limit: u64,
        /// The greatest length that would fit.
        longest: usize,
    },
    /// The cells that a grammar can reach are known only by visiting them.
    #[error(
        "the grammar reaches too many cells of the parse table for {}; use a shorter sequence or a less ambiguous grammar",
        ByteSize(*limit).display().si()
    )]
    TooManyCells {
        /// The bytes that may be used.
        limit: u64,
    },
    /// A dense table has four indices.
    #[error("the {engine} parses up to rank 1, and this grammar has rank {rank}; use the search")]
    Rank {
        /// The engine.
        engine: &'static str,
        /// The grammar's rank.
        rank: usize,
    },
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
        Err(Self::Memory { engine, length, needed, limit, longest })
    }
}
