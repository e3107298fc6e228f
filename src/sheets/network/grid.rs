//! Blocks and their sites, and how the network's rows are wired between them.

use std::ops::Range;
use std::rc::Rc;

use crate::nn::{Gather, Taps};

/// The numbers that describe each site, and each block.
pub(super) const SITE_WIDTH: usize = 32;
pub(super) const BLOCK_WIDTH: usize = 64;
/// Segments that are further apart are never paired. Under one bridge in 1,000 spans half of it.
const REACH: usize = 1_000;
/// Nor are those with more segments between them. Only repeats have so many within reach.
const REACH_IN_SEGMENTS: usize = 160;
/// That number falls where there are more segments than one in so many residues.
const RESIDUES_PER_SEGMENT: usize = 6;

/// Two segments.
#[derive(Clone, Debug)]
pub struct Block {
    pub segments: [usize; 2],
    pub stretches: [Range<usize>; 2],
    first_site: usize,
}

impl Block {
    /// Its rows among the sites.
    pub fn sites(&self) -> Range<usize> {
        self.first_site..self.first_site + self.stretches[0].len() * self.stretches[1].len()
    }

    /// The pairs of residues, in the order of the sites.
    pub fn pairs(&self) -> impl Iterator<Item = [usize; 2]> + use<> {
        pairs_of(&self.stretches)
    }

    /// The row of a pair of residues, if it is in the block.
    pub fn site(&self, [i, j]: [usize; 2]) -> Option<usize> {
        let [first, second] = &self.stretches;
        (first.contains(&i) && second.contains(&j))
            .then(|| self.first_site + (i - first.start) * second.len() + j - second.start)
    }
}

pub(super) fn pairs_of(
    [first, second]: &[Range<usize>; 2],
) -> impl Iterator<Item = [usize; 2]> + use<> {
    let second = second.clone();
    first.clone().flat_map(move |i| second.clone().map(move |j| [i, j]))
}

/// Blocks in order of their segments.
pub struct Grid {
    pub blocks: Vec<Block>,
}

impl Grid {
    fn new(blocks: impl Iterator<Item = Block>) -> Self {
        let placed = blocks.scan(0, |sites, block| {
            let block = Block { first_site: *sites, ..block };
            *sites = block.sites().end;
            Some(block)
        });
        Self { blocks: placed.collect() }
    }

    /// Every two segments within reach.
    pub(super) fn all(segments: &[Range<usize>]) -> Self {
        let length = segments.last().map_or(0, |last| last.end).max(REACH);
        let most = REACH_IN_SEGMENTS * length / (RESIDUES_PER_SEGMENT * segments.len()).max(length);
        Self::new(segments.iter().enumerate().flat_map(|(first, earlier)| {
            let later = segments.iter().enumerate().skip(first + 1).take(most);
            later.take_while(|(_, other)| other.start < earlier.end + REACH).map(
                move |(second, other)| Block {
                    segments: [first, second],
                    stretches: [earlier.clone(), other.clone()],
                    first_site: 0,
                },
            )
        }))
    }

    pub(super) fn only(&self, kept: &[usize]) -> Self {
        Self::new(kept.iter().map(|&block| self.blocks[block].clone()))
    }

    /// The index of the block that holds a pair of residues.
    pub(super) fn block_of(&self, [i, j]: [usize; 2]) -> Option<usize> {
        let index = self.blocks.partition_point(|Block { stretches: [first, second], .. }| {
            first.end <= i || (first.start <= i && second.end <= j)
        });
        self.blocks.get(index)?.site([i, j]).map(|_| index)
    }

    pub fn site_count(&self) -> usize {
        self.blocks.last().map_or(0, |block| block.sites().end)
    }

    pub(super) fn pairs(&self) -> impl Iterator<Item = [usize; 2]> {
        self.blocks.iter().flat_map(Block::pairs)
    }

    /// Gives each site the row that `source` names for its pair of residues.
    pub(super) fn to_sites(&self, source: impl Fn([usize; 2]) -> usize) -> Rc<Gather> {
        Gather::new(
            self.site_count(),
            self.pairs().enumerate().map(|(site, pair)| (site, source(pair), 1.0)),
        )
    }

    /// Gives each site the row of its block.
    pub(super) fn spread(&self) -> Rc<Gather> {
        let blocks = self.blocks.iter().enumerate();
        let terms =
            blocks.flat_map(|(index, block)| block.sites().map(move |site| (site, index, 1.0)));
        Gather::new(self.site_count(), terms)
    }

    /// Sums each block's sites over the square root of their number, which is about how many of
    /// them one ladder holds.
    pub(super) fn pool(&self) -> Rc<Gather> {
        let terms = self.blocks.iter().enumerate().flat_map(|(index, block)| {
            let weight = 0.25 / (block.sites().len() as f32).sqrt();
            block.sites().map(move |site| (index, site, weight))
        });
        Gather::new(self.blocks.len(), terms)
    }

    /// The neighbours of each site within its block.
    pub(super) fn taps<const COUNT: usize>(&self, offsets: [[isize; 2]; COUNT]) -> Rc<Taps> {
        let neighbours = self.blocks.iter().flat_map(|block| {
            block.pairs().flat_map(move |[i, j]| {
                offsets.map(|[di, dj]| {
                    block.site([i.wrapping_add_signed(di), j.wrapping_add_signed(dj)])
                })
            })
        });
        Taps::new(COUNT, neighbours)
    }
}
