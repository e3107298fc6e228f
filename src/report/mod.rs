//! Results as text for people and tables for programs.

pub mod classes;
pub mod evaluation;
mod gff3;
pub mod grammar;
mod list;
mod records;
mod sheet_text;
mod tsv;

pub use list::{ListWriter, TableFormat};
pub use records::RecordFormat;

/// The label of a strand: A to Z, then a to z, then round again.
fn strand_label(strand: usize) -> char {
    ('A'..='Z').chain('a'..='z').cycle().nth(strand % 52).unwrap_or('?')
}

/// Users' text without the control characters that a terminal would obey.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}
