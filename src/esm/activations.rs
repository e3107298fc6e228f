//! The non-linear steps, written so that the compiler turns them into vectors.

use fearless_simd::dispatch;

use crate::nn::{LANES, Matrix, dot, exp};
use crate::runtime::Vectors;

const NORM_EPSILON: f32 = 1e-5;

/// x Φ(x), by formula 26.2.17 of Abramowitz and Stegun.
pub(super) fn gelu(vectors: Vectors, values: &mut [f32]) {
    dispatch!(vectors.level, _ => for x in values {
        let t = (1.0 + 0.231_641_9 * x.abs()).recip();
        let series = t * (0.319_381_53 + t * (-0.356_563_78 + t * (1.781_477_9 + t * (-1.821_255_9 + t * 1.330_274_5))));
        let tail = 0.398_942_3 * exp(-0.5 * *x * *x) * series;
        *x *= if *x > 0.0 { 1.0 - tail } else { tail };
    });
}

/// Turns the first `count` scores of each row into weights that sum to 1, and the rest into next
/// to nothing.
pub(super) fn softmax(vectors: Vectors, rows: &mut Matrix, count: usize) {
    dispatch!(vectors.level, _ => for row in rows.iter_mut() {
        row[count..].fill(f32::MIN);
        let (mut highest, mut sums) = ([f32::MIN; LANES], [0.0; LANES]);
        for scores in row.as_chunks::<LANES>().0 {
            for lane in 0..LANES {
                highest[lane] = if scores[lane] > highest[lane] { scores[lane] } else { highest[lane] };
            }
        }
        let highest = highest.into_iter().fold(f32::MIN, |most, value| if value > most { value } else { most });
        for score in &mut *row {
            *score = exp(*score - highest);
        }
        for weights in row.as_chunks::<LANES>().0 {
            for lane in 0..LANES {
                sums[lane] += weights[lane];
            }
        }
        let scale = sums.iter().sum::<f32>().recip();
        for weight in row {
            *weight *= scale;
        }
    });
}

/// Each row with mean 0 and variance 1, then scaled and shifted.
pub(super) fn layer_norm(rows: &[f32], gains: &[f32], biases: &[f32]) -> Matrix {
    let (mut rows, ones) =
        (Matrix { columns: gains.len(), values: rows.to_vec() }, vec![1.0; gains.len()]);
    for row in rows.iter_mut() {
        let mean = dot(row, &ones) / row.len() as f32;
        for value in row.iter_mut() {
            *value -= mean;
        }
        let scale = (dot(row, row) / row.len() as f32 + NORM_EPSILON).sqrt().recip();
        for (value, (gain, bias)) in row.iter_mut().zip(gains.iter().zip(biases)) {
            *value = *value * scale * gain + bias;
        }
    }
    rows
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_approximations_are_close() {
        assert!(
            (0..400).map(|step| step as f32 / -10.0).all(|x| (exp(x) / x.exp() - 1.0).abs() < 6e-6)
        );
        let mut values = [-20.0, -1.0, 0.0, 2.0];
        gelu(Vectors::widest(), &mut values);
        let mut both = values.iter().zip([0.0, -0.158_655_25, 0.0, 1.954_5]);
        assert!(both.all(|(value, exact)| (value - exact).abs() < 2e-6));
    }
}
