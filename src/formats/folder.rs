//! The files of a folder, found by the ids of sequences and chains. An id is only ever compared
//! with names, so it cannot lead out of the folder.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::input;
use super::sequences::alignment;
use super::structures::{self, pdb_id};
use super::tables::chain_list::ChainId;
use crate::error::{Error, require};
use crate::protein::{Chain, Sequence};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Structures,
    Alignments,
    /// Records, or predicted secondary structure.
    Strands,
    Contacts,
}

impl Kind {
    /// The endings of such files, the best first.
    pub fn endings(self) -> &'static [&'static str] {
        match self {
            Self::Structures => structures::ENDINGS,
            Self::Alignments => &[
                "a3m",
                "a2m",
                "sto",
                "stk",
                "stockholm",
                "afa",
                "aln",
                "clw",
                "fas",
                "fasta",
                "fa",
                "hssp",
            ],
            Self::Strands => &["jsonl", "json", "ss2", "ss3", "ss3_simp"],
            Self::Contacts => &["rr", "mat", "ccmpred", "contacts", "con", "txt", "tsv", "csv"],
        }
    }
}

/// A name by which a file can be found.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Key {
    Exact(String),
    /// An entry in lower case, with a chain of it or for all.
    Entry(String, Option<String>),
    /// The runs of letters and of digits, in lower case.
    Words(String),
}

impl Key {
    /// `sp|P1|X` is `sp_p1_x`, but `seq_1_12` is not `seq_11_2`.
    fn words(name: &str) -> Self {
        let name = name.to_lowercase();
        let runs = name.chars().chunk_by(|c| (c.is_alphabetic(), c.is_numeric()));
        let words = runs.into_iter().filter(|(kind, _)| *kind != (false, false));
        Self::Words(words.map(|(_, run)| String::from_iter(run)).join(" "))
    }
}

/// A file that an id leads to.
#[derive(Clone, Copy, Debug)]
pub struct Match<'a> {
    pub path: &'a Path,
    /// 0 if it has the very id or chain for its name, and more the less alike the two are.
    pub distance: usize,
}

/// Files named by ids. They may lie one folder deeper, as in a mirror of the PDB.
pub struct Folder {
    path: PathBuf,
    kind: Kind,
    files: Vec<PathBuf>,
    /// `None` where two files' names are spelled alike.
    by_key: FxHashMap<Key, Option<usize>>,
    /// Alignments by the residues of their first rows.
    by_query: OnceLock<FxHashMap<String, usize>>,
}

impl Folder {
    /// Lists the files that have the endings of a kind, or if there are none, those of no kind.
    pub fn open(path: &Path, kind: Kind) -> Result<Self, Error> {
        let mut files = input::files_in(path)?;
        for inner in input::folders_in(path)? {
            // One that may not be read, such as lost+found, has nothing for us.
            files.extend(input::files_in(&inner).unwrap_or_default());
        }
        let place = |kind: Kind, file: &Path| {
            let ending = input::name_and_ending(file).1;
            kind.endings().iter().position(|&known| known == ending)
        };
        match files.iter().any(|file| place(kind, file).is_some()) {
            true => files.retain(|file| place(kind, file).is_some()),
            false => files.retain(|file| {
                place(Kind::Structures, file).or(place(Kind::Alignments, file)).is_none()
            }),
        }
        if files.is_empty() {
            let endings = kind.endings().join(", .");
            return Err(Error::file(path, format!("no file in it ends in .{endings}")));
        }
        files.sort_by_cached_key(|file| (file.parent() != Some(path), place(kind, file)));
        if let Some(twin) = files.iter().duplicates_by(|file| file.file_name()).next() {
            log::warn!("{} is passed over: another folder has a file of its name", twin.display());
        }
        let (mut by_key, mut names) = (FxHashMap::default(), FxHashSet::default());
        for (index, file) in files.iter().enumerate() {
            let (name, stem) = (input::name_and_ending(file).0, input::stem(file));
            let entries =
                [&name, &stem].into_iter().filter_map(|text| pdb_id(text)).map(|(entry, chain)| {
                    Key::Entry(entry.to_lowercase(), (!chain.is_empty()).then(|| chain.to_owned()))
                });
            for key in entries.chain([Key::Exact(name.clone()), Key::Entry(name.clone(), None)]) {
                by_key.entry(key).or_insert(Some(index));
            }
            if names.insert(name.clone()) {
                by_key
                    .entry(Key::words(&name))
                    .and_modify(|alike| *alike = None)
                    .or_insert(Some(index));
            }
        }
        Ok(Self { path: path.to_owned(), kind, files, by_key, by_query: OnceLock::new() })
    }

