//! Lists of chains (PDB_SELECT, PISCES, or one id a line), and the files that go with them.

use std::io::BufRead;
use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::lines::Lines;
use super::{FileError, FormatError, input, structure};
use crate::protein::Chain;

/// A chain of a PDB entry, as a list names it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ChainId {
    /// The id as the list spells it, such as `1FASA`.
    pub id: String,
    /// The entry's four characters.
    pub entry: String,
    /// The chain's name, in which case matters; `None` means the entry's first chain.
    pub chain: Option<String>,
}

impl ChainId {
    fn parse(id: &str) -> Option<Self> {
        let (entry, rest) = id.split_at_checked(4)?;
        let chain = rest.strip_prefix(['_', ':', '.', '-']).unwrap_or(rest);
        let is_id = entry.starts_with(|c: char| c.is_ascii_digit())
            && entry.chars().chain(chain.chars()).all(|c| c.is_ascii_alphanumeric());
        is_id.then(|| Self {
            id: id.to_owned(),
            entry: entry.to_ascii_lowercase(),
            chain: (!chain.is_empty()).then(|| chain.to_owned()),
        })
    }
}

/// Reads a list. A chain that it repeats is kept once.
pub fn read(reader: impl BufRead) -> Result<Vec<ChainId>, FormatError> {
    let mut chains = IndexSet::new();
    for line in Lines::new(reader) {
        let line = line?;
        let fields = line.text.split(|c: char| c.is_whitespace() || ",;\"".contains(c));
        let fields: Vec<&str> = fields.filter(|field| !field.is_empty()).collect();
        let is_id =
            |field: &&str| field.contains(char::is_alphabetic) && ChainId::parse(field).is_some();
        if fields.iter().all(is_id) {
            chains.extend(fields.into_iter().filter_map(ChainId::parse));
            continue;
        }
        let id = match fields[..] {
            [] => continue,
            [comment, ..] if comment.starts_with('#') => continue,
            // PDB_SELECT starts each row with its threshold.
            [threshold, id, ..] if threshold.len() < 4 && threshold.parse::<u8>().is_ok() => {
                ChainId::parse(id)
            }
            [entry, chain, ..] if entry.len() == 4 && chain.len() == 1 => {
                ChainId::parse(&format!("{entry}{chain}"))
            }
            [id, ..] => ChainId::parse(id),
        };
        match id {
            Some(id) => drop(chains.insert(id)),
            None if chains.is_empty() => {} // A title or the names of the columns.
            None => return Err(line.error("expected a chain such as 1fasA")),
        }
    }
    if chains.is_empty() {
        return Err(FormatError::Content("it lists no chain such as 1fasA".into()));
    }
    Ok(chains.into_iter().collect())
}

/// The files of a folder, found by the entry or chain in their names.
pub struct Folder {
    path: PathBuf,
    files: FxHashMap<(String, Option<String>), PathBuf>,
}

impl Folder {
    /// Lists the files of a folder that are not named as alignments.
    pub fn of_structures(path: &Path) -> Result<Self, FileError> {
        Self::open(path, &["a2m", "a3m", "afa", "fa", "fasta", "sto", "stk"])
    }

    /// Lists the files of a folder that are not named as structures.
    pub fn of_alignments(path: &Path) -> Result<Self, FileError> {
        Self::open(path, &["cif", "dssp", "ent", "hssp", "pdb"])
    }

    fn open(path: &Path, other_endings: &[&str]) -> Result<Self, FileError> {
        let is_wanted = |file: &PathBuf| {
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            !name.split('.').skip(1).any(|ending| other_endings.contains(&ending))
        };
        let mut files = FxHashMap::default();
        for file in input::files_in(path)?.into_iter().filter(is_wanted) {
            let stem = input::stem(&file);
            if let Some(id) = ChainId::parse(stem.strip_prefix("pdb").unwrap_or(&stem)) {
                files.entry((id.entry, id.chain)).or_insert(file);
            }
        }
        Ok(Self { path: path.to_owned(), files })
    }

    /// The file of a chain, or else of its entry.
    pub fn file_of(&self, id: &ChainId) -> Option<&Path> {
        let file = |chain| self.files.get(&(id.entry.clone(), chain));
        file(id.chain.clone()).or_else(|| file(None)).map(PathBuf::as_path)
    }

    /// Reads a chain's structure and gives it the list's id.
    pub fn structure_of(&self, id: &ChainId) -> Result<Chain, FileError> {
        let missing = || FileError::new(&self.path, format!("no structure of {}", id.id));
        let chains =
            structure::read_file(self.file_of(id).ok_or_else(missing)?, id.chain.as_deref())?;
        let mut chain = chains.into_iter().next().ok_or_else(missing)?;
        chain.sequence.id.clone_from(&id.id);
        Ok(chain)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_kinds_of_list_agree() {
        for text in [
            "#thrsh ID naa\n   25  1FASA  61  1.8\n   25  3ARCx  40  1.9\n   25  1FASA  61  1.8\n",
            "PDBchain len method\n1FASA 61 XRAY\n3ARCx 40 XRAY\n",
            "entry,chain\n1fas,A\n,\n\"3arc\",\"x\"\n",
            "1fas_A\n3arc:x\n",
            "1fasA, 3arcx\n",
        ] {
            let chains = read(text.as_bytes()).unwrap();
            let names: Vec<_> = chains.iter().map(|id| (&*id.entry, id.chain.as_deref())).collect();
            assert_eq!(names, [("1fas", Some("A")), ("3arc", Some("x"))], "{text}");
        }
    }

    #[test]
    fn a_row_that_is_no_chain_is_named() {
        let error = read("1fasA\n../etc\n".as_bytes()).unwrap_err();
        assert!(matches!(error, FormatError::Line { line: 2, .. }));
    }
}
