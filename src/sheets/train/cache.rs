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

/// Keeps a random choice of the examples with bridges, and as many held-out ones as fit in half the
/// bytes. A larger budget of residues keeps the same examples and more.
fn choose([examples, held_out]: [&mut Vec<Example>; 2], size: Size, budget: Budget, seed: u64) {
    let keep = |examples: &mut Vec<Example>, longest: usize, mut left: Budget| {
        examples.retain(|example| {
            let (length, bytes) =
                (example.codes.len(), EsmFeatures::encoded_bytes(size, example.codes.len()) as u64);
            let fits = example.pairing.is_some()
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
    fastrand::Rng::with_seed(seed).shuffle(examples);
    keep(examples, LONGEST_EXAMPLE, Budget { bytes: budget.bytes / 2 + spare, ..budget });
}

/// Has the language model read the chains that fit the budget into a folder, and drops the others.
pub fn read_all(
    [examples, held_out]: [&mut Vec<Example>; 2],
    encoder: &Encoder,
    folder: &Path,
    budget: Budget,
    seed: u64,
) -> Result<(), Error> {
    choose([examples, held_out], encoder.size(), budget, seed);
    require!(
        !examples.is_empty() && !held_out.is_empty(),
        "too few chains of up to {LONGEST_EXAMPLE} residues fit --cache-size and --max-residues"
    );
    std::fs::create_dir_all(folder).map_err(|error| Error::file(folder, error))?;
    let residues = examples.iter().chain(&*held_out).map(Example::length).sum();
    log::info!("{} reads {residues} residues into {}", encoder.size().name(), folder.display());
    let progress = crate::runtime::progress("residues", Some(residues));
    let size = encoder.size();
    held_out.par_iter_mut().chain(examples).with_max_len(1).try_for_each(|example| {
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
