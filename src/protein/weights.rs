//! Weights that make a family's near-copies count less.

use super::amino_acid::COUNT;

/// Position-based weights (Henikoff and Henikoff 1994). They sum to the number of members that
/// differ at these positions, so that copies of one sequence count once.
pub fn position_based_weights(
    members: &[&[u8]],
    positions: impl Iterator<Item = usize> + Clone,
) -> Vec<f64> {
    let mut weights = vec![0.0; members.len()];
    for position in positions.clone() {
        let mut counts = [0_usize; COUNT + 1];
        for member in members {
            counts[usize::from(member[position])] += 1;
        }
        let kinds = counts.iter().filter(|&&count| count > 0).count();
        for (weight, member) in weights.iter_mut().zip(members) {
            *weight += 1.0 / (kinds * counts[usize::from(member[position])]) as f64;
        }
    }
    let letters =
        |member: &&[u8]| Vec::from_iter(positions.clone().map(|position| member[position]));
    let distinct = members.iter().map(letters).collect::<rustc_hash::FxHashSet<_>>().len();
    let scale = distinct as f64 / weights.iter().sum::<f64>();
    weights.into_iter().map(|weight| weight * scale).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn copies_of_a_sequence_share_one_weight() {
        assert_eq!(position_based_weights(&[&[0, 1], &[0, 1], &[2, 3]], 0..2), [0.5, 0.5, 1.0]);
    }
}
