//! Every sheet of a protein, from a model.

use std::path::Path;
use std::sync::Arc;

use super::assembly::{self, Assembled};
use super::features::Sources;
use super::network::{Model, Probabilities};
use super::templates::{TemplateHit, TemplateSearch, Templates};
use super::{Evidence, Query};
use crate::error::{Error, require};
use crate::esm::Precision;
use crate::formats::record::{Record, RecordPair, RecordTemplate};
use crate::formats::structures::pdb_id;
use crate::nn::logistic::Curve;
use crate::numbers;
use crate::protein::Sequence;
use crate::runtime::{Cluster, Resources, stop_if_interrupted};
use crate::wording::counted;

const PROBABILITY_DECIMALS: i32 = 3;

/// Predicts all strands of a protein and how they pair. The [crate] has examples.
#[derive(Clone)]
pub struct Predictor {
    model: Arc<Model>,
    min_probability: f32,
    /// `None` if templates are turned off, or if the model reads none.
    search: Option<TemplateSearch>,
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
        let search = model.reads_templates().then(TemplateSearch::default);
        Self { model: model.into(), min_probability: assembly::MIN_PROBABILITY, search, resources }
    }

    /// Reports the bridges and the pairs of strands that are this likely, from 0.01 to 1. The
    /// default is 0.5.
    pub fn with_min_probability(self, probability: f64) -> Result<Self, Error> {
        require!(
            (0.01..=1.0).contains(&probability),
            "{probability} is no probability from 0.01 to 1"
        );
        Ok(Self { min_probability: probability as f32, ..self })
    }

    /// Adds known structures to the embedded templates. Each path is a file of structures, of records
    /// or from `sheetgram train templates`, or a folder of such files.
    pub fn with_templates(mut self, paths: &[impl AsRef<Path>]) -> Result<Self, Error> {
        let mut templates = Templates::open(paths)?;
        match &mut self.search {
            Some(search) => {
                log::info!("added {}", counted(templates.count(), "template"));
                templates.extend(search.templates.iter());
                search.templates = templates.into();
            }
            None => log::warn!(
                "the templates are ignored: they are turned off, or the model was stored before it could use any"
            ),
        }
        Ok(self)
    }

    /// Uses no templates at all.
    pub fn without_templates(self) -> Self {
        Self { search: None, ..self }
    }

    /// Leaves out the templates that have this percentage of identical residues or more, so that
    /// proteins of known structure are a fair test.
    pub fn with_max_template_identity(mut self, percent: f64) -> Result<Self, Error> {
        require!((0.0..=100.0).contains(&percent), "{percent} is no percentage from 0 to 100");
        if let Some(search) = &mut self.search {
            search.max_identity = Some(percent);
        }
        Ok(self)
    }

    /// Leaves out the templates from one entry of the PDB, which a name such as `1fas` or `1FASA` gives.
    pub(crate) fn without_entry(mut self, entry: &str) -> Self {
        if let Some(search) = &mut self.search {
            search.left_out_entry = pdb_id(entry).map(|(entry, _)| entry.into());
        }
        self
    }

    /// Whether its model has learned from a chain, if the model tells.
    pub(crate) fn is_trained_on(&self, sequence: &Sequence) -> Option<bool> {
        self.model.trained_on.has(sequence)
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

    /// The same where each sequence takes its evidence from some files. It fails as a whole only if
    /// those cannot be opened.
    pub fn predict_with(
        &self,
        sequences: &[Sequence],
        evidence: &Evidence,
    ) -> Result<Vec<Result<Record, Error>>, Error> {
        let Evidence { alignments, strands, contacts } = evidence;
        require!(
            sequences.len() < 2 || contacts.as_ref().is_none_or(|path| path.is_dir()),
            "one contact map cannot serve several sequences; put a map for each in a folder"
        );
        let mut sources =
            Sources::open(alignments.as_deref(), strands.as_deref(), contacts.as_deref())?;
        sources.look_alikes = sources.look_alikes(sequences);
        Ok(self.resources.map(sequences, |sequence, resources| {
            self.predict_within(&Query::from(sequence).with_all(&sources)?, resources)
        }))
    }

    pub(crate) fn predict_within(
        &self,
        query: &Query,
        resources: Resources,
    ) -> Result<Record, Error> {
        stop_if_interrupted();
        let Query { sequence, features } = query;
        let (probabilities, calibration) =
            self.model.probabilities(features, self.search.as_ref(), resources)?;
        let assembled = assembly::assemble(&probabilities, &features.codes, self.min_probability);
        let evidence =
            features.sources().chain((!probabilities.hits.is_empty()).then_some("templates"));
        Ok(Record {
            templates: Some(probabilities.hits.iter().map(record_template).collect()),
            model: Some(self.model.name.clone()),
            precision: self.model.encoder().map(|encoder| encoder.precision().name().into()),
            evidence: Some(evidence.map(str::to_owned).collect()),
            min_probability: Some(rounded(self.min_probability)),
            max_template_identity: self.search.as_ref().and_then(|search| search.max_identity),
            sheetgram: Some(crate::VERSION.into()),
            ..record(sequence, &probabilities, &assembled, calibration.sheet)
        })
    }
}

fn rounded(probability: f32) -> f64 {
    numbers::decimals(probability.into(), PROBABILITY_DECIMALS)
}

fn record_template(hit: &TemplateHit) -> RecordTemplate {
    RecordTemplate {
        id: hit.template.id.clone(),
        range: [hit.range().start + 1, hit.range().end],
        // Rounded down, so that it stays below any limit that it has passed.
        identity: (10.0 * hit.identity).floor() / 10.0,
        e_value: numbers::significant(hit.e_value, 2),
    }
}

fn record(
    sequence: &Sequence,
    probabilities: &Probabilities,
    Assembled { states, pairing, bridges, pairs, sheets }: &Assembled,
    sheet_curve: Curve,
) -> Record {
    let helix = |(&strand, &helix): (&f32, &f32)| rounded((1.0 - strand) * helix);
    let mut record = Record {
        states: states.iter().map(|state| state.letter()).collect(),
        strand_pairs: Some(
            pairs.iter().map(|(&pair, &p)| RecordPair::new(pair, Some(rounded(p)))).collect(),
        ),
        helix_probabilities: Some(
            probabilities.strands.iter().zip(&probabilities.helices).map(helix).collect(),
        ),
        strand_probabilities: Some(probabilities.strands.iter().copied().map(rounded).collect()),
        ..Record::new(sequence, pairing)
    }
    .with_sheets();
    for (sheet, pairs) in record.sheets.iter_mut().flatten().zip(sheets) {
        let together = sheet_curve.probability(pairs.log_odds()) as f32;
        sheet.probability = Some(rounded(pairs.probabilities().fold(together, f32::min)));
    }
    for (bridge, &probability) in record.bridges.iter_mut().zip(bridges.values()) {
        bridge.probability = Some(rounded(probability));
    }
    let sites = probabilities.blocks.iter().flat_map(|block| block.sites());
    record.set_pair_probabilities(sites.map(|(pair, [one, other])| (pair, f64::from(one + other))));
    record.mean_strand_probabilities =
        record.strands.iter().map(|&strand| record.strand_probability(strand)).collect();
    record
}
