//! The outside pass: diagonals downward, from the whole sequence to the empty spans.
//!
//! Its channels are edges. A channel's slice holds, for each cell, the outside odds times the
//! edge's weight. Added up at the cell where the edge leads, these give that cell's outside odds.
//! Times that cell's inside odds, they give the posterior of taking the edge.

use std::ops::Range;
use std::sync::Arc;

use fearless_simd::{Simd, SimdBase, dispatch};
use parking_lot::Mutex;

use super::flow::Flow;
use super::geometry::Place;
use super::graph::Edge;
use super::kernel::{self, Input};
use super::lanes::{Lane, load};
use super::plan::Plan;
use super::routes::{self, Key, Reader, Swaps};
use super::slice::Slice;
use super::source::Source;
use super::store::Store;
use super::tally::{Odds, Tally};
use crate::runtime::Cluster;

pub(super) struct Outside<'a, W> {
    plan: &'a Plan<'a, W>,
    cluster: &'a Cluster,
    timetable: Vec<Swaps>,
    store: Store<'a, W>,
    /// One for each thread that has been at work.
    pub tallies: Mutex<Vec<Tally>>,
}

impl<'a, W: Odds> Outside<'a, W> {
    pub fn new(plan: &'a Plan<'a, W>, cluster: &'a Cluster) -> Self {
        let (geometry, edges) = (&plan.geometry, &plan.geometry.graph.edges);
        let reader = |(channel, edge): (usize, &Edge)| Reader {
            channel,
            i_step: edge.shift[0] as isize,
            d_step: -(edge.letters() as isize),
        };
        let readers: Vec<Reader> = edges.iter().enumerate().map(reader).collect();
        let is_read = |edge: usize, place| geometry.carries_slice(&edges[edge], place);
        let timetable = routes::timetable(&plan.partition, cluster.rank(), &readers, is_read);
        Self {
            plan,
            cluster,
            timetable,
            store: Store::new(edges.len(), geometry.length, &plan.buffers),
            tallies: Mutex::default(),
        }
    }

    /// Computes some diagonals, after all those above them. `inside` must hold what marked edges
    /// read from there, and `blank` makes an empty tally. Collective.
    pub fn descend(
        &self,
        diagonals: Range<usize>,
        inside: &Store<W>,
        blank: impl Fn() -> Tally + Sync,
    ) {
        let Self { plan, cluster, store, timetable, tallies } = self;
        let graph = plan.geometry.graph;
        let region_of =
            &|key: Key| plan.geometry.region_of_edge(&graph.edges[key.channel], key.place);
        Flow { cluster, partition: &plan.partition, timetable, store, region_of }.run(
            diagonals.rev(),
            |place| {
                let spare = tallies.lock().pop();
                let mut tally = spare.unwrap_or_else(&blank);
                compute(plan, store, place, |key, leaving| tally.add(plan, key, leaving, inside));
                tallies.lock().push(tally);
            },
            |d| {
                graph
                    .edges
                    .iter()
                    .enumerate()
                    .for_each(|(channel, edge)| store.forget_diagonal(channel, d + edge.letters()));
                (0..graph.nodes.len()).for_each(|node| inside.forget_diagonal(node, d));
            },
        );
    }
}

fn compute<W: Lane>(
    plan: &Plan<W>,
    store: &Store<W>,
    place: Place,
    mut observe: impl FnMut(Key, &Slice<W>),
) {
    let (geometry, graph) = (&plan.geometry, plan.geometry.graph);
    for (node, stored) in graph.nodes.iter().enumerate().filter(|(_, node)| !node.is_separable) {
        let Some(region) = geometry.region(node, place) else { continue };
        let is_whole = node == graph.root && place.d == geometry.length;
        let mut outside = plan.buffers.filled(region, if is_whole { W::ONE } else { W::ZERO });
        for (channel, edge) in graph.edges.iter().enumerate().filter(|(_, edge)| edge.to == node) {
            if let Some(key) = place.outer(edge).map(|place| Key { channel, place }) {
                if let Some(arriving) = store.get(key) {
                    dispatch!(plan.vectors.level, simd => add_shifted(simd, &mut outside, &arriving, edge));
                }
                store.forget(key);
            }
        }
        let outside = Arc::new(outside);
        for channel in stored.edges.clone() {
            if let Some(region) = geometry.region_of_edge(&graph.edges[channel], place) {
                let (key, mut leaving) = (Key { channel, place }, plan.buffers.slice(region));
                let input = Input {
                    factors: &plan.factors[channel],
                    source: Source::unshifted(Arc::clone(&outside)),
                };
                kernel::fill(plan.vectors, &mut leaving, place, &[input]);
                observe(key, &leaving);
                if graph.nodes[graph.edges[channel].to].is_separable {
                    plan.buffers.recycle([leaving]);
                } else {
                    store.insert(key, leaving);
                }
            }
        }
        plan.buffers.recycle(Arc::into_inner(outside));
    }
}

/// Adds each cell of `arriving` to the cell where the edge leads from it.
#[inline(always)]
fn add_shifted<S: Simd, W: Lane>(simd: S, sum: &mut Slice<W>, arriving: &Slice<W>, edge: &Edge) {
    let ([n1, n2, n3, _], columns) = (edge.shift, &arriving.region.columns);
    let lanes = W::Vector::<S>::LEN;
    for row in arriving.region.rows.clone() {
        let values = &arriving.onward(row, columns.start)[..columns.len()];
        let sums = &mut sum.onward_mut(row - n1 - n2, columns.start + n2 + n3)[..columns.len()];
        let (mut sums, mut values) = (sums.chunks_exact_mut(lanes), values.chunks_exact(lanes));
        for (sum, value) in sums.by_ref().zip(values.by_ref()) {
            W::plus_lanes::<S>(load(simd, sum, 0), load(simd, value, 0)).store_slice(sum);
        }
        for (sum, value) in sums.into_remainder().iter_mut().zip(values.remainder()) {
            *sum = sum.plus(*value);
        }
    }
}
