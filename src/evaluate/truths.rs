//! Finds the true record that goes with a prediction.

use std::cmp::Reverse;
use std::sync::OnceLock;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Comparison;
use crate::error::Error;
use crate::formats::record::Record;

/// Unrelated proteins seldom share so many residues in a row.
const WORD: usize = 8;
/// So many truths are aligned with a prediction that none is named for.
const MOST_CANDIDATES: usize = 12;
/// Without a shared id, a homolog must not pass for a variant.
const LEAST_IDENTITY: f64 = 0.85;
/// Nor must a peptide match by chance.
const LEAST_EQUAL: usize = 12;

pub struct Truths {
    records: Vec<Record>,
    by_id: FxHashMap<String, usize>,
    /// Each whole sequence and the words that tile it, with the first few records that have them.
    by_letters: OnceLock<FxHashMap<Vec<u8>, Vec<usize>>>,
}

impl Truths {
    pub fn new(records: Vec<Record>) -> Result<Self, Error> {
        check_ids(&records, "true records")?;
        let by_id = records.iter().map(|record| record.id.clone()).zip(0..).collect();
        Ok(Self { records, by_id, by_letters: OnceLock::new() })
    }

    /// The truth with its id, which must be of the same protein.
    pub fn named(&self, prediction: &Record) -> Option<Result<Comparison, Error>> {
        Some(Comparison::new(prediction, &self.records[*self.by_id.get(&prediction.id)?]))
    }

    /// The truth that is most like it, under whatever id, if that is of the same protein.
    pub fn alike(&self, prediction: &Record) -> Option<Comparison> {
        let by_letters = self.by_letters.get_or_init(|| {
            let mut by_letters = FxHashMap::<_, Vec<usize>>::default();
            for (index, record) in self.records.iter().enumerate() {
                let letters = record.sequence.as_bytes();
                for part in
                    letters.as_chunks::<WORD>().0.iter().map(|word| &word[..]).chain([letters])
                {
                    let holders = by_letters.entry(part.to_vec()).or_default();
                    holders.extend((holders.len() < 10 * MOST_CANDIDATES).then_some(index));
                }
            }
            by_letters
        });
        let letters = prediction.sequence.as_bytes();
        let candidates = match by_letters.get(letters) {
            Some(identical) => vec![identical[0]],
            None if self.records.len() <= MOST_CANDIDATES => (0..self.records.len()).collect(),
            None => {
                let votes = letters.windows(WORD).filter_map(|word| by_letters.get(word)).flatten();
                let best = votes
                    .counts()
                    .into_iter()
                    .k_largest_by_key(MOST_CANDIDATES, |&(&index, count)| (count, !index));
                best.map(|(&index, _)| index).collect()
            }
        };
        let compared = candidates
            .into_iter()
            .filter_map(|index| Comparison::new(prediction, &self.records[index]).ok());
        compared
            .filter(|own| {
                own.equal >= LEAST_EQUAL && own.equal as f64 >= LEAST_IDENTITY * own.aligned as f64
            })
            .min_by_key(|own| (Reverse(own.equal), own.aligned))
    }
}

pub(super) fn check_ids(records: &[Record], among: &str) -> Result<(), Error> {
    match records.iter().map(|record| &record.id).duplicates().next() {
        Some(id) => Err(Error::Invalid(format!("{id} stands twice among the {among}"))),
        None => Ok(()),
    }
}
