//! Sequences as Python gives them.

use std::path::PathBuf;

use pyo3::prelude::*;
use sheetgram::{Error, Sequence};

#[derive(FromPyObject)]
pub enum Sequences {
    Fasta(String),
    /// Each id with its letters.
    Named(Vec<(String, String)>),
    File(PathBuf),
}

impl Sequences {
    pub fn read(self, skips_failures: bool) -> Result<Vec<Sequence>, Error> {
        let named = |(id, letters): (String, String)| {
            Sequence::from_text(&id, &letters).map_err(|error| of_sequence(&id, error))
        };
        let each = match self {
            Self::Fasta(text) => Sequence::from_fasta(&text)?,
            Self::Named(all) => all.into_iter().map(named).collect(),
            Self::File(path) => Sequence::read_each(path)?,
        };
        succeeded(each, skips_failures)
    }
}

/// Names the sequence that an error is about.
pub fn of_sequence(id: &str, error: Error) -> Error {
    match error {
        Error::Invalid(text) => Error::Invalid(format!("{id}: {text}")),
        Error::TooLarge(text) => Error::TooLarge(format!("{id}: {text}")),
        other => other,
    }
}

/// Fails at the first failure, or else logs each.
pub fn succeeded<T>(
    results: impl IntoIterator<Item = Result<T, Error>>,
    skips_failures: bool,
) -> Result<Vec<T>, Error> {
    let is_kept = |result: &Result<T, Error>| match result {
        Err(error) if skips_failures => {
            log::warn!(target: "sheetgram", "{error}");
            false
        }
        _ => true,
    };
    results.into_iter().filter(is_kept).collect()
}
