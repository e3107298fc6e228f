//! A grammar prepared for parsing, and the choice of engine.

use super::costs::{self, Ceiling};
use super::search::{Outgrown, Relaxation, Search};
use super::semiring::Semiring;
use super::weights::Weights;
use super::{
    Blocks, BoundProfile, Chart, LogProbabilities, Parse, ParseError, Posterior, Score, reference,
    wavefront,
};
use crate::grammar::rules::LinearGrammar;
use crate::runtime::Cluster;

pub const LONGEST_SEQUENCE: usize = 65_000;

/// A step of the search takes about as long as this many cells of the wavefront.
const CELLS_PER_STEP: u64 = 50;
/// Below this, preparing the wavefront takes longer than searching on.
const LEAST_STEPS: u64 = 20_000;
/// A chart that needs more than this is slower than the wavefront.
const CHART_BYTES_PER_CELL: u64 = 1;

/// A way of finding the best parse. All give the same one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Engine {
    /// The search, and at rank 1 the wavefront if the search would take longer.
    #[default]
    Auto,
    /// The whole table, diagonal by diagonal, on vectors, threads and ranks; up to rank 1.
    Wavefront,
    /// Best first, under bounds; up to rank 3.
    Search,
    /// The paper's plain loops; up to rank 1.
    Reference,
    /// The wavefront up to rank 1, and the search above.
    WavefrontFirst,
}

/// How to parse. None of it changes the result.
#[derive(Clone, Copy, Debug, Default)]
pub struct ParseSettings {
    pub engine: Engine,
    /// How ranks share the wavefront.
    pub blocks: Blocks,
    /// The greatest length for which the wavefront may run. Past it the answer is
    /// [`ParseError::Deferred`], so that the caller can bring more ranks.
    pub largest_table: Option<usize>,
    /// The steps that a search may take before the wavefront takes over, if not the default.
    pub search_steps: Option<u64>,
}

/// Parses sequences with one grammar.
///
/// Methods that take a [`Cluster`] are collective: all its ranks share the one sequence.
pub struct Parser {
    pub(super) grammar: LinearGrammar,
    scores: Weights<Score>,
    pub(super) costs: Weights<u32>,
    ceiling: Ceiling,
    relaxation: Relaxation,
}

/// The odds against the null model's stopping, which every parse has once.
fn null_stops() -> Score {
    Score::of_odds((1.0 - Score::NULL_GOES_ON).recip())
}

impl Parser {
    pub fn new(grammar: LinearGrammar) -> Self {
        let scores = Weights::odds(&grammar).map(Score::of_odds);
        let (costs, ceiling) = costs::reweigh(&grammar, &scores, null_stops());
        let relaxation = Relaxation::new(&grammar, &costs);
        Self { grammar, scores, costs, ceiling, relaxation }
    }

    pub fn grammar(&self) -> &LinearGrammar {
        &self.grammar
    }

    /// The grammar's bound in the form that a [`Scanner`](super::Scanner) takes, if it has one.
    pub fn profile(&self) -> Option<BoundProfile> {
        BoundProfile::new(&self.relaxation, &self.ceiling)
            .filter(|_| self.grammar.alphabet.is_protein())
    }

    /// A score that no parse exceeds, in time linear in the length.
    pub fn bound(&self, codes: &[u8]) -> Score {
        self.ceiling.score(codes, self.relaxation.after(codes)[self.relaxation.source])
    }

    /// The score of a parse, added up afresh from its rules.
    #[cfg(test)]
    pub fn rescore(&self, parse: &Parse, codes: &[u8]) -> Score {
        let scores = parse
            .steps(&self.grammar)
            .map(|(rule, corners)| self.scores.of_rule(&self.grammar, rule, &corners, codes));
        scores.fold(null_stops(), Score::times)
    }

    /// The most likely parse, or `None` if the grammar cannot derive the sequence.
    pub fn best_parse(
        &self,
        codes: &[u8],
        settings: &ParseSettings,
        cluster: &Cluster,
    ) -> Result<Option<Parse>, ParseError> {
        self.best_parse_from(Score::IMPOSSIBLE, codes, settings, cluster)
    }

