//! Sums over all parses.
//!
//! The outside pass needs the inside odds in the reverse of the order that makes them. So the
//! diagonals are cut into stretches, and each stretch is made again from a checkpoint when its turn
//! comes. Checkpoints halve the remaining stretches for as long as memory allows.
//!
//! A fragment without inserts has all its marks on the way to a separable state. There the inside
//! pass would only give the total, so the outside pass is tried alone.

use std::ops::Range;

use super::factors::Factors;
use super::graph::{Edge, Graph};
use super::inside::Inside;
use super::outside::Outside;
use super::plan::{self, Plan, Problem};
use super::store::Store;
use super::tally::{Odds, Tally};
use crate::grammar::parse::weights::Weights;
use crate::grammar::parse::{ParseError, ParseSettings, Posterior};
use crate::grammar::rules::LinearGrammar;
use crate::runtime::Cluster;

/// Sets of live diagonals that are held in any case: the two passes, and one stretch.
const LEAST_SETS: u64 = 3;
/// More would save little time.
const MOST_CHECKPOINTS: u64 = 3;
/// The odds of all parses over those of the best, roughly.
const USUAL_TOTAL: f64 = 64.0;
/// So many times that still fit a tally.
const MOST_USUAL_TOTALS: f64 = 100_000.0;
/// If no inside odds are higher, what underflows in 32 bits on the way out is negligible.
const HARMLESS_INSIDE: f64 = 1e28;

/// The summed odds of all parses. Collective.
pub(in crate::grammar::parse) fn total(
    grammar: &LinearGrammar,
    odds: &Weights<f64>,
    codes: &[u8],
    settings: &ParseSettings,
    cluster: &Cluster,
) -> Result<f64, ParseError> {
    let graph = plan::graph(grammar, codes.len(), settings)?;
    let plan =
        Problem { grammar, graph: &graph, codes, split: None, settings, cluster }.plan(odds, 1)?;
    let mut inside = Inside::new(&plan, cluster);
    inside.advance(codes.len() + 1, |_, d| d == codes.len());
    shared_total(&inside, cluster).ok_or(ParseError::Range)
}

fn shared_total<W: Odds>(inside: &Inside<W>, cluster: &Cluster) -> Option<f64> {
    Some(cluster.broadcast(inside.totals().map(W::into).sum::<f64>()))
        .filter(|total| total.is_normal())
}

/// The posteriors, in 32-bit floats unless odds leave their range. Collective.
pub(in crate::grammar::parse) fn posterior(
    grammar: &LinearGrammar,
    odds: &Weights<f64>,
    codes: &[u8],
    settings: &ParseSettings,
    cluster: &Cluster,
) -> Result<Posterior, ParseError> {
    let graph = plan::graph(grammar, codes.len(), settings)?;
    let problem = Problem { grammar, graph: &graph, codes, split: None, settings, cluster };
    match posterior_in::<f32>(problem, odds) {
        Err(ParseError::Range) => posterior_in::<f64>(problem, odds),
        result => result,
    }
}

fn posterior_in<W: Odds>(problem: Problem, odds: &Weights<f64>) -> Result<Posterior, ParseError> {
    let (cluster, plan) = (problem.cluster, problem.plan(&odds.map(W::nearest), LEAST_SETS)?);
    if let Some(posterior) = without_inside(problem, &plan) {
        return Ok(posterior);
    }
    let live = plan.geometry.live_cells();
    let spare_sets = (cluster.resources().memory / problem.rank_bytes::<W>(live).max(1))
        .saturating_sub(LEAST_SETS);
    let checkpoints = spare_sets.min(MOST_CHECKPOINTS);
    let stretches = stretches(&plan, if spare_sets > checkpoints { 2 * live } else { live });
    log::debug!("posteriors in {} stretches with {checkpoints} checkpoints", stretches.len());
    let mut reversal = Reversal { problem, outside: Outside::new(&plan, cluster), total: None };
    reversal.run(&Inside::new(&plan, cluster), &stretches, checkpoints)?;
    // The two passes disagree if odds were lost on the way.
    Tally::join(&reversal.outside.tallies.into_inner(), problem, 0.999..=1.001)
        .ok_or(ParseError::Range)
}