    /// All files that it may read.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// The files that an id or a whole FASTA header leads to, the nearest in spelling first.
    pub fn matches(&self, id: &str, description: &str) -> impl Iterator<Item = Match<'_>> {
        // A plain number is no entry with a chain.
        let listed =
            ChainId::parse(id).filter(|_| id.len() == 4 || id.contains(char::is_alphabetic));
        let chain =
            listed.clone().filter(|id| id.chain.is_some()).map(|id| Key::Entry(id.entry, id.chain));
        // Case tells the chains of an entry apart, unless the id has lost its own.
        let is_loose =
            self.kind != Kind::Structures && (chain.is_none() || id == id.to_lowercase());
        let accession = id.split('|').nth(1);
        let serves_entries = matches!(self.kind, Kind::Structures | Kind::Alignments);
        let keys = [
            // Of an entry's structures the one with the best ending counts, however it is spelled.
            (0, (self.kind != Kind::Structures).then(|| Key::Exact(id.to_owned()))),
            (0, chain),
            (1, is_loose.then(|| Key::words(&format!("{id} {description}")))),
            (2, is_loose.then(|| Key::words(id))),
            (3, accession.map(|accession| Key::Exact(accession.to_owned()))),
            (4, accession.map(Key::words)),
            (5, listed.filter(|_| serves_entries).map(|id| Key::Entry(id.entry, None))),
        ];
        keys.into_iter().filter_map(|(distance, key)| {
            Some(Match { path: &self.files[(*self.by_key.get(&key?)?)?], distance })
        })
    }

    /// The alignment of a sequence. One that is not surely meant for it is taken only if it fits.
    /// ColabFold names files by number, so failing all names a file's first row decides.
    pub fn alignment_of(&self, sequence: &Sequence) -> Option<&Path> {
        let is_number = sequence.id.parse::<usize>().is_ok();
        let fits = |found: &Match| {
            (found.distance == 0 && !is_number)
                || input::read(found.path, alignment::read)
                    .map_or(true, |alignment| alignment.homologs_of(sequence).is_ok())
        };
        let by_query = || {
            let queries = |file: &PathBuf| alignment::queries(input::open(file).ok()?);
            let files = self.files.iter().enumerate().rev();
            files
                .flat_map(|(index, file)| {
                    queries(file).into_iter().flatten().map(move |query| (query, index))
                })
                .collect()
        };
        let by_content =
            || Some(&*self.files[*self.by_query.get_or_init(by_query).get(&sequence.residues)?]);
        let by_name =
            || self.matches(&sequence.id, &sequence.description).find(fits).map(|found| found.path);
        if is_number { by_content().or_else(by_name) } else { by_name().or_else(by_content) }
    }

    /// Opens the alignments of some chains of this folder of structures. A folder with none of
    /// them is surely the wrong one.
    pub fn alignments_for(&self, ids: &[ChainId], path: &Path) -> Result<Self, Error> {
        let folder = Self::open(path, Kind::Alignments)?;
        let has_file = |id| {
            self.structure_of(id).is_ok_and(|chain| folder.alignment_of(&chain.sequence).is_some())
        };
        require!(
            ids.is_empty() || ids.iter().any(has_file),
            "{}: no listed chain has a file in it",
            path.display()
        );
        Ok(folder)
    }

    /// The structure file of a listed chain.
    pub fn file_of(&self, id: &ChainId) -> Option<&Path> {
        self.matches(&id.id, "").next().map(|found| found.path)
    }

    /// The same, where it must have one.
    pub fn needed_file_of(&self, id: &ChainId) -> Result<&Path, Error> {
        self.file_of(id)
            .ok_or_else(|| Error::file(&self.path, format!("no structure of {}", id.id)))
    }

    /// Reads a chain's structure and gives it the list's id.
    pub fn structure_of(&self, id: &ChainId) -> Result<Chain, Error> {
        listed_chain(self.needed_file_of(id)?, id, &mut structures::log_note)
    }
}

/// Reads a chain from its file and gives it the list's id.
pub fn listed_chain(
    file: &Path,
    id: &ChainId,
    note: &mut structures::Note,
) -> Result<Chain, Error> {
    let mut entry = structures::read_noting(file, id.chain.as_deref(), note)?;
    if let Some(unusable) = entry.left_out.first() {
        return Err(Error::file(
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

    /// Each id must lead to the file beside it, or to none.
    fn assert_found(kind: Kind, others: &[&str], expected: &[(&str, &str)]) {
        let folder = tempfile::tempdir().unwrap();
        std::fs::create_dir(folder.path().join("ar")).unwrap();
        for name in
            expected.iter().map(|(_, name)| name).chain(others).filter(|name| !name.is_empty())
        {
            std::fs::write(folder.path().join(name), "").unwrap();
        }
        let files = Folder::open(folder.path(), kind).unwrap();
        for (header, name) in expected {
            let (id, description) = header.split_once(' ').unwrap_or((header, ""));
            let found = files.matches(id, description).next().map(|found| found.path.to_owned());
            assert_eq!(found, (!name.is_empty()).then(|| folder.path().join(name)), "{header}");
        }
    }

    #[test]
    fn a_chain_finds_its_best_structure() {
        assert_found(
            Kind::Structures,
            &["1fas.cif", "1fasA.a3m", "AF-P1-F1.bcif", "2abc.pdb", "T1.1.pdb", "3arcX.pdb"],
            &[
                ("1FASA", "1fas.dssp"),
                ("3arcx", "ar/pdb3arc.ent.gz"),
                ("AF-P1-F1", "AF-P1-F1.cif"),
                ("mine.pdb:B", "mine.pdb"),
                ("2abcB", "2abc_B.pdb"),
                ("T1.2", "T1.2.pdb"),
            ],
        );
    }

    #[test]
    fn ids_find_their_files_and_no_others() {
        assert_found(
            Kind::Alignments,
            &["1FASA.fasta", "3arcX.a3m", "b.ss2", "seq_1_12.a3m", "1000.a3m", "4abcX.a3m"],
            &[
                ("1fas_A", "1FASA.a3m.gz"),
                ("2abcB", "ar/2abc.sto"),
                ("NP_1.2", "NP_1.2.sto"),
                ("sp|P12345|NAME", "P12345.a3m"),
                ("sp|P1|X A kinase OS=Yeast", "sp_P1_X_A_kinase_OS_Yeast.a3m"),
                ("3arcx", "3arcx.a3m"),
                ("NP_1", ""),
                ("4ABCx", ""),
                ("seq_11_2", ""),
                ("10001", ""),
                ("b", ""),
                ("..", ""),
            ],
        );
    }
}
