//! Clusters amino acids by minimum description length (section 3.2 of the paper).

use std::sync::LazyLock;

use crate::grammar::rules::LetterClass;
use crate::protein::amino_acid::{COUNT, HYDROPHOBICITY, MOLECULAR_WEIGHT};

/// The z-scores of molecular weight and of hydrophobicity.
static PLANE: LazyLock<[[f64; COUNT]; 2]> = LazyLock::new(|| {
    [MOLECULAR_WEIGHT, HYDROPHOBICITY].map(|values| {
        let mean = values.iter().sum::<f64>() / COUNT as f64;
        let variance =
            values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / COUNT as f64;
        values.map(|value| (value - mean) / variance.sqrt())
    })
});

/// In bits, for a sample of m letters: -m Σ P(c) log(P(c) / |c|) + |C| log(m) / 2.
fn description_length(classes: &[LetterClass], sample_size: f64) -> f64 {
    let used = classes.iter().filter(|class| class.probability > 0.0);
    let a_letter: f64 = used
        .map(|class| -class.probability * (class.probability / class.letters.len() as f64).log2())
        .sum();
    sample_size * a_letter + classes.len() as f64 * sample_size.log2() / 2.0
}

/// The two classes whose centroids are nearest.
fn nearest_pair(classes: &[LetterClass]) -> Option<(usize, usize)> {
    let centroid = |class: &LetterClass| {
        PLANE.map(|axis| {
            class.letters.iter().map(|&code| axis[usize::from(code)]).sum::<f64>()
                / class.letters.len() as f64
        })
    };
    let centroids: Vec<[f64; 2]> = classes.iter().map(centroid).collect();
    let distance = |&(one, other): &(usize, usize)| {
        (0..2).map(|axis| (centroids[one][axis] - centroids[other][axis]).powi(2)).sum::<f64>()
    };
    let pairs = (0..classes.len()).flat_map(|other| (0..other).map(move |one| (one, other)));
    pairs.min_by(|one, other| distance(one).total_cmp(&distance(other)))
}

/// Merges the nearest two classes again and again, until that no longer shortens the description.
pub(super) fn merge(classes: &mut Vec<LetterClass>, sample_size: f64) {
    while let Some((one, other)) = nearest_pair(classes) {
        let mut merged = classes.clone();
        let absorbed = merged.remove(other);
        merged[one].probability += absorbed.probability;
        merged[one].letters.extend(absorbed.letters);
        merged[one].letters.sort_unstable();
        if description_length(&merged, sample_size) >= description_length(classes, sample_size) {
            return;
        }
        *classes = merged;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protein::amino_acid::code;

    fn classes(entries: &[(&str, f64)]) -> Vec<LetterClass> {
        let class = |&(letters, probability): &(&str, f64)| LetterClass {
            letters: letters.bytes().map(code).collect(),
            probability,
        };
        entries.iter().map(class).collect()
    }

    /// Sixteen letters: 2 I, 2 L, 4 V and 8 K. Each class costs log(16) / 2 = 2 bits.
    #[test]
    fn lengths_and_merges_follow_the_formula() {
        let singles = classes(&[("I", 0.125), ("K", 0.5), ("L", 0.125), ("V", 0.25)]);
        let with_il = classes(&[("IL", 0.25), ("K", 0.5), ("V", 0.25)]);
        let with_ilv = classes(&[("ILV", 0.5), ("K", 0.5)]);
        let length = |classes: &[LetterClass]| description_length(classes, 16.0);
        assert_eq!(length(&singles), 4.0 * 3.0 + 4.0 * 2.0 + 8.0 + 4.0 * 2.0);
        assert_eq!(length(&with_il), 34.0);
        assert!((length(&with_ilv) - (8.0 * 6_f64.log2() + 8.0 + 4.0)).abs() < 1e-12); // 32.68
        assert_eq!(length(&classes(&[("IKLV", 1.0)])), 34.0);

        let after = |sample_size| {
            let mut merged = singles.clone();
            merge(&mut merged, sample_size);
            merged
        };
        assert_eq!(after(16.0), with_ilv);
        // With 160 letters, V is told from I and L: merging costs 6.8 bits and saves 3.7.
        assert_eq!(after(160.0), with_il);
        assert_eq!(after(1.0), singles);
    }

    #[test]
    fn the_first_failure_ends_the_round() {
        let mut unequal = classes(&[("I", 0.5), ("L", 0.0), ("D", 0.25), ("E", 0.25)]);
        merge(&mut unequal, 100.0);
        assert_eq!(unequal.len(), 4, "D and E would merge, but I and L are nearer and do not");
    }
}
