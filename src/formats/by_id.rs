//! The files of a folder, found by the ids of sequences. An id is only ever compared with names,
//! so it cannot lead out of the folder.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::{FileError, input};

/// The endings of alignments, the best first.
pub const ALIGNMENTS: &[&str] =
    &["a3m", "a2m", "sto", "stk", "stockholm", "afa", "aln", "fas", "fasta", "fa"];
/// The endings of contact maps.
pub const CONTACTS: &[&str] = &["rr", "mat", "ccmpred", "contacts", "con", "txt", "tsv", "csv"];
/// The endings of records, and of predicted secondary structure.
pub const STRANDS: &[&str] = &["jsonl", "json", "ss2"];

/// Files named by an id and one of some endings, perhaps with `.gz` after it.
pub struct Files {
    exact: FxHashMap<String, PathBuf>,
    /// `None` where two names are spelled alike.
    loose: FxHashMap<String, Option<PathBuf>>,
}

/// `1fas_A` is `1FASA`, and `sp|P1|X` is `sp_P1_X`.
fn loosely(name: &str) -> String {
    name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "")
}

impl Files {
    /// Lists a folder, which must have some such file.
    pub fn new(folder: &Path, endings: &[&str]) -> Result<Self, FileError> {
        let named = |path: PathBuf| {
            let (id, ending) = input::name_and_ending(&path);
            Some((
                std::cmp::Reverse(endings.iter().position(|&wanted| wanted == ending)?),
                id,
                path,
            ))
        };
        let mut files = Vec::from_iter(input::files_in(folder)?.into_iter().filter_map(named));
        if files.is_empty() {
            return Err(FileError::new(
                folder,
                format!("no file in it ends in .{}", endings.join(", .")),
            ));
        }
        files.sort();
        let exact: FxHashMap<_, _> = files.into_iter().map(|(_, id, path)| (id, path)).collect();
        let mut loose = FxHashMap::default();
        for (id, path) in &exact {
            loose
                .entry(loosely(id))
                .and_modify(|shared| *shared = None)
                .or_insert(Some(path.clone()));
        }
        Ok(Self { exact, loose })
    }

    /// The file named by an id, by the id in another spelling, or by its UniProt accession.
    pub fn of(&self, id: &str) -> Option<&Path> {
        let find = |id: &str| self.exact.get(id).or_else(|| self.loose.get(&loosely(id))?.as_ref());
        find(id).or_else(|| find(id.split('|').nth(1)?)).map(PathBuf::as_path)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_find_their_files_and_no_others() {
        let folder = tempfile::tempdir().unwrap();
        for name in [
            "1FASA.a3m.gz",
            "1FASA.fasta",
            "NP_1.2.sto",
            "P12345.a3m",
            "3arcX.a3m",
            "3arcx.a3m",
            "b.ss2",
        ] {
            std::fs::write(folder.path().join(name), "").unwrap();
        }
        let files = Files::new(folder.path(), ALIGNMENTS).unwrap();
        let name = |id| files.of(id).and_then(|path| path.file_name()?.to_str());
        assert_eq!(name("1fas_A"), Some("1FASA.a3m.gz"));
        assert_eq!(name("NP_1.2"), Some("NP_1.2.sto"));
        assert_eq!(name("sp|P12345|NAME"), Some("P12345.a3m"));
        assert_eq!(name("3arcx"), Some("3arcx.a3m"));
        assert_eq!(["NP_1", "3ARC_X", "b", ".."].map(name), [None; 4]);
    }
}
