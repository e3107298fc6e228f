//! The cells that each stored state can reach. No other cell is computed or stored.

use std::ops::Range;

use super::graph::{Edge, Graph, Span};

/// A rectangle of a slice. Rows are lengths j - i, and columns are gaps k - j.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Region {
    pub rows: Range<usize>,
    pub columns: Range<usize>,
}

impl Region {
    pub fn padded_cells(&self, lanes: usize) -> usize {
        self.rows.len() * self.columns.len().next_multiple_of(lanes)
    }
}

/// Where a slice stands in the table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place {
    pub i: usize,
    pub d: usize,
}

impl Place {
    /// The slice that an edge reads from here.
    pub fn inner(self, edge: &Edge) -> Option<Self> {
        Some(Self { i: self.i + edge.shift[0], d: self.d.checked_sub(edge.letters())? })
    }

    /// The slice that reads this one through an edge.
    pub fn outer(self, edge: &Edge) -> Option<Self> {
        Some(Self { i: self.i.checked_sub(edge.shift[0])?, d: self.d + edge.letters() })
    }
}

#[derive(Clone, Copy)]
pub(super) struct Geometry<'a> {
    pub graph: &'a Graph,
    pub length: usize,
    /// Where the first track ends, if that is known.
    pub split: Option<usize>,
    /// Rows are padded to a multiple of this many cells: the widest vector of any rank.
    pub lanes: usize,
}

/// The values x ≤ `total` with x in `own` and `total` - x in `other`.
fn shares(total: usize, one: Span, other: Span) -> Range<usize> {
    one.least.max(total.saturating_sub(other.most))
        ..(one.most + 1).min((total + 1).saturating_sub(other.least))
}

fn overlap(one: &Range<usize>, other: &Range<usize>) -> Range<usize> {
    one.start.max(other.start)..one.end.min(other.end)
}

impl Geometry<'_> {
    /// The cells of a node's slice. An edge leads from each of their columns to a column of its
    /// target's region, but may lead from a row to one that cannot be completed.
    pub fn region(&self, node: usize, Place { i, d }: Place) -> Option<Region> {
        let node = &self.graph.nodes[node];
        let ([left, gap, right], [mut first, mut second]) = (node.outside, node.inside);
        if let Some(split) = self.split {
            first.most = first.most.min(split.checked_sub(i)?);
            second.most = second.most.min(self.length - split);
        }
        let region = Region {
            rows: shares(d, first, second),
            columns: shares(self.length.checked_sub(i + d)?, gap, right),
        };
        ((left.least..=left.most).contains(&i)
            && !region.rows.is_empty()
            && !region.columns.is_empty())
        .then_some(region)
    }

    /// The cells of a slice at which an edge can be taken and completed.
    pub fn region_of_edge(&self, edge: &Edge, place: Place) -> Option<Region> {
        let (outer, inner) =
            (self.region(edge.from, place)?, self.region(edge.to, place.inner(edge)?)?);
        let shift = edge.shift[0] + edge.shift[1];
        let rows = overlap(&outer.rows, &(inner.rows.start + shift..inner.rows.end + shift));
        (!rows.is_empty()).then_some(Region { rows, ..outer })
    }

    /// Whether taking an edge from a place involves another slice, which may be another rank's.
    pub fn carries_slice(&self, edge: &Edge, place: Place) -> bool {
        !self.graph.nodes[edge.to].is_separable && self.region_of_edge(edge, place).is_some()
    }

    /// The cells that a node's slice stores, padding included.
    pub fn cells(&self, node: usize, place: Place) -> usize {
        let stored = (!self.graph.nodes[node].is_separable).then(|| self.region(node, place));
        stored.flatten().map_or(0, |region| region.padded_cells(self.lanes))
    }

    /// About how many cells a node stores on one diagonal. Long ones are sampled.
    pub fn cells_on_diagonal(&self, node: usize, d: usize) -> u64 {
        let stride = 1 + self.length / 64;
        (0..=self.length - d)
            .step_by(stride)
            .map(|i| (self.cells(node, Place { i, d }) * stride) as u64)
            .sum()
    }

    /// About the most cells that the inside pass holds at once, over all ranks.
    pub fn live_cells(&self) -> u64 {
        let live_at = |d: usize| {
            let held = |(node, stored): (usize, &super::graph::Node)| {
                let diagonals = stored.history.min(d);
                self.cells_on_diagonal(node, d - diagonals / 2).saturating_mul(diagonals as u64 + 1)
            };
            self.graph.nodes.iter().enumerate().map(held).fold(0, u64::saturating_add)
        };
        (0..=self.length).step_by(1 + self.length / 16).map(live_at).max().unwrap_or(0)
    }
}
