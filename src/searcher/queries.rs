//! The queries of a search, from files that are told apart by their content.

use std::io::Read;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::error::{Error, require};
use crate::formats::record::{self, Record};
use crate::formats::sequences::fasta;
use crate::formats::{FormatError, container, input, structures};
use crate::protein::{Chain, Pairing, Sequence};

const AS_PROFILE: &str = "to search with an alignment, give its sequence and --alignments";

/// A query as it was given.
#[derive(Clone, Serialize, Deserialize)]
pub enum Given {
    /// Without sheets, they are predicted.
    Domain(Sequence, Option<Known>),
    /// Each rank reads the file for itself.
    Grammars(PathBuf),
}

/// What a structure adds to its sequence.
#[derive(Clone, Serialize, Deserialize)]
pub struct Known {
    pub pairing: Pairing,
    pub residue_numbers: Option<Vec<String>>,
}

impl Given {
    fn of_chain(Chain { sequence, pairing, residue_numbers, .. }: Chain) -> Self {
        Self::Domain(sequence, Some(Known { pairing, residue_numbers }))
    }

    pub fn of_record(record: &Record) -> Result<Self, Error> {
        record.chain().map(Self::of_chain)
    }

    /// Those of a file, or of each file of a folder. One that is unusable goes to `skip`.
    pub fn read(
        path: &Path,
        chain: Option<&str>,
        skip: &mut impl FnMut(Error) -> Result<(), Error>,
    ) -> Result<Vec<Self>, Error> {
        let mut queries = Vec::new();
        for file in input::files_at(path)? {
            match Self::in_file(&file, chain) {
                Err(error) if path.is_dir() => skip(error)?,
                all => {
                    for query in all? {
                        query
                            .map(|query| queries.push(query))
                            .or_else(|error| skip(Error::file(&file, error)))?;
                    }
                }
            }
        }
        Ok(queries)
    }

    fn in_file(path: &Path, chain: Option<&str>) -> Result<Vec<Result<Self, Error>>, Error> {
        let (bytes, in_file) = (input::bytes(path)?, |error: FormatError| Error::file(path, error));
        let grammars = || {
            require!(path.is_file(), "a grammar or a library must be in a file, not in a pipe");
            Ok(vec![Ok(Self::Grammars(path.to_owned()))])
        };
        if container::is_container(&bytes) {
            return grammars();
        }
        let mut decoded = Vec::new();
        input::text_of(bytes).read_to_end(&mut decoded)?;
        let text = String::from_utf8_lossy(&decoded);
        let first = text
            .lines()
            .map(str::trim)
            .find(|line| !line.is_empty() && !line.starts_with(['#', ';']));
        match first.and_then(|line| line.chars().next()) {
            None => Err(Error::file(path, "it has no queries")),
            Some('>') => {
                let records = fasta::Reader::new(text.as_bytes())
                    .collect::<Result<Vec<_>, _>>()
                    .map_err(in_file)?;
                if records.iter().skip(1).any(|record| record.text.contains('-')) {
                    log::warn!(
                        "each row of {} is a query of its own; {AS_PROFILE}",
                        path.display()
                    );
                }
                let proteins = records.iter().flat_map(fasta::FastaRecord::placed_proteins);
                Ok(proteins.map(|protein| Ok(Self::Domain(protein?, None))).collect())
            }
            Some('{') if text.contains("\"sheetgram-grammar\"") => grammars(),
            Some('{' | '[') => Ok(record::read(text.as_bytes())
                .map_err(in_file)?
                .iter()
                .map(Self::of_record)
                .collect()),
            Some(_) => {
                let kinds = "a query is a structure, a record, FASTA, a grammar or a library";
                let entry = structures::read_from(path, text.as_bytes(), chain).map_err(
                    |error| match error.to_string() {
                        problem if problem.ends_with(structures::UNKNOWN) => {
                            Error::file(path, format!("{kinds}; {AS_PROFILE}"))
                        }
                        _ => error,
                    },
                )?;
                let chains = entry.chains.into_iter().map(Self::of_chain).map(Ok);
                Ok(chains
                    .chain(entry.left_out.into_iter().map(|omission| Err(Error::invalid(omission))))
                    .collect())
            }
        }
    }
}
