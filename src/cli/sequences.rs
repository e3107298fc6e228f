//! The sequences of the FASTA files on a command line.

use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};

use anyhow::ensure;
use rustc_hash::FxHashSet;

use super::Context;
use crate::formats::labels::Ids;
use crate::formats::{FileError, fasta, input};
use crate::grammar::Alphabet;
use crate::protein::Sequence;

/// Streams sequences. A record that is no sequence is reported and skipped; a file that cannot
/// be read ends the stream, and [`Sequences::finish`] then tells why.
pub struct Sequences<'a> {
    context: &'a Context,
    alphabet: &'a Alphabet,
    paths: &'a [PathBuf],
    /// The reader of the first of `paths`, and whether it has given a record.
    current: Option<(fasta::Reader<input::Reader>, bool)>,
    /// Ids are remembered by hash, so that memory stays nearly flat.
    id_hashes: FxHashSet<u64>,
    hasher: RandomState,
    needs_distinct_ids: bool,
    fault: Option<FileError>,
}

impl<'a> Sequences<'a> {
    pub fn new(
        context: &'a Context,
        paths: &'a [PathBuf],
        alphabet: &'a Alphabet,
    ) -> anyhow::Result<Self> {
        paths.iter().try_for_each(|path| check_readable(context, path))?;
        Ok(Self {
            context,
            alphabet,
            paths,
            current: None,
            id_hashes: FxHashSet::default(),
            hasher: RandomState::new(),
            needs_distinct_ids: false,
            fault: None,
        })
    }

    /// Where ids are keys, a sequence that repeats one is a failure and is skipped.
    pub fn with_distinct_ids(self, needs_distinct_ids: bool) -> Self {
        Self { needs_distinct_ids, ..self }
    }

    pub fn finish(self) -> Result<(), FileError> {
        self.fault.map_or(Ok(()), Err)
    }

    /// The next sequence with the rest of its header.
    pub fn next_described(&mut self) -> Option<(Sequence, String)> {
        while self.fault.is_none() {
            let fasta::Record { id, description, text, line } =
                self.next_record().map_err(|fault| self.fault = Some(fault)).ok()??;
            let place = || format!("{}: line {line}: {id}", self.paths[0].display());
            let repeated = || format!("{}: an earlier sequence has the same id", place());
            match self.id_hashes.insert(self.hasher.hash_one(&id)) {
                true => {}
                false if self.needs_distinct_ids => {
                    self.context.failures.report(repeated());
                    continue;
                }
                false => log::warn!("{}", repeated()),
            }
            if !self.alphabet.is_protein() {
                return Some((Sequence { id, residues: text }, description));
            }
            match Sequence::from_text(&id, &text) {
                Ok(sequence) => return Some((sequence, description)),
                Err(error) => self.context.failures.report(format_args!("{}: {error}", place())),
            }
        }
        None
    }

    fn next_record(&mut self) -> Result<Option<fasta::Record>, FileError> {
        while let Some(path) = self.paths.first() {
            let (mut reader, has_records) = match self.current.take() {
                Some(current) => current,
                None => (fasta::Reader::new(input::open(path)?), false),
            };
            match reader.next().transpose().map_err(|error| FileError::new(path, error))? {
                None if has_records => self.paths = &self.paths[1..],
                None => return Err(FileError::new(path, "it has no sequences")),
                record => {
                    self.current = Some((reader, true));
                    return Ok(record);
                }
            }
        }
        Ok(None)
    }
}

impl Iterator for Sequences<'_> {
    type Item = Sequence;

    fn next(&mut self) -> Option<Sequence> {
        self.next_described().map(|(sequence, _)| sequence)
    }
}

/// Fails at once on a missing file, and on standard input under a launcher.
pub fn check_readable(context: &Context, path: &Path) -> anyhow::Result<()> {
    if input::is_standard_input(path) {
        ensure!(
            !context.cluster.is_launched(),
            "launchers can cut standard input short; name a file instead"
        );
    } else {
        std::fs::metadata(path).map_err(|error| FileError::new(path, error))?;
    }
    Ok(())
}

/// The number of records, if the files can be read twice.
pub fn count(paths: &[PathBuf]) -> Option<usize> {
    let of_file = |path: &PathBuf| {
        Some(fasta::Reader::new(input::open(path.is_file().then_some(path)?).ok()?).count())
    };
    paths.iter().map(of_file).sum()
}

/// Every protein with the rest of its header. Nothing is worth computing from only some of them,
/// so any fault is an error, and so is an id that stands twice.
pub fn read_all(
    context: &Context,
    paths: &[PathBuf],
) -> anyhow::Result<(Vec<Sequence>, Vec<String>)> {
    let alphabet = Alphabet::protein();
    let mut reader = Sequences::new(context, paths, &alphabet)?.with_distinct_ids(true);
    let all = std::iter::from_fn(|| reader.next_described()).unzip();
    reader.finish()?;
    ensure!(!context.failures.any(), "nothing was computed, because of the records named above");
    Ok(all)
}

pub fn by_id(sequences: &[Sequence]) -> Ids<'_> {
    sequences.iter().map(|sequence| sequence.id.as_str()).zip(0..).collect()
}
