//! A true record lined up with a prediction for another form of the same protein.

use std::collections::BTreeSet;

use super::Counts;
use crate::error::Error;
use crate::formats::record::{Record, RecordPair};
use crate::protein::{Sequence, StrandPair, shared_positions};

/// A truth on the positions of its prediction.
pub struct Comparison {
    /// It keeps its own letters and residue numbers where it has residues.
    pub truth: Record,
    /// For each position, whether the structure has that residue.
    pub is_observed: Vec<bool>,
    /// How many residues the two have in common, and how many of those are equal.
    pub aligned: usize,
    pub equal: usize,
}

impl Comparison {
    /// Fails if the two are not of one protein.
    pub fn new(prediction: &Record, truth: &Record) -> Result<Self, Error> {
        let [ours, theirs] = [prediction, truth].map(|record| {
            Vec::from_iter(record.sequence.chars().map(|letter| letter.to_ascii_uppercase() as u8))
        });
        let pairs = shared_positions(&ours, &theirs).map_err(|reason| {
            Error::Invalid(format!("{} has another sequence in the truth: {reason}", prediction.id))
        })?;
        let mut is_observed = vec![false; ours.len()];
        for &(at, own) in &pairs {
            is_observed[at] = truth.states.iter().all(|states| states.as_bytes()[own] != b'?');
        }
        let moves = pairs.iter().map(|&(at, own)| [own, at]);
        let truth = if ours == theirs {
            truth.clone()
        } else {
            moved(truth, moves, &prediction.sequence).with_sheets()
        };
        let equal = pairs.iter().filter(|&&(at, own)| ours[at] == theirs[own]).count();
        Ok(Self { truth, is_observed, aligned: pairs.len(), equal })
    }

    /// The prediction and the truth, with only the residues that both have.
    pub fn shared(&self, prediction: &Record) -> [Record; 2] {
        let kept = Vec::from_iter((0..self.is_observed.len()).filter(|&at| self.is_observed[at]));
        let moves = || kept.iter().zip(0..).map(|(&from, to)| [from, to]);
        [prediction, &self.truth].map(|record| moved(record, moves(), &"X".repeat(kept.len())))
    }

    pub fn counts(&self, prediction: &Record) -> Counts {
        let [prediction, truth] = self.shared(prediction);
        Counts::new(&prediction, &truth)
    }
}

/// Some residues of a record, each moved from one position to another of `sequence`, in order.
fn moved(record: &Record, moves: impl Iterator<Item = [usize; 2]>, sequence: &str) -> Record {
    let (own_letters, mut letters) =
        (Vec::from_iter(record.sequence.chars()), Vec::from_iter(sequence.chars()));
    let mut places = vec![None; own_letters.len()];
    let (mut states, mut numbers) = (vec!['?'; letters.len()], vec![String::new(); letters.len()]);
    for [from, to] in moves {
        (places[from], letters[to], numbers[to]) =
            (Some(to), own_letters[from], record.number(from + 1));
        states[to] = record.states.as_ref().map_or('?', |states| states.as_bytes()[from].into());
    }
    let before = record.pairing();
    let after = before.moved(|at| places[at]);
    let strand =
        |strand: usize| after.strand_at(before.strands[strand].clone().find_map(|at| places[at])?);
    // A pair whose bridges are all gone cannot be judged.
    let loose = record.ladders().into_iter().filter(|(_, bridges)| bridges.is_empty()).filter_map(
        |(pair, _)| {
            Some(StrandPair { first: strand(pair.first)?, second: strand(pair.second)?, ..pair })
        },
    );
    let pairs = BTreeSet::from_iter(loose.chain(after.strand_pairs()));
    Record {
        states: record.states.is_some().then(|| String::from_iter(states)),
        residue_numbers: Some(numbers),
        strand_pairs: Some(pairs.into_iter().map(|pair| RecordPair::new(pair, None)).collect()),
        ..Record::new(&Sequence::unchecked(&record.id, String::from_iter(letters)), &after)
    }
}
