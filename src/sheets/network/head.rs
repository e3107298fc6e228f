//! The two layers through which a model reads a language model.

use super::check_memory;
use super::grid::SITE_WIDTH;
use super::residues::WIDTH;
use crate::error::Error;
use crate::esm::{Encoder, Size};
use crate::nn::{Layer, Parameters, Role, Tape, Value};
use crate::runtime::Resources;
use crate::sheets::features::{EsmFeatures, PairFeatures};

#[derive(Clone, Copy)]
pub struct Head {
    pub size: Size,
    embeddings: Layer,
    attention: Layer,
}

/// A language model's reading of a chain, with the layers that take it in.
#[derive(Clone, Copy)]
pub struct EsmInput<'a> {
    pub head: &'a Head,
    pub features: &'a EsmFeatures,
}

impl Head {
    /// It starts at zero, so a model that gains one predicts as before.
    pub fn new(parameters: &mut Parameters, size: Size) -> Self {
        Self {
            size,
            embeddings: parameters.linear(
                "language.embeddings",
                Role::Residual,
                [size.width(), WIDTH],
            ),
            attention: parameters.linear(
                "language.attention",
                Role::Residual,
                [size.maps(), SITE_WIDTH],
            ),
        }
    }

    pub fn read(
        &self,
        parameters: &Parameters,
        encoder: &Encoder,
        codes: &[u8],
        resources: Resources,
    ) -> Result<EsmFeatures, Error> {
        check_memory(EsmFeatures::bytes(self.size, codes.len(), SITE_WIDTH), resources.memory)?;
        let attention = &parameters.values[self.attention.weights()];
        Ok(EsmFeatures::folded(encoder, codes, attention, resources.vectors))
    }
}

impl EsmInput<'_> {
    pub fn residues<'t>(self, tape: &'t Tape) -> Value<'t> {
        // An embedding has many more numbers than the rest of the input, so it goes through dropout twice.
        tape.constant(self.features.embeddings.clone())
            .dropout()
            .dropout()
            .linear(self.head.embeddings)
    }

    /// Adds what attention says of some pairs to their rows.
    pub fn add_to_sites<'t>(
        self,
        sites: Value<'t>,
        pairs: impl Iterator<Item = [usize; 2]>,
    ) -> Value<'t> {
        let attention = match self.features.pair_features(pairs) {
            PairFeatures::Maps(maps) => sites.constant(maps).linear(self.head.attention),
            PairFeatures::Folded(folded) => sites.constant(folded).with_biases(self.head.attention),
        };
        sites.plus(&attention)
    }
}
