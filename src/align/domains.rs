//! Every stretch of a target that a query fits.

use std::ops::Range;

use super::{Aligner, Stripe, Tail};
use crate::runtime::Vectors;

/// Homology may reach this much further than the query's unaligned ends.
const MARGIN: usize = 20;
/// Nothing shorter is worth searching for another domain.
const SHORTEST: usize = 8;

/// A hit must be likelier than chance, whatever the decoys score.
const LEAST_BITS: f64 = 0.0;

/// One alignment of a query with a stretch of a target.
#[derive(Clone, Debug)]
pub struct Domain {
    /// The positions in the query and in the target, in order.
    pub pairs: Vec<[usize; 2]>,
    pub bits: f64,
    /// The chance that an unrelated protein has such a domain.
    pub p_value: f64,
}

impl Domain {
    /// In the target.
    pub fn range(&self) -> Range<usize> {
        self.pairs[0][1]..self.pairs[self.pairs.len() - 1][1] + 1
    }

    /// Whether the two share over half of the shorter.
    pub fn is_mostly(&self, other: &Self) -> bool {
        let [one, other] = [self.range(), other.range()];
        2 * (one.start.max(other.start)..one.end.min(other.end)).len() > one.len().min(other.len())
    }
}

/// Whether a gap after a position would break a strand.
pub fn is_within_strand(in_strand: &[bool], position: usize) -> bool {
    in_strand.get(position..position + 2) == Some(&[true; 2])
}

/// A query and a target with their odds.
pub trait Comparison {
    fn aligner(&self) -> &Aligner;

    /// The length of the target.
    fn length(&self) -> usize;

    /// The odds of the rows of a stretch, against the composition that it has.
    fn odds(&self, stretch: Range<usize>) -> Odds<'_>;

    /// The bits that an alignment within a stretch owes to low complexity.
    fn bias(&self, _pairs: &[[usize; 2]], _stretch: Range<usize>) -> f64 {
        0.0
    }

    /// The log-odds that a stretch holds a homolog, wherever in the target that might have been.
    fn bits(&self, stretch: Range<usize>, vectors: Vectors) -> f64 {
        let (odds, starts) = (self.odds(stretch.clone()), self.aligner().length() * self.length());
        self.aligner().forward(|row| odds.row(row), stretch, vectors) - (starts as f64).log2()
    }

    /// Those with at most some P-value. The best alignment is taken, and then both sides of it
    /// are searched again.
    fn domains(&self, tail: Tail, most_p_value: f64, vectors: Vectors) -> Vec<Domain> {
        let (mut domains, mut stretches) = (Vec::new(), Vec::from_iter(Some(0..self.length())));
        while let Some(stretch) = stretches.pop() {
            let of_stretch = self.bits(stretch.clone(), vectors);
            if of_stretch <= LEAST_BITS || tail.p_value(of_stretch) > most_p_value {
                continue;
            }
            let mut logs = self.odds(stretch.clone());
            logs.table = logs.table.iter().map(Stripe::log2).collect();
            let pairs = self.aligner().viterbi(|row| logs.row(row), stretch.clone(), vectors);
            let ([first, start], [last, end]) = (pairs[0], pairs[pairs.len() - 1]);
            let envelope = start.saturating_sub(first + MARGIN).max(stretch.start)
                ..(end + self.aligner().length() - last + MARGIN).min(stretch.end);
            let bits =
                if envelope == stretch { of_stretch } else { self.bits(envelope.clone(), vectors) };
            let bits = bits - self.bias(&pairs, envelope);
            domains.push(Domain { pairs, bits, p_value: tail.p_value(bits) });
            let sides = [stretch.start..start, end + 1..stretch.end];
            stretches.extend(sides.into_iter().filter(|side| side.len() >= SHORTEST));
        }
        domains.retain(|domain| domain.p_value <= most_p_value && domain.bits > LEAST_BITS);
        domains
    }
}

/// The odds of some rows of a target.
pub struct Odds<'a> {
    pub table: Vec<Stripe>,
    pub stripes: usize,
    pub rows: Rows<'a>,
}

/// Which row of the table each residue has.
pub enum Rows<'a> {
    ByCode(&'a [u8]),
    /// Each has its own, from this position on.
    From(usize),
}

impl Odds<'_> {
    #[inline(always)]
    fn row(&self, position: usize) -> &[Stripe] {
        let row = match self.rows {
            Rows::ByCode(codes) => codes[position].into(),
            Rows::From(first) => position - first,
        };
        &self.table[row * self.stripes..][..self.stripes]
    }
}
