//! The two layers through which a model reads a language model.

use super::residues::WIDTH;
use super::rounds::SITE_WIDTH;
use super::{ModelError, check_memory};
use crate::esm::{Encoder, Size};
use crate::nn::{Layer, Parameters, Role, Tape, Value};
use crate::runtime::Resources;
use crate::sheets::features::{Language, PairFeatures};

#[derive(Clone, Copy)]
pub struct Head {
    pub size: Size,
    embeddings: Layer,
    attention: Layer,
}

/// A language model's reading of a chain, with the layers that take it in.
#[derive(Clone, Copy)]
pub struct Heard<'a>(pub &'a Head, pub &'a Language);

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
    ) -> Result<Language, ModelError> {
        check_memory(Language::bytes(self.size, codes.len(), SITE_WIDTH), resources.memory)?;
        Ok(Language::folded(
            encoder,
            codes,
            &parameters.values[self.attention.weights()],
            resources.vectors,
        ))
    }
}

impl Heard<'_> {
    pub fn residues<'t>(self, tape: &'t Tape) -> Value<'t> {
        // An embedding has many more numbers than the rest of the input, so it is thinned twice.
        tape.constant(self.1.embeddings.clone()).thinned().thinned().linear(self.0.embeddings)
    }

    /// Adds what attention says of some pairs to their rows.
    pub fn add_to_sites<'t>(
        self,
        sites: Value<'t>,
        pairs: impl Iterator<Item = [usize; 2]>,
    ) -> Value<'t> {
        let own = match self.1.pair_features(pairs) {
            PairFeatures::Maps(maps) => sites.beside(maps).linear(self.0.attention),
            PairFeatures::Folded(folded) => sites.beside(folded).with_biases(self.0.attention),
        };
        sites.plus(&own)
    }
}
