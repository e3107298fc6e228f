//! A query with predicted helices and strands, against targets whose helices and strands are known.
//!
//! Secondary structure outlasts sequence, so this finds relatives that a profile alone misses, and
//! aligns them better. A target's *letter* is its amino acid together with its state.

use fearless_simd::dispatch;

use super::filter::Filter;
use super::profile::{self, Profile};
use super::{Domain, Stripe, Tail};
use crate::protein::State;
use crate::protein::amino_acid::COUNT;
use crate::runtime::Vectors;

const CODES: usize = COUNT + 1;
pub const LETTERS: usize = CODES * State::ALL.len();
/// The usual shares of helix and of strand.
const BACKGROUND: [f32; 2] = [0.37, 0.24];
/// The odds of a state are raised to this power, since a run of one state is no more evidence than a
/// few of its residues. These numbers were tuned on how many of the carried bridges are right.
const STATE_POWER: f32 = 0.2;
/// The share of predictions that are taken to be blind guesses.
const GUESSES: f32 = 0.03;
/// A target's shares of the states are smoothed by so many usual residues.
const STATE_PRIOR: f32 = 80.0;
/// Once a target is accepted, its states weigh this much more, and each pair gains some bits. That
/// carries more bridges than the alignment that scores best.
const ALIGNING_STATE_WEIGHT: f32 = 1.8;
const ALIGNING_BONUS: f32 = 0.2;
/// The filter's P-value. Losing all but these costs under 1% of the right bridges.
const PASSING: f64 = 0.003;
/// Unrelated targets share runs of states, so their tail is longer than a profile's.
const TAIL_SCALE: f64 = 1.6;

pub fn letter(code: u8, state: State) -> u8 {
    code + CODES as u8 * state as u8
}

/// The code and the state of a letter.
pub fn parts(letter: u8) -> (u8, State) {
    (letter % CODES as u8, State::ALL[usize::from(letter) / CODES])
}

/// A profile with states, its filter, and the tails of both.
pub struct ThreadingQuery {
    profile: Profile,
    /// The odds of each state, by stripe.
    states: Vec<Stripe>,
    filter: Filter,
    threshold: f64,
    tail: Tail,
    vectors: Vectors,
}

impl ThreadingQuery {
    /// `members` are the query's codes and then its homologs'. `states` holds each residue's
    /// probabilities of helix and of strand. `decoys` are the letters of unrelated targets.
    pub fn new(
        members: &[&[u8]],
        states: &[[f32; 2]],
        decoys: &[Vec<u8>],
        vectors: Vectors,
    ) -> Self {
        let in_strand = Vec::from_iter(states.iter().map(|states| states[1] > 0.5));
        let profile = Profile::new(members, &in_strand, 0.0);
        let odds = Vec::from_iter(states.iter().map(|&predicted| {
            let odds = State::ALL.map(|state| {
                let ratio = state.probability(predicted) / state.probability(BACKGROUND);
                (GUESSES + (1.0 - GUESSES) * ratio).powf(STATE_POWER)
            });
            let mean: f32 = [State::Helix, State::Strand, State::Coil]
                .iter()
                .zip(odds)
                .map(|(state, odds)| odds * state.probability(BACKGROUND))
                .sum();
            odds.map(|odds| odds / mean)
        }));
        let (of_codes, of_states) =
            (profile.ungapped_bits(), Vec::from_iter(odds.iter().map(|odds| odds.map(f32::log2))));
        let filter = Filter::new(states.len(), LETTERS, |position, letter| {
            of_codes[letter % CODES][position] + of_states[position][letter / CODES]
        });
        let ungapped = decoys.iter().map(|letters| filter.bits(letters, vectors)).collect();
        let threshold = Tail::fit(ungapped, decoys.len() / 4, 1.0).score(PASSING);
        let states = State::ALL
            .iter()
            .flat_map(|&state| profile.aligner.striped(|position| odds[position][state as usize]))
            .collect();
        let tail = Tail { location: 0.0, scale: 1.0 };
        let mut query = Self { profile, states, filter, threshold, tail, vectors };
        let gapped = decoys.iter().map(|letters| query.bits(letters, &[]));
        query.tail = Tail::fit(gapped.collect(), decoys.len() / 8, TAIL_SCALE);
        query
    }