    /// The most likely parse, if it scores at least `least`. A high bar shortens the search.
    pub fn best_parse_from(
        &self,
        least: Score,
        codes: &[u8],
        settings: &ParseSettings,
        cluster: &Cluster,
    ) -> Result<Option<Parse>, ParseError> {
        let (length, resources) = (codes.len(), cluster.resources());
        if length > LONGEST_SEQUENCE {
            return Err(ParseError::TooLong(length));
        }
        let Some(allowance) = self.ceiling.allowance(codes, least) else { return Ok(None) };
        if settings.engine == Engine::Reference {
            let parse =
                reference::best_parse(&self.grammar, &self.scores, codes, resources.memory)?;
            let parse =
                parse.map(|parse| Parse { score: parse.score.times(null_stops()), ..parse });
            return Ok(parse.filter(|parse| parse.score >= least));
        }
        let mut path = None;
        let has_table = self.grammar.tracks == 2;
        if !matches!(
            (settings.engine, has_table),
            (Engine::Wavefront, _) | (Engine::WavefrontFirst, true)
        ) {
            Search::check_memory(&self.grammar, length, resources.memory)?;
            let can_hand_over = settings.engine == Engine::Auto && has_table;
            let steps =
                if can_hand_over { self.search_steps(length, settings, cluster) } else { u64::MAX };
            match self.search(codes, allowance, steps, cluster).map(Search::cheapest) {
                None | Some(Ok(None)) => return Ok(None),
                Some(Ok(found)) => path = found,
                Some(Err(Outgrown::Steps | Outgrown::Memory)) if can_hand_over => {
                    log::debug!("the search gives way to the wavefront")
                }
                Some(Err(_)) => return Err(ParseError::TooManyCells { limit: resources.memory }),
            }
        }
        if path.is_none() {
            path = wavefront::cheapest(self, codes, allowance, settings, cluster)?;
        }
        Ok(path.map(|path| Parse {
            score: self.ceiling.score(codes, path.cost),
            length,
            splits: (1..self.grammar.tracks)
                .map(|track| path.first.corners[2 * track].into())
                .collect(),
            rules: path.rules,
        }))
    }

    pub(super) fn search<'a>(
        &'a self,
        codes: &'a [u8],
        allowance: u32,
        steps: u64,
        cluster: &Cluster,
    ) -> Option<Search<'a>> {
        let tables = (&self.grammar, &self.costs, &self.relaxation);
        Search::new(tables, codes, allowance, steps, cluster.resources())
    }

    /// About as long as the wavefront would take. It must be the same on every rank.
    pub(super) fn search_steps(
        &self,
        length: usize,
        settings: &ParseSettings,
        cluster: &Cluster,
    ) -> u64 {
        let default =
            || LEAST_STEPS + reference::cells(length) / CELLS_PER_STEP / cluster.size() as u64;
        settings.search_steps.unwrap_or_else(default)
    }

    /// The probability of each strand residue and bridge, given the sequence's best parse.
    /// It runs on the wavefront, so it needs rank 1 or less.
    pub fn posterior(
        &self,
        codes: &[u8],
        best: &Parse,
        settings: &ParseSettings,
        cluster: &Cluster,
    ) -> Result<Posterior, ParseError> {
        wavefront::posterior(&self.grammar, &self.odds_near_one(best).0, codes, settings, cluster)
    }

    /// The natural logarithm of the probability that the grammar derives a string, by any parse.
    pub fn log_probability(&self, codes: &[u8], cluster: &Cluster) -> Result<f64, ParseError> {
        let (weights, settings) = (LogProbabilities::new(&self.grammar), ParseSettings::default());
        let (has_table, mut memory) = (self.grammar.tracks == 2, cluster.resources().memory);
        if has_table {
            memory = memory.min(
                reference::cells(codes.len().min(LONGEST_SEQUENCE))
                    .saturating_mul(CHART_BYTES_PER_CELL)
                    .max(1 << 24),
            );
        }
        match Chart::new(&weights, codes, None, memory) {
            Err(ParseError::TooManyCells { .. }) if has_table => {}
            chart => return Ok(chart?.log_probability(&weights)),
        }
        let Some(best) = self.best_parse(codes, &settings, cluster)? else {
            return Ok(f64::NEG_INFINITY);
        };
        let (odds, gain) = self.odds_near_one(&best);
        let total = wavefront::total(&self.grammar, &odds, codes, &settings, cluster)?;
        let background = self.grammar.alphabet.background();
        let null = |&code: &u8| {
            (background.get(usize::from(code)).unwrap_or(&1.0) * Score::NULL_GOES_ON / gain).ln()
        };
        Ok(total.ln() + codes.iter().map(null).sum::<f64>())
    }

    /// Odds scaled, by the gain a letter that is returned too, so that the best parse weighs about 1.
    fn odds_near_one(&self, best: &Parse) -> (Weights<f64>, f64) {
        let gain = ((null_stops().bits() - best.score.bits()) / best.length.max(1) as f64).exp2();
        (Weights::odds(&self.grammar).scaled(&self.grammar, gain), gain)
    }
}
