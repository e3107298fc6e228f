//! Runs a network, and for training records its steps and sends gradients back through them.

use std::cell::RefCell;
use std::ops::Deref;
use std::rc::Rc;

use fastrand::Rng;

use super::matrix::{add_scaled, dot};
use super::product::{Rows, add_product, add_transposed_product};
use super::{Gather, Layer, Matrix, Parameters, Taps};
use crate::runtime::Vectors;

/// Keeps a row of zeros from being divided by zero.
const LEAST_MEAN_SQUARE: f32 = 1e-5;

/// The step that made a value, or `None` if no gradient is wanted for it.
type Origin = Option<usize>;

enum Step {
    Layer { from: Origin, input: Rc<Matrix>, layer: Layer, taps: Option<Rc<Taps>> },
    Relu { from: Origin, output: Rc<Matrix> },
    RmsNorm { from: Origin, output: Rc<Matrix>, scales: Vec<f32> },
    Sum([Origin; 2]),
    Product([(Origin, Rc<Matrix>); 2]),
    Gathered { onto: Origin, from: Origin, source_rows: usize, gather: Rc<Gather> },
}

pub struct Tape<'a> {
    parameters: &'a Parameters,
    vectors: Vectors,
    steps: Option<RefCell<Vec<Step>>>,
    /// The share of numbers that [`Value::dropout`] drops, and the draws that choose them.
    dropout: Option<(f32, RefCell<Rng>)>,
}

/// A matrix that was computed on a tape. Methods that take `self` reuse its memory if they can.
#[derive(Clone)]
pub struct Value<'a> {
    tape: &'a Tape<'a>,
    matrix: Rc<Matrix>,
    origin: Origin,
}

impl Deref for Value<'_> {
    type Target = Matrix;

    fn deref(&self) -> &Matrix {
        &self.matrix
    }
}

impl<'a> Tape<'a> {
    /// A tape that keeps nothing, for predicting.
    pub fn inference(parameters: &'a Parameters, vectors: Vectors) -> Self {
        Self { parameters, vectors, steps: None, dropout: None }
    }

    pub fn recording(parameters: &'a Parameters, vectors: Vectors) -> Self {
        Self { parameters, vectors, steps: Some(RefCell::default()), dropout: None }
    }

    pub fn with_dropout(self, share: f32, seed: u64) -> Self {
        Self { dropout: (share > 0.0).then(|| (share, RefCell::new(Rng::with_seed(seed)))), ..self }
    }

