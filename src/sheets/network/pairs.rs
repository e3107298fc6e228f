//! The network over pairs: it describes blocks, keeps the likeliest, and describes their sites.

use std::ops::Range;

use super::context::{self, SEPARATIONS};
use super::grid::{BLOCK_WIDTH, Grid, SITE_WIDTH};
use super::residues::{Branch, VIEW_WIDTH, View};
use super::rounds::{Round, Rounds};
use super::templates::Carried;
use super::{EsmInput, check_memory};
use crate::error::Error;
use crate::nn::logistic::softmax;
use crate::nn::{Gather, LANES, Layer, Parameters, Role, Value};
use crate::sheets::features::{Features, PAIR_FEATURES};

/// Each segment keeps so many of its blocks, which makes the work linear in the chain's length.
const BLOCKS_PER_SEGMENT: usize = 9;
const LEAST_BLOCK_PROBABILITY: f32 = 0.004;
const BYTES_PER_BLOCK: usize = 1_500;
const BYTES_PER_DESCRIBED_SITE: usize = 320;
const BYTES_PER_KEPT_SITE: usize = 1_600;

#[derive(Clone)]
pub(super) struct PairNetwork {
    context: Layer,
    /// They read the earlier and the later segment.
    segments: [Layer; 2],
    /// It reads what sources say of each pair.
    features: Layer,
    pooled_features: Layer,
    block: Branch,
    shortlist: Layer,
    /// They read the earlier and the later residue, to be added and to be multiplied.
    added: [Layer; 2],
    multiplied: [Layer; 2],
    /// It reads the residue halfway between, where a hairpin has its turn.
    middle: Layer,
    /// By separation, a row to add and a row to multiply the middle's by.
    separations: [Layer; 2],
    pub rounds: Rounds,
}

pub struct Shortlist<'a> {
    pub all: Grid,
    /// For each of all blocks, the log-odds of a ladder in each orientation against none.
    pub logits: Value<'a>,
    pub kept: Grid,
    blocks: Value<'a>,
    /// What sources say of the kept sites.
    features: Option<Value<'a>>,
}

impl PairNetwork {
    pub fn new(parameters: &mut Parameters) -> Self {
        let two = |parameters: &mut Parameters, name: &str, role, shape| {
            [0, 1].map(|side| parameters.linear(format!("{name}.{side}"), role, shape))
        };
        Self {
            context: parameters.linear(
                "blocks.context",
                Role::Input,
                [context::FEATURES, BLOCK_WIDTH],
            ),
            segments: two(parameters, "blocks.segment", Role::Hidden, [VIEW_WIDTH, BLOCK_WIDTH]),
            features: parameters.linear("sites.clues", Role::Input, [PAIR_FEATURES, SITE_WIDTH]),
            pooled_features: parameters.linear(
                "blocks.clues",
                Role::Residual,
                [SITE_WIDTH, BLOCK_WIDTH],
            ),
            block: Branch::new(parameters, "blocks.first", 1, BLOCK_WIDTH),
            shortlist: parameters.linear("blocks.shortlist", Role::Output, [BLOCK_WIDTH, LANES]),
            added: two(parameters, "sites.added", Role::Hidden, [VIEW_WIDTH, SITE_WIDTH]),
            multiplied: two(parameters, "sites.multiplied", Role::Hidden, [VIEW_WIDTH, SITE_WIDTH]),
            middle: parameters.linear("sites.middle", Role::Hidden, [VIEW_WIDTH, SITE_WIDTH]),
            separations: two(
                parameters,
                "sites.separation",
                Role::Input,
                [SEPARATIONS, SITE_WIDTH],
            ),
            rounds: Rounds::new(parameters),
        }
    }

