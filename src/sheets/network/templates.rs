//! The network that weighs templates. It reads each hit along its alignment, beside what the chain
//! itself says, and gives the sum of the hits to the residues and of their bridges to the sites.

use std::rc::Rc;

use super::grid::{BLOCK_WIDTH, Grid, SITE_WIDTH};
use super::residues::{Branch, Encoding, WIDTH};
use crate::nn::{Gather, LANES, Layer, Parameters, Role, Taps, Value};
use crate::sheets::features::templates::{BRIDGE_FEATURES, PAIR_FEATURES, TemplateFeatures};
use crate::sheets::templates::TemplateHit;

const HIT_WIDTH: usize = 32;
pub(super) const BYTES_PER_PAIR: usize = 1_000;

#[derive(Clone)]
pub(super) struct TemplateNetwork {
    pairs: Layer,
    query: Layer,
    along: [Branch; 2],
    /// It reads the mean of a hit.
    whole: Layer,
    /// From a hit's residue to the query's.
    to_residues: [Layer; 2],
    revise: [Branch; 2],
    states: Layer,
    /// They read a bridge's own features, and its earlier and its later residue.
    bridges: [Layer; 3],
    to_sites: Layer,
    to_blocks: Layer,
}

/// The bridges that the hits carry onto the query.
pub(super) struct Carried<'a> {
    network: &'a TemplateNetwork,
    pairs: Vec<[usize; 2]>,
    hidden: Value<'a>,
}

impl TemplateNetwork {
    /// What it adds starts at zero, so a model that gains one predicts as before.
    pub fn new(parameters: &mut Parameters) -> Self {
        let branches = |parameters: &mut Parameters, name: &str, width| {
            [0, 1]
                .map(|index| Branch::new(parameters, &format!("templates.{name}{index}"), 3, width))
        };
        let (along, revise) =
            (branches(parameters, "along", HIT_WIDTH), branches(parameters, "revise", WIDTH));
        let mut layer =
            |name: &str, role, shape| parameters.linear(format!("templates.{name}"), role, shape);
        Self {
            pairs: layer("pairs", Role::Input, [PAIR_FEATURES, HIT_WIDTH]),
            query: layer("query", Role::Residual, [WIDTH, HIT_WIDTH]),
            along,
            whole: layer("whole", Role::Residual, [HIT_WIDTH, HIT_WIDTH]),
            to_residues: [
                layer("residues.in", Role::Hidden, [HIT_WIDTH, HIT_WIDTH]),
                layer("residues.out", Role::Residual, [HIT_WIDTH, WIDTH]),
            ],
            revise,
            states: layer("states", Role::Output, [WIDTH, LANES]),
            bridges: [
                layer("bridges", Role::Input, [BRIDGE_FEATURES, SITE_WIDTH]),
                layer("bridges.0", Role::Hidden, [HIT_WIDTH, SITE_WIDTH]),
                layer("bridges.1", Role::Hidden, [HIT_WIDTH, SITE_WIDTH]),
            ],
            to_sites: layer("sites", Role::Hidden, [SITE_WIDTH, SITE_WIDTH]),
            to_blocks: layer("blocks", Role::Residual, [SITE_WIDTH, BLOCK_WIDTH]),
        }
    }

    /// Revises the reading of a chain by some hits, which were found with those `states`.
    pub fn read<'a>(
        &'a self,
        chain: &Encoding<'a>,
        hits: &[TemplateHit],
        states: &[[f32; 2]],
    ) -> (Encoding<'a>, Carried<'a>) {
        let TemplateFeatures { pairs, positions, hits, carried, bridges } =
            TemplateFeatures::new(hits, states);
        let rows = chain.hidden.constant(pairs).linear(self.pairs).plus_gathered(
            &chain.hidden.clone().dropout().linear(self.query),
            &Gather::copies(positions.iter().copied()),
        );
        let rows = self.along[0].apply_with(rows, &Taps::within(&hits, 1));
        let whole =
            rows.rms_norm().gathered(&Gather::means(hits.iter().cloned())).linear(self.whole);
        let own_hit = hits
            .iter()
            .enumerate()
            .flat_map(|(hit, rows)| rows.clone().map(move |row| (row, hit, 1.0)));
        let rows = rows.plus_gathered(&whole, &Gather::new(positions.len(), own_hit));
        let rows = self.along[1].apply_with(rows, &Taps::within(&hits, 2)).rms_norm();

        // Hits are often relatives of one another, so several count for less than their number.
        let mut depths = vec![0.0_f32; states.len()];
        for &position in &positions {
            depths[position] += 1.0;
        }
        let terms =
            positions.iter().zip(0..).map(|(&at, row)| (at, row, depths[at].sqrt().recip()));
        let sum =
            rows.linear(self.to_residues[0]).relu().gathered(&Gather::new(states.len(), terms));
        let hidden = sum.linear(self.to_residues[1]).plus(&chain.hidden);
        let hidden = self.revise[1].apply(self.revise[0].apply(hidden, 1), 2).rms_norm();
        let states = hidden.linear(self.states).plus(&chain.states);

        let ends = Vec::from_iter(carried.iter().map(|bridge| [bridge.i, bridge.j]));
        let mut bridges = rows.constant(bridges).linear(self.bridges[0]);
        for side in [0, 1] {
            let of_end = Gather::copies(ends.iter().map(|ends| ends[side]));
            bridges = bridges.plus(&rows.gathered(&of_end).linear(self.bridges[1 + side]));
        }
        let pairs = ends.iter().map(|ends| ends.map(|row| positions[row])).collect();
        let carried = Carried { network: self, pairs, hidden: bridges.relu() };
        (Encoding { features: chain.features.clone(), hidden, states }, carried)
    }
}

impl<'a> Carried<'a> {
    pub fn add_to_blocks(&self, blocks: Value<'a>, grid: &Grid) -> Value<'a> {
        // A ladder has about five bridges.
        let gather = self.gather(grid.blocks.len(), 0.2, |pair| grid.block_of(pair));
        blocks.plus_gathered(&self.hidden.linear(self.network.to_blocks), &gather)
    }

    pub fn add_to_sites(&self, sites: Value<'a>, grid: &Grid) -> Value<'a> {
        let site = |pair| grid.blocks[grid.block_of(pair)?].site(pair);
        let gather = self.gather(grid.site_count(), 1.0, site);
        sites.plus_gathered(&self.hidden.linear(self.network.to_sites), &gather)
    }

    fn gather(
        &self,
        rows: usize,
        weight: f32,
        row_of: impl Fn([usize; 2]) -> Option<usize>,
    ) -> Rc<Gather> {
        let terms = self
            .pairs
            .iter()
            .zip(0..)
            .filter_map(|(&pair, from)| Some((row_of(pair)?, from, weight)));
        Gather::new(rows, terms)
    }
}
