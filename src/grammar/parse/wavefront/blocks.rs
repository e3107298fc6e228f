//! Which rank owns which i, on each diagonal.

use super::geometry::{Geometry, Place};
use crate::runtime::Cluster;

/// Setting up a slice takes about as long as this much of [`Node::work`](super::graph::Node::work).
const WORK_PER_SLICE: usize = 15_000;

/// How the values of i are shared among ranks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Blocks {
    /// Blocks of equal work, whose edges slide toward small i as the diagonals shorten.
    #[default]
    Sliding,
    /// Fixed blocks of equal width, as in the paper.
    Equal,
}

/// The first i of each rank on each diagonal.
///
/// Every block is at least 1 wide, though it may lie past the end of the diagonal. From one
/// diagonal to the next an edge stays or falls by 1. A slice is therefore never more ranks away
/// from its reader than there are diagonals to pass it along.
pub(super) struct Partition {
    ranks: usize,
    starts: Vec<usize>,
}

impl Partition {
    /// Collective.
    pub fn new(geometry: &Geometry, blocks: Blocks, cluster: &Cluster) -> Self {
        let (ranks, diagonals) = (cluster.size(), geometry.length + 1);
        let mut wanted = vec![0; diagonals * ranks];
        for (d, starts) in wanted.chunks_mut(ranks).enumerate().skip(cluster.rank()).step_by(ranks)
        {
            match blocks {
                Blocks::Sliding if ranks > 1 => balance(geometry, d, starts),
                _ => (0..ranks)
                    .for_each(|rank| starts[rank] = (rank * diagonals).div_ceil(ranks) as u64),
            }
        }
        cluster.sums(&mut wanted);
        Self::following(wanted.into_iter().map(|start| start as usize).collect(), ranks)
    }

    /// Stays as near to the wanted starts as it may, working outward from the busiest diagonal.
    pub fn following(mut starts: Vec<usize>, ranks: usize) -> Self {
        for place in (0..starts.len()).filter(|place| place % ranks > 0) {
            starts[place] = starts[place].max(starts[place - 1] + 1);
        }
        let busiest = starts.len() / ranks / 3 * ranks;
        for place in busiest + ranks..starts.len() {
            starts[place] =
                starts[place].clamp(starts[place - ranks].saturating_sub(1), starts[place - ranks]);
        }
        for place in (0..busiest).rev() {
            starts[place] = starts[place].clamp(starts[place + ranks], starts[place + ranks] + 1);
        }
        Self { ranks, starts }
    }

    pub fn ranks(&self) -> usize {
        self.ranks
    }

    pub fn diagonals(&self) -> usize {
        self.starts.len() / self.ranks
    }

    /// The first i of a rank on a diagonal.
    pub fn start(&self, rank: usize, d: usize) -> usize {
        self.starts[d * self.ranks + rank]
    }

    /// The slices that a rank computes on a diagonal.
    pub fn block(&self, rank: usize, d: usize) -> std::ops::Range<usize> {
        let slices = self.diagonals() - d;
        self.start(rank, d)..if rank + 1 == self.ranks {
            slices
        } else {
            self.start(rank + 1, d).min(slices)
        }
    }

    pub fn owner(&self, Place { i, d }: Place) -> usize {
        self.starts[d * self.ranks..][..self.ranks].partition_point(|&start| start <= i) - 1
    }
}

/// Puts each edge where the work before it is nearest to the ranks' fair share.
fn balance(geometry: &Geometry, d: usize, starts: &mut [u64]) {
    let work_at = |i: usize| {
        let nodes = geometry.graph.nodes.iter().enumerate();
        let work: usize =
            nodes.map(|(node, stored)| geometry.cells(node, Place { i, d }) * stored.work).sum();
        (work + WORK_PER_SLICE) as f64
    };
    let mut total = 0.0;
    let middles: Vec<f64> = (0..=geometry.length - d)
        .map(work_at)
        .map(|work| {
            total += work;
            total - work / 2.0
        })
        .collect();
    let share = total / starts.len() as f64;
    for (rank, start) in starts.iter_mut().enumerate() {
        *start = middles.partition_point(|&middle| middle < share * rank as f64) as u64;
    }
}
