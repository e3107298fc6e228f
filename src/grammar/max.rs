//! The paper's MAX method: the most likely parse by any grammar of a library.

use std::cmp::Reverse;
use std::sync::Arc;

use super::library::{Library, LibraryError, Member};
use super::parse::{Engine, LONGEST_SEQUENCE, Parse, ParseError, ParseSettings, Score};
use super::rules::ForeignLetter;
use super::significance;
use crate::formats::record::Record;
use crate::numbers;
use crate::protein::{Pairing, Sequence};
use crate::runtime::Cluster;

const PROBABILITY_DECIMALS: i32 = 4;

/// Why a sequence got no record.
#[derive(Debug, thiserror::Error)]
pub enum PredictError {
    /// The grammars cannot write this character.
    #[error(transparent)]
    Letter(#[from] ForeignLetter),
    /// An engine refused.
    #[error(transparent)]
    Parse(#[from] ParseError),
    /// A grammar of a library file is damaged.
    #[error(transparent)]
    Library(#[from] LibraryError),
}

/// Predicts with the grammar that explains a sequence best. Of equal grammars the first wins.
#[derive(Clone, Copy)]
pub struct GrammarPredictor<'a> {
    /// The grammars.
    pub library: &'a Library,
    /// How to parse. The wavefront and the reference parse with every grammar; the other engines
    /// skip those whose bound cannot win.
    pub settings: ParseSettings,
    /// Whether to give posteriors under the winning grammar, where its rank is at most 1.
    pub probabilities: bool,
    /// A hit with a higher E-value gives an empty record.
    pub most_e_value: Option<f64>,
    /// Seeds the shuffles behind E-values.
    pub seed: u64,
}

struct Hit {
    index: usize,
    member: Arc<Member>,
    parse: Parse,
}

impl<'a> GrammarPredictor<'a> {
    /// With the default settings.
    pub fn new(library: &'a Library) -> Self {
        Self {
            library,
            settings: ParseSettings::default(),
            probabilities: false,
            most_e_value: None,
            seed: 1,
        }
    }

    /// The record of one sequence, which is empty if no grammar can derive it. Collective.
    pub fn predict(&self, sequence: &Sequence, cluster: &Cluster) -> Result<Record, PredictError> {
        let codes = self.library.alphabet().encode(&sequence.residues)?;
        if codes.len() > LONGEST_SEQUENCE {
            return Err(ParseError::TooLong(codes.len()).into());
        }
        let bounds = self.library.bounds(&codes, cluster.resources().vectors);
        let stamped = |pairing: &Pairing| Record {
            grammars: Some(self.library.size()),
            seed: Some(self.seed),
            max_e_value: self.most_e_value,
            sheetgram: Some(crate::VERSION.into()),
            ..Record::new(sequence, pairing)
        };
        let empty = || Ok(stamped(&Pairing::default()));
        let Some(Hit { index, member, parse }) = self.best_hit(&codes, &bounds, cluster)? else {
            return empty();
        };
        let e_value = numbers::significant(
            significance::e_value(self.library, &codes, bounds[index], self.seed, cluster),
            2,
        );
        if self.most_e_value.is_some_and(|most| e_value > most) {
            return empty();
        }
        let mut record = Record {
            score_bits: Some(parse.score.bits()),
            grammar: Some(member.name.clone()),
            e_value: Some(e_value),
            ..stamped(&parse.pairing(member.parser.grammar()))
        };
        if self.probabilities {
            match member.parser.posterior(&codes, &parse, &self.settings, cluster) {
                Err(ParseError::Rank { .. }) => {}
                posterior => add_probabilities(&mut record, &posterior?),
            }
        }
        Ok(record)
    }

    fn best_hit(
        &self,
        codes: &[u8],
        bounds: &[Score],
        cluster: &Cluster,
    ) -> Result<Option<Hit>, PredictError> {
        let tries_all = matches!(self.settings.engine, Engine::Wavefront | Engine::Reference);
        let mut queue: std::collections::BinaryHeap<_> =
            bounds.iter().enumerate().map(|(index, &bound)| (bound, Reverse(index))).collect();
        let mut best: Option<Hit> = None;
        while let Some((bound, Reverse(index))) = queue.pop() {
            let least = match &best {
                None => Score::IMPOSSIBLE.next(),
                Some(best) if index < best.index => best.parse.score,
                Some(best) => best.parse.score.next(),
            };
            if bound < least && !tries_all {
                break;
            }
            let member = self.library.member(index)?;
            if let Some(parse) =
                member.parser.best_parse_from(least, codes, &self.settings, cluster)?
            {
                best = Some(Hit { index, member, parse });
            }
        }
        Ok(best)
    }
}

fn add_probabilities(record: &mut Record, posterior: &crate::grammar::parse::Posterior) {
    let rounded = |probability: f64| numbers::decimals(probability.min(1.0), PROBABILITY_DECIMALS);
    for bridge in &mut record.bridges {
        bridge.probability = Some(rounded(posterior.bridge(bridge.i - 1, bridge.j - 1)));
    }
    let pairs = (0..record.length()).flat_map(|j| (0..j).map(move |i| [i, j]));
    record.set_likely_pairs(pairs.map(|[i, j]| ([i, j], posterior.bridge(i, j))));
    record.strand_probabilities =
        Some((0..record.length()).map(|position| rounded(posterior.strand(position))).collect());
}
