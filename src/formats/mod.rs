//! Outside file formats, one a file. Readers take a [`BufRead`](std::io::BufRead).

pub mod alignment;
mod atoms;
mod betasheet;
pub mod chain_list;
pub(crate) mod checksum;
mod contact_columns;
pub mod contacts;
pub(crate) mod container;
mod dssp;
mod entry;
mod error;
pub mod fasta;
pub mod folder;
pub mod hits;
mod hssp;
pub mod input;
mod interleaved;
pub mod known_strands;
pub mod labels;
mod lines;
pub mod matrix;
pub mod membership;
mod mmcif;
pub mod output;
mod pdb;
mod pending;
pub mod record;
mod residue_table;
pub mod ss2;
pub mod states;
pub mod structure;
pub mod table;
pub(crate) mod zlib;

pub use error::{FileError, FormatError};