    pub fn constant(&'a self, matrix: Matrix) -> Value<'a> {
        Value { tape: self, matrix: Rc::new(matrix), origin: None }
    }

    /// A layer's weights as a table of learned rows.
    pub fn table(&'a self, layer: Layer) -> Value<'a> {
        let mut identity = Matrix::zeros(layer.inputs, layer.inputs);
        identity.iter_mut().enumerate().for_each(|(index, row)| row[index] = 1.0);
        self.constant(identity).linear(layer)
    }

    fn record(&'a self, matrix: Matrix, step: impl FnOnce(&Rc<Matrix>) -> Step) -> Value<'a> {
        let matrix = Rc::new(matrix);
        let origin = self.steps.as_ref().map(|steps| {
            steps.borrow_mut().push(step(&matrix));
            steps.borrow().len() - 1
        });
        Value { tape: self, matrix, origin }
    }

    /// Adds a loss's gradient to `gradient`, given its gradients at some values. `reversed` is
    /// [`Parameters::reversed`].
    pub fn backward(
        &self,
        gradients: Vec<(Value, Matrix)>,
        reversed: &[f32],
        parameter_gradient: &mut [f32],
    ) {
        let steps = self.steps.as_ref().map(RefCell::take).unwrap_or_default();
        let mut pending = Gradients(vec![None; steps.len()]);
        for (value, gradient) in gradients {
            pending.add(value.origin, gradient);
        }
        for (index, step) in steps.into_iter().enumerate().rev() {
            let Some(mut gradient) = pending.0[index].take() else { continue };
            match step {
                Step::Layer { from, input, layer, taps } => {
                    let (weights, taps) = (layer.weights(), taps.as_deref());
                    gradient.iter().for_each(|row| {
                        add_scaled(&mut parameter_gradient[layer.biases()], 1.0, row)
                    });
                    let (sum, left) =
                        (&mut parameter_gradient[weights.clone()], Rows::of(&input, taps));
                    add_transposed_product(
                        self.vectors,
                        sum,
                        left,
                        &gradient.values,
                        layer.outputs,
                    );
                    if let Some(sum) = pending.at(from, input.rows(), layer.inputs) {
                        let (left, right) = (Rows::of(&gradient, taps), &reversed[weights]);
                        add_product(self.vectors, &mut sum.values, left, right, layer.inputs);
                    }
                }
                Step::Relu { from, output } => {
                    for (gradient, &output) in gradient.values.iter_mut().zip(&output.values) {
                        *gradient = if output > 0.0 { *gradient } else { 0.0 };
                    }
                    pending.add(from, gradient);
                }
                Step::RmsNorm { from, output, scales } => {
                    for ((gradient, output), scale) in
                        gradient.iter_mut().zip(output.iter()).zip(scales)
                    {
                        let along = dot(gradient, output) / output.len() as f32;
                        for (gradient, output) in gradient.iter_mut().zip(output) {
                            *gradient = scale * (*gradient - along * output);
                        }
                    }
                    pending.add(from, gradient);
                }
                Step::Sum([one, other]) => {
                    pending.add(one, gradient.clone());
                    pending.add(other, gradient);
                }
                Step::Product([(one, first), (other, second)]) => {
                    if other.is_some() {
                        pending.add(other, multiplied(gradient.clone(), &first));
                    }
                    pending.add(one, multiplied(gradient, &second));
                }
                Step::Gathered { onto, from, source_rows, gather } => {
                    if let Some(sum) = pending.at(from, source_rows, gradient.columns) {
                        gather.scatter_add(sum, &gradient);
                    }
                    pending.add(onto, gradient);
                }
            }
        }
    }
}

/// The gradient of the loss at each step's result, as far as it has been summed.
struct Gradients(Vec<Option<Matrix>>);

impl Gradients {
    fn add(&mut self, origin: Origin, gradient: Matrix) {
        match origin.map(|origin| &mut self.0[origin]) {
            Some(Some(sum)) => add_scaled(&mut sum.values, 1.0, &gradient.values),
            Some(empty) => *empty = Some(gradient),
            None => {}
        }
    }

    fn at(&mut self, origin: Origin, rows: usize, columns: usize) -> Option<&mut Matrix> {
        Some(self.0[origin?].get_or_insert_with(|| Matrix::zeros(rows, columns)))
    }
}

fn multiplied(mut product: Matrix, factor: &Matrix) -> Matrix {
    product.values.iter_mut().zip(&factor.values).for_each(|(product, factor)| *product *= factor);
    product
}

impl<'a> Value<'a> {
    /// Whether gradients can be sent back through it.
    pub fn is_recorded(&self) -> bool {
        self.origin.is_some()
    }

    /// Features from outside, on the same tape.
    pub fn constant(&self, features: Matrix) -> Self {
        self.tape.constant(features)
    }

    /// A [table](Tape::table) on the same tape.
    pub fn table(&self, layer: Layer) -> Self {
        self.tape.table(layer)
    }

    pub fn linear(&self, layer: Layer) -> Self {
        self.apply(layer, None)
    }

    pub fn convolved(&self, layer: Layer, taps: &Rc<Taps>) -> Self {
        self.apply(layer, Some(taps))
    }

    fn apply(&self, layer: Layer, taps: Option<&Rc<Taps>>) -> Self {
        let (Tape { parameters, vectors, .. }, columns) = (self.tape, layer.outputs);
        let mut values = parameters.values[layer.biases()].repeat(self.rows());
        let left = Rows::of(self, taps.map(Rc::as_ref));
        add_product(*vectors, &mut values, left, &parameters.values[layer.weights()], columns);
        self.tape.record(Matrix { columns, values }, |_| Step::Layer {
            from: self.origin,
            input: self.matrix.clone(),
            layer,
            taps: taps.cloned(),
        })
    }

    /// Finishes a layer whose weights were applied elsewhere. No gradient comes back through it.
    pub fn with_biases(self, layer: Layer) -> Self {
        let mut matrix = Rc::unwrap_or_clone(self.matrix);
        matrix
            .iter_mut()
            .for_each(|row| add_scaled(row, 1.0, &self.tape.parameters.values[layer.biases()]));
        self.tape.constant(matrix)
    }

    /// Negative numbers become zero.
    pub fn relu(self) -> Self {
        let mut matrix = Rc::unwrap_or_clone(self.matrix);
        matrix.values.iter_mut().for_each(|value| *value = if *value > 0.0 { *value } else { 0.0 });
        self.tape.record(matrix, |output| Step::Relu { from: self.origin, output: output.clone() })
    }

    /// Each row scaled to a mean square of 1.
    pub fn rms_norm(&self) -> Self {
        let scale =
            |row: &[f32]| (dot(row, row) / row.len() as f32 + LEAST_MEAN_SQUARE).sqrt().recip();
        let scales: Vec<f32> = self.iter().map(scale).collect();
        let mut values = Vec::with_capacity(self.values.len());
        for (row, scale) in self.iter().zip(&scales) {
            values.extend(row.iter().map(|value| value * scale));
        }
        self.tape.record(Matrix { columns: self.columns, values }, |output| Step::RmsNorm {
            from: self.origin,
            output: output.clone(),
            scales,
        })
    }

    pub fn plus(self, other: &Self) -> Self {
        assert_eq!((self.columns, self.rows()), (other.columns, other.rows()));
        let mut sum = Rc::unwrap_or_clone(self.matrix);
        add_scaled(&mut sum.values, 1.0, &other.values);
        self.tape.record(sum, |_| Step::Sum([self.origin, other.origin]))
    }

    /// In training, some numbers become zero and the rest grow to make up for them, so that the
    /// network cannot learn chains by heart.
    pub fn dropout(self) -> Self {
        let Some((share, rng)) = &self.tape.dropout else { return self };
        let (mut draws, dropped) = (vec![0; self.values.len()], (256.0 * share) as u8);
        rng.borrow_mut().fill(&mut draws);
        let gain = 256.0 / (256.0 - f32::from(dropped));
        let values = draws.iter().map(|&draw| if draw < dropped { 0.0 } else { gain }).collect();
        self.times(&self.constant(Matrix { columns: self.columns, values }))
    }

    /// Number by number.
    pub fn times(&self, other: &Self) -> Self {
        self.tape.record(multiplied(Matrix::clone(self), other), |_| {
            Step::Product([self, other].map(|factor| (factor.origin, factor.matrix.clone())))
        })
    }

    pub fn gathered(&self, gather: &Rc<Gather>) -> Self {
        self.constant(Matrix::zeros(gather.rows, self.columns)).plus_gathered(self, gather)
    }

    pub fn plus_gathered(self, source: &Self, gather: &Rc<Gather>) -> Self {
        let mut sum = Rc::unwrap_or_clone(self.matrix);
        gather.add(&mut sum, source);
        self.tape.record(sum, |_| Step::Gathered {
            onto: self.origin,
            from: source.origin,
            source_rows: source.rows(),
            gather: gather.clone(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::nn::Role;

    #[test]
    fn gradients_match_finite_differences() {
        let (mut parameters, mut rng) = (Parameters::default(), fastrand::Rng::with_seed(1));
        let table = parameters.linear("table", Role::Input, [8, 16]);
        let wide = parameters.convolution("wide", Role::Hidden, [3, 16, 32]);
        let back = parameters.linear("back", Role::Hidden, [32, 16]);
        parameters.randomise(&mut rng);
        let gradient = Matrix { columns: 16, values: (0..32).map(|_| rng.f32() - 0.5).collect() };
        let loss = |parameters: &Parameters, parameter_gradient: &mut [f32]| {
            let tape = Tape::recording(parameters, Vectors::widest());
            let start = tape.table(table);
            let inner = start.rms_norm().convolved(wide, &Taps::along(8, 3, 2)).relu();
            let end = inner.linear(back).plus(&start).times(&start);
            let pooled = end.gathered(&Gather::means([0..5, 3..8].into_iter()));
            let end = pooled.plus_gathered(&start, &Gather::copies([7, 7].into_iter()));
            let loss = dot(&end.values, &gradient.values);
            tape.backward(
                vec![(end, gradient.clone())],
                &parameters.reversed(),
                parameter_gradient,
            );
            loss
        };
        let mut parameter_gradient = vec![0.0; parameters.values.len()];
        loss(&parameters, &mut parameter_gradient);
        let wrong = (0..parameter_gradient.len()).step_by(7).filter(|&index| {
            let [low, high] = [-1e-3, 1e-3].map(|step| {
                let mut moved = parameters.clone();
                moved.values[index] += step;
                loss(&moved, &mut parameter_gradient.clone())
            });
            ((high - low) / 2e-3 - parameter_gradient[index]).abs() > 1e-3
        });
        assert!(parameter_gradient.iter().filter(|gradient| gradient.abs() > 0.01).count() > 200);
        assert_eq!(Vec::from_iter(wrong), [0; 0]);
    }
}
