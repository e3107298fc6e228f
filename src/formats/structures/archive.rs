//! Tar archives of structures, as the AlphaFold database ships them.

use std::hash::BuildHasher;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::ENDINGS;
use crate::formats::input;

/// Whether a file is named as an archive, packed or not.
pub fn is_archive(path: &Path) -> bool {
    ["tar", "tgz"].contains(&&*input::name_and_ending(path).1)
}

/// Whether some bytes start as an archive does.
pub fn is_start(bytes: &[u8]) -> bool {
    bytes.get(257..262) == Some(b"ustar")
}

/// An archive ends with two blocks of zeros.
const END_BYTES: usize = 1_024;

/// Counts the zeros with which the bytes have ended so far.
struct EndWatch<Bytes> {
    bytes: Bytes,
    zeros: usize,
}

impl<Bytes: Read> Read for EndWatch<Bytes> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.bytes.read(buffer)?;
        let zeros = buffer[..count].iter().rev().take_while(|&&byte| byte == 0).count();
        self.zeros = zeros + if zeros == count { self.zeros } else { 0 };
        Ok(count)
    }
}

/// Gives `take` the name and the bytes of each member that has a structure's ending, until it says
/// no more. The database has every model in two formats, so of those with one name the first counts.
pub fn read(archive: impl Read, mut take: impl FnMut(PathBuf, Vec<u8>) -> bool) -> io::Result<()> {
    let (mut archive, mut names) =
        (tar::Archive::new(EndWatch { bytes: archive, zeros: 0 }), FxHashSet::default());
    // Archives that `cat` has joined would otherwise end with the first.
    archive.set_ignore_zeros(true);
    for member in archive.entries()? {
        let member = member
            .map_err(|error| io::Error::other(format!("it is cut short or damaged ({error})")))?;
        let (path, size) = (member.path()?.into_owned(), member.size());
        let (name, ending) = input::name_and_ending(&path);
        let is_structure = member.header().entry_type().is_file()
            && ENDINGS.contains(&&*ending)
            && !name.starts_with('.');
        if is_structure && names.insert(FxBuildHasher.hash_one((path.parent(), name))) {
            let mut bytes = Vec::new();
            if input::limited(member).read_to_end(&mut bytes)? as u64 != size {
                return Err(io::Error::other(format!("it is cut short within {}", path.display())));
            }
            if !take(path, bytes) {
                return Ok(());
            }
        }
    }
    if archive.into_inner().zeros < END_BYTES {
        return Err(io::Error::other("it is cut short"));
    }
    match names.is_empty() {
        true => Err(io::Error::other(format!("no file in it ends in .{}", ENDINGS.join(", .")))),
        false => Ok(()),
    }
}
