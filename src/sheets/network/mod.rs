//! Models of whole proteins: networks that score strands and bridges, and a grammar that joins them.
//!
//! 1. A convolutional network reads the chain and gives each residue's chance of being in a strand.
//! 2. The likely residues are cut into *segments*, each of which may hold one strand.
//! 3. Two segments make a *block*. The likeliest blocks go on, and each of their pairs of residues
//!    is a *site*.
//! 4. A second network scores the sites, and the [ladder grammar](crate::sheets::ladder) turns each
//!    block's scores into probabilities. This is done in three *rounds*, and each sees what the one
//!    before gave the other blocks, so that strands compete for partners.

mod calibration;
mod context;
mod feedback;
mod grid;
mod head;
mod pairs;
mod probabilities;
mod residues;
mod rounds;
mod segments;
mod stored;

use std::sync::Arc;

pub use calibration::{Calibration, Calibrations};
pub use grid::{Block, Grid};
pub use head::EsmInput;
use head::Head;
pub use pairs::Shortlist;
pub use probabilities::{BlockProbabilities, Probabilities, Thresholds};
pub use rounds::{DIRECT_COLUMNS, Round};

use super::features::{EsmFeatures, Features};
use crate::error::{Error, OutOfMemory, require};
use crate::esm::{Encoder, Size};
use crate::nn::{Parameters, Tape, Value};
use crate::runtime::Resources;
use pairs::PairNetwork;
use residues::ResidueNetwork;

/// The greatest length of a chain, which is above titin's.
pub const LONGEST_CHAIN: usize = 40_000;

fn check_memory(needed: usize, limit: u64) -> Result<(), OutOfMemory> {
    let (needed, work, advice) = (needed as u64, "it".into(), "split it into its domains".into());
    if needed > limit { Err(OutOfMemory { needed, limit, work, advice }) } else { Ok(()) }
}

#[derive(Clone)]
pub struct Model {
    /// What records call it.
    pub name: String,
    /// How it was trained.
    pub notes: serde_json::Value,
    pub parameters: Parameters,
    pub calibrations: Calibrations,
    pub residues: ResidueNetwork,
    pairs: PairNetwork,
    head: Option<Head>,
    encoder: Option<Arc<Encoder>>,
}

/// What one run of the networks gave, with all that training needs.
pub struct Pass<'a> {
    /// For each residue, the log-odds of helix and of strand against coil, from the chain alone.
    pub states: Value<'a>,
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
        let (notes, calibrations) = Default::default();
        Self {
            name: name.to_owned(),
            notes,
            parameters,
            calibrations,
            residues,
            pairs,
            head: None,
            encoder: None,
        }
    }

    /// The calibrated probabilities of a chain's strand residues, ladders and bridges.
    pub fn probabilities(
        &self,
        features: &Features,
        resources: Resources,
    ) -> Result<Probabilities, Error> {
        let language = self.prepare(features, resources)?;
        Ok(self.calibrations.of(features).apply(self.raw_probabilities(
            features,
            language.as_ref(),
            resources,
        )?))
    }

    pub fn raw_probabilities(
        &self,
        features: &Features,
        language: Option<&EsmFeatures>,
        resources: Resources,
    ) -> Result<Probabilities, Error> {
        let tape = Tape::inference(&self.parameters, resources.vectors);
        let Pass { segments, mut rounds, strands, .. } =
            self.pass(&tape, features, language, resources.memory)?;
        Ok(Probabilities {
            strands: strands.iter().map(|row| crate::nn::logistic::softmax::<1>(row)[0]).collect(),
            segments,
            blocks: rounds.pop().map(|round| round.probabilities).unwrap_or_default(),
            known: features.known_strands().map(Vec::from),
            thresholds: Thresholds::default(),
        })
    }

    pub fn pass<'a>(
        &self,
        tape: &'a Tape,
        features: &Features,
        language: Option<&EsmFeatures>,
        memory: u64,
    ) -> Result<Pass<'a>, Error> {
        check_memory(features.codes.len() * residues::BYTES_PER_RESIDUE, memory)?;
        let esm = self.esm(language);
        let reading = self.residues.read(tape, features, esm);
        let view = self.residues.view(&reading, features);
        let segments = segments::of(features, esm.is_some(), &view.states);
        let shortlist = self.pairs.shortlist(&view, features, esm, &segments, memory)?;
        let rounds = self.pairs.rounds(&view, &segments, &shortlist);
        let last = rounds.last().map_or(&[][..], |round| &round.probabilities);
        let strands = self.residues.reconsider(&view, &segments, last);
        Ok(Pass { states: reading.states, segments, shortlist, rounds, strands })
    }
}
