//! Many sequences: whole ones go to ranks and threads on demand, and long ones are shared by all.
//!
//! The input is taken in batches, so memory stays flat. Within a batch the sequences are first
//! farmed out. One that turns out to need a large table comes back, and all ranks then parse it
//! together. Results keep the order of the input.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::GrammarPredictor;
use super::parse::Engine;
use crate::error::Error;
use crate::formats::record::Record;
use crate::protein::Sequence;
use crate::runtime::{Cluster, Stage, Step};

/// Workers idle at the end of a batch for about one sequence in this many.
const SEQUENCES_PER_WORKER: usize = 512;
/// A longer table takes over a second and 200 MB, and is shared with little loss.
const LONGEST_UNSHARED: usize = 350;
/// When there are too few sequences to go round, only tables as quick as this stay whole.
const LONGEST_NOT_WORTH_SHARING: usize = 100;

/// When one sequence is shared among all ranks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Split {
    /// When it needs the wavefront and is long.
    #[default]
    Auto,
    /// Always, however short it is; `--engine auto` then means the wavefront up to rank 1.
    Always,
}

/// What comes of a sequence on one thread; `None` if it needs all ranks.
type Outcome<T> = Option<Result<T, String>>;

/// Predicts the sequences of a stage by MAX. Each comes with its index there. Collective; only rank
/// 0's `sequences` and `take` are used.
///
/// `finish` runs where the record was made, and `take` gets each sequence with what `finish` gave
/// or with the reason why it failed. After an error from `take`, the caller must
/// [abort the other ranks](Cluster::abort_others).
pub fn predict_all<T: Serialize + DeserializeOwned + Send, E>(
    mut max: GrammarPredictor,
    split: Split,
    (cluster, stage): (&Cluster, Stage),
    sequences: impl Iterator<Item = (usize, Sequence)>,
    finish: impl Fn(Record) -> T + Sync,
    mut take: impl FnMut(&Sequence, Result<T, String>) -> Result<(), E>,
) -> Result<(), E> {
    if (split, max.settings.engine) == (Split::Always, Engine::Auto) {
        max.settings.engine = Engine::WavefrontFirst;
    }
    let workers = cluster.workers();
    let mut steps = sequences.filter(|_| cluster.is_root()).filter_map(|(index, sequence)| {
        let step = match stage.step(index, sequence.clone())? {
            Step::Done(result) => Step::Done(Some(result)),
            Step::Do(_) if split == Split::Always || workers == 1 => Step::Done(None),
            Step::Do(sequence) => Step::Do(sequence),
        };
        Some(((index, sequence), step))
    });
    loop {
        let batch = Vec::from_iter(steps.by_ref().take(SEQUENCES_PER_WORKER * workers));
        let (count, mut alone) = (cluster.broadcast(batch.len()), max.clone());
        if count == 0 {
            return Ok(());
        }
        alone.settings.largest_table =
            Some(if count < 4 * workers { LONGEST_NOT_WORTH_SHARING } else { LONGEST_UNSHARED });
        let resources = cluster.resources().for_one_thread();
        let work =
            |sequence: Sequence| match alone.predict_on(&sequence, &Cluster::alone(resources)) {
                Err(Error::TooLarge(_) | Error::OutOfMemory(_)) => None,
                result => Some(result.map(&finish).map_err(|error| error.to_string())),
            };
        let keep = |&(index, _): &(usize, Sequence), outcome: &Outcome<T>| {
            if let Some(result) = outcome {
                stage.keep(index, result);
            }
        };
        // What has to wait behind a sequence that needs all ranks.
        let mut held = Vec::new();
        // With nothing to hand out, no rank need ask rank 0 for work.
        let farmers = if split == Split::Always { &Cluster::alone(resources) } else { cluster };
        farmers.farm_steps(batch.into_iter(), work, keep, |(index, sequence), outcome| {
            match outcome {
                Some(result) if held.is_empty() => take(&sequence, result),
                _ => {
                    held.push((index, sequence, outcome));
                    Ok(())
                }
            }
        })?;
        let together = |sequence: &Sequence| {
            max.predict_on(sequence, cluster).map(&finish).map_err(|error| error.to_string())
        };
        for (index, sequence, outcome) in held {
            let result = outcome.unwrap_or_else(|| {
                cluster.broadcast(Some(sequence.clone()));
                let result = together(&sequence);
                stage.keep(index, &result);
                result
            });
            take(&sequence, result)?;
        }
        // Rank 0 ends the batch here, and the others help until it does.
        while let Some(sequence) = cluster.broadcast(None::<Sequence>) {
            drop(together(&sequence));
        }
    }
}
