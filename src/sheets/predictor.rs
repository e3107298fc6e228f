//! Every sheet of a protein, from a model.

use std::collections::BTreeMap;

use super::assembly;
use super::features::Features;
use super::network::{Model, ModelError, Probabilities};
use crate::formats::record::{Record, RecordPair, RecordSheet};
use crate::numbers;
use crate::protein::Sequence;
use crate::runtime::Resources;

const PROBABILITY_DECIMALS: i32 = 3;

/// Predicts all strands of a protein and how they pair. The [crate](crate#predicting) has an example.
#[derive(Clone, Copy)]
pub struct Predictor<'a> {
    /// The model.
    pub model: &'a Model,
    /// A ladder's bridges must be this likely on average. By default it is what gave the model
    /// its best F1.
    pub least_probability: Option<f32>,
}

impl<'a> Predictor<'a> {
    /// With the model's own threshold.
    pub fn new(model: &'a Model) -> Self {
        Self { model, least_probability: None }
    }

    /// The record of a sequence, given the features to it.
    pub fn predict(
        &self,
        sequence: &Sequence,
        features: &Features,
        resources: Resources,
    ) -> Result<Record, ModelError> {
        let mut probabilities = self.model.probabilities(features, resources)?;
        probabilities.thresholds.bridge =
            self.least_probability.unwrap_or(probabilities.thresholds.bridge);
        Ok(Record {
            model: Some(self.model.name.clone()),
            precision: self
                .model
                .encoder()
                .map(|encoder| format!("{:?}", encoder.precision()).to_lowercase()),
            evidence: Some(features.sources().map(str::to_owned).collect()),
            sheetgram: Some(crate::VERSION.into()),
            ..assembled(sequence, &probabilities)
        })
    }
}

fn rounded(probability: f32) -> f64 {
    numbers::decimals(probability.into(), PROBABILITY_DECIMALS)
}

fn assembled(sequence: &Sequence, probabilities: &Probabilities) -> Record {
    let ladders = assembly::ladders(probabilities);
    let pairing = assembly::pairing(probabilities, &ladders);
    let (mut bridges, mut pairs) = (BTreeMap::new(), BTreeMap::new());
    for ladder in &ladders {
        let block = &probabilities.blocks[ladder.block];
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
        min_probability: Some(rounded(probabilities.thresholds.bridge)),
        strand_probabilities: Some(probabilities.strands.iter().copied().map(rounded).collect()),
        ..Record::new(sequence, &pairing)
    };
    record
        .bridges
        .iter_mut()
        .for_each(|bridge| bridge.probability = bridges.get(&bridge.counted_from_zero()).copied());
    let sites = probabilities.blocks.iter().flat_map(|block| block.sites());
    record.set_likely_pairs(sites.map(|(pair, [one, other])| (pair, f64::from(one + other))));
    record.mean_strand_probabilities =
        record.strands.iter().map(|&strand| record.strand_probability(strand)).collect();
    record
}
