//! The files from which each sequence's features come.

use std::io::BufRead;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Contacts, Features, GivenStrands, Profile};
use crate::error::Error;
use crate::formats::evidence::contacts;
use crate::formats::evidence::known_strands::{self, KnownStrands};
use crate::formats::evidence::ss2::{self, Ss2};
use crate::formats::folder::{Folder, Kind};
use crate::formats::record::strand_ranges;
use crate::formats::sequences::alignment;
use crate::formats::{FormatError, input};
use crate::protein::{Alignment, Homolog, Sequence};

/// One file, read ahead, or a folder with a file for each sequence.
enum Place<T> {
    File(PathBuf, T),
    Folder(Folder),
}

impl<T> Place<T> {
    fn open(
        path: &Path,
        kind: Kind,
        read: impl Fn(input::Reader) -> Result<T, FormatError>,
    ) -> Result<Self, Error> {
        Ok(match path.is_dir() {
            true => Self::Folder(Folder::open(path, kind)?),
            false => Self::File(path.to_owned(), input::read(path, read)?),
        })
    }

    fn folder(&self) -> Option<&Folder> {
        if let Self::Folder(folder) = self { Some(folder) } else { None }
    }

    /// Gives `interpret` the one file, or the one that `find` finds in the folder.
    fn evidence<'a, Evidence>(
        &'a self,
        find: impl Fn(&'a Folder) -> Option<&'a Path>,
        read: impl Fn(input::Reader) -> Result<T, FormatError>,
        interpret: impl Fn(&T) -> Result<Option<Evidence>, String>,
    ) -> Result<Option<Evidence>, Error> {
        let interpret =
            |path, content: &T| interpret(content).map_err(|problem| Error::file(path, problem));
        match self {
            Self::File(path, content) => interpret(path, content),
            Self::Folder(files) => {
                find(files).map_or(Ok(None), |path| interpret(path, &input::read(path, read)?))
            }
        }
    }
}

enum StrandFile {
    Known(FxHashMap<String, KnownStrands>),
    Predicted(Ss2),
}

fn read_strands(mut reader: input::Reader) -> Result<StrandFile, FormatError> {
    let mut text = String::new();
    reader.read_to_string(&mut text)?;
    if text.trim_start().starts_with(['{', '[']) {
        return Ok(StrandFile::Known(known_strands::read(&text)?));
    }
    ss2::read(text.as_bytes()).map(StrandFile::Predicted).map_err(|error| {
        FormatError::Content(format!(
            r#"{error}. Known strands are written as {{"id": "a", "strands": [[2, 8], [13, 19]]}}"#
        ))
    })
}

