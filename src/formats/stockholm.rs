//! Stockholm alignments, interleaved or not.

use std::io::BufRead;

use indexmap::IndexMap;

use super::FormatError;
use super::lines::Lines;
use crate::protein::Row;

/// The rows of the file's one alignment, each with the line where it starts.
pub(super) fn read(lines: &mut Lines<impl BufRead>) -> Result<Vec<(usize, Row)>, FormatError> {
    let mut rows: IndexMap<String, (usize, Vec<u8>)> = IndexMap::new();
    while let Some(line) = lines.next_if(|line| line.trim() != "//")? {
        if line.text.starts_with('#') {
            continue;
        }
        let Some((name, columns)) = line.text.trim().split_once(char::is_whitespace) else {
            return Err(line.error("expected a name and an aligned sequence"));
        };
        let (_, row) = rows.entry(name.to_owned()).or_insert((line.number, Vec::new()));
        row.extend(columns.split_whitespace().flat_map(str::bytes));
        super::alignment::check_depth(rows.len(), line.number)?;
    }
    if lines.next().transpose()?.is_none() {
        return Err(FormatError::Content("it is cut short: no // ends the alignment".into()));
    }
    if let Some(line) = lines.next().transpose()? {
        return Err(line.error("a second alignment starts here; keep one a file"));
    }
    Ok(rows.into_iter().map(|(name, (line, columns))| (line, Row { name, columns })).collect())
}
