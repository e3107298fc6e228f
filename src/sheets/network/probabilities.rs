//! A model's probabilities for one chain.

use std::ops::Range;

use super::grid::{Block, pairs_of};
use crate::protein::{Bridge, Orientation};
use crate::sheets::templates::TemplateHit;

/// The probabilities of a chain's strand residues, ladders and bridges.
#[derive(Clone, Debug, Default)]
pub struct Probabilities {
    /// For each residue, that it is in a strand.
    pub strands: Vec<f32>,
    /// For each residue, that it is in a helix if it is in no strand.
    pub helices: Vec<f32>,
    /// For each residue, the log-odds that it is in a folded protein. Empty if that is not in doubt.
    pub folded: Vec<f32>,
    /// The stretches that may each hold one strand, in order.
    pub segments: Vec<Range<usize>>,
    /// The pairs of segments that may hold a ladder, in order.
    pub blocks: Vec<BlockProbabilities>,
    /// The strands, if the user gave them.
    pub known: Option<Vec<Range<usize>>>,
    /// The templates that were weighed, the best first.
    pub hits: Vec<TemplateHit>,
}

impl Probabilities {
    /// Whether strand is a residue's likeliest state.
    pub fn is_strand(&self, position: usize) -> bool {
        let (strand, helix) = (self.strands[position], self.helices[position]);
        strand > (1.0 - strand) * helix.max(1.0 - helix)
    }
}

/// The probabilities between two segments. Arrays are indexed by [`Orientation`].
#[derive(Clone, Debug)]
pub struct BlockProbabilities {
    /// Indices into [`Probabilities::segments`], the earlier first.
    pub segments: [usize; 2],
    pub stretches: [Range<usize>; 2],
    /// That a ladder joins them.
    pub ladder: [f32; 2],
    /// That two residues are a bridge, with a row for each residue of the earlier segment.
    pub bridges: Vec<[f32; 2]>,
}

impl BlockProbabilities {
    pub fn new(block: &Block, ladder: [f32; 2], bridge: impl Fn([usize; 2]) -> [f32; 2]) -> Self {
        let mut bridges = Vec::with_capacity(block.sites().len());
        block.pairs().for_each(|pair| bridges.push(bridge(pair)));
        Self { segments: block.segments, stretches: block.stretches.clone(), ladder, bridges }
    }

    /// Each pair of residues with its probabilities.
    pub fn sites(&self) -> impl Iterator<Item = ([usize; 2], [f32; 2])> {
        pairs_of(&self.stretches).enumerate().map(|(site, pair)| (pair, self.bridges[site]))
    }

    pub fn all_bridges(&self) -> impl Iterator<Item = (Bridge, f32)> {
        self.sites().flat_map(|([i, j], both)| {
            Orientation::BOTH
                .map(|orientation| (Bridge { i, j, orientation }, both[orientation as usize]))
        })
    }

    /// The probability of a bridge between the two segments.
    pub fn bridge(&self, Bridge { i, j, orientation }: Bridge) -> f32 {
        let [first, second] = &self.stretches;
        self.bridges[(i - first.start) * second.len() + j - second.start][orientation as usize]
    }
}
