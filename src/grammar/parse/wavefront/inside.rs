//! The inside pass: diagonals upward, from the empty spans to the whole sequence.

use std::rc::Rc;

use super::flow::Flow;
use super::geometry::Place;
use super::kernel::{self, Input};
use super::lanes::Lane;
use super::plan::Plan;
use super::routes::{self, Key, Reader, Swaps};
use super::source::Source;
use super::store::Store;
use crate::runtime::Cluster;

/// A pass that has come some way. Its channels are nodes, and a clone of it is a checkpoint.
#[derive(Clone)]
pub(super) struct Inside<'a, W> {
    plan: &'a Plan<'a, W>,
    cluster: &'a Cluster,
    timetable: Rc<Vec<Swaps>>,
    pub store: Store<'a, W>,
    next: usize,
}

impl<'a, W: Lane> Inside<'a, W> {
    pub fn new(plan: &'a Plan<'a, W>, cluster: &'a Cluster) -> Self {
        let (geometry, edges) = (&plan.geometry, &plan.geometry.graph.edges);
        let reader = |edge: &super::graph::Edge| Reader {
            channel: edge.to,
            i_step: -(edge.shift[0] as isize),
            d_step: edge.letters() as isize,
        };
        let is_read = |edge: usize, place: Place| {
            place
                .outer(&edges[edge])
                .is_some_and(|outer| geometry.carries_slice(&edges[edge], outer))
        };
        let timetable = routes::timetable(
            &plan.partition,
            cluster.rank(),
            &Vec::from_iter(edges.iter().map(reader)),
            is_read,
        );
        Self {
            plan,
            cluster,
            timetable: Rc::new(timetable),
            store: Store::new(geometry.graph.nodes.len(), geometry.length, &plan.buffers),
            next: 0,
        }
    }

    /// Computes the diagonals below `end`. A slice is dropped after its last use, unless `keep`
    /// accepts its node and diagonal. Collective.
    pub fn advance(&mut self, end: usize, keep: impl Fn(usize, usize) -> bool + Sync) {
        let Self { plan, cluster, ref store, ref timetable, next } = *self;
        let nodes = &plan.geometry.graph.nodes;
        let spent = |node: usize, d: usize| {
            d.checked_sub(nodes[node].history).filter(|&spent| !keep(node, spent))
        };
        let region_of = &|key: Key| plan.geometry.region(key.channel, key.place);
        Flow { cluster, partition: &plan.partition, timetable, store, region_of }.run(
            next..end,
            |place| {
                compute(plan, store, place);
                for (node, stored) in
                    nodes.iter().enumerate().filter(|(_, node)| !node.is_separable)
                {
                    if let (Some(d), Some(shift)) = (spent(node, place.d), stored.last_shift) {
                        store.forget(Key { channel: node, place: Place { i: place.i + shift, d } });
                    }
                }
            },
            |d| {
                (0..nodes.len())
                    .filter_map(|node| Some((node, spent(node, d)?)))
                    .for_each(|(node, d)| store.forget_diagonal(node, d))
            },
        );
        self.next = self.next.max(end);
    }

    /// The root's value for each place where the first track may end. Only rank 0 has them, and
    /// only if the last diagonal was kept.
    pub fn totals(&self) -> impl Iterator<Item = W> {
        let geometry = &self.plan.geometry;
        let whole = self
            .store
            .get(Key { channel: geometry.graph.root, place: Place { i: 0, d: geometry.length } });
        (0..=geometry.length)
            .map(move |split| whole.as_ref().map_or(W::ZERO, |slice| slice.get(split, 0)))
    }
}

fn compute<W: Lane>(plan: &Plan<W>, store: &Store<W>, place: Place) {
    let (geometry, graph) = (&plan.geometry, plan.geometry.graph);
    let mut inputs = Vec::new();
    // Later nodes come first, because silent edges read them at this same place.
    for (node, stored) in
        graph.nodes.iter().enumerate().rev().filter(|(_, node)| !node.is_separable)
    {
        let Some(region) = geometry.region(node, place) else { continue };
        inputs.extend(stored.edges.clone().filter_map(|edge| {
            Some(Input {
                factors: &plan.factors[edge],
                source: Source::of(plan, store, &graph.edges[edge], place)?,
            })
        }));
        let mut slice = plan.buffers.slice(region);
        kernel::fill(plan.vectors, &mut slice, place, &inputs);
        store.insert(Key { channel: node, place }, slice);
        inputs.clear();
    }
}
