//! Tables of hits in BLAST's twelve columns (`-outfmt 6`), which MMseqs2 and DIAMOND write too.

use std::io::BufRead;
use std::ops::Range;

use super::table;
use crate::formats::FormatError;

/// A part of a target that is aligned to a query.
#[derive(Clone, Debug, PartialEq)]
pub struct Hit {
    pub query: String,
    pub target: String,
    /// The aligned residues of the target, counted from 0.
    pub region: Range<usize>,
    pub e_value: f64,
    /// Its line in the table.
    pub line: usize,
}

/// The hits of a table, one after another.
pub fn read(reader: impl BufRead) -> impl Iterator<Item = Result<Hit, FormatError>> {
    // PSI-BLAST writes this between its rows.
    let rows = table::rows(reader).filter(|row| {
        !row.as_ref().is_ok_and(|row| row.fields[0].starts_with("Search") && row.fields.len() < 4)
    });
    rows.map(|row| {
        let table::Row { line, fields, .. } = row?;
        let hit = || {
            let [query, target, _, _, _, _, _, _, first, last, e_value, ..] = &fields[..] else {
                return None;
            };
            let region = first.parse::<usize>().ok()?.checked_sub(1)?..last.parse().ok()?;
            let e_value =
                e_value.parse().ok().filter(|e_value| *e_value >= 0.0 && !region.is_empty())?;
            Some(Hit { query: query.clone(), target: target.clone(), region, e_value, line })
        };
        hit().ok_or_else(|| {
            FormatError::at(line, "expected the twelve columns of BLAST's -outfmt 6")
        })
    })
}