    pub fn shortlist<'a>(
        &self,
        View { hidden, states }: &View<'a>,
        features: &Features,
        (esm, carried): (Option<EsmInput>, Option<&Carried<'a>>),
        segments: &[Range<usize>],
        memory: u64,
    ) -> Result<Shortlist<'a>, Error> {
        let all = Grid::all(segments);
        let described =
            if features.has_pair_features() || esm.is_some() { all.site_count() } else { 0 };
        check_memory(
            all.blocks.len() * BYTES_PER_BLOCK + described * BYTES_PER_DESCRIBED_SITE,
            memory,
        )?;
        let mut blocks = hidden
            .constant(context::of_blocks(&all, segments, states, features))
            .linear(self.context);
        let means = hidden.gathered(&Gather::means(segments.iter().cloned())).dropout();
        for (side, layer) in self.segments.into_iter().enumerate() {
            let of_segment = Gather::copies(all.blocks.iter().map(|block| block.segments[side]));
            blocks = blocks.plus_gathered(&means.linear(layer), &of_segment);
        }
        let sites = (described > 0).then(|| {
            let sites = hidden.constant(features.pair_features(all.pairs())).linear(self.features);
            match esm {
                Some(esm) => esm.add_to_sites(sites, all.pairs()),
                None => sites,
            }
        });
        if let Some(sites) = &sites {
            blocks = blocks
                .plus(&sites.clone().relu().gathered(&all.pool()).linear(self.pooled_features));
        }
        if let Some(carried) = carried {
            blocks = carried.add_to_blocks(blocks, &all);
        }
        let blocks = self.block.apply(blocks, 1);
        let logits = blocks.rms_norm().linear(self.shortlist);
        let chosen = likeliest(&all, segments.len(), &logits);
        let kept = all.only(&chosen);
        check_memory(kept.site_count() * BYTES_PER_KEPT_SITE, memory)?;
        let own_sites = chosen.iter().flat_map(|&block| all.blocks[block].sites());
        let features = sites
            .map(|sites| sites.gathered(&Gather::copies(Vec::from_iter(own_sites).into_iter())));
        Ok(Shortlist {
            blocks: blocks.gathered(&Gather::copies(chosen.into_iter())),
            all,
            logits,
            kept,
            features,
        })
    }

    pub fn rounds<'a>(
        &self,
        view: &View<'a>,
        segments: &[Range<usize>],
        shortlist: &Shortlist<'a>,
        carried: Option<&Carried<'a>>,
    ) -> Vec<Round<'a>> {
        let (hidden, grid) = (&view.hidden, &shortlist.kept);
        let ends = [0, 1].map(|side| grid.to_sites(|pair| pair[side]));
        let by_separation = grid.to_sites(context::separation);
        let [first, second] =
            [0, 1].map(|side| hidden.linear(self.multiplied[side]).gathered(&ends[side]));
        let middle = hidden.linear(self.middle).gathered(&grid.to_sites(|[i, j]| i.midpoint(j)));
        let mut sites = first
            .times(&second)
            .plus(&middle.times(&hidden.table(self.separations[1]).gathered(&by_separation)))
            .plus_gathered(&hidden.table(self.separations[0]), &by_separation)
            .plus_gathered(&hidden.linear(self.added[0]), &ends[0])
            .plus_gathered(&hidden.linear(self.added[1]), &ends[1]);
        drop((first, second, middle));
        if let Some(features) = &shortlist.features {
            sites = sites.plus(features);
        }
        if let Some(carried) = carried {
            sites = carried.add_to_sites(sites, grid);
        }
        self.rounds.run(hidden, segments.len(), grid, shortlist.blocks.clone(), sites)
    }
}

/// The blocks that are among the best of either of their segments, in order.
fn likeliest(grid: &Grid, segments: usize, logits: &Value) -> Vec<usize> {
    let mut by_segment = vec![Vec::new(); segments];
    for (index, (block, logits)) in grid.blocks.iter().zip(logits.iter()).enumerate() {
        let probability: f32 = softmax::<2>(logits).iter().sum();
        if probability >= LEAST_BLOCK_PROBABILITY {
            block
                .segments
                .iter()
                .for_each(|&segment| by_segment[segment].push((probability, index)));
        }
    }
    let mut chosen = Vec::new();
    for mut candidates in by_segment {
        candidates.sort_by(|one, other| other.0.total_cmp(&one.0));
        chosen.extend(candidates.iter().take(BLOCKS_PER_SEGMENT).map(|&(_, index)| index));
    }
    chosen.sort_unstable();
    chosen.dedup();
    chosen
}
