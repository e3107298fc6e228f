//! The states that the wavefront stores.
//!
//! A state with one way in and one way out, such as a row of a sheet, needs no table. The moves
//! through a run of such states make one edge, whose weight is worked out in registers. That takes
//! the rows of a fragment off the memory bus.

use std::ops::Range;

use crate::grammar::rules::LinearGrammar;

/// Stands for "any number" in a [`Span`], with room to add to it.
pub(super) const UNBOUNDED: usize = usize::MAX / 4;

/// The fewest and the most letters that paths write at some corners.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Span {
    pub least: usize,
    pub most: usize,
}

impl Span {
    const NO_PATH: Self = Self { least: UNBOUNDED, most: 0 };
}

/// A run of moves from one stored state to another.
pub(super) struct Edge {
    pub from: usize,
    pub to: usize,
    /// Each move, with the letters written at each corner before it.
    pub moves: Vec<(usize, [usize; 4])>,
    /// The letters written at each corner by all of them.
    pub shift: [usize; 4],
    pub is_marked: bool,
}

impl Edge {
    pub fn letters(&self) -> usize {
        self.shift.iter().sum()
    }
}

/// A stored state.
pub(super) struct Node {
    pub state: usize,
    pub edges: Range<usize>,
    /// What is written before it is reached: left of i, between j and k, and right of l.
    pub outside: [Span; 3],
    /// What it writes itself, on each track.
    pub inside: [Span; 2],
    /// Whether it has [tables for each track](super::separable) in place of slices.
    pub is_separable: bool,
    /// For how many diagonals its slices are read.
    pub history: usize,
    /// How far below its own i a slice is read for the last time, if that is at one i only.
    pub last_shift: Option<usize>,
    /// The vector operations that one of its cells takes, roughly.
    pub work: usize,
}

pub(super) struct Graph {
    /// In the order of their states, so the end is last and silent edges lead forward.
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
    pub root: usize,
}

impl Graph {
    pub fn new(grammar: &LinearGrammar, root: usize) -> Self {
        let mut ways_in = vec![0; grammar.states.len()];
        grammar.moves.iter().for_each(|step| ways_in[step.to] += 1);
        let is_stored =
            |state: usize| state == root || ways_in[state] != 1 || grammar.states[state].len() != 1;
        let states: Vec<usize> =
            (0..grammar.states.len()).filter(|&state| is_stored(state)).collect();
        let node_of = |state: usize| states.partition_point(|&stored| stored < state);
        let mut edges = Vec::new();
        for first in states.iter().flat_map(|&state| grammar.states[state].clone()) {
            let from = node_of(grammar.moves[first].from);
            let mut edge =
                Edge { from, to: from, moves: Vec::new(), shift: [0; 4], is_marked: false };
            let mut next = Some(first);
            while let Some(index) = next {
                let step = &grammar.moves[index];
                edge.moves.push((index, edge.shift));
                step.shape.corners().for_each(|corner| edge.shift[corner] += 1);
                edge.is_marked |= !step.marks.strand.is_empty();
                edge.to = node_of(step.to);
                next = (!is_stored(step.to)).then(|| grammar.states[step.to].start);
            }
            edges.push(edge);
        }
        let (root, end) = (node_of(root), states.len() - 1);
        let outside = [0..1, 1..3, 3..4]
            .map(|corners| spans(&edges, states.len(), root, corners, |edge| (edge.from, edge.to)));
        let inside = [0..2, 2..4]
            .map(|corners| spans(&edges, states.len(), end, corners, |edge| (edge.to, edge.from)));
        let node = |(node, &state): (usize, &usize)| {
            let leaving = edges.partition_point(|edge| edge.from < node)
                ..edges.partition_point(|edge| edge.from <= node);
            let copies = |&(index, _): &(usize, _)| {
                Some(grammar.moves[index].rules.len()).filter(|&copies| copies > 1)
            };
            let work = |edge: &Edge| 2 + edge.moves.iter().filter_map(copies).sum::<usize>();
            let readers = || edges.iter().filter(|edge| edge.to == node);
            let history = readers().map(Edge::letters).max().unwrap_or(0);
            let mut last_shifts =
                readers().filter(|edge| edge.letters() == history).map(|edge| edge.shift[0]);
            Node {
                state,
                is_separable: node == end,
                outside: std::array::from_fn(|part| outside[part][node]),
                inside: std::array::from_fn(|track| inside[track][node]),
                history,
                last_shift: last_shifts
                    .next()
                    .filter(|&shift| last_shifts.all(|other| other == shift)),
                work: 2 + edges[leaving.clone()].iter().map(work).sum::<usize>(),
                edges: leaving,
            }
        };
        let mut nodes: Vec<Node> = states.iter().enumerate().map(node).collect();
        for node in (0..end).rev().filter(|&node| node != root) {
            nodes[node].is_separable =
                is_separable(grammar, &edges[nodes[node].edges.clone()], &nodes);
        }
        Self { nodes, edges, root }
    }

    pub fn end(&self) -> usize {
        self.nodes.len() - 1
    }
}

/// Takes a node's edges. They must loop on one track only and then lead one way, to a separable
/// node, without copies to tie the tracks together or marks that need posteriors.
fn is_separable(grammar: &LinearGrammar, edges: &[Edge], nodes: &[Node]) -> bool {
    let is_plain = |edge: &Edge| {
        !edge.is_marked
            && edge.moves.iter().all(|&(index, _)| grammar.moves[index].rules.len() == 1)
    };
    let (loops, exits): (Vec<&Edge>, Vec<&Edge>) =
        edges.iter().partition(|edge| edge.to == edge.from);
    let is_untouched =
        |track: usize| loops.iter().all(|edge| edge.shift[2 * track..][..2] == [0, 0]);
    matches!(exits[..], [exit] if nodes[exit.to].is_separable)
        && edges.iter().all(is_plain)
        && (0..2).any(is_untouched)
}

/// For each node, the letters at `corners` on paths from `origin`, along edges read by `ends`.
fn spans(
    edges: &[Edge],
    nodes: usize,
    origin: usize,
    corners: Range<usize>,
    ends: fn(&Edge) -> (usize, usize),
) -> Vec<Span> {
    let mut spans = vec![Span::NO_PATH; nodes];
    spans[origin] = Span { least: 0, most: 0 };
    for round in 0.. {
        let before = spans.clone();
        for edge in edges {
            let (known, reached) = ends(edge);
            if spans[known] == Span::NO_PATH {
                continue;
            }
            let letters: usize = edge.shift[corners.clone()].iter().sum();
            let (least, most) = (spans[known].least + letters, spans[known].most + letters);
            spans[reached].least = spans[reached].least.min(least);
            if most > spans[reached].most {
                // Only a cycle can still lengthen a path after this many rounds.
                spans[reached].most = if round >= nodes { UNBOUNDED } else { most };
            }
        }
        if spans == before {
            break;
        }
    }
    spans
}
