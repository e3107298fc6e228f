//! A protein with whatever else is known of it.

use std::path::{Path, PathBuf};

use super::features::{Features, GivenStrands, Profile, Sources};
use crate::error::Error;
use crate::formats::record::strand_ranges;
use crate::protein::{Homolog, Sequence};

/// A sequence with evidence for a [`Predictor`](crate::Predictor). Each piece is checked against
/// the sequence as it is added. A file or folder that has nothing for it is passed over, and the
/// record's `evidence` tells what was used.
#[derive(Clone, Debug)]
pub struct Query {
    pub(super) sequence: Sequence,
    pub(super) features: Features,
}

/// Files of evidence for many sequences, each as its flag of `sheetgram predict` takes it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Evidence {
    /// One alignment, or a folder with one for each sequence.
    pub alignments: Option<PathBuf>,
    /// Records or an `.ss2` file, or a folder of them.
    pub strands: Option<PathBuf>,
    /// A map of contacts, or a folder of them.
    pub contacts: Option<PathBuf>,
}

impl Query {
    /// Gives all strands, each as its first and last residue counted from 1. Only their pairing
    /// is then predicted.
    pub fn with_strands(mut self, strands: &[[usize; 2]]) -> Result<Self, Error> {
        let strands = strand_ranges(strands, self.features.codes.len()).map_err(Error::Invalid)?;
        self.features.strands = Some(GivenStrands::Known(strands));
        Ok(self)
    }

    /// Adds strands from a file as `predict --strands` reads it, such as an `.ss2`.
    pub fn with_strand_file(self, path: impl AsRef<Path>) -> Result<Self, Error> {
        self.with_all(&Sources::open(None, Some(path.as_ref()), None)?)
    }

    /// Adds homologs from an alignment in A3M, Stockholm, Clustal or aligned FASTA.
    pub fn with_alignment(self, path: impl AsRef<Path>) -> Result<Self, Error> {
        self.with_all(&Sources::open(Some(path.as_ref()), None, None)?)
    }

    /// Adds a map of contacts, as a matrix or a list.
    pub fn with_contacts(self, path: impl AsRef<Path>) -> Result<Self, Error> {
        self.with_all(&Sources::open(None, None, Some(path.as_ref()))?)
    }

    pub(crate) fn with_homologs(mut self, homologs: &[Homolog]) -> Self {
        self.features.profile =
            Profile::new(&self.features.codes, homologs.iter().map(|homolog| &homolog.codes[..]));
        self
    }

    pub(super) fn with_all(mut self, sources: &Sources) -> Result<Self, Error> {
        for source in self.add(sources)? {
            log::warn!("the {source} have nothing for {}", self.sequence.id);
        }
        Ok(self)
    }

    /// Returns the names of the sources that have nothing for it.
    pub(crate) fn add(&mut self, sources: &Sources) -> Result<Vec<&'static str>, Error> {
        sources.add_features(&self.sequence, &mut self.features)
    }
}

impl From<Sequence> for Query {
    fn from(sequence: Sequence) -> Self {
        Self { features: Features::new(&sequence), sequence }
    }
}

impl From<&Sequence> for Query {
    fn from(sequence: &Sequence) -> Self {
        sequence.clone().into()
    }
}

impl TryFrom<&str> for Query {
    type Error = Error;

    /// Reads letters as [`Sequence::from_text`] does, and calls them `query`.
    fn try_from(letters: &str) -> Result<Self, Error> {
        Sequence::from_text("query", letters).map(Self::from)
    }
}
