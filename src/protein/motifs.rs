//! The named ways in which strands that follow each other along a chain are wired.

use std::ops::Range;

use itertools::Itertools;

use super::Orientation::{self, Antiparallel, Parallel};
use super::Wiring;

/// One turn of an α helix. A single turn of a 3-10 helix has three residues.
const SHORTEST_HELIX: usize = 4;
/// A Greek key across two sheets may have so many more strands, as C′ and C″ of an antibody are.
const MOST_INSERTED: usize = 2;

impl Wiring {
    /// The names of the motifs that occur, other than barrels. `helices` are in order.
    pub fn motifs(&self, helices: &[Range<usize>]) -> Vec<&'static str> {
        let tests: [(_, &dyn Fn(usize) -> bool); 5] = [
            ("hairpin", &|first| self.is_hairpin(first)),
            ("meander", &|first| self.is_hairpin(first) && self.is_hairpin(first + 1)),
            ("greek-key", &|first| self.is_greek_key(first)),
            ("beta-alpha-beta", &|first| self.is_beta_alpha_beta(first, helices)),
            ("psi-loop", &|first| self.is_psi_loop(first)),
        ];
        let found = tests.into_iter().filter(|(_, starts)| (0..self.neighbours.len()).any(starts));
        found.map(|(name, _)| name).collect()
    }

    fn pair(&self, one: usize, other: usize) -> Option<Orientation> {
        self.neighbours.get(one)?.get(&other).copied()
    }

    fn is_hairpin(&self, first: usize) -> bool {
        self.pair(first, first + 1) == Some(Antiparallel)
    }

    fn is_beta_alpha_beta(&self, first: usize, helices: &[Range<usize>]) -> bool {
        let strands = &self.pairing.strands;
        let later = &helices[helices.partition_point(|helix| helix.start < strands[first].end)..];
        self.pair(first, first + 1) == Some(Parallel)
            && (later.iter().take_while(|helix| helix.end <= strands[first + 1].start))
                .any(|helix| helix.len() >= SHORTEST_HELIX)
    }

    /// Two strands run opposite ways with one strand between them (Hutchinson and Thornton 1990).
    fn is_psi_loop(&self, first: usize) -> bool {
        self.neighbours[first].iter().any(|(&middle, &way)| {
            self.pair(middle, first + 1).is_some_and(|other| other != way)
                && self.lies_between(middle, [first, first + 1])
        })
    }

    /// The first of four strands pairs with the last. They lie in one sheet, or three and one, or two
    /// and two, in two sheets (Hutchinson and Thornton 1993).
    fn is_greek_key(&self, a: usize) -> bool {
        let is_anti = |one, other| self.pair(one, other) == Some(Antiparallel);
        let is_inserted =
            |at: usize| self.neighbours[at].keys().all(|other| other.abs_diff(at) == 1);
        (a + 3..=a + 3 + MOST_INSERTED).filter(|&d| is_anti(a, d)).any(|d| {
            (a + 1..d).array_combinations().any(|[b, c]| {
                let (ab, bc, cd) = (is_anti(a, b), is_anti(b, c), is_anti(c, d));
                let is_flat = d == a + 3 && bc && (ab || cd);
                // A hairpin that pairs with nothing else is only a loop.
                let is_in_sheet = bc && self.neighbours[b].len() + self.neighbours[c].len() > 2;
                let crosses =
                    (ab && self.are_apart(a, c)) || ((is_in_sheet || cd) && self.are_apart(a, b));
                is_flat || (crosses && (a + 1..d).all(|at| at == b || at == c || is_inserted(at)))
            })
        })
    }

    /// Whether more than two strands lie between, or none joins them. One long strand often runs
    /// through both sheets of a sandwich.
    fn are_apart(&self, one: usize, other: usize) -> bool {
        let beside = |strand: &usize| self.neighbours[*strand].keys();
        let near = |strand| beside(strand).chain([strand]);
        !near(&one).flat_map(near).flat_map(near).contains(&other)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protein::topology::tests::paired;

    #[test]
    fn each_motif_is_found_where_it_is_and_nowhere_else() {
        for (pairs, motifs) in [
            ("1a2 1p4 3a4", "hairpin"),
            ("1a2 2a3 3a4 4a5 5a6 1a6", "hairpin meander"),
            ("1a2 2a3 1a4", "hairpin meander greek-key"),
            ("1a4 2a3", "hairpin"),
            ("1a4 2a3 2a6", "hairpin greek-key"),
            ("1a4 3a4 2a5", "hairpin greek-key"),
            ("1a5 4a5 2a3 2a7", "hairpin greek-key"),
            ("1p2", "beta-alpha-beta"),
            ("2p3", ""),
            ("1p3 2a3", "hairpin psi-loop"),
        ] {
            assert_eq!(
                Wiring::new(&paired(pairs)).motifs(&[28..36, 50..53]).join(" "),
                motifs,
                "{pairs}"
            );
        }
    }
}
