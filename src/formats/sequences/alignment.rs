//! Alignments in any of several formats, told apart by their content.

use std::io::BufRead;
use std::path::Path;

use super::{check_depth, fasta, interleaved};
use crate::error::Error;
use crate::formats::lines::{Line, Lines};
use crate::formats::structures::hssp;
use crate::formats::{FormatError, input};
use crate::protein::{AlignedRow, Alignment, Chain, Homolog};

/// HH-suite keeps predicted structure in rows with these names.
const ANNOTATION_ROWS: [&str; 6] =
    ["ss_pred", "ss_conf", "ss_dssp", "sa_dssp", "sa_pred", "sa_conf"];

pub fn read(reader: impl BufRead) -> Result<Alignment, FormatError> {
    let mut lines = Lines::new(reader);
    while lines
        .next_if(|line| line.starts_with(['#', ';']) && !line.starts_with("# STOCKHOLM"))?
        .is_some()
    {}
    let Some(first) = lines.peek()? else {
        return Err(FormatError::Content("the alignment has no sequences".into()));
    };
    let rows = match first.text.trim() {
        text if text.starts_with("HSSP ") => return hssp::read_alignment(lines),
        text if text.starts_with("# STOCKHOLM") => interleaved::read_stockholm(&mut lines)?,
        text if text.starts_with('>') => fasta_rows(lines)?,
        text if text.starts_with("CLUSTAL") || text.contains("multiple sequence alignment") => {
            interleaved::read_clustal(&mut lines)?
        }
        text if text.bytes().all(|byte| byte.is_ascii_alphabetic() || b"-.".contains(&byte)) => bare_rows(lines)?,
        _ => return Err(first.error("expected an alignment in A3M, aligned FASTA, Stockholm, Clustal, PSICOV's rows or HSSP")),
    };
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
pub fn homologs(chain: &Chain, file: Option<&Path>) -> Result<Vec<Homolog>, Error> {
    let from_file = file.map(|path| input::read(path, read)).transpose()?;
    let alignment = from_file.as_ref().or(chain.alignment.as_ref());
    let homologs = alignment.map_or(Ok(Vec::new()), |rows| rows.homologs_of(&chain.sequence));
    homologs.map_err(|error| Error::file(file.unwrap_or(chain.sequence.id.as_ref()), error))
}

fn ragged_row(rows: &[(usize, AlignedRow)]) -> Option<&(usize, AlignedRow)> {
    rows.iter().find(|(_, row)| row.columns.len() != rows[0].1.columns.len())
}

/// PSICOV's format: one aligned sequence a line, without a name.
fn bare_rows(lines: Lines<impl BufRead>) -> Result<Vec<(usize, AlignedRow)>, FormatError> {
    let row = |(index, line): (usize, Result<Line, FormatError>)| {
        let Line { number, text } = line?;
        check_depth(index + 1, number)?;
        Ok((number, AlignedRow { name: (index + 1).to_string(), columns: text.trim().into() }))
    };
    lines.enumerate().map(row).collect()
}

/// The sequences that a file in A3M was made for: its first row, which ColabFold joins from the
/// chains of a complex.
pub fn queries(reader: impl BufRead) -> Option<Vec<String>> {
    let mut lines = Lines::new(reader);
    let comment =
        lines.next_if(|line| line.starts_with('#')).ok()?.map_or(String::new(), |line| line.text);
    let first = fasta::Reader::from_lines(lines).next()?.ok()?.text;
    let mut rest = first.as_str();
    let lengths = comment.trim_start_matches('#').split('\t').next()?.split(',');
    let chains = lengths.map_while(|length| {
        let chain;
        (chain, rest) = rest.split_at_checked(length.parse().ok()?)?;
        Some(chain.to_owned())
    });
    Some(chains.chain([first.clone()]).collect())
}

fn fasta_rows(lines: Lines<impl BufRead>) -> Result<Vec<(usize, AlignedRow)>, FormatError> {
    let mut rows = Vec::new();
    for record in fasta::Reader::from_lines(lines) {
        let record = record?;
        if !ANNOTATION_ROWS.contains(&record.id.as_str()) {
            let columns = record.text.trim_end_matches('*').into();
            rows.push((record.line, AlignedRow { name: record.id, columns }));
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
    fn the_formats_agree() {
        for text in [
            ">q\nMKVL\n>h\nmr-l\n",
            "MKVL\nMR-L\n",
            "CLUSTAL O(1.2.4)\n\nq  MK 2\nh  MR 2\n   *:\n\nq  VL 4\nh  -L 3\n    *\n",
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
    fn another_format_is_told_which_are_read() {
        let error = read(" 2 4\nq MKVL\n".as_bytes()).unwrap_err();
        assert!(error.to_string().contains("Stockholm, Clustal"));
    }

    #[test]
    fn a_ragged_row_is_named_with_both_widths() {
        let error = read(">q\nMKVL\n>h\nMRL\n".as_bytes()).unwrap_err();
        assert_eq!(error.to_string(), "line 3: row h has 3 columns, but q has 4");
    }
}
