//! What templates say: a row for each aligned residue of each hit, and one for each bridge that a
//! hit carries over. The rows tell how good the alignment is there, so a network can weigh them.

use std::ops::Range;

use crate::align::threading;
use crate::nn::{Matrix, saturated};
use crate::protein::amino_acid::code;
use crate::protein::{Bridge, State};
use crate::sheets::templates::TemplateHit;

pub const PAIR_FEATURES: usize = 40;
pub const BRIDGE_FEATURES: usize = 8;

pub struct TemplateFeatures {
    /// A row for each pair of each hit.
    pub pairs: Matrix,
    /// The query's position in each row.
    pub positions: Vec<usize>,
    /// The rows of each hit.
    pub hits: Vec<Range<usize>>,
    /// The carried bridges, between rows of the pairs.
    pub carried: Vec<Bridge>,
    /// A row for each of those.
    pub bridges: Matrix,
}

/// How far an E-value is below chance.
fn strength(hit: &TemplateHit) -> f32 {
    (3.0 - hit.e_value.ln() as f32).max(0.0)
}

/// The mean of the values within some distance of one.
fn mean_around(values: &[f32], middle: usize, reach: usize) -> f32 {
    let near = &values[middle.saturating_sub(reach)..values.len().min(middle + reach + 1)];
    near.iter().sum::<f32>() / near.len() as f32
}

impl TemplateFeatures {
    /// `hits` stand best first. `states` holds the probabilities of helix and of strand that were
    /// predicted without them.
    pub fn new(hits: &[TemplateHit], states: &[[f32; 2]]) -> Self {
        let mut features = Self {
            pairs: Matrix::zeros(0, PAIR_FEATURES),
            positions: Vec::new(),
            hits: Vec::new(),
            carried: Vec::new(),
            bridges: Matrix::zeros(0, BRIDGE_FEATURES),
        };
        // By position, the number of better hits and the strength of the best.
        let mut better = vec![(0.0, 0.0); states.len()];
        for hit in hits {
            let (first, carried) = (features.positions.len(), Vec::from_iter(hit.bridges()));
            features.pairs.values.extend(of_pairs(hit, &carried, states, &better).values);
            features.bridges.values.extend(of_bridges(hit, &carried).values);
            features.positions.extend(hit.pairs.iter().map(|pair| pair[0]));
            features.hits.push(first..features.positions.len());
            features.carried.extend(carried.into_iter().map(|bridge| Bridge {
                i: first + bridge.i,
                j: first + bridge.j,
                ..bridge
            }));
            for (count, best) in &mut better[hit.range()] {
                (*count, *best) = (*count + 1.0, strength(hit).max(*best));
            }
        }
        features
    }
}

fn of_pairs(
    hit: &TemplateHit,
    carried: &[Bridge],
    states: &[[f32; 2]],
    better: &[(f32, f32)],
) -> Matrix {
    let (pairs, letters, count) = (&hit.pairs, &hit.template.letters, hit.pairs.len());
    let identical = Vec::from_iter(hit.likeness.iter().map(|pair| f32::from(pair.0)));
    let similar = Vec::from_iter(hit.likeness.iter().map(|pair| f32::from(pair.1) / 3.0));
    let agreeing = Vec::from_iter(pairs.iter().map(|&[position, in_template]| {
        3.0 * (threading::parts(letters[in_template]).1.probability(states[position]) - 0.5)
    }));
    // By pair, the residues that the query and the template have before it and the other lacks.
    let mut gaps = vec![[0.0; 2]; count + 1];
    for (gap, two) in gaps[1..].iter_mut().zip(pairs.windows(2)) {
        *gap = [0, 1].map(|side| ((two[1][side] - two[0][side] - 1) as f32).min(9.0).sqrt());
    }
    let gapped = Vec::from_iter(gaps.iter().map(|gap| f32::from(gap[0] + gap[1] > 0.0)));
    let (mut in_template, mut in_query) = (vec![0.0; letters.len()], vec![[0.0; 2]; count]);
    for end in hit.template.bridges().flat_map(|bridge| [bridge.i, bridge.j]) {
        in_template[end] += 1.0;
    }
    for bridge in carried {
        for end in [bridge.i, bridge.j] {
            in_query[end][bridge.orientation as usize] += 1.0;
        }
    }
    let identity = mean_around(&identical, 0, count);
    let of_hit = [
        saturated(strength(hit), 4.0),
        saturated(strength(hit), 10.0),
        saturated(strength(hit), 40.0),
        saturated(identity, 0.25),
        2.5 * identity - 1.0,
        saturated(count as f32, 60.0),
        2.0 * count as f32 / letters.len() as f32 - 1.0,
        mean_around(&agreeing, 0, count),
        10.0 * mean_around(&gapped, 0, count),
    ];
    let row = |index: usize| {
        let [position, own] = pairs[index];
        let ((amino_acid, state), (rank, best)) =
            (threading::parts(letters[own]), better[position]);
        let of_residue = [
            in_template[own],
            f32::from(amino_acid == code(b'G')),
            f32::from(amino_acid == code(b'P')),
            saturated(index.min(count - 1 - index) as f32, 4.0),
            saturated(own.min(letters.len() - 1 - own) as f32, 4.0),
            f32::from(rank == 0.0),
            saturated(rank, 2.0),
            2.0 * strength(hit) / strength(hit).max(best).max(1.0) - 1.0,
            6.0 * mean_around(&gapped, index, 4),
            10.0 * mean_around(&gapped, index, 12),
        ];
        let around = [&identical, &similar, &agreeing]
            .map(|values| [0, 3, 10].map(|reach| 1.5 * mean_around(values, index, reach)));
        itertools::chain!(
            State::ALL.map(|other| 2.0 * f32::from(other == state)),
            in_query[index],
            gaps[index],
            gaps[index + 1],
            of_hit,
            of_residue,
            around.into_iter().flatten(),
        )
    };
    Matrix::padded(PAIR_FEATURES, (0..count).map(row))
}

fn of_bridges(hit: &TemplateHit, carried: &[Bridge]) -> Matrix {
    let row = |bridge: &Bridge| {
        let [first, second] = [bridge.i, bridge.j].map(|end| hit.pairs[end]);
        let [in_query, in_template] = [0, 1].map(|side| second[side] - first[side]);
        let is_near =
            |other: &&Bridge| other.i.abs_diff(bridge.i).max(other.j.abs_diff(bridge.j)) <= 3;
        let start = carried.partition_point(|other| other.i + 3 < bridge.i);
        let near = carried[start..].iter().take(16).filter(is_near);
        let before = near.clone().filter(|other| other.i < bridge.i).count() as f32;
        [
            2.0 * f32::from(bridge.orientation as u8) - 1.0,
            2.0 * f32::from(in_query == in_template) - 1.0,
            saturated(in_query.abs_diff(in_template) as f32, 4.0),
            saturated(in_query as f32, 20.0),
            saturated(before, 1.0),
            saturated(near.filter(|other| other.i > bridge.i).count() as f32, 1.0),
        ]
    };
    Matrix::padded(BRIDGE_FEATURES, carried.iter().map(row))
}
