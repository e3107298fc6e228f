//! The outside pass: diagonals downward, from the whole sequence to the empty spans.
//!
//! Its channels are edges. A channel's slice holds, for each cell, the outside odds times the
//! edge's weight. Added up at the cell where the edge leads, these give that cell's outside odds.
//! Times that cell's inside odds, they give the posterior of taking the edge.

use std::sync::Mutex;

use super::flow::{Computed, Diagonal, Store};
use super::geometry::Place;
use super::graph::Edge;
use super::kernel::{self, Input};
use super::lanes::Lane;
use super::plan::Plan;
use super::routes::{self, Key, Reader, Swaps};
use super::slice::Slice;
use super::tally::{Odds, Tally};
use crate::cluster::Cluster;

pub(super) struct Outside<'a, W> {
    plan: &'a Plan<'a, W>,
    cluster: &'a Cluster,
    timetable: Vec<Swaps>,
    store: Store<W>,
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
        let is_read = |edge: usize, place| geometry.region_of_edge(&edges[edge], place).is_some();
        let timetable = routes::timetable(&plan.partition, cluster.rank(), &readers, is_read);
        Self {
            plan,
            cluster,
            timetable,
            store: Store::new(edges.len(), geometry.length),
            tallies: Mutex::default(),
        }
    }

    /// Computes a diagonal, after all those above it. `inside` must hold what marked edges read
    /// from this diagonal, and `blank` makes an empty tally. Collective.
    pub fn descend(&mut self, d: usize, inside: &Store<W>, blank: impl Fn() -> Tally + Sync) {
        let (plan, cluster, edges) = (self.plan, self.cluster, &self.plan.geometry.graph.edges);
        let tallies = || self.tallies.lock().expect("no thread panics while it holds the lock");
        let block = plan.partition.block(cluster.rank(), d);
        Diagonal { cluster, d, block, swaps: &self.timetable[d], lanes: plan.geometry.lanes }.run(
            &mut self.store,
            |key| plan.geometry.region_of_edge(&edges[key.channel], key.place),
            |store, i| {
                let computed = compute(plan, store, Place { i, d });
                let spare = tallies().pop();
                let mut tally = spare.unwrap_or_else(&blank);
                for (key, slice) in &computed {
                    tally.add(plan, *key, slice, inside);
                }
                tallies().push(tally);
                computed
            },
        );
        for (channel, edge) in edges.iter().enumerate() {
            self.store.forget(channel, d + edge.letters());
        }
    }
}

fn compute<W: Lane>(plan: &Plan<W>, store: &Store<W>, place: Place) -> Computed<W> {
    let (geometry, graph) = (&plan.geometry, plan.geometry.graph);
    let mut computed: Computed<W> = Vec::new();
    for (node, stored) in graph.nodes.iter().enumerate().take(graph.end()) {
        let Some(region) = geometry.region(node, place) else { continue };
        let is_whole = node == graph.root && place.d == geometry.length;
        let mut outside =
            Slice::filled(region, geometry.lanes, if is_whole { W::ONE } else { W::ZERO });
        for (channel, edge) in graph.edges.iter().enumerate().filter(|(_, edge)| edge.to == node) {
            let Some(key) = place.outer(edge).map(|place| Key { channel, place }) else { continue };
            let here = || computed.iter().find(|(own, _)| *own == key).map(|(_, slice)| slice);
            if let Some(arriving) = if key.place == place { here() } else { store.get(key) } {
                add_shifted(&mut outside, arriving, edge);
            }
        }
        for channel in stored.edges.clone() {
            if let Some(region) = geometry.region_of_edge(&graph.edges[channel], place) {
                let mut leaving = Slice::new(region, geometry.lanes);
                let input = Input {
                    factors: &plan.factors[channel],
                    source: &outside,
                    row_shift: 0,
                    column_shift: 0,
                };
                kernel::fill(plan.vectors, &mut leaving, place, &[input]);
                computed.push((Key { channel, place }, leaving));
            }
        }
    }
    computed
}

/// Adds each cell of `arriving` to the cell where the edge leads from it.
fn add_shifted<W: Lane>(sum: &mut Slice<W>, arriving: &Slice<W>, edge: &Edge) {
    let ([n1, n2, n3, _], columns) = (edge.shift, &arriving.region.columns);
    for row in arriving.region.rows.clone() {
        let values = &arriving.onward(row, columns.start)[..columns.len()];
        let sums = sum.onward_mut(row - n1 - n2, columns.start + n2 + n3);
        sums.iter_mut().zip(values).for_each(|(sum, value)| *sum = sum.plus(*value));
    }
}
