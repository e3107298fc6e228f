//! The members that a query aligns with, by the aligner of `search`.

use std::ops::Range;

use itertools::Itertools;

use super::Members;
use crate::align::{Domain, ProfileQuery};
use crate::esm::windows;
use crate::runtime::Vectors;

/// Weak hits still tell which class is likeliest.
const MOST_P_VALUE: f64 = 0.005;
/// A hit is taken for a relative if its E-value is at most this.
const CLEAR_E_VALUE: f64 = 1e-3;
/// More would add no evidence, and aligning every member of a large family would be slow.
const MOST_HITS_PER_GROUP: usize = 12;
/// A longer unaligned end of a member is likelier another domain than the rest of this one.
const LONGEST_UNALIGNED_END: usize = 80;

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
}

impl Members {
    /// The hits within a stretch of a query, the best first.
    pub fn hits(&self, codes: &[u8], stretch: Range<usize>, vectors: Vectors) -> Vec<MemberHit> {
        let mut hits = Vec::new();
        for window in windows(stretch.len()) {
            let start = stretch.start + window.start;
            let codes = &codes[start..start + window.len()];
            let query = ProfileQuery::new(&[codes], &vec![false; codes.len()], vectors);
            hits.extend(self.candidates(&query, vectors).filter_map(|member| {
                let domains = query.search(&self.codes[member], MOST_P_VALUE, vectors).into_iter();
                let best = domains.min_by(|one, other| one.p_value.total_cmp(&other.p_value))?;
                Some(self.hit(member, &best, start))
            }));
        }
        hits.sort_by(|one, other| other.bits.total_cmp(&one.bits));
        hits
    }

    /// The members that are worth aligning.
    fn candidates(&self, query: &ProfileQuery, vectors: Vectors) -> impl Iterator<Item = usize> {
        let scored = self.codes.iter().enumerate().filter_map(|(member, codes)| {
            Some((member, query.p_value(codes, vectors).filter(|&p| p <= MOST_P_VALUE)?))
        });
        let mut taken = vec![0; self.catalogue.groups.len()];
        let ranked = scored.sorted_by(|one, other| one.1.total_cmp(&other.1));
        ranked.map(|(member, _)| member).filter(move |&member| {
            taken[self.group(member)] += 1;
            taken[self.group(member)] <= MOST_HITS_PER_GROUP
        })
    }

    fn hit(
        &self,
        member: usize,
        Domain { pairs, p_value, .. }: &Domain,
        start: usize,
    ) -> MemberHit {
        let ([first, before], [last, in_member]) = (pairs[0], pairs[pairs.len() - 1]);
        let range = start + first..start + last + 1;
        let [before, after] = [before, self.codes[member].len() - 1 - in_member]
            .map(|end| end.min(LONGEST_UNALIGNED_END));
        MemberHit {
            member,
            bits: (MOST_P_VALUE / p_value).log2() as f32,
            is_clear: p_value * self.codes.len() as f64 <= CLEAR_E_VALUE,
            envelope: range.start.saturating_sub(before)..range.end + after,
            range,
        }
    }
}
