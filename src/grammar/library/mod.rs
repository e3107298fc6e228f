//! Sets of grammars that compete for a sequence, and the file that holds thousands of them.

mod archive;

use std::path::Path;
use std::sync::Arc;

use super::parse::{BoundProfile, Parser, Scanner, Score};
use super::rules::{Alphabet, Grammar};
use crate::error::{Error, require};
use crate::formats::{container, input};
use crate::runtime::Vectors;
pub use archive::{Archive, Packed, Summary};

/// A grammar that is ready to parse.
pub struct Member {
    pub name: String,
    pub parser: Parser,
}

impl Member {
    fn new(grammar: &Grammar) -> Result<Arc<Self>, Error> {
        Ok(Arc::new(Self { name: grammar.name.clone(), parser: Parser::new(grammar.linear()?) }))
    }
}

enum Entry {
    Ready(Arc<Member>),
    /// Unpacked on each use, so that a large library loads at once and memory stays flat.
    Archived(Arc<Archive>, usize),
}

#[derive(Default)]
pub struct LibraryBuilder {
    alphabet: Option<Alphabet>,
    entries: Vec<Entry>,
    profiles: Vec<(usize, BoundProfile)>,
    unprofiled: Vec<(usize, Arc<Member>)>,
}

impl LibraryBuilder {
    pub fn add(&mut self, grammar: &Grammar) -> Result<(), Error> {
        self.set_alphabet(&grammar.alphabet)?;
        let member = Member::new(grammar)?;
        match member.parser.profile() {
            Some(profile) => self.profiles.push((self.entries.len(), profile)),
            None => self.unprofiled.push((self.entries.len(), Arc::clone(&member))),
        }
        self.entries.push(Entry::Ready(member));
        Ok(())
    }

    pub fn add_archive(&mut self, mut archive: Archive) -> Result<(), Error> {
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
    pub fn add_path(&mut self, path: &Path) -> Result<(), Error> {
        if !path.is_dir() {
            let added = match Stored::read(path)? {
                Stored::Grammar(grammar) => self.add(&grammar),
                Stored::Archive(archive) => self.add_archive(archive),
            };
            return added.map_err(|error| Error::file(path, error));
        }
        let mut files = input::files_in(path)?;
        files.retain(|file| {
            [".json", ".json.gz", ".sgl", ".sgl.gz"]
                .iter()
                .any(|end| file.to_string_lossy().ends_with(end))
        });
        if files.is_empty() {
            return Err(Error::file(
                path,
                "this folder has no grammar (.json) and no library (.sgl)",
            ));
        }
        files.iter().try_for_each(|file| self.add_path(file))
    }

    fn set_alphabet(&mut self, alphabet: &Alphabet) -> Result<(), Error> {
        let earlier = self.alphabet.get_or_insert_with(|| alphabet.clone());
        require!(
            earlier == alphabet,
            "its alphabet is {alphabet}, but that of the grammars before it is {earlier}"
        );
        Ok(())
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

pub enum Stored {
    /// One grammar, as JSON.
    Grammar(Grammar),
    Archive(Archive),
}

impl Stored {
    /// Reads either kind of file, told apart by content.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let bytes = input::bytes(path)?;
        let stored = match container::is_container(&bytes) {
            true => Archive::decode(bytes).map(Self::Archive),
            false => Grammar::read(input::text_of(bytes)).map(Self::Grammar),
        };
        stored.map_err(|error| Error::file(path, error))
    }
}

impl Grammar {
    /// Reads and checks a grammar file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        match Stored::read(path)? {
            Stored::Grammar(grammar) => Ok(grammar),
            Stored::Archive(_) => Err(Error::file(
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
    pub fn alphabet(&self) -> &Alphabet {
        &self.alphabet
    }

    pub fn size(&self) -> usize {
        self.entries.len()
    }

    /// A grammar by its place in the order of adding.
    pub fn member(&self, index: usize) -> Result<Arc<Member>, Error> {
        match &self.entries[index] {
            Entry::Ready(member) => Ok(Arc::clone(member)),
            Entry::Archived(archive, index) => Member::new(&archive.grammar(*index)?),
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
