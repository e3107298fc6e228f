//! The rounds in which the network gives evidence and the ladder grammar weighs it.

use super::grid::{BLOCK_WIDTH, Block, Grid, SITE_WIDTH};
use super::messages::Messages;
use super::residues::{Branch, VIEW_WIDTH};
use super::{BlockProbabilities, feedback};
use crate::nn::{LANES, Layer, Matrix, Parameters, Role, Value};
use crate::protein::bulge::STEPS;
use crate::protein::{Bridge, LogOdds, Orientation};
use crate::sheets::ladder::{LadderGrammar, LadderSums};

const ROUNDS: usize = 3;
/// The next rung in either orientation.
const DIAGONALS: [[isize; 2]; 5] = [[-1, -1], [-1, 1], [0, 0], [1, -1], [1, 1]];
/// The neighbouring registers.
const CROSS: [[isize; 2]; 5] = [[-1, 0], [0, -1], [0, 0], [0, 1], [1, 0]];
/// The columns of a site's scores that judge it without the grammar.
pub const DIRECT_COLUMNS: std::ops::Range<usize> = 2..4;

/// Log-odds from which learning starts.
const OPENING: f32 = -4.0;
const BULGE: f32 = -4.0;
/// With these bounds on log-odds, no ladder between two segments overflows.
const MOST_OPENING: f32 = 30.0;
const MOST_STEP: f32 = 2.0;
const MOST_BRIDGE: f32 = 13.0;
const MOST_STRAND: f32 = 2.0;
/// Smaller probabilities become 0, since subnormal numbers are slow.
const NEGLIGIBLE: f64 = 1e-9;

#[derive(Clone)]
struct RoundLayers {
    /// They read the last round's probabilities into blocks and into sites.
    feedback: Option<[Layer; 2]>,
    messages: Option<Messages>,
    spread: Layer,
    diagonals: Layer,
    cross: Layer,
    pool: Layer,
    block: Branch,
    bridges: Layer,
    openings: Layer,
}

#[derive(Clone)]
pub(super) struct Rounds {
    strands: Layer,
    steps: Layer,
    rounds: Vec<RoundLayers>,
}

/// One round's log-odds, and what the grammar made of them.
pub struct Round<'a> {
    /// By residue, in the first column.
    pub strands: Value<'a>,
    /// By site and orientation.
    pub bridges: Value<'a>,
    /// By block and orientation.
    pub openings: Value<'a>,
    /// By orientation and step.
    pub steps: Value<'a>,
    /// By block. They are kept only for training.
    pub sums: Vec<LadderSums>,
    pub probabilities: Vec<BlockProbabilities>,
}

impl Rounds {
    pub fn new(parameters: &mut Parameters) -> Self {
        let round = |round: usize| {
            let name = |layer: &str| format!("round{round}.{layer}");
            let convolution = [DIAGONALS.len(), SITE_WIDTH, SITE_WIDTH];
            RoundLayers {
                feedback: (round > 0).then(|| {
                    let blocks = ("blocks", [feedback::BLOCK_FEATURES, BLOCK_WIDTH]);
                    let sites = ("sites", [feedback::SITE_FEATURES, SITE_WIDTH]);
                    [blocks, sites]
                        .map(|(part, shape)| parameters.linear(name(part), Role::Extra, shape))
                }),
                messages: None,
                spread: parameters.linear(
                    name("spread"),
                    Role::Residual,
                    [BLOCK_WIDTH, SITE_WIDTH],
                ),
                diagonals: parameters.convolution(name("diagonals"), Role::Hidden, convolution),
                cross: parameters.convolution(name("cross"), Role::Residual, convolution),
                pool: parameters.linear(name("pool"), Role::Residual, [SITE_WIDTH, BLOCK_WIDTH]),
                block: Branch::new(parameters, &name("block"), 1, BLOCK_WIDTH),
                bridges: parameters.linear(name("bridges"), Role::Output, [SITE_WIDTH, LANES]),
                openings: parameters.linear(name("openings"), Role::Output, [BLOCK_WIDTH, LANES]),
            }
        };
        Self {
            rounds: (0..ROUNDS).map(round).collect(),
            strands: parameters.linear("grammar.strands", Role::Output, [VIEW_WIDTH, LANES]),
            steps: parameters.linear("grammar.steps", Role::Output, [4, STEPS.len()]),
        }
    }

    pub fn add_messages(&mut self, parameters: &mut Parameters) {
        for (round, layers) in self.rounds.iter_mut().enumerate().skip(1) {
            layers.messages = Some(Messages::new(parameters, round));
        }
    }

