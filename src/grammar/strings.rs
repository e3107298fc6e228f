//! The strings of a grammar: drawing them, and their probabilities.

use fastrand::Rng;

use super::parse::Parser;
use super::rules::{Derivation, Grammar};
use crate::error::Error;
use crate::formats::record::Record;
use crate::protein::Sequence;
use crate::runtime::{Cluster, Resources};

impl Grammar {
    /// Draws strings without end, each with its true strands and bridges.
    pub fn samples(&self, seed: u64) -> impl Iterator<Item = Result<Record, Error>> {
        let mut rng = Rng::with_seed(seed);
        (1_u64..).map(move |number| {
            let tree = Derivation::sample(self, &mut rng, |_, _| ())?;
            Ok(Record::new(
                &Sequence::unchecked(format!("sample{number}"), tree.text()),
                &tree.pairing(),
            ))
        })
    }

    /// The natural logarithm of the probability that a linear grammar derives some letters.
    pub fn log_probability(&self, letters: &str) -> Result<f64, Error> {
        self.log_probability_within(letters, Cluster::local().resources())
    }

    pub(crate) fn log_probability_within(
        &self,
        letters: &str,
        resources: Resources,
    ) -> Result<f64, Error> {
        let (parser, codes) = self.parser_and_codes(letters)?;
        Ok(parser.log_probability(&codes, &Cluster::alone(resources))?)
    }

    /// Its parser, and letters as they were typed.
    pub(crate) fn parser_and_codes(&self, letters: &str) -> Result<(Parser, Vec<u8>), Error> {
        let linear =
            self.linear().map_err(|error| Error::Invalid(format!("{}: {error}", self.name)))?;
        let codes = self.alphabet.encode(&String::from_iter(letters.split_whitespace()));
        Ok((Parser::new(linear), codes?))
    }
}
