//! What homologs say: which residues each position takes, and which positions change together.

use crate::nn::{LANES, Matrix, dot};
use crate::protein::amino_acid::{COUNT, HYDROPHOBICITY, LETTERS, MOLECULAR_WEIGHT, UNKNOWN};
use crate::protein::position_based_weights;

/// The correlation of each trait.
pub(super) const PAIR_FEATURES: usize = 4;
const RESIDUE_FEATURES: usize = COUNT + 6;
/// More add little, and the embedded models never saw more than 150.
const MOST_HOMOLOGS: usize = 255;
/// Correlations among this many effective sequences count half.
const HALF_TRUSTED_DEPTH: f32 = 20.0;

/// A summary of a sequence's homologs.
#[derive(Clone, Debug)]
pub struct Profile {
    /// The codes of those that count, along the sequence.
    pub(super) homologs: Vec<Vec<u8>>,
    columns: Matrix,
    /// By trait and position, how each member deviates, scaled so that products are correlations.
    deviations: [Matrix; PAIR_FEATURES],
}

/// Whether a residue differs from the sequence's own, and its hydrophobicity, size and charge.
fn traits(code: u8, in_query: u8) -> [f32; PAIR_FEATURES] {
    let index = usize::from(code);
    let charge = match LETTERS.as_bytes()[index] {
        b'K' | b'R' => 1.0,
        b'D' | b'E' => -1.0,
        _ => 0.0,
    };
    let size = MOLECULAR_WEIGHT[index] as f32 / 30.0;
    [f32::from(code != in_query), HYDROPHOBICITY[index] as f32, size, charge]
}

impl Profile {
    /// Takes the codes of a sequence, and those of each homolog laid along it. Of a deep
    /// alignment it takes evenly spaced rows. There is no profile if no homolog differs.
    pub fn new<'a>(codes: &'a [u8], homologs: impl IntoIterator<Item = &'a [u8]>) -> Option<Self> {
        let differs = |homolog: &&[u8]| {
            homolog.iter().zip(codes).any(|(&code, &in_query)| code != in_query && code != UNKNOWN)
        };
        let homologs: Vec<&[u8]> = homologs.into_iter().filter(differs).collect();
        let kept = homologs.len().min(MOST_HOMOLOGS);
        let spaced = (0..kept).map(|index| homologs[index * homologs.len() / kept]);
        let members: Vec<&[u8]> = std::iter::once(codes).chain(spaced).collect();
        (kept > 0).then(|| Self::of_members(&members))
    }

    fn of_members(members: &[&[u8]]) -> Self {
        let (length, weights) =
            (members[0].len(), position_based_weights(members, 0..members[0].len()));
        let total: f64 = weights.iter().sum();
        let weights: Vec<f32> = weights.iter().map(|weight| (weight / total) as f32).collect();
        let mut columns = Matrix::zeros(length, RESIDUE_FEATURES);
        let mut deviations = [(); PAIR_FEATURES]
            .map(|()| Matrix::zeros(length, members.len().next_multiple_of(LANES)));
        for (position, &in_query) in members[0].iter().enumerate() {
            let present = members.iter().zip(&weights).enumerate().filter_map(
                |(index, (member, &weight))| {
                    (member[position] != UNKNOWN).then_some((index, member[position], weight))
                },
            );
            let (mut counts, mut squares) = ([0.0; COUNT], 0.0);
            for (_, code, weight) in present.clone() {
                counts[usize::from(code)] += weight;
                squares += weight * weight;
            }
            let covered: f32 = counts.iter().sum();
            if covered == 0.0 {
                continue;
            }
            let (frequencies, depth) =
                (counts.map(|count| count / covered), covered * covered / squares);
            let (changes, summary) = columns[position].split_at_mut(COUNT);
            for ((change, frequency), code) in changes.iter_mut().zip(frequencies).zip(0..) {
                *change = 3.0 * (frequency - f32::from(code == in_query));
            }
            let entropy: f32 = frequencies.iter().filter(|&&p| p > 0.0).map(|p| -p * p.ln()).sum();
            let trust = depth / (depth + HALF_TRUSTED_DEPTH);
            let (gaps, relatives) = (2.0 * (1.0 - covered), 1.0 - 1.0 / depth);
            summary[..4].copy_from_slice(&[entropy, gaps, relatives, trust]);
            for (kind, deviations) in deviations.iter_mut().enumerate() {
                let values: [f32; COUNT] =
                    std::array::from_fn(|code| traits(code as u8, in_query)[kind]);
                let mean: f32 = values.iter().zip(frequencies).map(|(value, p)| value * p).sum();
                let variance: f32 = values
                    .iter()
                    .zip(frequencies)
                    .map(|(value, p)| (value - mean).powi(2) * p)
                    .sum();
                let scale = (trust / (variance + 0.02)).sqrt();
                for (index, code, weight) in present.clone() {
                    deviations[position][index] =
                        scale * weight.sqrt() * (values[usize::from(code)] - mean);
                }
                if let 1 | 2 = kind {
                    summary[3 + kind] = variance.sqrt();
                }
            }
        }
        Self {
            homologs: members[1..].iter().map(|member| member.to_vec()).collect(),
            columns,
            deviations,
        }
    }

    pub(super) fn residue_features(&self, position: usize) -> &[f32] {
        &self.columns[position]
    }

    pub(super) fn pair_features(&self, [i, j]: [usize; 2]) -> [f32; PAIR_FEATURES] {
        self.deviations.each_ref().map(|deviations| 8.0 * dot(&deviations[i], &deviations[j]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protein::amino_acid::code;

    fn profile(rows: &[&str]) -> Option<Profile> {
        let rows: Vec<Vec<u8>> = rows.iter().map(|row| row.bytes().map(code).collect()).collect();
        Profile::new(&rows[0], rows[1..].iter().map(Vec::as_slice))
    }

    #[test]
    fn charges_that_swap_together_are_anticorrelated() {
        let profile = profile(&["KAEVX", "EAKV-", "RADI-", "DARI-"]).unwrap();
        assert!(profile.pair_features([0, 2])[3] < -1.0);
        assert_eq!(profile.pair_features([0, 1]), [0.0; PAIR_FEATURES]);
        assert!(profile.residue_features(4).iter().all(|&feature| feature == 0.0));
    }

    #[test]
    fn copies_and_pieces_of_the_sequence_are_no_profile() {
        assert!(profile(&["KAEV", "KAEV", "-AE-"]).is_none());
    }
}
