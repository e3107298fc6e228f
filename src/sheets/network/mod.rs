//! Models of whole proteins: networks that score strands and bridges, and a grammar that joins them.
//!
//! 1. A convolutional network reads the chain and gives each residue's chance of being in a strand.
//!    Templates are found with those chances, and another network revises them by the hits.
//! 2. The likely residues are cut into *segments*, each of which may hold one strand.
//! 3. Two segments make a *block*. The likeliest blocks go on, and each of their pairs of residues
//!    is a *site*.
//! 4. A third network scores the sites, and the [ladder grammar](crate::sheets::ladder) turns each
//!    block's scores into probabilities. This is done in three *rounds*, and each sees what the one
//!    before gave the other blocks, so that strands compete for partners.

mod calibration;
mod context;
mod feedback;
mod grid;
mod head;
mod messages;
mod pairs;
mod probabilities;
mod residues;
mod rounds;
mod segments;
mod stored;
mod templates;
pub mod trained_on;

use std::sync::Arc;

pub use calibration::{Calibration, Calibrations};
pub use grid::{Block, Grid};
pub use head::EsmInput;
use head::Head;
pub use pairs::Shortlist;
pub use probabilities::{BlockProbabilities, Probabilities};
pub use residues::FOLDED_COLUMN;
pub use rounds::{DIRECT_COLUMNS, Round};

use super::features::{EsmFeatures, Features};
use super::templates::{TemplateHit, TemplateSearch};
use crate::error::{Error, OutOfMemory, require};
use crate::esm::{Encoder, Size};
use crate::nn::logistic::softmax;
use crate::nn::{Parameters, Tape, Value};
use crate::runtime::Resources;
use pairs::PairNetwork;
use residues::ResidueNetwork;
use templates::TemplateNetwork;
use trained_on::TrainedOn;

/// The greatest length of a chain, which is above titin's.
pub const LONGEST_CHAIN: usize = 40_000;

fn check_memory(needed: usize, limit: u64) -> Result<(), OutOfMemory> {
    OutOfMemory::check("it", needed, limit, "split it into its domains")
}

#[derive(Clone)]
pub struct Model {
    /// What records call it.
    pub name: String,
    /// How it was trained.
    pub notes: serde_json::Value,
    pub trained_on: TrainedOn,
    pub parameters: Parameters,
    /// For chains without a hit, and with one.
    pub calibrations: [Calibrations; 2],
    pub residues: ResidueNetwork,
    pairs: PairNetwork,
    /// Models of formats 1 and 2 have none.
    templates: Option<TemplateNetwork>,
    head: Option<Head>,
    encoder: Option<Arc<Encoder>>,
}

/// What one run of the networks gave, with all that training needs.
pub struct Pass<'a> {
    /// For each residue, the log-odds of helix and of strand against coil, from the chain alone.
    pub states: Value<'a>,
    pub hits: Vec<TemplateHit>,
    /// The same log-odds with the hits, if there are any.
    pub revised_states: Option<Value<'a>>,
    /// The probabilities of helix and of strand from which the segments were cut.
    state_probabilities: Vec<[f32; 2]>,
    pub segments: Vec<std::ops::Range<usize>>,
    pub shortlist: Shortlist<'a>,
    pub rounds: Vec<Round<'a>>,
    /// For each residue, the log-odds of strand once pairing is taken into account.
    pub strands: Value<'a>,
}

impl Model {
    /// The language model that it reads, if any.
    pub fn language(&self) -> Option<Size> {
        self.head.map(|head| head.size)
    }

    /// The language model that it has been given.
    pub fn encoder(&self) -> Option<&Encoder> {
        self.encoder.as_deref()
    }

    /// Gives it a language model to be trained with. A new head starts at zero, and must be trained.
    pub fn learn_to_read(&mut self, encoder: Encoder) -> Result<(), Error> {
        match self.language() {
            None => self.add_head(encoder.size()),
            Some(size) => require!(size == encoder.size(), "the model reads {}", size.name()),
        }
        self.encoder = Some(Arc::new(encoder));
        Ok(())
    }

    fn add_head(&mut self, size: Size) {
        self.head = Some(Head::new(&mut self.parameters, size));
    }

    pub fn reads_templates(&self) -> bool {
        self.templates.is_some()
    }

    /// Adds the layers that came with format 3, unless it has them. Their weights are zero.
    pub fn add_template_layers(&mut self) {
        if self.templates.is_none() {
            self.templates = Some(TemplateNetwork::new(&mut self.parameters));
            self.pairs.rounds.add_messages(&mut self.parameters);
        }
    }

    pub fn esm<'a>(&'a self, language: Option<&'a EsmFeatures>) -> Option<EsmInput<'a>> {
        Some(EsmInput { head: self.head.as_ref()?, features: language? })
    }

