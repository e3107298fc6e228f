//! A language model's readings of the examples, kept on disk. Reading takes far longer than
//! learning, so each chain is read once, and an interrupted run goes on where it stopped.

use std::hash::BuildHasher;
use std::io::Write;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::Example;
use crate::error::{Error, require};
use crate::esm::{Encoder, Size, WINDOW};
use crate::formats::output::Output;
use crate::sheets::features::EsmFeatures;

/// A chain's maps grow as the square of its length, and its bridges only as its length.
const LONGEST_EXAMPLE: usize = 400;
/// The share of the examples that get a decoy. A language model tells decoys easily, so few will do.
pub const DECOYS: f32 = 0.07;

/// Limits on the examples that a language model reads.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// On disk, with the held-out chains.
    pub bytes: u64,
    /// In the examples that are learned from.
    pub residues: usize,
}

#[derive(Clone, Debug)]
pub(super) struct Cached {
    size: Size,
    path: PathBuf,
}

impl Cached {
    pub fn load(&self, length: usize) -> Result<EsmFeatures, Error> {
        let bytes = std::fs::read(&self.path).map_err(|error| Error::file(&self.path, error))?;
        EsmFeatures::decode(self.size, length, bytes)
            .ok_or_else(|| Error::file(&self.path, "it is cut short; delete it"))
    }
}

/// Keeps the shortest examples, which give the most bridges for their bytes, as far as the budget
/// goes. The held-out ones with their decoys may take half of the bytes.
pub fn choose(
    [examples, held_out]: [&mut Vec<Example>; 2],
    size: Size,
    budget: Budget,
) -> Result<(), Error> {
    let keep = |examples: &mut Vec<Example>, longest: usize, copies: f32, mut left: Budget| {
        examples.sort_by_key(Example::length);
        examples.retain(|example| {
            let length = example.length();
            let bytes = (copies * EsmFeatures::encoded_bytes(size, length) as f32) as u64;
            let fits = length <= longest.min(left.residues) && bytes <= left.bytes;
            if fits {
                left = Budget { bytes: left.bytes - bytes, residues: left.residues - length };
            }
            fits
        });
        left.bytes
    };
    let spare =
        keep(held_out, WINDOW, 2.0, Budget { bytes: budget.bytes / 2, residues: usize::MAX });
    keep(
        examples,
        LONGEST_EXAMPLE,
        1.0 + DECOYS,
        Budget { bytes: budget.bytes / 2 + spare, ..budget },
    );
    require!(
        !examples.is_empty() && !held_out.is_empty(),
        "too few chains of up to {LONGEST_EXAMPLE} residues fit --cache-size and --max-residues"
    );
    Ok(())
}

/// Has the language model read the examples into a folder.
pub fn read_all(
    examples: Vec<&mut Example>,
    encoder: &Encoder,
    folder: &Path,
) -> Result<(), Error> {
    std::fs::create_dir_all(folder).map_err(|error| Error::file(folder, error))?;
    let residues = examples.iter().map(|example| example.length()).sum();
    log::info!("{} reads {residues} residues into {}", encoder.size().name(), folder.display());
    let progress = crate::runtime::progress("residues", Some(residues));
    let size = encoder.size();
    examples.into_par_iter().with_max_len(1).try_for_each(|example| {
        let (length, hash) =
            (example.codes.len(), rustc_hash::FxBuildHasher.hash_one(&example.codes));
        let path = folder.join(format!("{}-{length}-{hash:016x}.maps", size.name()));
        if !path
            .metadata()
            .is_ok_and(|file| file.len() == EsmFeatures::encoded_bytes(size, length) as u64)
        {
            let bytes = EsmFeatures::encode(encoder, &example.codes);
            let mut file = Output::create(Some(&path))?;
            file.write_all(&bytes)?;
            file.finish()?;
        }
        example.cached = Some(Cached { size, path });
        progress(length);
        Ok(())
    })
}