/// A map cannot be read without its sequence's length, so its bytes are kept.
fn read_bytes(mut reader: impl BufRead) -> Result<Vec<u8>, FormatError> {
    let mut bytes = Vec::new();
    reader.read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Where features are to be found. A sequence for which a folder or a file of records has nothing
/// goes without that evidence.
#[derive(Default)]
pub struct Sources {
    alignments: Option<Place<Alignment>>,
    strands: Option<Place<StrandFile>>,
    contacts: Option<Place<Vec<u8>>>,
    /// What [`Self::look_alikes`] gave, once all sequences are known.
    pub look_alikes: FxHashSet<(PathBuf, String)>,
}

impl Sources {
    /// Each path is a file or a folder.
    pub fn open(
        alignments: Option<&Path>,
        strands: Option<&Path>,
        contacts: Option<&Path>,
    ) -> Result<Self, Error> {
        Ok(Self {
            alignments: alignments
                .map(|path| Place::open(path, Kind::Alignments, alignment::read))
                .transpose()?,
            strands: strands
                .map(|path| Place::open(path, Kind::Strands, read_strands))
                .transpose()?,
            contacts: contacts
                .map(|path| Place::open(path, Kind::Contacts, read_bytes))
                .transpose()?,
            look_alikes: FxHashSet::default(),
        })
    }

    fn folders_by_name(&self) -> impl Iterator<Item = &Folder> {
        let strands = self.strands.iter().filter_map(Place::folder);
        strands.chain(self.contacts.iter().filter_map(Place::folder))
    }

    /// Whether some file is found by its name alone, so that sequences can compete for it.
    pub fn needs_all_ids(&self) -> bool {
        self.folders_by_name().next().is_some()
    }

    /// Each file with the ids that lead to it but do not get it: a file belongs to the one
    /// sequence whose id is nearest to its name.
    pub fn look_alikes(&self, sequences: &[Sequence]) -> FxHashSet<(PathBuf, String)> {
        let mut claims: FxHashMap<&Path, Vec<(usize, &Sequence)>> = FxHashMap::default();
        for (folder, sequence) in
            itertools::iproduct!(Vec::from_iter(self.folders_by_name()), sequences)
        {
            for found in folder.matches(&sequence.id, &sequence.description) {
                claims.entry(found.path).or_default().push((found.distance, sequence));
            }
        }
        let mut denied = FxHashSet::default();
        for (path, mut claims) in claims {
            claims.sort_by_key(|&(distance, sequence)| {
                (distance, sequence.id != input::name_and_ending(path).0)
            });
            let (nearest, owner) = claims[0];
            let is_tied = claims.iter().any(|&(distance, other)| {
                distance == nearest
                    && other.residues != owner.residues
                    && (nearest > 0 || other.id == owner.id)
            });
            let others = claims.iter().filter(|(_, other)| is_tied || other.id != owner.id);
            denied.extend(others.map(|(_, other)| (path.to_owned(), other.id.clone())));
        }
        denied
    }

    fn own_file<'a>(&self, folder: &'a Folder, sequence: &Sequence) -> Option<&'a Path> {
        let mut paths = folder.matches(&sequence.id, &sequence.description).map(|found| found.path);
        paths.find(|&path| !self.look_alikes.contains(&(path.to_owned(), sequence.id.clone())))
    }

    /// Empty if there is no alignment for the sequence.
    pub fn homologs(&self, sequence: &Sequence) -> Result<Vec<Homolog>, Error> {
        let Some(place) = &self.alignments else { return Ok(Vec::new()) };
        let interpret = |rows: &Alignment| {
            rows.homologs_of(sequence).map(Some).map_err(|error| error.to_string())
        };
        let found =
            place.evidence(|folder| folder.alignment_of(sequence), alignment::read, interpret)?;
        Ok(found.unwrap_or_default())
    }

    /// Adds what there is for a sequence. Returns the names of the sources that have nothing.
    pub fn add_features(
        &self,
        sequence: &Sequence,
        features: &mut Features,
    ) -> Result<Vec<&'static str>, Error> {
        let mut lacking = Vec::new();
        let own_file = |folder| self.own_file(folder, sequence);
        if self.alignments.is_some() {
            let homologs = self.homologs(sequence)?;
            features.profile =
                Profile::new(&features.codes, homologs.iter().map(|homolog| &homolog.codes[..]));
            lacking.extend(features.profile.is_none().then_some("alignments"));
        }
        if let Some(place) = &self.strands {
            features.strands =
                place.evidence(own_file, read_strands, |file| strands_of(sequence, file))?;
            lacking.extend(features.strands.is_none().then_some("strands"));
        }
        if let Some(place) = &self.contacts {
            features.contacts =
                place.evidence(own_file, read_bytes, |bytes| contacts_of(sequence, bytes))?;
            lacking.extend(features.contacts.is_none().then_some("contacts"));
        }
        Ok(lacking)
    }
}

fn strands_of(sequence: &Sequence, file: &StrandFile) -> Result<Option<GivenStrands>, String> {
    match file {
        StrandFile::Predicted(Ss2 { residues, probabilities }) => {
            sequence.check_same(residues)?;
            Ok(Some(GivenStrands::Predicted(probabilities.clone())))
        }
        StrandFile::Known(records) => {
            let Some(known) = records.get(&sequence.id) else { return Ok(None) };
            known.sequence.iter().try_for_each(|residues| sequence.check_same(residues))?;
            Ok(Some(GivenStrands::Known(strand_ranges(&known.strands, sequence.residues.len())?)))
        }
    }
}

fn contacts_of(sequence: &Sequence, bytes: &[u8]) -> Result<Option<Contacts>, String> {
    let scores = contacts::read(bytes, sequence).map_err(|error| error.to_string())?;
    Ok(Some(Contacts::new(sequence.residues.len(), scores)).filter(|contacts| !contacts.is_empty()))
}
