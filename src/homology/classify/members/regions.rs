//! Cuts a query into the regions that are judged apart.
//!
//! Clear hits that hardly overlap each mark a domain. What they leave is searched again, which finds
//! further copies of a repeat. A stretch without any clear hit is a region too.

use std::ops::Range;

use super::{MemberHit, Members};
use crate::runtime::Vectors;

/// What is left beside a domain is a linker or a tag if it is shorter.
const SHORTEST_REST: usize = 30;

pub struct Region {
    pub range: Range<usize>,
    /// The best first.
    pub hits: Vec<MemberHit>,
}

fn overlap(one: &Range<usize>, other: &Range<usize>) -> usize {
    (one.start.max(other.start)..one.end.min(other.end)).len()
}

/// The ranges that the clear hits mark within a stretch, along the chain.
fn domains(hits: &[MemberHit], stretch: &Range<usize>) -> Vec<Range<usize>> {
    let mut anchors: Vec<&MemberHit> = Vec::new();
    for hit in hits.iter().filter(|hit| hit.is_clear) {
        let is_apart = |better: &&MemberHit| {
            4 * overlap(&better.range, &hit.range) < better.range.len().min(hit.range.len())
        };
        if anchors.iter().all(is_apart) {
            anchors.push(hit);
        }
    }
    anchors.sort_by_key(|hit| hit.range.start);
    let mut ranges = Vec::from_iter(anchors.iter().map(|MemberHit { envelope, .. }| {
        envelope.start.max(stretch.start)..envelope.end.min(stretch.end)
    }));
    for (index, two) in anchors.windows(2).enumerate() {
        // Where envelopes overlap, they meet in the middle of what neither hit aligns.
        let [end, start] = [
            ranges[index].end.min(two[1].range.start),
            ranges[index + 1].start.max(two[0].range.end),
        ];
        if ranges[index].end > ranges[index + 1].start {
            (ranges[index].end, ranges[index + 1].start) =
                (end.midpoint(start), end.midpoint(start));
        }
    }
    ranges
}

impl Members {
    /// Along the chain.
    pub fn regions(&self, codes: &[u8], vectors: Vectors) -> Vec<Region> {
        let (mut regions, mut stretches) = (Vec::new(), Vec::from_iter(Some(0..codes.len())));
        while let Some(stretch) = stretches.pop() {
            let hits = self.hits(codes, stretch.clone(), vectors);
            let domains = domains(&hits, &stretch);
            if domains.is_empty() {
                regions.push(Region { range: stretch, hits });
                continue;
            }
            let ends = [stretch.start].into_iter().chain(domains.iter().map(|range| range.end));
            let starts = domains.iter().map(|range| range.start).chain([stretch.end]);
            let rests = ends.zip(starts).map(|(end, start)| end..start);
            stretches.extend(rests.filter(|rest| rest.len() >= SHORTEST_REST));
            for range in domains {
                let is_within =
                    |hit: &&MemberHit| 2 * overlap(&hit.range, &range) > hit.range.len();
                regions
                    .push(Region { hits: hits.iter().filter(is_within).cloned().collect(), range });
            }
        }
        regions.sort_by_key(|region| region.range.start);
        regions
    }
}
