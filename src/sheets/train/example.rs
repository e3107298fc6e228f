//! A known chain as a model learns from it.

use super::cache::Cached;
use crate::error::Error;
use crate::formats::tables::states::Labelled;
use crate::protein::{Chain, Homolog, Pairing};
use crate::sheets::features::{EsmFeatures, Features, Profile};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum State {
    Helix,
    Strand,
    Coil,
    Unknown,
}

impl State {
    /// Its column among log-odds against coil.
    pub fn column(self) -> Option<usize> {
        matches!(self, Self::Helix | Self::Strand).then_some(self as usize)
    }
}

/// A sequence with its secondary structure, and perhaps its bridges and homologs.
#[derive(Clone, Debug)]
pub struct Example {
    pub(super) codes: Vec<u8>,
    pub(super) states: Vec<State>,
    pub(super) pairing: Option<Pairing>,
    pub(super) homologs: Vec<Homolog>,
    pub(super) trace: Option<Vec<[f32; 3]>>,
    pub(super) cached: Option<Cached>,
}

fn states(length: usize, marked: [(State, &[usize]); 3]) -> Vec<State> {
    let mut states = vec![State::Coil; length];
    for (state, positions) in marked {
        for &position in positions {
            states[position] = state;
        }
    }
    states
}

impl Example {
    pub fn codes(&self) -> &[u8] {
        &self.codes
    }

    pub fn of_chain(chain: Chain, homologs: Vec<Homolog>) -> Self {
        let (codes, in_strands) = (
            chain.sequence.codes(),
            Vec::from_iter(chain.pairing.strands.iter().cloned().flatten()),
        );
        let marked = [
            (State::Helix, &chain.in_helices[..]),
            (State::Strand, &in_strands),
            (State::Unknown, &[]),
        ];
        Self {
            states: states(codes.len(), marked),
            codes,
            pairing: Some(chain.pairing),
            homologs,
            trace: chain.trace,
            cached: None,
        }
    }

    /// A sequence whose bridges are not known.
    pub fn of_labelled(Labelled { sequence, in_strands, in_helices, unknown }: &Labelled) -> Self {
        let codes = sequence.codes();
        let marked = [
            (State::Helix, &in_helices[..]),
            (State::Strand, in_strands),
            (State::Unknown, unknown),
        ];
        Self {
            states: states(codes.len(), marked),
            codes,
            pairing: None,
            homologs: Vec::new(),
            trace: None,
            cached: None,
        }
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
