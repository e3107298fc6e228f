//! Sequences and their alignments.

pub mod alignment;
pub mod fasta;
mod interleaved;

use super::FormatError;

const MOST_ROWS: usize = 1_000_000;

/// Refuses an alignment that is too deep.
fn check_depth(rows: usize, line: usize) -> Result<(), FormatError> {
    match rows > MOST_ROWS {
        true => Err(FormatError::at(line, format!("an alignment may have up to {MOST_ROWS} rows"))),
        false => Ok(()),
    }
}
