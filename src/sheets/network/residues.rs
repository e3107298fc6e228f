//! The network along the chain.

use std::ops::Range;
use std::rc::Rc;

use super::{BlockProbabilities, EsmInput, feedback};
use crate::nn::logistic::{logit, softmax};
use crate::nn::{Gather, LANES, Layer, Matrix, Parameters, Role, Tape, Taps, Value};
use crate::sheets::features::{Features, RESIDUE_FEATURES};

const LETTER_WIDTH: usize = 32;
pub(super) const WIDTH: usize = 96;
pub(super) const VIEW_WIDTH: usize = 64;
const FIRST_TAPS: usize = 9;
/// The spacing of each block's three taps. Blocks come in pairs, with a look around between them.
const SPACINGS: [[usize; 2]; 3] = [[1, 2], [4, 1], [7, 2]];
/// The look around reads the means of bins of this many residues.
const BIN: usize = 8;
/// It also reads one mean over so many bins to each side, about a domain in all.
const BINS_AROUND: usize = 14;
const NEAR_TAPS: usize = 5;
pub(super) const BYTES_PER_RESIDUE: usize = 4_000;
/// It holds the log-odds that a residue is in a folded protein, and not in a decoy or disordered.
pub const FOLDED_COLUMN: usize = 2;

/// Two layers whose result is added to what they read.
#[derive(Clone, Copy)]
pub(super) struct Branch {
    inward: Layer,
    outward: Layer,
}

impl Branch {
    pub fn new(parameters: &mut Parameters, name: &str, taps: usize, width: usize) -> Self {
        Self {
            inward: parameters.convolution(
                format!("{name}.in"),
                Role::Hidden,
                [taps, width, width],
            ),
            outward: parameters.linear(format!("{name}.out"), Role::Residual, [width, width]),
        }
    }

    pub fn apply<'a>(&self, rows: Value<'a>, spacing: usize) -> Value<'a> {
        let taps = Taps::along(rows.rows(), self.inward.taps, spacing);
        self.apply_with(rows, &taps)
    }

    pub fn apply_with<'a>(&self, rows: Value<'a>, taps: &Rc<Taps>) -> Value<'a> {
        let seen = rows.rms_norm().dropout().convolved(self.inward, taps).relu();
        seen.linear(self.outward).plus(&rows)
    }
}

/// Tells each residue of its surroundings, which show the class of the fold.
#[derive(Clone, Copy)]
struct Surroundings {
    near: Layer,
    far: Layer,
    outward: Layer,
}

impl Surroundings {
    fn new(parameters: &mut Parameters, name: &str) -> Self {
        Self {
            near: parameters.convolution(
                format!("{name}.near"),
                Role::Hidden,
                [NEAR_TAPS, WIDTH, 48],
            ),
            far: parameters.linear(format!("{name}.far"), Role::Hidden, [WIDTH, 48]),
            outward: parameters.linear(format!("{name}.out"), Role::Residual, [48, WIDTH]),
        }
    }

    fn apply<'a>(&self, residues: Value<'a>) -> Value<'a> {
        let (length, count) = (residues.rows(), residues.rows().div_ceil(BIN));
        let bins = (0..count).map(|bin| bin * BIN..length.min((bin + 1) * BIN));
        let bins = residues.rms_norm().gathered(&Gather::means(bins)).dropout();
        let around =
            (0..count).map(|bin| bin.saturating_sub(BINS_AROUND)..count.min(bin + BINS_AROUND + 1));
        let seen = bins
            .convolved(self.near, &Taps::along(count, NEAR_TAPS, 2))
            .plus_gathered(&bins.linear(self.far), &Gather::means(around));
        let own_bin = Gather::copies((0..length).map(|position| position / BIN));
        residues.plus_gathered(&seen.relu().linear(self.outward), &own_bin)
    }
}

#[derive(Clone)]
pub struct ResidueNetwork {
    letters: Layer,
    first: Layer,
    blocks: Vec<[Branch; 2]>,
    looks: Vec<Surroundings>,
    states: Layer,
    /// They read the hidden features, the input and the revised states.
    view: [Layer; 3],
    view_block: Branch,
    reconsider: [Layer; 3],
}

/// What the chain and its homologs say.
pub struct Encoding<'a> {
    pub(super) features: Value<'a>,
    pub(super) hidden: Value<'a>,
    /// The log-odds of helix and of strand against coil, and in [`FOLDED_COLUMN`] one more.
    pub states: Value<'a>,
}

impl Encoding<'_> {
    /// The probabilities of helix and of strand, with any strands that the user gave.
    pub fn state_probabilities(&self, features: &Features) -> Vec<[f32; 2]> {
        let mut logits: Vec<[f32; 2]> = self.states.iter().map(|row| [row[0], row[1]]).collect();
        features.strands.iter().for_each(|given| given.revise(&mut logits));
        logits.iter().map(|logits| softmax(logits)).collect()
    }
}

