//! Steps downhill: Muon (Jordan et al. 2024) for hidden layers, and Adam for the rest.

use rayon::prelude::*;

use super::matrix::{add_scaled, dot};
use super::product::{Rows, add_product, add_transposed_product};
use super::{Layer, Matrix, Parameters, Role};
use crate::runtime::Vectors;

const MOMENTUM: f32 = 0.9;
const SQUARE_MOMENTUM: f32 = 0.98;
/// Each step shrinks hidden weights by this times the rate.
const WEIGHT_DECAY: f32 = 0.1;
/// Muon's steps get the root mean square that Adam's usually have, so both take one rate.
const STEP_SIZE: f32 = 0.2;
/// An odd polynomial that, applied five times, takes singular values to near 1.
const NEWTON_SCHULZ: [f32; 3] = [3.4445, -4.775, 2.0315];

pub struct Optimiser {
    vectors: Vectors,
    steps: i32,
    /// By layer, running means of the gradient and of its square.
    means: Vec<[Vec<f32>; 2]>,
}

impl Optimiser {
    pub fn new(parameters: &Parameters, vectors: Vectors) -> Self {
        let zeros = |(_, layer): &(String, Layer)| [(); 2].map(|()| vec![0.0; layer.range().len()]);
        Self { vectors, steps: 0, means: parameters.layers.iter().map(zeros).collect() }
    }

    /// Layers that the loss did not reach stay as they are.
    pub fn step(&mut self, parameters: &mut Parameters, parameter_gradient: &[f32], rate: f32) {
        self.steps += 1;
        let warmed = [MOMENTUM, SQUARE_MOMENTUM].map(|momentum| 1.0 - momentum.powi(self.steps));
        let mut rest = &mut parameters.values[..];
        let layers =
            parameters.layers.iter().zip(&mut self.means).filter_map(|((_, layer), means)| {
                Some((layer, rest.split_off_mut(..layer.range().len())?, means))
            });
        Vec::from_iter(layers).into_par_iter().for_each(|(layer, values, [means, squares])| {
            let parameter_gradient = &parameter_gradient[layer.range()];
            if parameter_gradient.iter().all(|&gradient| gradient == 0.0) {
                return;
            }
            let towards = |mean: f32, new: f32, momentum: f32| new + momentum * (mean - new);
            for (mean, &gradient) in means.iter_mut().zip(parameter_gradient) {
                // Numbers that fade to subnormal would slow every later step.
                *mean = if mean.abs() < 1e-20 && gradient == 0.0 {
                    0.0
                } else {
                    towards(*mean, gradient, MOMENTUM)
                };
            }
            let is_hidden = matches!(layer.role, Role::Hidden | Role::Residual);
            let hidden = if is_hidden { layer.weights().len() } else { 0 };
            if is_hidden {
                let ahead = means[..hidden].iter().zip(parameter_gradient);
                let ahead =
                    ahead.map(|(&mean, &gradient)| towards(mean, gradient, MOMENTUM)).collect();
                let step =
                    orthogonal(Matrix { columns: layer.outputs, values: ahead }, self.vectors);
                let size = STEP_SIZE * (step.rows().max(step.columns) as f32).sqrt();
                for (value, step) in values.iter_mut().zip(step.values) {
                    *value -= rate * (size * step + WEIGHT_DECAY * *value);
                }
            }
            for index in hidden..values.len() {
                let square = parameter_gradient[index].powi(2) + 1e-12;
                squares[index] = towards(squares[index], square, SQUARE_MOMENTUM);
                values[index] -=
                    rate * means[index] / warmed[0] / (squares[index] / warmed[1]).sqrt();
            }
        });
    }
}

/// The matrix with the same singular vectors, and singular values near 1.
fn orthogonal(mut matrix: Matrix, vectors: Vectors) -> Matrix {
    let columns = matrix.columns;
    if matrix.rows() < columns {
        return orthogonal(matrix.transposed(), vectors).transposed();
    }
    let scale = (dot(&matrix.values, &matrix.values).sqrt() + 1e-12).recip();
    matrix.values.iter_mut().for_each(|value| *value *= scale);
    let [linear, cubic, quintic] = NEWTON_SCHULZ;
    for _ in 0..5 {
        let [mut gram, mut factor] = [(); 2].map(|()| Matrix::zeros(columns, columns));
        let left = Rows::of(&matrix, None);
        add_transposed_product(vectors, &mut gram.values, left, &matrix.values, columns);
        add_product(vectors, &mut factor.values, Rows::of(&gram, None), &gram.values, columns);
        factor.values.iter_mut().for_each(|value| *value *= quintic);
        add_scaled(&mut factor.values, cubic, &gram.values);
        factor.iter_mut().enumerate().for_each(|(index, row)| row[index] += linear);
        let mut next = Matrix::zeros(matrix.rows(), columns);
        add_product(vectors, &mut next.values, left, &factor.values, columns);
        matrix = next;
    }
    matrix
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unequal_singular_values_end_near_one() {
        let mut matrix = Matrix::zeros(16, 32);
        (0..16).for_each(|row| matrix[row][2 * row] = -(1.0 + row as f32));
        let matrix = orthogonal(matrix, Vectors::widest());
        assert!((0..16).all(|row| (0.6..1.25).contains(&-matrix[row][2 * row])), "{matrix:?}");
    }
}
