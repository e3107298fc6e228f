//! Known structures in PDB, mmCIF, DSSP, HSSP or BetaSheet files or in records, told apart by their
//! content.

pub mod archive;
mod atom_group;
mod atoms;
mod betasheet;
mod dssp;
mod entry;
pub mod hssp;
mod mmcif;
mod pdb;
mod periodic_box;
pub mod residue_table;

use std::io::BufRead;
use std::path::Path;

use itertools::Itertools;
use log::Level;

use super::lines::Lines;
use super::record::{self, Record};
use super::{FormatError, input};
use crate::error::Error;
use crate::protein::Chain;
pub use entry::{Entry, Omission};

/// The endings of such files. Those with assigned sheets come first.
pub const ENDINGS: &[&str] = &["dssp", "hssp", "cif", "mmcif", "pdb", "ent", "pdb1"];

pub const UNKNOWN: &str = "it is no PDB, mmCIF, DSSP, HSSP or BetaSheet file";

/// mmCIF allows so many characters in a chain's name.
pub const LONGEST_CHAIN_NAME: usize = 4;

/// Reads every chain. Where the format names no entry, ids are `entry` followed by the chain's name.
pub fn read(reader: impl BufRead, entry: &str) -> Result<Entry, FormatError> {
    let (mut lines, mut has_comments) = (Lines::new(reader), false);
    while let Some(line) = lines.next_if(|line| line.starts_with('#') && !dssp::is_telling(line))? {
        if line.text.starts_with("#=GF RI") {
            return Err(line.error(
                "it is HSSP 3, which is not read; `hsspconv` converts it to the classic format",
            ));
        }
        has_comments = true;
    }
    let first = lines.peek()?.map_or("", |line| line.text.trim());
    let is_word = !first.contains(char::is_whitespace);
    if first.starts_with(['{', '[']) {
        return records(lines);
    }
    if first.starts_with("HSSP") {
        return hssp::read(lines, entry).map(Entry::from);
    }
    if first.to_lowercase().starts_with("data_") {
        return mmcif::read(lines)?.into_entry(entry);
    }
    if is_word && (has_comments || first.starts_with(|c: char| c.is_ascii_digit())) {
        return betasheet::read(lines).map(Entry::from);
    }
    // PDB and DSSP files may both start with a HEADER.
    while lines.next_if(|line| !pdb::is_telling(line) && !dssp::is_telling(line))?.is_some() {}
    match lines.peek()? {
        Some(line) if pdb::is_telling(&line.text) => pdb::read(lines)?.into_entry(entry),
        Some(_) => dssp::read(lines, entry).map(Entry::from),
        None => Err(FormatError::Content(UNKNOWN.into())),
    }
}

fn records(lines: Lines<impl BufRead>) -> Result<Entry, FormatError> {
    let (mut text, mut number) = (String::new(), 1);
    for line in lines {
        // Blank lines are put back, so that a fault names the right one.
        let line = line?;
        text += &("\n".repeat(line.number - number) + &line.text);
        number = line.number;
    }
    let records = record::read(text.as_bytes())?;
    if let Some(record) =
        records.iter().find(|record| record.model.is_some() || record.grammar.is_some())
    {
        log::warn!("the record {} is a prediction, but is taken for a known structure", record.id);
    }
    let chain = |record: &Record| {
        let name = pdb_id(&record.id).map(|(_, name)| name).filter(|name| !name.is_empty());
        let chain = record.chain().map_err(|error| FormatError::Content(error.to_string()))?;
        Ok(Chain { name: name.unwrap_or(&record.id).to_owned(), ..chain })
    };
    records.iter().map(chain).collect::<Result<Vec<_>, _>>().map(Entry::from)
}

impl Entry {
    /// The chains of what [`read_file`] gave. Those without a backbone go to `skip`.
    pub fn usable_chains(self, file: &Path, skip: impl Fn(Error)) -> Vec<Chain> {
        self.left_out.into_iter().map(|omission| Error::file(file, omission)).for_each(skip);
        self.chains
    }
}

