//! Messages between the ladders that share a strand. Each residue sums its likely bridges, looks
//! along the strand, and tells all its sites. So a ladder can learn which side is free, and where
//! the ladder beside it ends.

use super::BlockProbabilities;
use super::grid::{Grid, SITE_WIDTH};
use crate::nn::{Gather, Layer, Parameters, Role, Taps, Value};

const TAPS: usize = 5;
/// Less likely bridges say nothing.
const LEAST_PROBABILITY: f32 = 0.02;

/// Each array is for the earlier and the later residue of a site.
#[derive(Clone, Copy)]
pub(super) struct Messages {
    inward: [Layer; 2],
    outward: [Layer; 2],
}

impl Messages {
    pub fn new(parameters: &mut Parameters, round: usize) -> Self {
        let mut layers = |name: &str, role, taps| {
            [0, 1].map(|side| {
                let name = format!("round{round}.messages.{name}{side}");
                parameters.convolution(name, role, [taps, SITE_WIDTH, SITE_WIDTH])
            })
        };
        Self { inward: layers("in", Role::Hidden, TAPS), outward: layers("out", Role::Residual, 1) }
    }

    /// `last` holds what the round before believed of the grid's blocks.
    pub fn apply<'a>(
        &self,
        sites: Value<'a>,
        length: usize,
        grid: &Grid,
        last: &[BlockProbabilities],
    ) -> Value<'a> {
        let all = last.iter().flat_map(BlockProbabilities::sites).zip(0..);
        let all = all.map(|((pair, [one, other]), site)| (site, pair, one + other));
        let likely = Vec::from_iter(all.filter(|site| site.2 >= LEAST_PROBABILITY));
        let rows = sites.gathered(&Gather::copies(likely.iter().map(|site| site.0))).rms_norm();
        let taps = Taps::along(length, TAPS, 1);
        let [first, second] = [0, 1].map(|side| {
            let terms = likely.iter().zip(0..).map(|(&(_, pair, p), row)| (pair[side], row, p));
            rows.gathered(&Gather::new(length, terms)).convolved(self.inward[side], &taps)
        });
        let seen = first.plus(&second).relu();
        [0, 1].into_iter().fold(sites, |sites, side| {
            sites.plus_gathered(&seen.linear(self.outward[side]), &grid.to_sites(|pair| pair[side]))
        })
    }
}
