//! RAND, the paper's baseline.

use fastrand::Rng;

use crate::protein::{Bridge, Orientation, Pairing};

const STRANDS: usize = 4;
const STRAND_LENGTH: usize = 6;

/// Four strands of six residues, each antiparallel to the next, with every placement in which
/// they do not overlap equally likely. A short chain gets as many as fit.
pub(super) fn meander(length: usize, rng: &mut Rng) -> Pairing {
    let count = STRANDS.min(length / STRAND_LENGTH);
    let mut slots = std::collections::BTreeSet::new();
    while slots.len() < count {
        slots.insert(rng.usize(..length - count * (STRAND_LENGTH - 1)));
    }
    let starts =
        slots.into_iter().enumerate().map(|(before, slot)| slot + before * (STRAND_LENGTH - 1));
    let strands: Vec<_> = starts.map(|start| start..start + STRAND_LENGTH).collect();
    let facing = strands.windows(2).flat_map(|pair| pair[0].clone().zip(pair[1].clone().rev()));
    let bridges = facing.map(|(i, j)| Bridge::new(i, j, Orientation::Antiparallel)).collect();
    Pairing { strands, bridges }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strands_fill_a_chain_that_just_holds_them() {
        let mut rng = Rng::with_seed(1);
        let pairing = meander(24, &mut rng);
        assert_eq!(pairing.strands, [0..6, 6..12, 12..18, 18..24]);
        assert_eq!((pairing.bridges.len(), pairing.bridges[0].j), (18, 11));
        assert_eq!(meander(5, &mut rng), Pairing::default());
    }
}
