//! Outside file formats, one a file. Readers take a [`BufRead`](std::io::BufRead).

pub mod alignment;
mod atoms;
pub mod betasheet;
pub mod by_chain;
pub mod by_id;
pub mod chain_list;
pub(crate) mod checksum;
pub mod contacts;
pub(crate) mod container;
pub mod dssp;
mod entry;
mod error;
pub mod fasta;
pub mod hits;
pub mod hssp;
pub mod input;
pub mod labels;
mod lines;
pub mod matrix;
mod mmcif;
pub mod output;
mod pdb;
mod pending;
pub mod record;
mod residue_table;
pub mod ss2;
pub mod states;
mod stockholm;
pub mod structure;
pub mod table;

pub use error::{FileError, FormatError};
