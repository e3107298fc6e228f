//! Cuts a query into the regions that are judged apart.
//!
//! Clear hits that hardly overlap each mark a domain. What they leave is searched again, which finds
//! further copies of a repeat, and domains that are inserted into others. A stretch without any clear hit is a region too.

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

/// The clear hits that hardly overlap a better one, along the chain.
fn anchors(hits: &[MemberHit]) -> Vec<&MemberHit> {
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
    anchors
}

/// The ranges that those mark within a stretch.
fn domains(anchors: &[&MemberHit], stretch: &Range<usize>) -> Vec<Range<usize>> {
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
    /// Those of a stretch, along the chain.
    pub fn regions(&self, codes: &[u8], whole: Range<usize>, vectors: Vectors) -> Vec<Region> {
        let (mut regions, mut stretches) = (Vec::new(), vec![whole]);
        while let Some(stretch) = stretches.pop() {
            let hits = self.hits(codes, stretch.clone(), vectors);
            let anchors = anchors(&hits);
            let domains = domains(&anchors, &stretch);
            if domains.is_empty() {
                regions.push(Region { range: stretch, hits });
                continue;
            }
            let ends = [stretch.start].into_iter().chain(domains.iter().map(|range| range.end));
            let starts = domains.iter().map(|range| range.start).chain([stretch.end]);
            let rests = ends.zip(starts).map(|(end, start)| end..start);
            stretches.extend(rests.filter(|rest| rest.len() >= SHORTEST_REST));
            for (range, MemberHit { insertions, .. }) in domains.into_iter().zip(anchors) {
                stretches.extend(insertions.iter().cloned());
                let is_within = |hit: &&MemberHit| {
                    let inserted: usize =
                        insertions.iter().map(|gap| overlap(&hit.range, gap)).sum();
                    let is_elsewhere = 4 * inserted > 3 * hit.range.len();
                    2 * overlap(&hit.range, &range) > hit.range.len() && !is_elsewhere
                };
                regions
                    .push(Region { hits: hits.iter().filter(is_within).cloned().collect(), range });
            }
        }
        regions.sort_by_key(|region| region.range.start);
        regions
    }
}
