//! What one round believed, as features for the next. They let the network learn that a residue
//! has two partners at most, that three strands form no ring, and which topologies are common.

use rustc_hash::FxHashMap;

use super::BlockProbabilities;
use crate::nn::Matrix;

pub(super) const SITE_FEATURES: usize = 12;
pub(super) const BLOCK_FEATURES: usize = 44;
/// Features that are probabilities are mostly small.
const GAIN: f32 = 3.0;

fn add(sum: &mut [f32; 2], amounts: [f32; 2]) {
    *sum = [sum[0] + amounts[0], sum[1] + amounts[1]];
}

/// The expected number of each residue's partners, by orientation.
pub(super) fn partners(length: usize, blocks: &[BlockProbabilities]) -> Vec<[f32; 2]> {
    let mut partners = vec![[0.0; 2]; length];
    for block in blocks {
        block.sites().for_each(|(pair, bridge)| {
            for end in pair {
                add(&mut partners[end], bridge);
            }
        });
    }
    partners
}

/// For each site, its own probability, and the partners that its residues have in this block and
/// in others.
pub(super) fn of_sites(length: usize, blocks: &[BlockProbabilities]) -> Matrix {
    let (all, mut in_block) = (partners(length, blocks), vec![[0.0; 2]; length]);
    let mut features = Matrix::zeros(0, SITE_FEATURES);
    for block in blocks {
        block.stretches.iter().for_each(|stretch| in_block[stretch.clone()].fill([0.0; 2]));
        for ([i, j], bridge) in block.sites() {
            add(&mut in_block[i], bridge);
            add(&mut in_block[j], bridge);
        }
        block.sites().for_each(|(pair, bridge)| {
            let [first, second] = pair.map(|end| {
                let elsewhere = [all[end][0] - in_block[end][0], all[end][1] - in_block[end][1]];
                let excess = (elsewhere[0] + elsewhere[1] - 1.0).max(0.0);
                [elsewhere[0], elsewhere[1], excess, in_block[end][0] + in_block[end][1]]
            });
            let itself = [bridge[0], bridge[1], bridge[0].sqrt(), bridge[1].sqrt()];
            features.values.extend(
                [itself, first, second].as_flattened().iter().map(|feature| GAIN * feature),
            );
        });
    }
    features
}

/// For each block, its own ladder, the other ladders of its segments, the paths that already join
/// them, and the ladders of the blocks around it.
pub(super) fn of_blocks(segments: usize, blocks: &[BlockProbabilities]) -> Matrix {
    let ladders: FxHashMap<[usize; 2], [f32; 2]> =
        blocks.iter().map(|block| (block.segments, block.ladder)).collect();
    let ladder = |one: usize, other: usize| {
        ladders.get(&[one.min(other), one.max(other)]).copied().unwrap_or_default()
    };
    let rungs = |block: &BlockProbabilities| block.bridges.as_flattened().iter().sum::<f32>();
    let mut neighbours: Vec<Vec<(usize, [f32; 2], f32)>> = vec![Vec::new(); segments];
    for block in blocks {
        let ([first, second], rungs) = (block.segments, rungs(block));
        neighbours[first].push((second, block.ladder, rungs));
        neighbours[second].push((first, block.ladder, rungs));
    }
    let row = |block: &BlockProbabilities| {
        let [first, second] = block.segments;
        let others = |segment: usize| {
            neighbours[segment].iter().filter(move |other| other.0 != first && other.0 != second)
        };
        let mut row = Vec::with_capacity(BLOCK_FEATURES);
        row.extend(block.ladder.iter().flat_map(|&p| [p, p.sqrt()]));
        for (segment, stretch) in block.segments.into_iter().zip(&block.stretches) {
            let (mut sum, mut best, mut filled) = ([0.0; 2], 0.0_f32, 0.0);
            for &(_, ladder, rungs) in others(segment) {
                add(&mut sum, ladder);
                (best, filled) = (best.max(ladder[0] + ladder[1]), filled + rungs);
            }
            let excess = (sum[0] + sum[1] - 1.0).max(0.0);
            row.extend([sum[0] / 2.0, sum[1] / 2.0, best, excess, filled / stretch.len() as f32]);
        }
        let (mut triangles, mut squares) = (0.0, 0.0);
        for &(third, near, _) in others(first).filter(|other| other.1[0] + other.1[1] > 0.02) {
            let joined =
                |other: usize| (near[0] + near[1]) * ladder(third, other).iter().sum::<f32>();
            triangles += joined(second);
            let far = others(second).filter(|other| other.1[0] + other.1[1] > 0.02);
            squares += far.map(|&(fourth, far, _)| joined(fourth) * (far[0] + far[1])).sum::<f32>();
        }
        row.extend([triangles, triangles.sqrt(), squares, squares.sqrt()]);
        let [before, after] = [usize::wrapping_sub, usize::wrapping_add]
            .map(|step| block.segments.map(|segment| step(segment, 1)));
        for one in [before[0], first, after[0]] {
            let around = [before[1], second, after[1]]
                .into_iter()
                .filter(|&other| [one, other] != block.segments);
            row.extend(around.flat_map(|other| ladder(one, other)));
        }
        for side in [0, 1] {
            row.extend(
                [before[side], after[side]]
                    .into_iter()
                    .flat_map(|next| ladder(block.segments[side], next)),
            );
        }
        row.into_iter().map(|feature| GAIN * feature)
    };
    Matrix::padded(BLOCK_FEATURES, blocks.iter().map(row))
}
