//! The sequences of the FASTA files on a command line.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::ensure;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Context;
use crate::error::Error;
use crate::formats::input;
use crate::formats::sequences::fasta;
use crate::formats::tables::labels::Ids;
use crate::grammar::rules::Alphabet;
use crate::protein::Sequence;
use crate::runtime::{self, Advance, SHOW_PROGRESS, Stage};

/// What becomes of a sequence that has the id of an earlier one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Repeats {
    /// If its header differs further on, its id gets a number. Otherwise it gets a warning.
    Allowed,
    /// The same, but a whole header that repeats is a failure, since ids are keys of the output.
    Numbered,
    /// It is a failure, since a table would be matched with the wrong sequence.
    Refused,
}

/// Streams sequences. A record that is no sequence is reported and skipped, and so is a folder's
/// file that is no FASTA. Any other fault ends the stream, and [`Sequences::finish`] then tells why.
pub struct Sequences<'a> {
    context: &'a Context,
    alphabet: &'a Alphabet,
    repeats: Repeats,
    /// Each file that is left, and whether it was found in a folder.
    files: VecDeque<(PathBuf, bool)>,
    /// The reader of the first of `files`, once it has given a record.
    reader: Option<fasta::Reader<input::Reader>>,
    /// What the last record has left to give, with its line.
    ready: VecDeque<(usize, String, Result<Sequence, Error>)>,
    /// Hashes of each id and of its first description. In words of 32 bits and in parts that grow
    /// one at a time, they take some 20 bytes for each sequence.
    first_headers: Vec<FxHashMap<[u32; 2], u32>>,
    /// For the few ids that repeat, the same of all later descriptions.
    later_headers: FxHashMap<u64, (usize, FxHashSet<u32>)>,
    hasher: RandomState,
    fault: Option<Error>,
    /// The id of each record that was skipped, and the reason, if a page is to list them.
    pub refused: Vec<[String; 2]>,
}

impl<'a> Sequences<'a> {
    pub fn new(
        context: &'a Context,
        paths: &[PathBuf],
        alphabet: &'a Alphabet,
        repeats: Repeats,
    ) -> anyhow::Result<Self> {
        let mut files = VecDeque::new();
        for path in paths {
            check_readable(context, path)?;
            files.extend(input::files_at(path)?.into_iter().map(|file| (file, path.is_dir())));
        }
        Ok(Self {
            context,
            alphabet,
            repeats,
            files,
            reader: None,
            ready: VecDeque::new(),
            first_headers: vec![FxHashMap::default(); 16],
            later_headers: FxHashMap::default(),
            hasher: RandomState::new(),
            fault: None,
            refused: Vec::new(),
        })
    }

    /// Counts the sequences that are done in a stage.
    pub fn progress(&self, stage: Stage) -> Advance {
        // Records on the same terminal would tear the bar.
        let is_torn = self.context.common.output_path().is_none() && io::stdout().is_terminal();
        if is_torn || SHOW_PROGRESS.get().is_none() {
            return Box::new(|_| ());
        }
        runtime::progress("sequences", self.count_ahead().map(|all| stage.part_of(all)))
    }

    /// The number of records, if the files can be read twice.
    fn count_ahead(&self) -> Option<usize> {
        let of_file = |(path, _): &(PathBuf, bool)| {
            Some(fasta::Reader::new(input::open(path.is_file().then_some(path)?).ok()?).count())
        };
        self.files.iter().map(of_file).sum()
    }

    pub fn finish(self) -> Result<(), Error> {
        self.fault.map_or(Ok(()), Err)
    }

