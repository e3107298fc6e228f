//! The files from which each sequence's clues come.

use std::io::BufRead;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::{Clues, Contacts, GivenStrands, Profile};
use crate::formats::by_id::{self, Files};
use crate::formats::known_strands::{self, KnownStrands};
use crate::formats::ss2::{self, Ss2};
use crate::formats::{FileError, FormatError, alignment, contacts, input};
use crate::protein::{Alignment, Sequence, amino_acid};

/// One file, read ahead, or a folder with a file for each sequence.
enum Place<T> {
    File(PathBuf, T),
    Folder(Files),
}

impl<T> Place<T> {
    fn open(
        path: &Path,
        endings: &[&str],
        read: impl Fn(input::Reader) -> Result<T, FormatError>,
    ) -> Result<Self, FileError> {
        Ok(match path.is_dir() {
            true => Self::Folder(Files::new(path, endings)?),
            false => Self::File(path.to_owned(), input::read(path, read)?),
        })
    }

    /// Gives `interpret` the content that is meant for an id, if there is any.
    fn clue<Clue>(
        &self,
        id: &str,
        read: impl Fn(input::Reader) -> Result<T, FormatError>,
        interpret: impl Fn(&T) -> Result<Option<Clue>, String>,
    ) -> Result<Option<Clue>, FileError> {
        let interpret =
            |path, content: &T| interpret(content).map_err(|problem| FileError::new(path, problem));
        match self {
            Self::File(path, content) => interpret(path, content),
            Self::Folder(files) => {
                files.of(id).map_or(Ok(None), |path| interpret(path, &input::read(path, read)?))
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

/// Where clues are to be found. A sequence for which a folder or a file of records has nothing
/// goes without that clue.
#[derive(Default)]
pub struct Sources {
    alignments: Option<Place<Alignment>>,
    strands: Option<Place<StrandFile>>,
    contacts: Option<Place<Vec<u8>>>,
}

impl Sources {
    /// Each path is a file or a folder.
    pub fn open(
        alignments: Option<&Path>,
        strands: Option<&Path>,
        contacts: Option<&Path>,
    ) -> Result<Self, FileError> {
        Ok(Self {
            alignments: alignments
                .map(|path| Place::open(path, by_id::ALIGNMENTS, alignment::read))
                .transpose()?,
            strands: strands
                .map(|path| Place::open(path, by_id::STRANDS, read_strands))
                .transpose()?,
            contacts: contacts
                .map(|path| Place::open(path, by_id::CONTACTS, read_bytes))
                .transpose()?,
        })
    }

    /// All clues to a sequence, and the names of the sources that have nothing for it.
    pub fn clues(&self, sequence: &Sequence) -> Result<(Clues, Vec<&'static str>), FileError> {
        let (mut clues, mut lacking, id) = (Clues::new(sequence), Vec::new(), &sequence.id);
        if let Some(place) = &self.alignments {
            let homologs = place.clue(id, alignment::read, |alignment| {
                alignment.homologs_of(sequence).map(Some).map_err(|error| error.to_string())
            })?;

            clues.profile = Profile::new(
                &clues.codes,
                homologs.iter().flatten().map(|homolog| &homolog.codes[..]),
            );
            lacking.extend(clues.profile.is_none().then_some("alignments"));
        }
        if let Some(place) = &self.strands {
            clues.strands = place.clue(id, read_strands, |file| strands_of(sequence, file))?;
            lacking.extend(clues.strands.is_none().then_some("strands"));
        }
        if let Some(place) = &self.contacts {
            clues.contacts = place.clue(id, read_bytes, |bytes| contacts_of(sequence, bytes))?;
            lacking.extend(clues.contacts.is_none().then_some("contacts"));
        }
        Ok((clues, lacking))
    }
}

/// Programs write X, or a guess, for residues that they do not know.
fn check_same(sequence: &Sequence, residues: &str) -> Result<(), String> {
    let (own, other) = (sequence.residues.as_bytes(), residues.as_bytes());
    if own.len() != other.len() {
        return Err(format!(
            "it is of a sequence with {} residues, not {}",
            other.len(),
            own.len()
        ));
    }
    let differs = |&at: &usize| {
        let codes = [own[at], other[at]].map(amino_acid::code);
        codes[0] != codes[1] && !codes.contains(&amino_acid::UNKNOWN)
    };
    (0..own.len()).find(differs).map_or(Ok(()), |at| {
        Err(format!(
            "it is of another sequence: residue {} is {}, not {}",
            at + 1,
            char::from(other[at]),
            char::from(own[at])
        ))
    })
}

fn strands_of(sequence: &Sequence, file: &StrandFile) -> Result<Option<GivenStrands>, String> {
    match file {
        StrandFile::Predicted(Ss2 { residues, probabilities }) => {
            check_same(sequence, residues)?;
            Ok(Some(GivenStrands::Predicted(probabilities.clone())))
        }
        StrandFile::Known(records) => {
            let Some(known) = records.get(&sequence.id) else { return Ok(None) };
            known.sequence.iter().try_for_each(|residues| check_same(sequence, residues))?;
            Ok(Some(GivenStrands::Known(known.ranges(sequence.residues.len())?)))
        }
    }
}

fn contacts_of(sequence: &Sequence, bytes: &[u8]) -> Result<Option<Contacts>, String> {
    let length = sequence.residues.len();
    let mut map = contacts::read(bytes, length).map_err(|error| error.to_string())?;
    map.residues.iter().try_for_each(|residues| check_same(sequence, residues))?;
    // Logarithms of probabilities keep their order.
    if !map.scores.iter().any(|&(_, score)| score > 0.0) {
        map.scores.iter_mut().filter(|pair| pair.1 < 0.0).for_each(|pair| pair.1 = -pair.1.recip());
    }
    Ok(Some(Contacts::new(length, map.scores)).filter(|contacts| !contacts.is_empty()))
}
