//! The best parse, recovered without the whole table.
//!
//! A first pass gives the exact cost of the whole. A search with that cost as its threshold then
//! usually finds the rules at once. If the bounds are too loose for that, the pass runs again and
//! keeps its last diagonals, which are the small ones. The traceback walks through those, and the
//! letters that it has not reached are the next, smaller problem.

use super::geometry::{Geometry, Place};
use super::graph::{Edge, Graph};
use super::inside::Inside;
use super::lanes::Lane;
use super::plan::{self, Problem};
use super::source::Source;
use crate::grammar::parse::costs::NEVER;
use crate::grammar::parse::search::{Path, Search};
use crate::grammar::parse::semiring::Semiring;
use crate::grammar::parse::steps::Cell;
use crate::grammar::parse::{ParseError, ParseSettings, Parser, Score};
use crate::grammar::rules::Corners;
use crate::runtime::Cluster;

/// A search may take this fraction of the time that it would be given in place of the first pass.
const SEARCH_FRACTION: u64 = 4;

/// How far the traceback has come.
struct Trace {
    path: Path,
    cell: Cell,
    /// The cost from `cell` to the end.
    rest: u32,
}

/// The cheapest rules along one edge.
struct Way {
    cost: u32,
    end: Cell,
    rules: Vec<usize>,
}

/// The cheapest parse, if it costs no more than `allowance`. Collective.
pub(in crate::grammar::parse) fn cheapest(
    parser: &Parser,
    codes: &[u8],
    allowance: u32,
    settings: &ParseSettings,
    cluster: &Cluster,
) -> Result<Option<Path>, ParseError> {
    let grammar = &parser.grammar;
    let graph = plan::graph(grammar, codes.len(), settings)?;
    let whole = Problem { grammar, graph: &graph, codes, split: None, settings, cluster };
    let mut found = pass::<u16>(parser, whole)?;
    // Saturation looks the same as no parse, so wider costs must tell the two apart.
    let is_narrow = found.is_some();
    if !is_narrow && allowance >= u16::ZERO.into() && parser.bound(codes) != Score::IMPOSSIBLE {
        found = pass::<u32>(parser, whole)?;
    }
    let Some(Trace { mut path, mut cell, mut rest }) =
        found.filter(|trace| trace.path.cost <= allowance)
    else {
        return Ok(None);
    };
    let mut codes = codes.to_vec();
    let steps = parser.search_steps(codes.len(), settings, cluster) / SEARCH_FRACTION;
    let can_search = Search::check_memory(grammar, codes.len(), cluster.resources().memory).is_ok();
    if cell.state != grammar.end()
        && let Some(Ok(rules)) = can_search
            .then(|| parser.search(&codes, path.cost, steps, cluster))
            .flatten()
            .map(|search| search.retrace(cell, rest))
    {
        path.rules.extend(rules);
        return Ok(Some(path));
    }
    while cell.state != grammar.end() {
        let [i, j, k, l] = indices(&cell.corners);
        codes = [&codes[i..j], &codes[k..l]].concat();
        let graph = Graph::new(grammar, cell.state);
        let inner = Problem { graph: &graph, codes: &codes, split: Some(j - i), ..whole };
        let trace =
            if is_narrow { pass::<u16>(parser, inner)? } else { pass::<u32>(parser, inner)? };
        let trace = trace
            .filter(|trace| trace.path.cost == rest)
            .expect("the rest of a parse keeps its cost");
        path.rules.extend(trace.path.rules);
        (cell, rest) = (trace.cell, trace.rest);
    }
    Ok(Some(path))
}

fn indices(corners: &Corners) -> [usize; 4] {
    std::array::from_fn(|corner| corners[corner].into())
}

