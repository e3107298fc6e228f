//! Known structures in DSSP, HSSP or BetaSheet files, told apart by their content.

use std::io::BufRead;
use std::path::Path;

use super::lines::Lines;
use super::{FileError, FormatError, betasheet, dssp, hssp, input};
use crate::protein::Chain;

/// Reads every chain. Where the format names no entry, ids are `entry` followed by the chain's name.
pub fn read(reader: impl BufRead, entry: &str) -> Result<Vec<Chain>, FormatError> {
    let mut lines = Lines::new(reader);
    let first = lines.peek()?.map_or("", |line| line.text.trim());
    if first.starts_with("HSSP") {
        hssp::read_lines(lines, entry)
    } else if is_betasheet(first) {
        betasheet::read_lines(lines)
    } else {
        dssp::read_lines(lines, entry)
    }
}

/// A BetaSheet file starts with a comment or with a chain's name alone.
fn is_betasheet(first_line: &str) -> bool {
    let is_name = |text: &str| text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    (first_line.starts_with('#') && !first_line.contains("RESIDUE AA"))
        || (first_line.starts_with(|c: char| c.is_ascii_digit()) && is_name(first_line))
}

/// Reads the chains of a file, or only those named `chain`. The file's name gives the entry's.
pub fn read_file(path: &Path, chain: Option<&str>) -> Result<Vec<Chain>, FileError> {
    let entry = if input::is_standard_input(path) { "stdin".into() } else { input::stem(path) };
    let chains = input::read(path, |reader| read(reader, &entry))?;
    let Some(wanted) = chain else { return Ok(chains) };
    // Old entries leave their only chain unnamed; the PDB now calls it A, and lists call it _.
    let is_unnamed = |chain: &Chain| chain.name.is_empty() && matches!(wanted, "A" | "_");
    let (kept, others): (Vec<_>, Vec<_>) = chains.into_iter().partition(|chain| {
        chain.name == wanted || chain.sequence.id == wanted || is_unnamed(chain)
    });
    if kept.is_empty() {
        let mut names: Vec<&str> = others.iter().map(|chain| chain.name.as_str()).collect();
        names.sort_unstable();
        names.dedup();
        return Err(FileError::new(
            path,
            format!("it has no chain {wanted}, only {}", names.join(", ")),
        ));
    }
    Ok(kept)
}
