//! Outside file formats, one a file. Readers take a [`BufRead`](std::io::BufRead).

pub mod alignment;
pub mod betasheet;
pub mod chain_list;
pub mod dssp;
mod error;
pub mod fasta;
pub mod hssp;
pub mod input;
mod lines;
pub mod output;
pub mod record;
mod residue_table;
mod stockholm;
pub mod structure;

pub use error::{FileError, FormatError};