    /// Checks a chain's length, and runs the language model if there is one.
    fn prepare(
        &self,
        features: &Features,
        resources: Resources,
    ) -> Result<Option<EsmFeatures>, Error> {
        let length = features.codes.len();
        if length > LONGEST_CHAIN {
            return Err(Error::TooLarge(format!(
                "it has {length} residues, and the limit is {LONGEST_CHAIN}; split it into its domains"
            )));
        }
        let read = |head: Head| {
            let encoder = self.encoder().expect("a model is opened with its language model");
            head.read(&self.parameters, encoder, &features.codes, resources)
        };
        self.head.map(read).transpose()
    }

    /// A model with all weights zero.
    pub fn blank(name: &str) -> Self {
        let mut parameters = Parameters::default();
        let (residues, pairs) =
            (ResidueNetwork::new(&mut parameters), PairNetwork::new(&mut parameters));
        let (notes, trained_on, calibrations) = Default::default();
        Self {
            name: name.to_owned(),
            notes,
            trained_on,
            parameters,
            calibrations,
            residues,
            pairs,
            templates: None,
            head: None,
            encoder: None,
        }
    }

    /// The probabilities of a chain's strand residues, ladders and bridges, and the calibration
    /// that they have been given.
    pub fn probabilities(
        &self,
        features: &Features,
        search: Option<&TemplateSearch>,
        resources: Resources,
    ) -> Result<(Probabilities, Calibration), Error> {
        let language = self.prepare(features, resources)?;
        let find = |states: &[[f32; 2]]| {
            search.map_or(Vec::new(), |search| {
                search.hits(&features.members(), states, resources.vectors)
            })
        };
        let raw = self.raw_probabilities(features, language.as_ref(), find, resources)?;
        let calibration = self.calibrations[usize::from(!raw.hits.is_empty())].of(features);
        Ok((calibration.apply(raw), calibration))
    }

    pub fn raw_probabilities(
        &self,
        features: &Features,
        language: Option<&EsmFeatures>,
        find: impl FnOnce(&[[f32; 2]]) -> Vec<TemplateHit>,
        resources: Resources,
    ) -> Result<Probabilities, Error> {
        let tape = Tape::inference(&self.parameters, resources.vectors);
        let Pass { states, hits, state_probabilities, segments, mut rounds, strands, .. } =
            self.pass(&tape, features, language, find, resources.memory)?;
        let helix =
            |&[helix, strand]: &[f32; 2]| helix / (1.0 - strand).max(helix).max(f32::MIN_POSITIVE);
        Ok(Probabilities {
            strands: strands.iter().map(|row| softmax::<1>(row)[0]).collect(),
            helices: state_probabilities.iter().map(helix).collect(),
            folded: if features.is_of_real_protein() { Vec::new() } else { folded(&states, &hits) },
            segments,
            blocks: rounds.pop().map(|round| round.probabilities).unwrap_or_default(),
            known: features.known_strands().map(Vec::from),
            hits,
        })
    }

    /// `find` gives the hits, from the probabilities of helix and of strand without them.
    pub fn pass<'a>(
        &'a self,
        tape: &'a Tape,
        features: &Features,
        language: Option<&EsmFeatures>,
        find: impl FnOnce(&[[f32; 2]]) -> Vec<TemplateHit>,
        memory: u64,
    ) -> Result<Pass<'a>, Error> {
        check_memory(features.codes.len() * residues::BYTES_PER_RESIDUE, memory)?;
        let esm = self.esm(language);
        let reading = self.residues.read(tape, features, esm);
        let states = reading.state_probabilities(features);
        let hits = if self.reads_templates() { find(&states) } else { Vec::new() };
        let aligned: usize = hits.iter().map(|hit| hit.pairs.len()).sum();
        check_memory(aligned * templates::BYTES_PER_PAIR, memory)?;
        let network = self.templates.as_ref().filter(|_| !hits.is_empty());
        let (revised, carried) =
            network.map(|network| network.read(&reading, &hits, &states)).unzip();
        let view = self.residues.view(revised.as_ref().unwrap_or(&reading), features);
        let segments = segments::of(features, esm.is_some(), &view.states);
        let shortlist =
            self.pairs.shortlist(&view, features, (esm, carried.as_ref()), &segments, memory)?;
        let rounds = self.pairs.rounds(&view, &segments, &shortlist, carried.as_ref());
        let last = rounds.last().map_or(&[][..], |round| &round.probabilities);
        let strands = self.residues.reconsider(&view, &segments, last);
        Ok(Pass {
            states: reading.states,
            hits,
            revised_states: revised.map(|revised| revised.states),
            state_probabilities: view.states,
            segments,
            shortlist,
            rounds,
            strands,
        })
    }
}

/// The log-odds that each residue is in a folded protein. A decoy seldom has a good hit.
fn folded(states: &Value, hits: &[TemplateHit]) -> Vec<f32> {
    /// A hit of this E-value doubles the odds.
    const TELLING_E_VALUE: f64 = 0.05;
    let mut folded = Vec::from_iter(states.iter().map(|row| row[FOLDED_COLUMN]));
    for hit in hits {
        let gain = (TELLING_E_VALUE / hit.e_value).ln_1p() as f32;
        for position in hit.range() {
            folded[position] = folded[position].max(states[position][FOLDED_COLUMN] + gain);
        }
    }
    folded
}
