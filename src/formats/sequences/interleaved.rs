//! Stockholm and Clustal, whose rows have a name on each line and may go on in later blocks.

use std::io::BufRead;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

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
    // Names that were cut short may be alike, so a row is known by its place among those of its name.
    let mut rows: IndexMap<(String, usize), (usize, Vec<u8>)> = IndexMap::new();
    let (mut in_block, mut last_line) = (FxHashMap::<String, usize>::default(), 0);
    while let Some(line) = lines.next_if(|line| line.trim() != "//")? {
        if line.number > last_line + 1 || !line.text.contains(char::is_alphanumeric) {
            in_block.clear();
        }
        last_line = line.number;
        if is_annotation(&line.text) {
            continue;
        }
        let Some((name, columns)) = line.text.trim().split_once(char::is_whitespace) else {
            return Err(line.error("expected a name and an aligned sequence"));
        };
        let place = *in_block.entry(name.to_owned()).and_modify(|seen| *seen += 1).or_default();
        let (_, row) = rows.entry((name.to_owned(), place)).or_insert((line.number, Vec::new()));
        // A count of residues may end the line.
        row.extend(
            columns.bytes().filter(|byte| !byte.is_ascii_whitespace() && !byte.is_ascii_digit()),
        );
        super::check_depth(rows.len(), line.number)?;
    }
    Ok(rows
        .into_iter()
        .map(|((name, _), (line, columns))| (line, AlignedRow { name, columns }))
        .collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_that_share_a_name_stay_apart() {
        let text = "CLUSTAL\n\nsp|a MK\nsp|a MR\n     *:\n\nsp|a V\nsp|a I\n";
        let rows = read_clustal(&mut Lines::new(text.as_bytes())).unwrap();
        assert_eq!(Vec::from_iter(rows.iter().map(|(_, row)| &row.columns)), [b"MKV", b"MRI"]);
    }
}
