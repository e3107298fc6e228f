//! Outside file formats, one a file. Readers take a [`BufRead`](std::io::BufRead).

pub mod checksum;
pub mod container;
mod error;
pub mod evidence;
pub mod folder;
pub mod input;
mod lines;
pub mod output;
mod pending;
pub mod record;
pub mod sequences;
pub mod structures;
pub mod tables;
pub mod zlib;

pub use error::FormatError;
