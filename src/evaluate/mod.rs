//! Predictions against true sheets. `docs/evaluating.md` defines the measures.

pub mod agreement;
mod counts;
mod measures;
mod random;

use fastrand::Rng;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::error::{Error, require};
use crate::formats::record::Record;
pub use counts::Counts;
pub use measures::Measures;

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

/// Judges each prediction against the true record with its id, on the current rayon pool. The
/// seed is for the random baseline and the intervals.
pub fn evaluate(predictions: &[Record], truths: &[Record], seed: u64) -> Result<Evaluation, Error> {
    predictions.iter().chain(truths).try_for_each(Record::check)?;
    require!(!predictions.is_empty(), "there are no predictions");
    by_id(predictions, "predictions")?;
    let truth_by_id = by_id(truths, "true records")?;
    let (mut matched, mut without_truth) = (Vec::new(), Vec::new());
    for prediction in predictions {
        match truth_by_id.get(prediction.id.as_str()) {
            Some(truth) => {
                matched.push(check_same_sequence(prediction, truth).map(|()| (prediction, *truth))?)
            }
            None => without_truth.push(prediction.id.clone()),
        }
    }
    require!(
        !matched.is_empty(),
        "no true record has the id of any prediction, such as {}",
        without_truth[0]
    );
    let counts: Vec<(Counts, Counts)> = matched
        .par_iter()
        .map(|(prediction, truth)| own_and_random(prediction, truth, seed))
        .collect();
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
        unpredicted: truths.len() - matched.len(),
        without_truth,
        seed,
        sheetgram: crate::VERSION,
        chains: matched
            .iter()
            .zip(counts.chunks(1))
            .map(|((record, _), counts)| judge(&record.id, counts))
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

/// Fails unless the positions of two records mean the same residues.
pub fn check_same_sequence(prediction: &Record, truth: &Record) -> Result<(), Error> {
    require!(
        truth.sequence.eq_ignore_ascii_case(&prediction.sequence),
        "{} has another sequence in the truth; predict from `annotate --format fasta`",
        prediction.id
    );
    Ok(())
}

pub fn by_id<'a>(
    records: &'a [Record],
    among: &'static str,
) -> Result<FxHashMap<&'a str, &'a Record>, Error> {
    let mut map = FxHashMap::default();
    match records.iter().find(|record| map.insert(record.id.as_str(), *record).is_some()) {
        Some(record) => {
            Err(Error::Invalid(format!("{} stands twice among the {among}", record.id)))
        }
        None => Ok(map),
    }
}