/// The entry and the chain of an id of the PDB.
pub fn pdb_id(id: &str) -> Option<(&str, &str)> {
    let short = ["pdb_0000", "PDB_0000", "pdb"].iter().find_map(|start| id.strip_prefix(start));
    let (entry, rest) = short.unwrap_or(id).split_at_checked(4)?;
    let chain = rest.strip_prefix(['_', '.', '-']).unwrap_or(rest);
    let is_id = entry.starts_with(|c: char| c.is_ascii_digit())
        && chain.len() <= LONGEST_CHAIN_NAME
        && entry.chars().chain(chain.chars()).all(|c| c.is_ascii_alphanumeric());
    is_id.then_some((entry, chain))
}

/// The entry that a file's name gives: `1fas` for `1fas.old.dssp.gz` and for `pdb1fas.ent`, and
/// `run.2` for `run.2.pdb`.
fn entry_name(path: &Path) -> String {
    let stem = input::stem(path);
    match pdb_id(&stem) {
        _ if input::is_standard_input(path) => "stdin".into(),
        Some((entry, "")) => entry.to_owned(),
        Some(_) => stem,
        None => input::name_and_ending(path).0,
    }
}

/// Reads the chains of a file, or only those named `chain`. There is at least one. Proteins without
/// a backbone stay in [`Entry::left_out`], and whatever else was left out is logged.
pub fn read_file(path: &Path, chain: Option<&str>) -> Result<Entry, Error> {
    read_noting(path, chain, &mut log_note)
}

/// The same for a file that has been opened.
pub fn read_from(path: &Path, text: impl BufRead, chain: Option<&str>) -> Result<Entry, Error> {
    read_from_noting(path, text, chain, &mut log_note)
}

/// Takes what was left out of a file, and whether that is a loss.
pub type Note<'a> = dyn FnMut(String, bool) + 'a;

pub fn log_note(note: String, is_loss: bool) {
    log::log!(if is_loss { Level::Warn } else { Level::Info }, "{note}");
}

/// As [`read_file`], for a rank whose log nobody sees.
pub fn read_noting(path: &Path, chain: Option<&str>, note: &mut Note) -> Result<Entry, Error> {
    chosen(path, input::read(path, |reader| read(reader, &entry_name(path)))?, chain, note)
}

/// As [`read_from`], for such a rank.
pub fn read_from_noting(
    path: &Path,
    text: impl BufRead,
    chain: Option<&str>,
    note: &mut Note,
) -> Result<Entry, Error> {
    chosen(
        path,
        read(text, &entry_name(path)).map_err(|error| Error::file(path, error))?,
        chain,
        note,
    )
}

fn chosen(
    path: &Path,
    mut entry: Entry,
    chain: Option<&str>,
    note: &mut Note,
) -> Result<Entry, Error> {
    let name = entry_name(path);
    // A file such as 1fasA.pdb names its chain already.
    let named = pdb_id(&name).map(|(_, chain)| chain);
    for chain in entry.chains.iter_mut().filter(|chain| Some(&*chain.name) == named) {
        chain.sequence.id.clone_from(&name);
    }
    let mut problem = "it has no protein chain".to_owned();
    if let Some(wanted) = chain {
        let names = entry.chains.iter().map(|chain| chain.name.as_str());
        let names = names
            .chain(entry.left_out.iter().filter_map(Omission::chain))
            .sorted()
            .dedup()
            .join(", ");
        problem = format!("it has no chain {wanted}, only {names}");
        // Old entries leave their only chain unnamed; the PDB now calls it A, and lists call it _.
        let is_wanted =
            |name: &str| name == wanted || (name.is_empty() && matches!(wanted, "A" | "_"));
        entry.chains.retain(|chain| is_wanted(&chain.name) || chain.sequence.id == wanted);
        entry.left_out.retain(|part| part.chain().is_none_or(is_wanted));
    }
    if entry.chains.is_empty() {
        let reasons = entry.left_out.iter().filter(|part| part.chain().is_some()).join("; ");
        return Err(Error::file(path, if reasons.is_empty() { problem } else { reasons }));
    }
    for part in entry.left_out.extract_if(.., |part| !matches!(part, Omission::NoBackbone { .. })) {
        let is_loss = matches!(part, Omission::Residues { .. } | Omission::Models);
        note(format!("{}: {part}", path.display()), is_loss);
    }
    Ok(entry)
}