    /// Whether a target is worth aligning.
    pub fn passes(&self, letters: &[u8]) -> bool {
        self.filter.bits(letters, self.vectors) >= self.threshold
    }

    /// The chance that an unrelated target fits as well, without the positions that are masked.
    pub fn p_value(&self, letters: &[u8], masked: &[usize]) -> f64 {
        self.tail.p_value(self.bits(letters, masked))
    }

    /// The best alignment without those positions. `p_value` is what [`Self::p_value`] gave.
    pub fn align(&self, letters: &[u8], masked: &[usize], p_value: f64) -> Domain {
        let logs =
            self.factors(letters, masked).map(|table| table.iter().map(Stripe::log2).collect());
        let table =
            self.table(logs, |code, state| code + ALIGNING_STATE_WEIGHT * state + ALIGNING_BONUS);
        let row = |position: usize| self.row(&table, letters[position]);
        let pairs = self.profile.aligner.viterbi(row, 0..letters.len(), self.vectors);
        let bits =
            self.tail.score(p_value) - profile::bias(&codes(letters), &pairs, 0..letters.len());
        Domain { pairs, bits, p_value: self.tail.p_value(bits) }
    }

    fn bits(&self, letters: &[u8], masked: &[usize]) -> f64 {
        let table = self.table(self.factors(letters, masked), |one, other| one * other);
        let row = |position: usize| self.row(&table, letters[position]);
        let (aligner, length) = (&self.profile.aligner, letters.len());
        aligner.forward(row, 0..length, self.vectors) - ((aligner.length() * length) as f64).log2()
    }

    #[inline(always)]
    fn row<'a>(&self, table: &'a [Stripe], letter: u8) -> &'a [Stripe] {
        let stripes = self.profile.aligner.stripes();
        &table[usize::from(letter) * stripes..][..stripes]
    }

    /// The odds of codes and those of states, each against the target's own composition.
    fn factors(&self, letters: &[u8], masked: &[usize]) -> [Vec<Stripe>; 2] {
        let mut counts = State::ALL.map(|state| STATE_PRIOR * state.probability(BACKGROUND));
        counts[State::HelixOrCoil as usize] = 0.0;
        for &letter in letters {
            counts[usize::from(letter) / CODES] += 1.0;
        }
        let (mut states, stripes) = (self.states.clone(), self.profile.aligner.stripes());
        let shares = counts.map(|count| count / (letters.len() as f32 + STATE_PRIOR));
        profile::divide_by_mean(&mut states, stripes, &shares, self.vectors);
        for row in states.chunks_exact_mut(stripes) {
            for position in masked {
                row[position % stripes].0[position / stripes] = 0.0;
            }
        }
        if counts[State::HelixOrCoil as usize] == 0.0 {
            states.truncate(State::HelixOrCoil as usize * stripes);
        }
        [self.profile.against(&codes(letters), self.vectors), states]
    }

    /// A row for each letter.
    fn table(
        &self,
        [codes, states]: [Vec<Stripe>; 2],
        join: impl Fn(f32, f32) -> f32,
    ) -> Vec<Stripe> {
        let stripes = self.profile.aligner.stripes();
        let mut table = Vec::with_capacity(CODES * states.len());
        for state in states.chunks_exact(stripes) {
            table.extend_from_slice(&codes);
            let rows = table.len() - codes.len()..;
            dispatch!(self.vectors.level, _ => for row in table[rows].chunks_exact_mut(stripes) {
                let state: &[f32] = bytemuck::cast_slice(state);
                for (odds, &other) in bytemuck::cast_slice_mut(row).iter_mut().zip(state) {
                    *odds = join(*odds, other);
                }
            });
        }
        table
    }
}

/// The amino acids of some letters.
pub fn codes(letters: &[u8]) -> Vec<u8> {
    letters.iter().map(|letter| letter % CODES as u8).collect()
}
