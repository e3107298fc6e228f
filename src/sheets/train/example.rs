//! A known chain as a model learns from it.

use super::cache::Cached;
use crate::error::Error;
use crate::formats::tables::states::Labelled;
use crate::protein::{Chain, Homolog, Pairing, State};
use crate::sheets::features::{EsmFeatures, Features, Profile};
use crate::sheets::network::trained_on::marks;
use crate::sheets::templates::TemplateHit;

/// A sequence with its secondary structure, and perhaps its bridges and homologs.
#[derive(Clone, Debug, Default)]
pub struct Example {
    pub(super) codes: Vec<u8>,
    /// What the model will know it by.
    pub(super) marks: Vec<u32>,
    /// `None` where a residue is disordered, and throughout a decoy.
    pub(super) states: Vec<Option<State>>,
    pub(super) pairing: Option<Pairing>,
    pub(super) homologs: Vec<Homolog>,
    pub(super) trace: Option<Vec<[f32; 3]>>,
    pub(super) cached: Option<Cached>,
    /// More than a prediction gets, so that enough are left when the closest are left out.
    pub(super) hits: Vec<TemplateHit>,
}

impl Example {
    pub fn of_chain(chain: Chain, homologs: Vec<Homolog>) -> Self {
        Self {
            codes: chain.sequence.codes(),
            marks: marks(&chain.sequence),
            states: chain.states().into_iter().map(Some).collect(),
            pairing: Some(chain.pairing),
            homologs,
            trace: chain.trace,
            ..Self::default()
        }
    }

    /// A sequence whose bridges are not known.
    pub fn of_labelled(Labelled { sequence, states }: Labelled) -> Self {
        Self { codes: sequence.codes(), marks: marks(&sequence), states, ..Self::default() }
    }

    /// A sequence that does not fold.
    pub(super) fn decoy(codes: Vec<u8>) -> Self {
        Self { states: vec![None; codes.len()], codes, ..Self::default() }
    }

    pub fn length(&self) -> usize {
        self.codes.len()
    }

    /// The language model's reading of it, if there is one.
    pub(super) fn language(&self) -> Result<Option<EsmFeatures>, Error> {
        self.cached.as_ref().map(|cached| cached.load(self.length())).transpose()
    }

    /// Its sequence alone.
    pub(super) fn features(&self) -> Features {
        Features { codes: self.codes.clone(), ..Features::default() }
    }

    /// The profile of its first `depth` homologs.
    pub(super) fn profile(&self, depth: usize) -> Option<Profile> {
        Profile::new(
            &self.codes,
            self.homologs.iter().take(depth).map(|homolog| &homolog.codes[..]),
        )
    }
}
