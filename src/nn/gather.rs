//! Which rows feed which.

use std::rc::Rc;

use super::Matrix;
use super::matrix::add_scaled;

/// The neighbours that a convolution reads for each row.
///
/// They must be symmetric: if a row's first tap is another row, the other's last tap is that row.
pub struct Taps {
    count: usize,
    neighbours: Vec<u32>,
}

const ABSENT: u32 = u32::MAX;

impl Taps {
    pub fn new(count: usize, neighbours: impl Iterator<Item = Option<usize>>) -> Rc<Self> {
        let mut rows = Vec::new();
        neighbours.for_each(|row| rows.push(row.map_or(ABSENT, |row| row as u32)));
        Rc::new(Self { count, neighbours: rows })
    }

    /// An odd number of taps along a line, centred on each row and `spacing` apart.
    pub fn along(rows: usize, count: usize, spacing: usize) -> Rc<Self> {
        let neighbour = move |row: usize, tap: usize| {
            (row + tap * spacing).checked_sub(count / 2 * spacing).filter(|&other| other < rows)
        };
        Self::new(count, (0..rows).flat_map(|row| (0..count).map(move |tap| neighbour(row, tap))))
    }

    /// Three taps along each of some ranges, which follow one another from row 0.
    pub fn within(ranges: &[std::ops::Range<usize>], spacing: usize) -> Rc<Self> {
        let neighbours = ranges.iter().flat_map(|range| {
            let taps =
                range.clone().flat_map(move |row| [row.wrapping_sub(spacing), row, row + spacing]);
            taps.map(|row| range.contains(&row).then_some(row))
        });
        Self::new(3, neighbours)
    }

    pub(super) fn count(&self) -> usize {
        self.count
    }

    #[inline(always)]
    pub(super) fn neighbour(&self, row: usize, tap: usize) -> Option<usize> {
        let neighbour = self.neighbours[row * self.count + tap];
        (neighbour != ABSENT).then_some(neighbour as usize)
    }
}

/// Makes rows as weighted sums of other rows, which serves both to copy and to pool.
pub struct Gather {
    pub(super) rows: usize,
    /// To, from and weight.
    terms: Vec<(u32, u32, f32)>,
}

impl Gather {
    /// Each term is the row made, the row read and its weight.
    pub fn new(rows: usize, terms: impl Iterator<Item = (usize, usize, f32)>) -> Rc<Self> {
        let terms = terms.map(|(to, from, weight)| (to as u32, from as u32, weight)).collect();
        Rc::new(Self { rows, terms })
    }

    /// Each row is a copy of the one named.
    pub fn copies(sources: impl ExactSizeIterator<Item = usize>) -> Rc<Self> {
        Self::new(sources.len(), sources.enumerate().map(|(to, from)| (to, from, 1.0)))
    }

    /// Each row is the mean of a range.
    pub fn means(ranges: impl ExactSizeIterator<Item = std::ops::Range<usize>>) -> Rc<Self> {
        let rows = ranges.len();
        let terms = ranges.enumerate().flat_map(|(to, range)| {
            let weight = (range.len() as f32).recip();
            range.map(move |from| (to, from, weight))
        });
        Self::new(rows, terms)
    }

    pub(super) fn add(&self, sum: &mut Matrix, source: &Matrix) {
        for &(to, from, weight) in &self.terms {
            add_scaled(&mut sum[to as usize], weight, &source[from as usize]);
        }
    }

    pub(super) fn scatter_add(&self, source: &mut Matrix, sum: &Matrix) {
        for &(to, from, weight) in &self.terms {
            add_scaled(&mut source[from as usize], weight, &sum[to as usize]);
        }
    }
}
