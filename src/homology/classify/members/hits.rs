//! The members that a query aligns with, by the aligner of `search`.

use std::ops::Range;

use itertools::Itertools;

use super::Members;
use crate::align::{Domain, ProfileQuery, Tail};
use crate::runtime::Vectors;

/// Weak hits still tell which class is likeliest.
const MOST_P_VALUE: f64 = 0.005;
/// A hit is taken for a relative if its E-value is at most this.
const CLEAR_E_VALUE: f64 = 1e-3;
/// More would add no evidence, and aligning every member of a large family would be slow.
const MOST_HITS_PER_GROUP: usize = 12;
/// A longer unaligned end of a member is likelier another domain than the rest of this one.
const LONGEST_UNALIGNED_END: usize = 80;
const SHORTEST_INSERTED_DOMAIN: usize = 40;
/// A member is found once in a query, so a long repeat is quicker to search in windows.
const WINDOW: usize = 2_000;

#[derive(Clone, Debug)]
pub struct MemberHit {
    pub member: usize,
    /// The bits by which its P-value is below the highest that counts.
    pub bits: f32,
    pub is_clear: bool,
    /// What is aligned of the query.
    pub range: Range<usize>,
    /// The same with room for the member's unaligned ends. It may pass the query's end.
    pub envelope: Range<usize>,
    /// Stretches of the range that the member lacks, and that could be domains of their own.
    pub insertions: Vec<Range<usize>>,
}

/// Evenly spaced windows that overlap by at least a third.
fn windows(stretch: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let spare = stretch.len().saturating_sub(WINDOW);
    let steps = spare.div_ceil(WINDOW * 2 / 3);
    let shifts = (0..=steps).map(move |step| step * spare / steps.max(1));
    shifts.map(move |shift| stretch.start + shift..stretch.end + shift - spare)
}

impl Members {
    /// The hits within a stretch of a query, the best first.
    pub fn hits(&self, codes: &[u8], stretch: Range<usize>, vectors: Vectors) -> Vec<MemberHit> {
        let mut hits = Vec::new();
        for window in windows(stretch) {
            let query =
                ProfileQuery::new(&[&codes[window.clone()]], &vec![false; window.len()], vectors);
            hits.extend(self.candidates(&query, vectors).filter_map(|member| {
                let domains = query.search(&self.codes[member], MOST_P_VALUE, vectors).into_iter();
                let best = domains.min_by(|one, other| other.bits.total_cmp(&one.bits))?;
                Some(self.hit(member, &best, query.tail(), window.start))
            }));
        }
        hits.sort_by(|one, other| other.bits.total_cmp(&one.bits));
        hits
    }

    /// The members that are worth aligning.
    fn candidates(&self, query: &ProfileQuery, vectors: Vectors) -> impl Iterator<Item = usize> {
        let least = query.tail().score(MOST_P_VALUE);
        let scored = self.codes.iter().enumerate().filter_map(|(member, codes)| {
            Some((member, query.bits(codes, vectors).filter(|&bits| bits >= least)?))
        });
        let mut taken = vec![0; self.catalogue.groups.len()];
        let ranked = scored.sorted_by(|one, other| other.1.total_cmp(&one.1));
        ranked.map(|(member, _)| member).filter(move |&member| {
            taken[self.group(member)] += 1;
            taken[self.group(member)] <= MOST_HITS_PER_GROUP
        })
    }

    fn hit(&self, member: usize, domain: &Domain, tail: Tail, start: usize) -> MemberHit {
        let Domain { pairs, bits, p_value } = domain;
        let ([first, before], [last, in_member]) = (pairs[0], pairs[pairs.len() - 1]);
        let range = start + first..start + last + 1;
        let [before, after] = [before, self.codes[member].len() - 1 - in_member]
            .map(|end| end.min(LONGEST_UNALIGNED_END));
        let gaps = pairs.windows(2).map(|two| start + two[0][0] + 1..start + two[1][0]);
        MemberHit {
            member,
            // The P-values of long, close relatives are too small for a float.
            bits: ((bits - tail.score(MOST_P_VALUE)) / tail.scale).max(0.0) as f32,
            is_clear: p_value * self.codes.len() as f64 <= CLEAR_E_VALUE,
            envelope: range.start.saturating_sub(before)..range.end + after,
            range,
            insertions: gaps.filter(|gap| gap.len() >= SHORTEST_INSERTED_DOMAIN).collect(),
        }
    }
}