/// One pass, and the traceback as far as its kept diagonals go. `None` if the cost saturates.
fn pass<W: Lane + Into<u32> + TryFrom<u32>>(
    parser: &Parser,
    problem: Problem,
) -> Result<Option<Trace>, ParseError> {
    let Problem { grammar, graph, codes, cluster, .. } = problem;
    let plan = problem.plan(&parser.costs.map(|cost| W::try_from(cost).unwrap_or(W::ZERO)), 1)?;
    let lowest_kept = if problem.split.is_some() {
        lowest_kept::<W>(&problem, &plan.geometry)
    } else {
        codes.len()
    };
    if log::log_enabled!(log::Level::Trace) {
        let (bytes, operations) = plan.effort();
        log::trace!("slice_bytes={bytes} vector_operations={operations}");
    }
    let mut inside = Inside::new(&plan, cluster);
    inside.advance(codes.len() + 1, |_, d| d >= lowest_kept);

    let widen = |cost: W| if cost == W::ZERO { NEVER } else { cost.into() };
    // The cost stands above the split, so that one minimum finds both.
    let packed = inside.totals().zip(0..).map(|(cost, split)| u64::from(widen(cost)) << 32 | split);
    let best = cluster.least(packed.fold(u64::MAX, u64::min));
    let (cost, split) = ((best >> 32) as u32, best as u32 as usize);
    if cost == NEVER {
        return Ok(None);
    }
    let mut node = graph.root;
    let first =
        Cell { state: graph.nodes[node].state, corners: grammar.whole(codes.len(), &[split]) };
    let mut trace =
        Trace { path: Path { cost, first, rules: Vec::new() }, cell: first, rest: cost };
    while node != graph.end() {
        let edges = &graph.edges[graph.nodes[node].edges.clone()];
        let ways: Vec<_> = edges
            .iter()
            .filter_map(|edge| Some((edge, follow(parser, edge, trace.cell, codes)?)))
            .collect();
        if ways.iter().any(|(_, way)| way.end.letters() < lowest_kept) {
            break;
        }
        let [i, j, k, _] = indices(&trace.cell.corners);
        let held = |(edge, _): &(&Edge, Way)| {
            let source =
                Source::of(&plan, &inside.store, edge, Place { i, d: trace.cell.letters() });
            let source = source.filter(|source| source.rows.contains(&(j - i)));
            u64::from(source.map_or(NEVER, |source| {
                let (values, scale) = source.row(j - i, k - j);
                widen(values[0].times(scale))
            }))
        };
        let mut rests: Vec<u64> = ways.iter().map(held).collect();
        cluster.minima(&mut rests);
        let is_best =
            |((_, way), rest): &((_, Way), u64)| way.cost.times(*rest as u32) == trace.rest;
        let ((edge, way), rest) =
            ways.into_iter().zip(rests).find(is_best).expect("some edge gave the cell its cost");
        trace.path.rules.extend(way.rules);
        (node, trace.cell, trace.rest) = (edge.to, way.end, rest as u32);
    }
    Ok(Some(trace))
}

fn follow(parser: &Parser, edge: &Edge, from: Cell, codes: &[u8]) -> Option<Way> {
    let mut way = Way { cost: 0, end: from, rules: Vec::new() };
    for step in edge.moves.iter().map(|&(index, _)| &parser.grammar.moves[index]) {
        let corners = step.shape.advance(&way.end.corners)?;
        let (cost, rule) = parser.costs.cheapest(&parser.grammar, step, &way.end.corners, codes);
        way.rules.push(rule);
        (way.cost, way.end) = (way.cost.times(cost), Cell { state: step.to, corners });
    }
    Some(way)
}

/// The lowest diagonal to keep. One step of the traceback always fits, since what it reads is live.
fn lowest_kept<W>(problem: &Problem, geometry: &Geometry) -> usize {
    let live = geometry.live_cells();
    let spare = problem.cluster.resources().memory.saturating_sub(problem.rank_bytes::<W>(live));
    let mut budget = live;
    while problem.rank_bytes::<W>(budget) > spare {
        budget /= 2;
    }
    let mut kept = 0;
    let affordable = (0..=geometry.length).rev().take_while(|&d| {
        kept += (0..geometry.graph.nodes.len())
            .map(|node| geometry.cells_on_diagonal(node, d))
            .sum::<u64>();
        kept <= budget
    });
    let longest_step = geometry.graph.edges.iter().map(Edge::letters).max().unwrap_or(0);
    affordable.last().unwrap_or(geometry.length).min(geometry.length.saturating_sub(longest_step))
}
