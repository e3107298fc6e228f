//! A chain with its homologs, cut down to the strands of a fragment: the paper's bracketing.

use std::ops::{Range, RangeInclusive};

use super::{Layout, TrainingString};
use crate::protein::amino_acid::{COUNT, UNKNOWN};
use crate::protein::{Homolog, Sequence, position_based_weights};

/// A sequence and the homologs that are to be trained on.
#[derive(Clone, Debug)]
pub struct Family {
    pub id: String,
    /// The sequence itself, then each homolog laid along it.
    pub members: Vec<Vec<u8>>,
}

/// The members of a family that have every strand of a fragment, with their weights.
pub struct Bracket<'a> {
    layout: &'a Layout,
    members: Vec<&'a [u8]>,
    weights: Vec<f64>,
}

impl Family {
    /// Takes the homologs whose percentage of identical residues is within a range.
    pub fn new(
        sequence: &Sequence,
        homologs: Vec<Homolog>,
        identity: &RangeInclusive<usize>,
    ) -> Self {
        let identity = *identity.start() as f64 / 100.0..=*identity.end() as f64 / 100.0;
        let chosen = homologs.into_iter().filter(|homolog| identity.contains(&homolog.identity));
        let members = std::iter::once(sequence.codes()).chain(chosen.map(|homolog| homolog.codes));
        Self { id: sequence.id.clone(), members: members.collect() }
    }

    /// A homolog has a strand if it covers half of it. Its gaps there count as unknown residues.
    pub fn bracket<'a>(&'a self, layout: &'a Layout) -> Bracket<'a> {
        let strands = &layout.pairing.strands;
        let covers = |member: &[u8], strand: &Range<usize>| {
            2 * member[strand.clone()].iter().filter(|&&code| code != UNKNOWN).count()
                >= strand.len()
        };
        let homologs = self.members[1..]
            .iter()
            .filter(|member| strands.iter().all(|strand| covers(member, strand)));
        let members: Vec<&[u8]> =
            self.members[..1].iter().chain(homologs).map(Vec::as_slice).collect();
        let weights = position_based_weights(&members, strands.iter().cloned().flatten());
        Bracket { layout, members, weights }
    }
}

impl Bracket<'_> {
    /// The number of homologs, the sequence itself left out.
    pub fn homologs(&self) -> usize {
        self.members.len() - 1
    }

    /// Each member's strands, joined.
    pub fn examples(&self) -> Vec<TrainingString> {
        let Layout { pairing, corners, .. } = self.layout;
        let letters_before = |track: usize| {
            let earlier = pairing.strands.iter().zip(corners).filter(|(_, at)| **at < 2 * track);
            earlier.map(|(strand, _)| strand.len()).sum()
        };
        let splits: Vec<usize> = (1..=self.layout.rank().max(1)).map(letters_before).collect();
        let example = |(member, &weight): (&&[u8], &f64)| {
            let codes = pairing.strands.iter().cloned().flatten().map(|at| member[at]).collect();
            TrainingString { codes, splits: Some(splits.clone()), weight }
        };
        self.members.iter().zip(&self.weights).map(example).collect()
    }

    /// The weighted count of each amino acid within a range.
    pub(super) fn composition(&self, range: Range<usize>) -> [f64; COUNT] {
        let mut counts = [0.0; COUNT];
        for (member, weight) in self.members.iter().zip(&self.weights) {
            member[range.clone()]
                .iter()
                .filter(|&&code| code != UNKNOWN)
                .for_each(|&code| counts[usize::from(code)] += weight);
        }
        counts
    }
}
