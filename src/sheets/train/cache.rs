//! A language model's readings of the lessons, kept on disk. Reading takes far longer than
//! learning, so each chain is read once, and an interrupted run goes on where it stopped.

use std::hash::BuildHasher;
use std::io::Write;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::Lesson;
use crate::esm::{Encoder, Size, WINDOW};
use crate::formats::FileError;
use crate::formats::output::Output;
use crate::sheets::features::Language;

/// A chain's maps grow as the square of its length, and its bridges only as its length.
const LONGEST_LESSON: usize = 400;

/// Limits on the lessons that a language model reads.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// On disk, with the held-out chains.
    pub bytes: u64,
    /// In the lessons that are learned from.
    pub residues: usize,
}

/// Where a lesson's reading is.
#[derive(Clone, Debug)]
pub(super) struct Cached {
    size: Size,
    path: PathBuf,
}

impl Cached {
    pub fn load(&self, length: usize) -> Result<Language, FileError> {
        let bytes = std::fs::read(&self.path).map_err(|error| FileError::new(&self.path, error))?;
        Language::decode(self.size, length, bytes)
            .ok_or_else(|| FileError::new(&self.path, "it is cut short; delete it"))
    }
}

/// Keeps a random choice of the lessons with bridges, and as many held-out ones as fit in half the
/// bytes. A larger budget of residues keeps the same lessons and more.
pub fn choose([lessons, held_out]: [&mut Vec<Lesson>; 2], size: Size, budget: Budget, seed: u64) {
    let keep = |lessons: &mut Vec<Lesson>, longest: usize, mut left: Budget| {
        lessons.retain(|lesson| {
            let (length, bytes) =
                (lesson.codes.len(), Language::encoded_bytes(size, lesson.codes.len()) as u64);
            let fits = lesson.pairing.is_some()
                && length <= longest.min(left.residues)
                && bytes <= left.bytes;
            if fits {
                left = Budget { bytes: left.bytes - bytes, residues: left.residues - length };
            }
            fits
        });
        left.bytes
    };
    let spare = keep(held_out, WINDOW, Budget { bytes: budget.bytes / 2, residues: usize::MAX });
    fastrand::Rng::with_seed(seed).shuffle(lessons);
    keep(lessons, LONGEST_LESSON, Budget { bytes: budget.bytes / 2 + spare, ..budget });
}

/// Has the language model read each lesson that the folder lacks. `done` gets each lesson's length.
pub fn fill(
    lessons: &mut [Lesson],
    encoder: &Encoder,
    folder: &Path,
    done: impl Fn(usize) + Sync,
) -> std::io::Result<()> {
    let size = encoder.size();
    lessons.par_iter_mut().with_max_len(1).try_for_each(|lesson| {
        let (length, hash) =
            (lesson.codes.len(), rustc_hash::FxBuildHasher.hash_one(&lesson.codes));
        let path = folder.join(format!("{}-{length}-{hash:016x}.maps", size.name()));
        if !path
            .metadata()
            .is_ok_and(|file| file.len() == Language::encoded_bytes(size, length) as u64)
        {
            let bytes = Language::encode(encoder, &lesson.codes);
            let mut file = Output::create(Some(&path))?;
            file.write_all(&bytes)?;
            file.finish()?;
        }
        lesson.cached = Some(Cached { size, path });
        done(length);
        Ok(())
    })
}