/// The posteriors from the outside pass alone, if that is safe. The best parse must weigh about 1.
fn without_inside<W: Odds>(problem: Problem, plan: &Plan<W>) -> Option<Posterior> {
    let Problem { grammar, graph, codes, cluster, .. } = problem;
    let needs_slices = |edge: &Edge| edge.is_marked && !graph.nodes[edge.to].is_separable;
    if graph.edges.iter().any(needs_slices) || inside_bound(plan) > HARMLESS_INSIDE {
        return None;
    }
    let (outside, length) = (Outside::new(plan, cluster), codes.len());
    let nothing = Store::new(graph.nodes.len(), length, &plan.buffers);
    outside.descend(0..length + 1, &nothing, || Tally::new(grammar, graph, length, USUAL_TOTAL));
    Tally::join(&outside.tallies.into_inner(), problem, 0.5 / USUAL_TOTAL..=MOST_USUAL_TOTALS)
}

/// Odds that no cell's inside odds exceed, from the highest weight of each edge.
fn inside_bound<W: Odds>(plan: &Plan<W>) -> f64 {
    let (graph, length) = (plan.geometry.graph, plan.geometry.length);
    let highest = Vec::from_iter(plan.factors.iter().map(Factors::highest));
    let mut bounds = vec![vec![0.0; graph.nodes.len()]; length + 1];
    bounds[0][graph.end()] = 1.0;
    for d in 0..=length {
        for (edge, highest) in graph.edges.iter().zip(&highest).rev() {
            if let Some(inner) = d.checked_sub(edge.letters()) {
                bounds[d][edge.from] += highest * bounds[inner][edge.to];
            }
        }
    }
    bounds.into_iter().flatten().fold(0.0, f64::max)
}

fn is_read_by_marks(graph: &Graph, node: usize) -> bool {
    graph.edges.iter().any(|edge| edge.is_marked && edge.to == node)
}

/// Runs of diagonals whose kept slices come to about `cells`.
fn stretches<W>(plan: &Plan<W>, cells: u64) -> Vec<Range<usize>> {
    let geometry = &plan.geometry;
    let (mut stretches, mut start, mut kept) = (Vec::new(), 0, 0);
    for d in 0..=geometry.length {
        let nodes =
            (0..geometry.graph.nodes.len()).filter(|&node| is_read_by_marks(geometry.graph, node));
        kept += nodes.map(|node| geometry.cells_on_diagonal(node, d)).sum::<u64>();
        if kept > cells || d == geometry.length {
            stretches.push(start..d + 1);
            (start, kept) = (d + 1, 0);
        }
    }
    stretches
}

struct Reversal<'a, W> {
    problem: Problem<'a>,
    outside: Outside<'a, W>,
    /// Known once the last stretch, which comes first, has been made.
    total: Option<f64>,
}

impl<W: Odds> Reversal<'_, W> {
    /// Takes the outside pass down through `stretches`. `checkpoint` is at or before the first.
    fn run(
        &mut self,
        checkpoint: &Inside<W>,
        stretches: &[Range<usize>],
        checkpoints: u64,
    ) -> Result<(), ParseError> {
        if checkpoints == 0 || stretches.len() == 1 {
            return stretches
                .iter()
                .rev()
                .try_for_each(|stretch| self.descend(checkpoint.clone(), stretch.clone()));
        }
        let (lower, upper) = stretches.split_at(stretches.len() / 2);
        let mut middle = checkpoint.clone();
        middle.advance(upper[0].start, |_, _| false);
        self.run(&middle, upper, checkpoints - 1)?;
        drop(middle);
        self.run(checkpoint, lower, checkpoints)
    }

    fn descend(&mut self, mut inside: Inside<W>, stretch: Range<usize>) -> Result<(), ParseError> {
        let Problem { grammar, graph, codes, cluster, .. } = self.problem;
        let length = codes.len();
        inside.advance(stretch.start, |_, _| false);
        inside.advance(stretch.end, |node, d| d == length || is_read_by_marks(graph, node));
        let total =
            self.total.or_else(|| shared_total(&inside, cluster)).ok_or(ParseError::Range)?;
        self.total = Some(total);
        self.outside.descend(stretch, &inside.store, || Tally::new(grammar, graph, length, total));
        Ok(())
    }
}
