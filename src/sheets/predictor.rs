//! Every sheet of a protein, from a model.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::Query;
use super::assembly;
use super::network::{Model, Probabilities};
use crate::error::{Error, require};
use crate::esm::Precision;
use crate::formats::record::{Record, RecordPair, RecordSheet};
use crate::numbers;
use crate::protein::Sequence;
use crate::runtime::{Cluster, Resources};

const PROBABILITY_DECIMALS: i32 = 3;

/// Predicts all strands of a protein and how they pair. The [crate] has examples.
#[derive(Clone)]
pub struct Predictor {
    model: Arc<Model>,
    min_probability: Option<f32>,
    resources: Resources,
}

impl Predictor {
    /// Opens `builtin`; `esm2-8m`, `esm2-35m`, `esm2-150m` or `esm2-650m`, which are downloaded
    /// once; a folder with their weights; or a file from `sheetgram train model`.
    pub fn open(model: impl AsRef<Path>) -> Result<Self, Error> {
        Self::open_with(model, Precision::default())
    }

    /// The same with a choice of how a language model computes.
    pub fn open_with(model: impl AsRef<Path>, precision: Precision) -> Result<Self, Error> {
        Self::open_on(model.as_ref(), precision, &Cluster::local())
    }

    /// Rank 0 goes first, so that the others find the weights ready. Collective.
    pub(crate) fn open_on(
        name: &Path,
        precision: Precision,
        cluster: &Cluster,
    ) -> Result<Self, Error> {
        let model = cluster.root_first(|| Model::named(name, precision, cluster))?;
        Ok(Self::of_model(model, cluster.resources()))
    }

    pub(crate) fn of_model(model: Model, resources: Resources) -> Self {
        Self { model: model.into(), min_probability: None, resources }
    }

    /// Reports ladders whose bridges are this likely on average, from 0.01 to 1. The default is
    /// what gave the model its best F1.
    pub fn with_min_probability(self, probability: f64) -> Result<Self, Error> {
        require!(
            (0.01..=1.0).contains(&probability),
            "{probability} is no probability from 0.01 to 1"
        );
        Ok(Self { min_probability: Some(probability as f32), ..self })
    }

    /// The record of some letters, a [`Sequence`] or a [`Query`].
    pub fn predict<Q: TryInto<Query, Error: Into<Error>>>(
        &self,
        query: Q,
    ) -> Result<Record, Error> {
        self.predict_within(&query.try_into().map_err(Into::into)?, self.resources)
    }

    /// The records of many, in their order, on the current rayon pool. One that fails stops no other.
    pub fn predict_many(
        &self,
        queries: impl IntoIterator<Item: Into<Query>>,
    ) -> Vec<Result<Record, Error>> {
        let queries = Vec::from_iter(queries.into_iter().map(Into::into));
        self.resources.map(&queries, |query, resources| self.predict_within(query, resources))
    }

    pub(crate) fn predict_within(
        &self,
        query: &Query,
        resources: Resources,
    ) -> Result<Record, Error> {
        let mut probabilities = self.model.probabilities(&query.features, resources)?;
        probabilities.thresholds.bridge =
            self.min_probability.unwrap_or(probabilities.thresholds.bridge);
        Ok(Record {
            model: Some(self.model.name.clone()),
            precision: self.model.encoder().map(|encoder| encoder.precision().name().into()),
            evidence: Some(query.features.sources().map(str::to_owned).collect()),
            sheetgram: Some(crate::VERSION.into()),
            ..assembled(&query.sequence, &probabilities)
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
                let probability =
                    block.ladder[bridge.orientation as usize].max(block.bridge(bridge));
                let best: &mut f32 = pairs.entry(pair).or_default();
                *best = best.max(probability);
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
    record.set_pair_probabilities(sites.map(|(pair, [one, other])| (pair, f64::from(one + other))));
    record.mean_strand_probabilities =
        record.strands.iter().map(|&strand| record.strand_probability(strand)).collect();
    record
}
