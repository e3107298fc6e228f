//! Alignments in Stockholm, A3M or aligned FASTA, told apart by their content.

use std::io::BufRead;
use std::path::Path;

use super::lines::Lines;
use super::{FileError, FormatError, fasta, input, stockholm};
use crate::protein::{Alignment, Chain, Homolog, Row};

const MOST_ROWS: usize = 1_000_000;

/// HH-suite keeps predicted structure in rows with these names.
const ANNOTATION_ROWS: [&str; 6] =
    ["ss_pred", "ss_conf", "ss_dssp", "sa_dssp", "sa_pred", "sa_conf"];

/// Reads one alignment.
pub fn read(reader: impl BufRead) -> Result<Alignment, FormatError> {
    let mut lines = Lines::new(reader);
    let is_stockholm = lines.peek()?.is_some_and(|line| line.text.starts_with("# STOCKHOLM"));
    let rows = if is_stockholm { stockholm::read(&mut lines)? } else { fasta_rows(lines)? };
    let Some((_, first)) = rows.first() else {
        return Err(FormatError::Content("the alignment has no sequences".into()));
    };
    if let Some((line, row)) = ragged_row(&rows) {
        let (width, expected) = (row.columns.len(), first.columns.len());
        let problem =
            format!("row {} has {width} columns, but {} has {expected}", row.name, first.name);
        return Err(FormatError::at(*line, problem));
    }
    Ok(Alignment { rows: rows.into_iter().map(|(_, row)| row).collect() })
}

/// The homologs of a chain: those in a file, or else those that came with it.
pub fn homologs(chain: &Chain, file: Option<&Path>) -> Result<Vec<Homolog>, FileError> {
    let from_file = file.map(|path| input::read(path, read)).transpose()?;
    let alignment = from_file.as_ref().or(chain.alignment.as_ref());
    let homologs = alignment.map_or(Ok(Vec::new()), |own| own.homologs_of(&chain.sequence));
    homologs.map_err(|error| FileError::new(file.unwrap_or(chain.sequence.id.as_ref()), error))
}

pub(super) fn check_depth(rows: usize, line: usize) -> Result<(), FormatError> {
    match rows > MOST_ROWS {
        true => Err(FormatError::at(line, format!("an alignment may have up to {MOST_ROWS} rows"))),
        false => Ok(()),
    }
}

fn ragged_row(rows: &[(usize, Row)]) -> Option<&(usize, Row)> {
    rows.iter().find(|(_, row)| row.columns.len() != rows[0].1.columns.len())
}

fn fasta_rows(lines: Lines<impl BufRead>) -> Result<Vec<(usize, Row)>, FormatError> {
    let mut rows = Vec::new();
    for record in fasta::Reader::from_lines(lines) {
        let record = record?;
        if !ANNOTATION_ROWS.contains(&record.id.as_str()) {
            let columns = record.text.trim_end_matches('*').into();
            rows.push((record.line, Row { name: record.id, columns }));
            check_depth(rows.len(), record.line)?;
        }
    }
    // Rows of equal width need no more. Otherwise this is A3M, where lower case is inserted.
    if ragged_row(&rows).is_some() && rows[0].1.columns.iter().any(u8::is_ascii_uppercase) {
        for (_, row) in &mut rows {
            row.columns.retain(|&letter| !letter.is_ascii_lowercase() && letter != b'.');
        }
    }
    Ok(rows)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rows(text: &str) -> Vec<String> {
        let rows = read(text.as_bytes()).unwrap().rows;
        rows.iter().map(|row| String::from_utf8_lossy(&row.columns).to_uppercase()).collect()
    }

    #[test]
    fn the_three_formats_agree() {
        for text in [
            ">q\nMKVL\n>h\nmr-l\n",
            "#A3M#\n>ss_pred\nCEEC\n>q\nMK\nVL\n\0>h\nMRgg-L\n\0",
            "# STOCKHOLM 1.0\n#=GF ID q\nq MK\nh MR\n#=GR h PP **\n\nq VL\nh -L\n//\n",
        ] {
            assert_eq!(rows(text), ["MKVL", "MR-L"], "{text}");
        }
    }

    #[test]
    fn a_stockholm_file_cut_short_is_refused() {
        assert!(read("# STOCKHOLM 1.0\nq MK\nh MR\n".as_bytes()).is_err());
    }

    #[test]
    fn a_ragged_row_is_named_with_both_widths() {
        let error = read(">q\nMKVL\n>h\nMRL\n".as_bytes()).unwrap_err();
        assert_eq!(error.to_string(), "line 3: row h has 3 columns, but q has 4");
    }
}