/// The residues as the network of pairs sees them, with any strands that the user gave.
pub(super) struct View<'a> {
    pub hidden: Value<'a>,
    /// The probabilities of helix and of strand.
    pub states: Vec<[f32; 2]>,
}

impl ResidueNetwork {
    pub(super) fn new(parameters: &mut Parameters) -> Self {
        let block = |parameters: &mut Parameters, index| {
            [0, 1].map(|half| {
                Branch::new(parameters, &format!("chain.{}", 2 * index + half), 3, WIDTH)
            })
        };
        Self {
            letters: parameters.linear(
                "chain.letters",
                Role::Input,
                [RESIDUE_FEATURES, LETTER_WIDTH],
            ),
            first: parameters.convolution(
                "chain.first",
                Role::Hidden,
                [FIRST_TAPS, LETTER_WIDTH, WIDTH],
            ),
            blocks: (0..SPACINGS.len()).map(|index| block(parameters, index)).collect(),
            looks: (1..SPACINGS.len())
                .map(|index| Surroundings::new(parameters, &format!("chain.look{index}")))
                .collect(),
            states: parameters.linear("chain.states", Role::Output, [WIDTH, LANES]),
            view: [
                parameters.linear("view.hidden", Role::Hidden, [WIDTH, VIEW_WIDTH]),
                parameters.linear("view.features", Role::Input, [RESIDUE_FEATURES, VIEW_WIDTH]),
                parameters.convolution("view.states", Role::Input, [FIRST_TAPS, 4, VIEW_WIDTH]),
            ],
            view_block: Branch::new(parameters, "view.block", 3, VIEW_WIDTH),
            reconsider: [
                parameters.linear("strands.view", Role::Hidden, [VIEW_WIDTH, 32]),
                parameters.convolution("strands.pairing", Role::Input, [NEAR_TAPS, 8, 32]),
                parameters.linear("strands.out", Role::Output, [32, LANES]),
            ],
        }
    }

    pub fn read<'a>(
        &self,
        tape: &'a Tape,
        features: &Features,
        esm: Option<EsmInput>,
    ) -> Encoding<'a> {
        let features = tape.constant(features.residue_features());
        let taps = Taps::along(features.rows(), FIRST_TAPS, 1);
        let mut hidden = features.linear(self.letters).convolved(self.first, &taps);
        if let Some(esm) = esm {
            hidden = hidden.plus(&esm.residues(tape));
        }
        for (index, (blocks, spacings)) in self.blocks.iter().zip(SPACINGS).enumerate() {
            hidden = blocks[1].apply(blocks[0].apply(hidden, spacings[0]), spacings[1]);
            if let Some(look) = self.looks.get(index) {
                hidden = look.apply(hidden);
            }
        }
        let hidden = hidden.rms_norm();
        Encoding { features, states: hidden.linear(self.states), hidden }
    }

    pub(super) fn view<'a>(&self, reading: &Encoding<'a>, features: &Features) -> View<'a> {
        let states = reading.state_probabilities(features);
        let is_known = f32::from(features.known_strands().is_some());
        let features = states.iter().map(|&[helix, strand]| [2.0 * helix, 3.0 * strand, is_known]);
        let features = reading.hidden.constant(Matrix::padded(4, features));
        let hidden = features
            .convolved(self.view[2], &Taps::along(states.len(), FIRST_TAPS, 1))
            .plus(&reading.hidden.clone().dropout().linear(self.view[0]))
            .plus(&reading.features.linear(self.view[1]));
        View { hidden: self.view_block.apply(hidden, 2).rms_norm(), states }
    }

    /// The log-odds of each residue being in a strand, now that it has found partners or not.
    pub(super) fn reconsider<'a>(
        &self,
        view: &View<'a>,
        segments: &[Range<usize>],
        blocks: &[BlockProbabilities],
    ) -> Value<'a> {
        let (length, hidden) = (view.states.len(), &view.hidden);
        let before = Matrix::padded(LANES, view.states.iter().map(|states| [logit(states[1])]));
        let partners = feedback::partners(length, blocks);
        let rows = partners.iter().zip(&view.states).map(
            |(&[antiparallel, parallel], &[helix, strand])| {
                let any = antiparallel + parallel;
                [0.0, antiparallel, parallel, any.min(1.0), any.sqrt(), helix, strand]
                    .map(|feature| 2.0 * feature)
            },
        );
        let mut features = Matrix::padded(8, rows);
        segments.iter().cloned().flatten().for_each(|position| features[position][0] = 1.0);
        let seen = hidden
            .constant(features)
            .convolved(self.reconsider[1], &Taps::along(length, NEAR_TAPS, 1));
        let seen = seen.plus(&hidden.linear(self.reconsider[0])).relu();
        seen.linear(self.reconsider[2]).plus(&hidden.constant(before))
    }
}
