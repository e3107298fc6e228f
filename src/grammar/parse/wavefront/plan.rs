//! Everything about one sequence's table that is fixed before the first diagonal.

use super::Blocks;
use super::blocks::Partition;
use super::factors::Factors;
use super::geometry::{Geometry, Place};
use super::graph::Graph;
use super::lanes::Lane;
use super::separable::Separable;
use super::slice::Buffers;
use crate::grammar::parse::weights::Weights;
use crate::grammar::parse::{ParseError, ParseSettings, reference};
use crate::grammar::rules::LinearGrammar;
use crate::runtime::{Cluster, Vectors};

const ENGINE: &str = "wavefront";
const CELLS_WORTH_A_NOTICE: u64 = 20_000_000_000;

pub(super) struct Plan<'a, W> {
    pub geometry: Geometry<'a>,
    pub partition: Partition,
    /// By edge.
    pub factors: Vec<Factors<W>>,
    /// By node.
    pub separable: Vec<Option<Separable<W>>>,
    pub vectors: Vectors,
    pub buffers: Buffers<W>,
}

impl<W> Plan<'_, W> {
    /// The bytes that the inside pass reads and writes in slices, and its operations on vectors.
    pub fn effort(&self) -> (usize, usize) {
        let (geometry, (mut cells, mut operations)) = (&self.geometry, (0, 0));
        for place in (0..=geometry.length)
            .flat_map(|d| (0..=geometry.length - d).map(move |i| Place { i, d }))
        {
            cells += (0..geometry.graph.nodes.len())
                .map(|node| geometry.cells(node, place))
                .sum::<usize>();
            let has_slices = |node: usize| !geometry.graph.nodes[node].is_separable;
            for (edge, Factors { terms }) in geometry
                .graph
                .edges
                .iter()
                .zip(&self.factors)
                .filter(|(edge, _)| has_slices(edge.from))
            {
                let read = geometry
                    .region_of_edge(edge, place)
                    .map_or(0, |region| region.padded_cells(geometry.lanes));
                let inner_corners = terms
                    .iter()
                    .flat_map(|term| &term.corners[1..3])
                    .filter(|values| !values.is_empty());
                cells += read * usize::from(has_slices(edge.to));
                operations += read / geometry.lanes
                    * (1 + usize::from(!has_slices(edge.to)) + terms.len() + inner_corners.count());
            }
        }
        (cells * size_of::<W>(), operations)
    }
}

/// One sequence to be parsed from one state.
#[derive(Clone, Copy)]
pub(super) struct Problem<'a> {
    pub grammar: &'a LinearGrammar,
    pub graph: &'a Graph,
    pub codes: &'a [u8],
    /// Where the first track ends, if that is known.
    pub split: Option<usize>,
    pub settings: &'a ParseSettings,
    pub cluster: &'a Cluster,
}

/// The stored states of a grammar, if the wavefront may run on it.
pub(super) fn graph(
    grammar: &LinearGrammar,
    length: usize,
    settings: &ParseSettings,
) -> Result<Graph, ParseError> {
    if grammar.tracks > 2 {
        return Err(ParseError::Rank { engine: ENGINE, rank: grammar.tracks - 1 });
    }
    if settings.largest_table.is_some_and(|largest| length > largest) {
        return Err(ParseError::Deferred);
    }
    Ok(Graph::new(grammar, grammar.start))
}

impl<'a> Problem<'a> {
    /// Refuses the job unless `passes` times the live diagonals fit. Collective.
    pub fn plan<W: Lane>(
        &self,
        weights: &Weights<W>,
        passes: u64,
    ) -> Result<Plan<'a, W>, ParseError> {
        let Self { grammar, graph, codes, split, settings, cluster } = *self;
        let resources = cluster.resources();
        let widest = cluster.gather(resources.vectors.bytes() as u64).into_iter().fold(0, u64::max);
        let geometry =
            Geometry { graph, length: codes.len(), split, lanes: widest as usize / size_of::<W>() };
        let bytes = |length| {
            self.rank_bytes::<W>(Geometry { length, split: None, ..geometry }.live_cells())
                .saturating_mul(passes)
                .saturating_add(Separable::<W>::bytes(graph, length))
        };
        ParseError::check_memory(ENGINE, codes.len(), resources.memory, bytes)?;
        let workers = (cluster.size() * resources.threads) as u64;
        if split.is_none() && reference::cells(codes.len()) / workers > CELLS_WORTH_A_NOTICE {
            log::info!(
                "{} residues make {:.0e} cells for the wavefront, at about 1e9 a second on each core",
                codes.len(),
                reference::cells(codes.len()) as f64
            );
        }
        let factors: Vec<_> =
            graph.edges.iter().map(|edge| Factors::new(grammar, weights, edge, codes)).collect();
        Ok(Plan {
            geometry,
            partition: Partition::new(&geometry, settings.blocks, cluster),
            separable: Separable::all(graph, &factors, codes.len()),
            factors,
            vectors: resources.vectors,
            buffers: Buffers::new(geometry.lanes, resources.threads),
        })
    }

    /// What the fullest rank holds of so many cells, with its neighbours' slices and the allocator's slack.
    pub fn rank_bytes<W>(&self, cells: u64) -> u64 {
        let ranks = self.cluster.size() as f64;
        let sent = self.graph.edges.iter().filter(|edge| !self.graph.nodes[edge.to].is_separable);
        let deepest = sent.map(|edge| edge.shift[0]).max().unwrap_or(0);
        let borrowed = 3.0 * deepest as f64 / self.codes.len().max(1) as f64;
        let owned = if self.settings.blocks == Blocks::Equal { 4.0 / ranks } else { 1.1 / ranks };
        (cells as f64 * size_of::<W>() as f64 * (owned + borrowed).min(1.0) * 1.25) as u64
    }
}