    fn next_record(&mut self) -> Option<fasta::FastaRecord> {
        while let Some((path, is_in_folder)) = self.files.front().filter(|_| self.fault.is_none()) {
            let is_new = self.reader.is_none();
            let opened =
                self.reader.take().map_or_else(|| input::open(path).map(fasta::Reader::new), Ok);
            let read = opened.and_then(|mut reader| match reader.next() {
                Some(Ok(record)) => Ok(Some((reader, record))),
                Some(Err(error)) => Err(Error::file(path, error)),
                None if is_new => Err(Error::file(path, "it has no sequences")),
                None => Ok(None),
            });
            match read {
                Ok(Some((reader, record))) => {
                    self.reader = Some(reader);
                    return Some(record);
                }
                Ok(None) => {}
                Err(fault) if *is_in_folder && is_new => self.context.failures.report(fault),
                Err(fault) => self.fault = Some(fault),
            }
            self.files.pop_front();
        }
        None
    }

    /// Fails with the reason why the sequence is skipped.
    fn tell_apart(&mut self, mut sequence: Sequence, place: &str) -> Result<Sequence, String> {
        const REPEATED: &str = "an earlier sequence has the same id";
        let (id, description) = (
            self.hasher.hash_one(&sequence.id),
            self.hasher.hash_one(&sequence.description) as u32,
        );
        let part = id as usize % self.first_headers.len();
        let first = match self.first_headers[part].entry(bytemuck::cast(id)) {
            Entry::Occupied(first) => *first.get(),
            Entry::Vacant(place) => {
                place.insert(description);
                return Ok(sequence);
            }
        };
        let (count, descriptions) =
            self.later_headers.entry(id).or_insert_with(|| (1, FxHashSet::from_iter([first])));
        *count += 1;
        let is_new_header = descriptions.insert(description);
        match self.repeats {
            Repeats::Allowed | Repeats::Numbered if is_new_header => {
                sequence.id += &format!("#{count}");
                log::warn!("{place}: {REPEATED}, so this one is called {}", sequence.id);
            }
            Repeats::Allowed => log::warn!("{place}: {REPEATED}"),
            Repeats::Numbered | Repeats::Refused => return Err(REPEATED.into()),
        }
        Ok(sequence)
    }
}

impl Iterator for Sequences<'_> {
    type Item = Sequence;

    fn next(&mut self) -> Option<Sequence> {
        loop {
            let Some((line, id, sequence)) = self.ready.pop_front() else {
                let record = self.next_record()?;
                let line = record.line;
                if self.alphabet.is_protein() {
                    self.ready.extend(
                        record.proteins().into_iter().map(|(id, protein)| (line, id, protein)),
                    );
                } else {
                    let fasta::FastaRecord { id, description, text: residues, .. } = record;
                    self.ready.push_back((
                        line,
                        id.clone(),
                        Ok(Sequence { id, description, residues }),
                    ));
                }
                continue;
            };
            let place = format!("{}: line {line}: {id}", self.files[0].0.display());
            match sequence
                .map_err(|error| error.to_string())
                .and_then(|protein| self.tell_apart(protein, &place))
            {
                Ok(sequence) => return Some(sequence),
                Err(reason) => {
                    self.context.failures.report(format_args!("{place}: {reason}"));
                    if self.context.files.written().any(|output| output == "html") {
                        self.refused.push([id, reason]);
                    }
                }
            }
        }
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
        std::fs::metadata(path).map_err(|error| Error::file(path, error))?;
    }
    Ok(())
}

/// Every protein. Nothing is worth computing from only some of them, so any fault is an error.
pub fn read_all(
    context: &Context,
    paths: &[PathBuf],
    repeats: Repeats,
) -> anyhow::Result<Vec<Sequence>> {
    let alphabet = Alphabet::protein();
    let mut reader = Sequences::new(context, paths, &alphabet, repeats)?;
    let all = reader.by_ref().collect();
    reader.finish()?;
    ensure!(!context.failures.any(), "nothing was computed, because of the records named above");
    Ok(all)
}

pub fn by_id(sequences: &[Sequence]) -> Ids<'_> {
    sequences.iter().map(|sequence| sequence.id.as_str()).zip(0..).collect()
}
