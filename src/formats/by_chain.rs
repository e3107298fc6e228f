//! The files of a folder, found by the chains of a list. An id is only ever compared with names,
//! so it cannot lead out of the folder.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::chain_list::{ChainId, pdb_id};
use super::{FileError, by_id, input, structure};
use crate::protein::Chain;

/// Files named by entry or by chain. They may lie one folder deeper, as in a mirror of the PDB.
pub struct Folder {
    path: PathBuf,
    files: FxHashMap<(String, Option<String>), PathBuf>,
}

impl Folder {
    /// Lists the files of a folder that are not named as alignments.
    pub fn of_structures(path: &Path) -> Result<Self, FileError> {
        Self::open(path, structure::ENDINGS, by_id::ALIGNMENTS)
    }

    /// Lists the files of a folder that are not named as structures.
    pub fn of_alignments(path: &Path) -> Result<Self, FileError> {
        Self::open(path, by_id::ALIGNMENTS, structure::ENDINGS)
    }

    fn open(path: &Path, preferred: &[&str], refused: &[&str]) -> Result<Self, FileError> {
        let place_among = |endings: &[&str], file: &Path| {
            let own = input::name_and_ending(file).1;
            endings.iter().position(|&ending| ending == own)
        };
        let mut paths = input::files_in(path)?;
        for inner in input::folders_in(path)? {
            // One that may not be read, such as lost+found, has nothing for us.
            paths.extend(input::files_in(&inner).unwrap_or_default());
        }
        paths.retain(|file| place_among(refused, file).is_none());
        paths.sort_by_cached_key(|file| {
            (file.parent() != Some(path), place_among(preferred, file).unwrap_or(usize::MAX))
        });
        let mut files = FxHashMap::default();
        for file in paths {
            let stem = input::stem(&file);
            let by_id = pdb_id(&stem).map(|(entry, chain)| {
                (entry.to_lowercase(), (!chain.is_empty()).then(|| chain.to_owned()))
            });
            for key in [(input::name_and_ending(&file).0, None)].into_iter().chain(by_id) {
                files.entry(key).or_insert_with(|| file.clone());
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
        listed_chain(self.file_of(id).ok_or_else(missing)?, id)
    }
}

/// Reads a chain from its file and gives it the list's id.
pub fn listed_chain(file: &Path, id: &ChainId) -> Result<Chain, FileError> {
    let mut entry = structure::read_file(file, id.chain.as_deref())?;
    if let Some(unusable) = entry.left_out.first() {
        return Err(FileError::new(
            file,
            format!("{unusable}; to use another, list it as {}:CHAIN", id.id),
        ));
    }
    let mut chain = entry.chains.swap_remove(0);
    chain.sequence.id.clone_from(&id.id);
    Ok(chain)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_chain_finds_its_best_file() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::create_dir(folder.path().join("ar")).unwrap();
        let names = [
            "1fas.dssp",
            "ar/pdb3arc.ent.gz",
            "AF-P1-F1.cif",
            "mine.pdb",
            "2abc_B.pdb",
            "T1.2.pdb",
        ];
        for name in
            names.iter().chain(&["1fas.cif", "1fasA.a3m", "AF-P1-F1.bcif", "2abc.pdb", "T1.1.pdb"])
        {
            std::fs::write(folder.path().join(name), "").unwrap();
        }
        let files = Folder::of_structures(folder.path()).unwrap();
        for (id, name) in
            ["1FASA", "3arcx", "AF-P1-F1", "mine.pdb:B", "2abcB", "T1.2"].into_iter().zip(names)
        {
            assert_eq!(
                files.file_of(&ChainId::parse(id).unwrap()),
                Some(&*folder.path().join(name))
            );
        }
    }
}
