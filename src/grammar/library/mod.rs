//! Sets of grammars that compete for a sequence, and the file that holds thousands of them.

mod archive;

use std::path::Path;
use std::sync::Arc;

use super::parse::{BoundProfile, Parser, Scanner, Score};
use super::rules::{Alphabet, Grammar, GrammarError, NotLinear};
use crate::formats::{FileError, container, input};
use crate::runtime::Vectors;
pub use archive::{Archive, Packed, Summary};

/// Why grammars cannot be used together.
#[derive(Debug, thiserror::Error)]
pub enum LibraryError {
    /// A grammar is not valid.
    #[error(transparent)]
    Grammar(#[from] GrammarError),
    /// A grammar cannot be parsed with.
    #[error(transparent)]
    NotLinear(#[from] NotLinear),
    /// One sequence cannot be text in two alphabets.
    #[error("its alphabet is {0}, but that of the grammars before it is {1}")]
    MixedAlphabets(Alphabet, Alphabet),
    /// A library file is damaged or of a later version.
    #[error("it is not a readable library: {0}")]
    Archive(String),
}

/// A grammar that is ready to parse.
pub struct Member {
    /// The grammar's name.
    pub name: String,
    /// Its parser.
    pub parser: Parser,
}

impl Member {
    fn new(grammar: &Grammar) -> Result<Arc<Self>, NotLinear> {
        Ok(Arc::new(Self { name: grammar.name.clone(), parser: Parser::new(grammar.linear()?) }))
    }
}

enum Entry {
    Ready(Arc<Member>),
    /// Unpacked on each use, so that a large library loads at once and memory stays flat.
    Archived(Arc<Archive>, usize),
}

/// Collects the grammars of a [`Library`].
#[derive(Default)]
pub struct LibraryBuilder {
    alphabet: Option<Alphabet>,
    entries: Vec<Entry>,
    profiles: Vec<(usize, BoundProfile)>,
    unprofiled: Vec<(usize, Arc<Member>)>,
}

impl LibraryBuilder {
    /// Adds one grammar.
    pub fn add(&mut self, grammar: &Grammar) -> Result<(), LibraryError> {
        self.set_alphabet(&grammar.alphabet)?;
        let member = Member::new(grammar)?;
        match member.parser.profile() {
            Some(profile) => self.profiles.push((self.entries.len(), profile)),
            None => self.unprofiled.push((self.entries.len(), Arc::clone(&member))),
        }
        self.entries.push(Entry::Ready(member));
        Ok(())
    }

    /// Adds every grammar of a library file.
    pub fn add_archive(&mut self, mut archive: Archive) -> Result<(), LibraryError> {
        self.set_alphabet(&Alphabet::protein())?;
        let profiles = std::mem::take(&mut archive.profiles);
        let archive = Arc::new(archive);
        for (index, profile) in profiles.into_iter().enumerate() {
            match profile {
                None => self.add(&archive.grammar(index)?)?,
                Some(profile) => {
                    self.profiles.push((self.entries.len(), profile));
                    self.entries.push(Entry::Archived(Arc::clone(&archive), index));
                }
            }
        }
        Ok(())
    }

    /// Adds a grammar file, a library file, or those in a folder.
    pub fn add_path(&mut self, path: &Path) -> Result<(), FileError> {
        if !path.is_dir() {
            let added = match Stored::read(path)? {
                Stored::Grammar(grammar) => self.add(&grammar),
                Stored::Archive(archive) => self.add_archive(archive),
            };
            return added.map_err(|error| FileError::new(path, error));
        }
        let mut files = input::files_in(path)?;
        files.retain(|file| {
            [".json", ".json.gz", ".sgl", ".sgl.gz"]
                .iter()
                .any(|end| file.to_string_lossy().ends_with(end))
        });
        if files.is_empty() {
            return Err(FileError::new(
                path,
                "this folder has no grammar (.json) and no library (.sgl)",
            ));
        }
        files.iter().try_for_each(|file| self.add_path(file))
    }

    fn set_alphabet(&mut self, alphabet: &Alphabet) -> Result<(), LibraryError> {
        match self.alphabet.get_or_insert_with(|| alphabet.clone()) {
            earlier if earlier == alphabet => Ok(()),
            earlier => Err(LibraryError::MixedAlphabets(alphabet.clone(), earlier.clone())),
        }
    }

    /// Lays the grammars out for scanning.
    pub fn build(self) -> Library {
        let Self { alphabet, entries, profiles, unprofiled } = self;
        Library {
            alphabet: alphabet.unwrap_or_else(Alphabet::protein),
            entries,
            scanner: Scanner::new(profiles),
            unprofiled,
        }
    }
}

/// What a file holds.
pub enum Stored {
    /// One grammar, as JSON.
    Grammar(Grammar),
    /// A library.
    Archive(Archive),
}

impl Stored {
    /// Reads either kind of file, told apart by content.
    pub fn read(path: &Path) -> Result<Self, FileError> {
        let bytes = input::bytes(path)?;
        let stored = match container::is_container(&bytes) {
            true => Archive::decode(bytes).map(Self::Archive),
            false => Grammar::read(input::text_of(bytes)).map(Self::Grammar).map_err(Into::into),
        };
        stored.map_err(|error| FileError::new(path, error))
    }

    /// Reads a file that must hold one grammar.
    pub fn read_grammar(path: &Path) -> Result<Grammar, FileError> {
        match Self::read(path)? {
            Self::Grammar(grammar) => Ok(grammar),
            Self::Archive(_) => Err(FileError::new(
                path,
                "it is a library; take one grammar out with `grammar show --name NAME --format json`",
            )),
        }
    }
}

/// Linear grammars over one alphabet.
pub struct Library {
    alphabet: Alphabet,
    entries: Vec<Entry>,
    scanner: Scanner,
    unprofiled: Vec<(usize, Arc<Member>)>,
}

impl Library {
    /// The alphabet of all its grammars.
    pub fn alphabet(&self) -> &Alphabet {
        &self.alphabet
    }

    /// The number of grammars.
    pub fn size(&self) -> usize {
        self.entries.len()
    }

    /// A grammar by its place in the order of adding.
    pub fn member(&self, index: usize) -> Result<Arc<Member>, LibraryError> {
        match &self.entries[index] {
            Entry::Ready(member) => Ok(Arc::clone(member)),
            Entry::Archived(archive, index) => Ok(Member::new(&archive.grammar(*index)?)?),
        }
    }

    /// For each grammar, a score that none of its parses of `codes` exceeds.
    pub fn bounds(&self, codes: &[u8], vectors: Vectors) -> Vec<Score> {
        let mut bounds = vec![Score::IMPOSSIBLE; self.size()];
        self.scanner.scan(codes, vectors, |index, bound| bounds[index] = bound);
        self.unprofiled
            .iter()
            .for_each(|(index, member)| bounds[*index] = member.parser.bound(codes));
        bounds
    }
}
