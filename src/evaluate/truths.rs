//! Finds the true record that goes with a prediction.

use std::sync::OnceLock;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Comparison;
use crate::error::Error;
use crate::formats::record::Record;

/// Unrelated proteins seldom share so many residues in a row.
const WORD: usize = 8;

pub struct Truths {
    records: Vec<Record>,
    by_id: FxHashMap<String, usize>,
    /// Words that tile each sequence, each with the first record that has it.
    by_word: OnceLock<FxHashMap<[u8; WORD], usize>>,
}

impl Truths {
    pub fn new(records: Vec<Record>) -> Result<Self, Error> {
        check_ids(&records, "true records")?;
        let by_id = records.iter().map(|record| record.id.clone()).zip(0..).collect();
        Ok(Self { records, by_id, by_word: OnceLock::new() })
    }

    /// The truth with its id, which must be of the same protein.
    pub fn named(&self, prediction: &Record) -> Option<Result<Comparison, Error>> {
        Some(Comparison::new(prediction, &self.records[*self.by_id.get(&prediction.id)?]))
    }

    /// The truth that is of the same protein, under whatever id.
    pub fn alike(&self, prediction: &Record) -> Option<Comparison> {
        let by_word = self.by_word.get_or_init(|| {
            let latest_first = self.records.iter().enumerate().rev();
            let words = latest_first.flat_map(|(index, record)| {
                record.sequence.as_bytes().as_chunks().0.iter().map(move |&word| (word, index))
            });
            words.collect()
        });
        let votes =
            prediction.sequence.as_bytes().array_windows().filter_map(|word| by_word.get(word));
        let (&best, count) =
            votes.counts().into_iter().max_by_key(|&(&index, count)| (count, !index))?;
        let truth = &self.records[best];
        // A homolog has far fewer words in common.
        let is_same = 2 * count >= truth.length().min(prediction.length()) / WORD;
        Comparison::new(prediction, truth).ok().filter(|_| is_same)
    }
}

pub(super) fn check_ids(records: &[Record], among: &str) -> Result<(), Error> {
    match records.iter().map(|record| &record.id).duplicates().next() {
        Some(id) => Err(Error::Invalid(format!("{id} stands twice among the {among}"))),
        None => Ok(()),
    }
}
