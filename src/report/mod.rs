//! Results as text and pictures for people, and as tables for programs.

pub mod classes;
pub mod evaluation;
mod exports;
mod gff3;
pub mod grammar;
pub mod hits;
mod list;
pub mod page;
pub mod pictures;
mod records;
mod sheet_text;
pub mod steps;
mod summary;
mod tsv;

use crate::formats::record::{Record, RecordSheet};
pub use list::{ListWriter, TableFormat};
pub use records::RecordFormat;

/// The label of a strand: A to Z, then a to z, then round again.
fn strand_label(strand: usize) -> char {
    ('A'..='Z').chain('a'..='z').cycle().nth(strand % 52).unwrap_or('?')
}

/// Its label, with the number of the round after the first: A, or A2 for the 53rd.
fn strand_name(strand: usize) -> String {
    match strand / 52 {
        0 => strand_label(strand).into(),
        round => format!("{}{}", strand_label(strand), round + 1),
    }
}

/// A sheet from edge to edge, as in `B- A+ C+/D+` or `2- 1+ 3+/4+`, where the last two strands lie
/// end to end.
fn strand_order(sheet: &RecordSheet, is_lettered: bool) -> String {
    let mut text = String::new();
    for (index, (&strand, direction)) in
        sheet.order.iter().zip(sheet.directions.chars()).enumerate()
    {
        if index > 0 {
            text.push(if sheet.columns.get(index) == sheet.columns.get(index - 1) {
                '/'
            } else {
                ' '
            });
        }
        text +=
            &if is_lettered { strand_name(strand.saturating_sub(1)) } else { strand.to_string() };
        text.push(direction);
    }
    text
}

/// The number of the residue at a position, fit to be shown.
fn number(record: &Record, position: usize) -> String {
    printable(&record.number(position))
}

/// An id as part of a file's name. It can never be a path.
pub fn file_stem(id: &str) -> String {
    const LONGEST: usize = 60;
    let safe = |c: char| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' };
    id.chars().take(LONGEST).map(safe).collect()
}

/// Users' text without the control characters that a terminal would obey.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}
