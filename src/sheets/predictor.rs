//! Every sheet of a protein, from a model.

use std::collections::BTreeMap;

use super::assembly;
use super::features::Clues;
use super::network::{Beliefs, Model, ModelError};
use crate::formats::record::{Record, RecordPair, RecordSheet};
use crate::numbers;
use crate::protein::Sequence;
use crate::runtime::Resources;

const PROBABILITY_DECIMALS: i32 = 3;

/// Predicts all strands of a protein and how they pair. The [crate](crate#predicting) has an example.
#[derive(Clone, Copy)]
pub struct WholeProtein<'a> {
    /// The model.
    pub model: &'a Model,
    /// A ladder's bridges must be this likely on average. By default it is what gave the model
    /// its best F1.
    pub least_probability: Option<f32>,
}

impl<'a> WholeProtein<'a> {
    /// With the model's own threshold.
    pub fn new(model: &'a Model) -> Self {
        Self { model, least_probability: None }
    }

    /// The record of a sequence, given the clues to it.
    pub fn predict(
        &self,
        sequence: &Sequence,
        clues: &Clues,
        resources: Resources,
    ) -> Result<Record, ModelError> {
        let mut beliefs = self.model.beliefs(clues, resources)?;
        beliefs.thresholds.bridge = self.least_probability.unwrap_or(beliefs.thresholds.bridge);
        Ok(Record {
            model: Some(self.model.name.clone()),
            precision: self
                .model
                .encoder()
                .map(|encoder| format!("{:?}", encoder.precision()).to_lowercase()),
            evidence: Some(clues.sources().map(str::to_owned).collect()),
            sheetgram: Some(crate::VERSION.into()),
            ..assembled(sequence, &beliefs)
        })
    }
}

fn rounded(probability: f32) -> f64 {
    numbers::decimals(probability.into(), PROBABILITY_DECIMALS)
}

fn assembled(sequence: &Sequence, beliefs: &Beliefs) -> Record {
    let ladders = assembly::ladders(beliefs);
    let pairing = assembly::pairing(beliefs, &ladders);
    let (mut bridges, mut pairs) = (BTreeMap::new(), BTreeMap::new());
    for ladder in &ladders {
        let block = &beliefs.blocks[ladder.block];
        for &bridge in &ladder.bridges {
            bridges.insert(bridge, rounded(block.bridge(bridge)));
            if let Some(pair) = pairing.pair_of(&bridge) {
                // They are calibrated apart, but a pair is never less likely than a bridge of it.
                let own = block.ladder[bridge.orientation as usize].max(block.bridge(bridge));
                let best: &mut f32 = pairs.entry(pair).or_default();
                *best = best.max(own);
            }
        }
    }
    let mut record = Record {
        strand_pairs: Some(
            pairs.into_iter().map(|(pair, p)| RecordPair::new(pair, rounded(p))).collect(),
        ),
        sheets: Some(pairing.sheets().iter().map(RecordSheet::new).collect()),
        min_probability: Some(rounded(beliefs.thresholds.bridge)),
        strand_probabilities: Some(beliefs.strands.iter().copied().map(rounded).collect()),
        ..Record::new(sequence, &pairing)
    };
    record
        .bridges
        .iter_mut()
        .for_each(|bridge| bridge.probability = bridges.get(&bridge.counted_from_zero()).copied());
    let sites = beliefs.blocks.iter().flat_map(|block| block.sites());
    record.set_likely_pairs(sites.map(|(pair, [one, other])| (pair, f64::from(one + other))));
    record.mean_strand_probabilities =
        record.strands.iter().map(|&strand| record.strand_probability(strand)).collect();
    record
}
