//! The weights of a network, layer after layer in one array.

use std::ops::Range;

use super::matrix::transpose;

/// What a layer does, which decides how it starts and how it learns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It reads features of the input.
    Input,
    /// It reads features that are often absent, and starts at zero.
    Extra,
    /// It lies within the network.
    Hidden,
    /// It ends a branch that is added back, and starts at zero.
    Residual,
    /// It gives scores, and starts at zero.
    Output,
}

/// A row of weights for each tap and input, then a row of biases.
#[derive(Clone, Copy, Debug)]
pub struct Layer {
    start: usize,
    pub taps: usize,
    pub inputs: usize,
    pub outputs: usize,
    pub role: Role,
}

impl Layer {
    pub fn weights(&self) -> Range<usize> {
        self.start..self.start + self.taps * self.inputs * self.outputs
    }

    pub fn biases(&self) -> Range<usize> {
        self.weights().end..self.weights().end + self.outputs
    }

    pub fn range(&self) -> Range<usize> {
        self.start..self.biases().end
    }
}

#[derive(Clone, Default)]
pub struct Parameters {
    pub layers: Vec<(String, Layer)>,
    pub values: Vec<f32>,
}

impl Parameters {
    /// Adds a convolution, with all weights zero.
    pub fn convolution(
        &mut self,
        name: impl Into<String>,
        role: Role,
        [taps, inputs, outputs]: [usize; 3],
    ) -> Layer {
        let layer = Layer { start: self.values.len(), taps, inputs, outputs, role };
        self.values.resize(layer.range().end, 0.0);
        self.layers.push((name.into(), layer));
        layer
    }

    /// Adds a layer that reads each row alone.
    pub fn linear(
        &mut self,
        name: impl Into<String>,
        role: Role,
        [inputs, outputs]: [usize; 2],
    ) -> Layer {
        self.convolution(name, role, [1, inputs, outputs])
    }

    /// Draws the weights from which training starts, for the layers that have none yet.
    pub fn randomise(&mut self, rng: &mut fastrand::Rng) {
        for (_, layer) in &self.layers {
            let is_blank = self.values[layer.weights()].iter().all(|&weight| weight == 0.0);
            if is_blank && matches!(layer.role, Role::Input | Role::Hidden) {
                let limit = (3.0 / (layer.taps * layer.inputs) as f32).sqrt();
                self.values[layer.weights()].fill_with(|| limit * (2.0 * rng.f32() - 1.0));
            }
        }
    }

    /// The weights that carry gradients back: each tap transposed, and the taps in reverse.
    pub fn reversed(&self) -> Vec<f32> {
        let mut reversed = vec![0.0; self.values.len()];
        for (_, layer) in &self.layers {
            let size = layer.inputs * layer.outputs;
            let taps = self.values[layer.weights()].chunks_exact(size);
            for (tap, into) in taps.zip(reversed[layer.weights()].chunks_exact_mut(size).rev()) {
                transpose(tap, layer.outputs, into);
            }
        }
        reversed
    }
}
