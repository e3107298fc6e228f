//! Stockholm and Clustal, whose rows have a name on each line and may go on in later blocks.

use std::io::BufRead;

use indexmap::IndexMap;

use crate::formats::FormatError;
use crate::formats::lines::Lines;
use crate::protein::AlignedRow;

/// The rows of a Stockholm file's one alignment, each with the line where it starts.
pub fn read_stockholm(
    lines: &mut Lines<impl BufRead>,
) -> Result<Vec<(usize, AlignedRow)>, FormatError> {
    let rows = rows(lines, |line| line.starts_with('#'))?;
    if lines.next().transpose()?.is_none() {
        return Err(FormatError::Content("it is cut short: no // ends the alignment".into()));
    }
    match lines.next().transpose()? {
        Some(line) => Err(line.error("a second alignment starts here; keep one a file")),
        None => Ok(rows),
    }
}

/// The same for Clustal, whose lines of conservation have no name.
pub fn read_clustal(
    lines: &mut Lines<impl BufRead>,
) -> Result<Vec<(usize, AlignedRow)>, FormatError> {
    lines.next().transpose()?;
    rows(lines, |line| !line.contains(char::is_alphanumeric))
}

fn rows(
    lines: &mut Lines<impl BufRead>,
    is_annotation: fn(&str) -> bool,
) -> Result<Vec<(usize, AlignedRow)>, FormatError> {
    let mut rows: IndexMap<String, (usize, Vec<u8>)> = IndexMap::new();
    while let Some(line) = lines.next_if(|line| line.trim() != "//")? {
        if is_annotation(&line.text) {
            continue;
        }
        let Some((name, columns)) = line.text.trim().split_once(char::is_whitespace) else {
            return Err(line.error("expected a name and an aligned sequence"));
        };
        let (_, row) = rows.entry(name.to_owned()).or_insert((line.number, Vec::new()));
        // A count of residues may end the line.
        row.extend(
            columns.bytes().filter(|byte| !byte.is_ascii_whitespace() && !byte.is_ascii_digit()),
        );
        super::check_depth(rows.len(), line.number)?;
    }
    Ok(rows
        .into_iter()
        .map(|(name, (line, columns))| (line, AlignedRow { name, columns }))
        .collect())
}
