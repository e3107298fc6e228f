//! Rows of numbers.

use std::ops::{Index, IndexMut};
use std::slice::{ChunksExact, ChunksExactMut};

/// Indexing gives a row.
#[derive(Clone, Debug, PartialEq)]
pub struct Matrix {
    pub columns: usize,
    pub values: Vec<f32>,
}

impl Matrix {
    pub fn zeros(rows: usize, columns: usize) -> Self {
        Self { columns, values: vec![0.0; rows * columns] }
    }

    /// Each row starts with the numbers given, and zeros fill the rest.
    pub fn padded<Row: IntoIterator<Item = f32>>(
        columns: usize,
        rows: impl IntoIterator<Item = Row>,
    ) -> Self {
        let rows = rows.into_iter();
        let mut values = Vec::with_capacity(rows.size_hint().0 * columns);
        for row in rows {
            let end = values.len() + columns;
            row.into_iter().for_each(|value| values.push(value));
            assert!(values.len() <= end, "a row has more than {columns} numbers");
            values.resize(end, 0.0);
        }
        Self { columns, values }
    }

    pub fn rows(&self) -> usize {
        self.values.len() / self.columns
    }

    pub fn iter(&self) -> ChunksExact<'_, f32> {
        self.values.chunks_exact(self.columns)
    }

    pub fn iter_mut(&mut self) -> ChunksExactMut<'_, f32> {
        self.values.chunks_exact_mut(self.columns)
    }

    pub fn transposed(&self) -> Self {
        let mut transposed = Self::zeros(self.columns, self.rows());
        transpose(&self.values, self.columns, &mut transposed.values);
        transposed
    }
}

impl Index<usize> for Matrix {
    type Output = [f32];

    fn index(&self, row: usize) -> &[f32] {
        &self.values[row * self.columns..][..self.columns]
    }
}

impl IndexMut<usize> for Matrix {
    fn index_mut(&mut self, row: usize) -> &mut [f32] {
        &mut self.values[row * self.columns..][..self.columns]
    }
}

pub(super) fn transpose(values: &[f32], columns: usize, into: &mut [f32]) {
    for (column, into) in into.chunks_exact_mut(values.len() / columns).enumerate() {
        into.iter_mut().zip(values.chunks_exact(columns)).for_each(|(to, row)| *to = row[column]);
    }
}

#[inline]
pub fn add_scaled(sum: &mut [f32], scale: f32, values: &[f32]) {
    sum.iter_mut().zip(values).for_each(|(sum, value)| *sum += scale * value);
}

/// For lengths that are multiples of eight, whose running sums the compiler turns into vectors.
#[inline]
pub fn dot(one: &[f32], other: &[f32]) -> f32 {
    let mut sums = [0.0; 8];
    for (one, other) in one.as_chunks::<8>().0.iter().zip(other.as_chunks::<8>().0) {
        (0..8).for_each(|lane| sums[lane] += one[lane] * other[lane]);
    }
    sums.iter().sum()
}
