//! The inside pass: diagonals upward, from the empty spans to the whole sequence.

use std::rc::Rc;

use super::flow::{Computed, Diagonal, Store};
use super::geometry::Place;
use super::kernel::{self, Input};
use super::lanes::Lane;
use super::plan::Plan;
use super::routes::{self, Key, Reader, Swaps};
use super::slice::Slice;
use crate::cluster::Cluster;

/// A pass that has come some way. Its channels are nodes, and a clone of it is a checkpoint.
#[derive(Clone)]
pub(super) struct Inside<'a, W> {
    plan: &'a Plan<'a, W>,
    cluster: &'a Cluster,
    timetable: Rc<Vec<Swaps>>,
    pub store: Store<W>,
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
                .and_then(|outer| geometry.region_of_edge(&edges[edge], outer))
                .is_some()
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
            store: Store::new(geometry.graph.nodes.len(), geometry.length),
            next: 0,
        }
    }

    /// Computes the diagonals below `end`. A slice is dropped after its last use, unless `keep`
    /// accepts its node and diagonal. Collective.
    pub fn advance(&mut self, end: usize, keep: impl Fn(usize, usize) -> bool) {
        let (plan, cluster) = (self.plan, self.cluster);
        for d in self.next..end {
            let block = plan.partition.block(cluster.rank(), d);
            Diagonal { cluster, d, block, swaps: &self.timetable[d], lanes: plan.geometry.lanes }
                .run(
                    &mut self.store,
                    |key| plan.geometry.region(key.channel, key.place),
                    |store, i| compute(plan, store, Place { i, d }),
                );
            for (node, stored) in plan.geometry.graph.nodes.iter().enumerate() {
                if let Some(spent) =
                    d.checked_sub(stored.history).filter(|&spent| !keep(node, spent))
                {
                    self.store.forget(node, spent);
                }
            }
        }
        self.next = self.next.max(end);
    }

    /// The root's value for each place where the first track may end. Only rank 0 has them, and
    /// only if the last diagonal was kept.
    pub fn totals(&self) -> impl Iterator<Item = W> {
        let geometry = &self.plan.geometry;
        let whole = self
            .store
            .get(Key { channel: geometry.graph.root, place: Place { i: 0, d: geometry.length } });
        (0..=geometry.length).map(move |split| whole.map_or(W::ZERO, |slice| slice.get(split, 0)))
    }
}

fn compute<W: Lane>(plan: &Plan<W>, store: &Store<W>, place: Place) -> Computed<W> {
    let (geometry, graph) = (&plan.geometry, plan.geometry.graph);
    let mut computed: Computed<W> = Vec::new();
    // Later nodes come first, because silent edges read them at this same place.
    for (node, stored) in graph.nodes.iter().enumerate().rev() {
        let Some(region) = geometry.region(node, place) else { continue };
        let input = |index: usize| {
            let edge = &graph.edges[index];
            let key = Key { channel: edge.to, place: place.inner(edge)? };
            let is_here = key.place == place;
            let source = if is_here {
                &computed.iter().find(|(own, _)| *own == key)?.1
            } else {
                store.get(key)?
            };
            let [n1, n2, n3, _] = edge.shift;
            Some(Input {
                factors: &plan.factors[index],
                source,
                row_shift: n1 + n2,
                column_shift: n2 + n3,
            })
        };
        let slice = if node == graph.end() {
            Slice::filled(region, geometry.lanes, W::ONE)
        } else {
            let mut slice = Slice::new(region, geometry.lanes);
            kernel::fill(
                plan.vectors,
                &mut slice,
                place,
                &Vec::from_iter(stored.edges.clone().filter_map(input)),
            );
            slice
        };
        computed.push((Key { channel: node, place }, slice));
    }
    computed
}
