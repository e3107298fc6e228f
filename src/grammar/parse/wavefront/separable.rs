//! States whose two tracks have nothing more to do with each other, such as the last loops of a
//! fragment. Their value is `first(i, j) ⊗ second(k, l)`, so every rank keeps two small tables
//! and no slice of theirs is computed or sent.

use super::factors::Factors;
use super::graph::Graph;
use super::lanes::Lane;

/// Room for a vector that hangs over the end of a row.
const OVERHANG: usize = 64;

/// The value of every span on each track.
pub(super) struct Separable<W> {
    length: usize,
    tracks: [Vec<W>; 2],
}

impl<W: Lane> Separable<W> {
    pub fn bytes(graph: &Graph, length: usize) -> u64 {
        let tables = 2 * graph.nodes.iter().filter(|node| node.is_separable).count();
        (tables * (length + 1) * (length + 1) * size_of::<W>()) as u64
    }

    /// By node. `factors` are by edge.
    pub fn all(graph: &Graph, factors: &[Factors<W>], length: usize) -> Vec<Option<Self>> {
        let mut all: Vec<Option<Self>> = graph.nodes.iter().map(|_| None).collect();
        for node in (0..graph.nodes.len()).rev().filter(|&node| graph.nodes[node].is_separable) {
            let mut separable = Self {
                length,
                tracks: [(); 2].map(|()| vec![W::ZERO; (length + 1) * (length + 1) + OVERHANG]),
            };
            for track in 0..2 {
                separable.fill(graph, factors, &all, node, track);
            }
            all[node] = Some(separable);
        }
        all
    }

    fn fill(
        &mut self,
        graph: &Graph,
        factors: &[Factors<W>],
        later: &[Option<Self>],
        node: usize,
        track: usize,
    ) {
        if node == graph.end() {
            for start in 0..=self.length {
                let place = self.place(track, start, 0);
                self.tracks[track][place] = W::ONE;
            }
            return;
        }
        // A loop belongs wholly to the track that it writes on, and the way out to both.
        let writes = |edge: usize| {
            graph.edges[edge].shift[2 * track] + graph.edges[edge].shift[2 * track + 1]
        };
        let edges = graph.nodes[node]
            .edges
            .clone()
            .filter(|&edge| graph.edges[edge].to != node || writes(edge) > 0);
        let ways: Vec<_> = edges
            .map(|index| {
                let (edge, term) = (&graph.edges[index], factors[index].terms.first());
                let constant = term
                    .filter(|_| edge.to == node || track == 0)
                    .map_or(W::ONE, |term| term.constant);
                let sides =
                    [0, 1].map(|side| term.map_or(&[][..], |term| &term.corners[2 * track + side]));
                (later[edge.to].as_ref(), edge.shift[2 * track], writes(index), constant, sides)
            })
            .collect();
        let length = self.length;
        let mut compute = |start: usize, span: usize| {
            let mut sum = W::ZERO;
            for &(target, shift, letters, constant, [left, right]) in
                ways.iter().filter(|way| way.2 <= span)
            {
                let weight = constant
                    .times(*left.get(start).unwrap_or(&W::ONE))
                    .times(*right.get(start + span).unwrap_or(&W::ONE));
                sum = sum.plus(weight.times(
                    target.unwrap_or(self).tracks[track]
                        [self.place(track, start + shift, span - letters)],
                ));
            }
            let place = self.place(track, start, span);
            self.tracks[track][place] = sum;
        };
        // Each track is filled in the order in which it lies in memory.
        match track {
            0 => (0..=length)
                .rev()
                .for_each(|start| (0..=length - start).for_each(|span| compute(start, span))),
            _ => (0..=length)
                .for_each(|span| (0..=length - span).for_each(|start| compute(start, span))),
        }
    }

    /// The first track runs along a slice's rows, and the second along its columns.
    #[inline]
    fn place(&self, track: usize, start: usize, span: usize) -> usize {
        if track == 0 {
            start * (self.length + 1) + span
        } else {
            (self.length - span) * (self.length + 1) + start
        }
    }

    /// A track's values from one span on: with the end moving for the first, and both for the second.
    pub fn onward(&self, track: usize, start: usize, span: usize) -> &[W] {
        &self.tracks[track][self.place(track, start, span)..]
    }

    /// From a span of the second track to that of a slice's next row, which starts one later.
    pub fn stride(&self) -> usize {
        self.length + 2
    }
}
