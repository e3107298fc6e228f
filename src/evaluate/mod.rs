//! Predictions against true sheets. `docs/evaluating.md` defines the measures.

pub mod agreement;
mod comparison;
mod counts;
mod measures;
mod random;
mod truths;

use fastrand::Rng;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::Serialize;

use crate::error::{Error, require};
use crate::formats::record::Record;
pub use comparison::Comparison;
pub use counts::Counts;
pub use measures::Measures;
pub use truths::Truths;

const RANDOM_TRIALS: usize = 200;
const RESAMPLES: usize = 1_000;

/// The measures of the predictions, and of the paper's random baseline on the same chains.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Judgement {
    /// A chain's id, or `total`.
    pub id: String,
    /// Of the predictions.
    #[serde(flatten)]
    pub measures: Measures,
    /// Of RAND, averaged over its trials.
    pub rand: Measures,
}

/// The result of comparing two sets of records.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Evaluation {
    /// All chains, pooled.
    pub total: Judgement,
    /// The 2.5th and 97.5th percentiles of the pooled measures when chains are resampled.
    pub interval: [Measures; 2],
    /// True records that have no prediction. They are in no measure.
    pub unpredicted: usize,
    /// The ids of predictions that have no true record. They are in no measure either.
    pub without_truth: Vec<String>,
    /// Seeds RAND and the resampling.
    pub seed: u64,
    /// The release that judged.
    pub sheetgram: &'static str,
    /// Each chain, in the order of the predictions.
    pub chains: Vec<Judgement>,
}

impl Evaluation {
    /// All of it, as a file.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("an evaluation is plain data") + "\n"
    }
}

/// Judges each prediction against the true record with its id, or else against one of the same
/// protein that no other prediction has. Only residues that both have count. It runs on the current
/// rayon pool, and the seed is for the random baseline and the intervals.
pub fn evaluate(predictions: &[Record], truths: &[Record], seed: u64) -> Result<Evaluation, Error> {
    predictions.iter().chain(truths).try_for_each(Record::check)?;
    require!(!predictions.is_empty(), "there are no predictions");
    truths::check_ids(predictions, "predictions")?;
    truths::check_ids(truths, "true records")?;
    let ids = FxHashSet::from_iter(predictions.iter().map(|prediction| &prediction.id));
    let (named, others) = truths.iter().cloned().partition(|truth| ids.contains(&truth.id));
    let (named, others) = (Truths::new(named)?, Truths::new(others)?);
    let count = |prediction: &Record| {
        let found = named.named(prediction).or_else(|| others.alike(prediction).map(Ok));
        let judged = |found: Comparison| {
            let [ours, theirs] = found.shared(prediction);
            let Comparison { truth, aligned, equal, .. } = found;
            let note = (truth.id != prediction.id).then(|| {
                format!(
                    "{} is compared with {}: {equal} of {aligned} aligned residues are equal",
                    prediction.id, truth.id
                )
            });
            (truth.id, note, own_and_random(&ours, &theirs, seed))
        };
        found.map(|found| found.map(judged)).transpose()
    };
    let (mut matched, mut counts, mut without_truth) = (Vec::new(), Vec::new(), Vec::new());
    let mut used = FxHashSet::default();
    for (prediction, found) in
        predictions.iter().zip(predictions.par_iter().map(count).collect::<Vec<_>>())
    {
        let Some((truth, note, own)) = found? else {
            without_truth.push(prediction.id.clone());
            continue;
        };
        if let Some(note) = note {
            log::info!("{note}");
        }
        used.insert(truth);
        matched.push(prediction);
        counts.push(own);
    }
    require!(
        !matched.is_empty(),
        "no true record has the id or the sequence of any prediction, such as {}",
        without_truth[0]
    );
    let judge = |id: &str, counts: &[(Counts, Counts)]| Judgement {
        id: id.to_owned(),
        measures: Measures::new(&counts.iter().map(|pair| pair.0).sum()),
        rand: Measures::new(&counts.iter().map(|pair| pair.1).sum()),
    };
    let mut rng = Rng::with_seed(seed);
    let resample =
        |_| Measures::new(&counts.iter().map(|_| counts[rng.usize(..counts.len())].0).sum());
    Ok(Evaluation {
        total: judge("total", &counts),
        interval: Measures::middle_95(&(0..RESAMPLES).map(resample).collect::<Vec<_>>()),
        unpredicted: truths.len() - used.len(),
        without_truth,
        seed,
        sheetgram: crate::VERSION,
        chains: matched
            .iter()
            .zip(counts.chunks(1))
            .map(|(record, counts)| judge(&record.id, counts))
            .collect(),
    })
}

fn own_and_random(prediction: &Record, truth: &Record, seed: u64) -> (Counts, Counts) {
    let (own, length, mut rng) =
        (Counts::new(prediction, truth), truth.length(), Rng::with_seed(seed));
    let truth = truth.pairing().into();
    let trials = (0..RANDOM_TRIALS)
        .map(|_| Counts::of_sheets(&random::meander(length, &mut rng).into(), &truth, length));
    (own, trials.sum::<Counts>().divided(RANDOM_TRIALS as f64))
}
