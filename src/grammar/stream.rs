//! Many sequences: whole ones go to ranks and threads on demand, and long ones are shared by all.
//!
//! The input is taken in batches, so memory stays flat. Within a batch the sequences are first
//! farmed out. One that turns out to need a large table comes back, and all ranks then parse it
//! together. Results keep the order of the input.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::GrammarPredictor;
use super::parse::Engine;
use crate::error::Error;
use crate::formats::record::Record;
use crate::protein::Sequence;
use crate::runtime::Cluster;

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

#[derive(Serialize, Deserialize)]
enum Outcome<T> {
    Done(Result<T, String>),
    NeedsAll,
}

/// Predicts every sequence by MAX. Collective; only rank 0's `sequences` and `take` are used.
///
/// `finish` runs where the record was made, and `take` gets each sequence with what `finish` gave
/// or with the reason why it failed. After an error from `take`, the caller must
/// [abort the other ranks](Cluster::abort_others).
pub fn predict_all<T: Serialize + DeserializeOwned + Send, E>(
    mut max: GrammarPredictor,
    split: Split,
    cluster: &Cluster,
    mut sequences: impl Iterator<Item = Sequence>,
    finish: impl Fn(Record) -> T + Sync,
    mut take: impl FnMut(&Sequence, Result<T, String>) -> Result<(), E>,
) -> Result<(), E> {
    if (split, max.settings.engine) == (Split::Always, Engine::Auto) {
        max.settings.engine = Engine::WavefrontFirst;
    }
    let workers = cluster.workers();
    while let Some((batch, count)) = cluster.next_batch(&mut sequences) {
        // What has to wait behind a sequence that needs all ranks.
        let mut held: Vec<(&Sequence, Outcome<T>)> = Vec::new();
        if split == Split::Always || workers == 1 {
            held.extend(batch.iter().map(|sequence| (sequence, Outcome::NeedsAll)));
        } else {
            let mut alone = max.clone();
            alone.settings.largest_table = Some(if count < 4 * workers {
                LONGEST_NOT_WORTH_SHARING
            } else {
                LONGEST_UNSHARED
            });
            let resources = cluster.resources().for_one_thread();
            let work = |sequence: Sequence| match alone
                .predict_on(&sequence, &Cluster::alone(resources))
            {
                Err(Error::TooLarge(_) | Error::OutOfMemory(_)) => Outcome::NeedsAll,
                result => Outcome::Done(result.map(&finish).map_err(|error| error.to_string())),
            };
            let mut in_order = batch.iter();
            cluster.farm(batch.iter().cloned(), work, |outcome| {
                match (in_order.next(), outcome) {
                    (Some(sequence), Outcome::Done(result)) if held.is_empty() => {
                        take(sequence, result)
                    }
                    (sequence, outcome) => {
                        held.extend(sequence.map(|sequence| (sequence, outcome)));
                        Ok(())
                    }
                }
            })?;
        }
        let together = |sequence: &Sequence| {
            max.predict_on(sequence, cluster).map(&finish).map_err(|error| error.to_string())
        };
        for (sequence, outcome) in held {
            let result = match outcome {
                Outcome::Done(result) => result,
                Outcome::NeedsAll => {
                    cluster.broadcast(Some(sequence.clone()));
                    together(sequence)
                }
            };
            take(sequence, result)?;
        }
        // Rank 0 ends the batch here, and the others help until it does.
        while let Some(sequence) = cluster.broadcast(None::<Sequence>) {
            drop(together(&sequence));
        }
    }
    Ok(())
}