    pub fn run<'a>(
        &self,
        residues: &Value<'a>,
        segments: usize,
        grid: &Grid,
        mut blocks: Value<'a>,
        mut sites: Value<'a>,
    ) -> Vec<Round<'a>> {
        let (diagonals, cross, spread, pool) =
            (grid.taps(DIAGONALS), grid.taps(CROSS), grid.spread(), grid.pool());
        let (strands, steps) = (residues.linear(self.strands), residues.table(self.steps));
        let mut rounds: Vec<Round> = Vec::new();
        for layers in &self.rounds {
            if let (Some([of_blocks, of_sites]), Some(Round { probabilities, .. })) =
                (layers.feedback, rounds.last())
            {
                if let Some(messages) = layers.messages {
                    sites = messages.apply(sites, residues.rows(), grid, probabilities);
                }
                blocks = blocks.plus(
                    &residues
                        .constant(feedback::of_blocks(segments, probabilities))
                        .linear(of_blocks),
                );
                sites = sites.plus(
                    &residues
                        .constant(feedback::of_sites(residues.rows(), probabilities))
                        .linear(of_sites),
                );
            }
            sites = sites.plus_gathered(&blocks.rms_norm().linear(layers.spread), &spread);
            let seen = sites.rms_norm().convolved(layers.diagonals, &diagonals).relu();
            sites = sites.plus(&seen.convolved(layers.cross, &cross));
            let rms_norm = sites.rms_norm();
            blocks = blocks.plus(&rms_norm.gathered(&pool).linear(layers.pool));
            blocks = layers.block.apply(blocks, 1);
            let mut round = Round {
                strands: strands.clone(),
                bridges: rms_norm.linear(layers.bridges),
                openings: blocks.rms_norm().linear(layers.openings),
                steps: steps.clone(),
                sums: Vec::new(),
                probabilities: Vec::new(),
            };
            round.parse(grid);
            rounds.push(round);
        }
        rounds
    }
}

/// A round's scores within one block.
pub struct BlockLogOdds<'a> {
    block: &'a Block,
    strands: &'a Matrix,
    bridges: &'a Matrix,
}

impl LogOdds for BlockLogOdds<'_> {
    fn strand(&self, position: usize) -> f64 {
        self.strands[position][0].clamp(-MOST_STRAND, MOST_STRAND).into()
    }

    #[inline]
    fn bridge(&self, Bridge { i, j, orientation }: Bridge) -> f64 {
        let site = self.block.site([i, j]).filter(|_| j - i >= Bridge::LEAST_SEPARATION);
        site.map_or(f64::NEG_INFINITY, |site| {
            self.bridges[site][orientation as usize].min(MOST_BRIDGE).into()
        })
    }
}

impl Round<'_> {
    pub fn evidence<'a>(&'a self, block: &'a Block) -> BlockLogOdds<'a> {
        BlockLogOdds { block, strands: &self.strands, bridges: &self.bridges }
    }

    /// The grammar of each block.
    pub fn grammars(&self) -> impl Iterator<Item = LadderGrammar> {
        let steps = [0, 1].map(|orientation| {
            std::array::from_fn(|step| {
                let usual = if STEPS[step] == [1, 1] { 0.0 } else { BULGE };
                f64::from((usual + self.steps[orientation][step]).min(MOST_STEP)).exp()
            })
        });
        self.openings.iter().map(move |openings| LadderGrammar {
            opening: [0, 1].map(|orientation| {
                f64::from((OPENING + openings[orientation]).min(MOST_OPENING)).exp()
            }),
            steps,
        })
    }

    fn parse(&mut self, grid: &Grid) {
        let (mut probabilities, mut kept) = (Vec::new(), Vec::new());
        let rounded =
            |probability: f64| if probability < NEGLIGIBLE { 0.0 } else { probability as f32 };
        for (block, grammar) in grid.blocks.iter().zip(self.grammars()) {
            let sums = grammar.sums(&block.stretches, &self.evidence(block));
            let ladder = Orientation::BOTH.map(|orientation| rounded(sums.ladder(orientation)));
            probabilities.push(BlockProbabilities::new(block, ladder, |[i, j]| {
                Orientation::BOTH
                    .map(|orientation| rounded(sums.bridge(Bridge { i, j, orientation })))
            }));
            kept.extend(self.bridges.is_recorded().then_some(sums));
        }
        (self.probabilities, self.sums) = (probabilities, kept);
    }
}
