//! Bridges, strands and helices from hydrogen bonds, by the rules of DSSP (Kabsch and Sander 1983).

use std::collections::BTreeSet;

use itertools::iproduct;
use rustc_hash::FxHashMap;

use super::bulge::{LONGEST_STEP, STEPS};
use super::hydrogen_bonds::{Backbone, Bonds};
use super::{Bridge, Orientation};
use crate::error::Error;

/// The secondary structure of one residue.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Assignment {
    /// DSSP's H, G, I, E or B, or a space.
    pub state: u8,
    /// Up to two bridge partners, by their places in the input.
    pub partners: Vec<(usize, Orientation)>,
}

/// Assigns all chains of a structure at once. A `None` stands between two chains and at each break.
pub fn assign(residues: &[Option<Backbone>]) -> Result<Vec<Assignment>, Error> {
    let rules = Rules { residues, bonds: Bonds::new(residues)? };
    let ladders = rules.joined_by_bulges(rules.ladders());
    let mut states = vec![b' '; residues.len()];
    let mut sides = vec![[None; 2]; residues.len()];
    for ladder in &ladders {
        for ends in [|rung: &Bridge| [rung.i, rung.j], |rung: &Bridge| [rung.j, rung.i]] {
            let side = usize::from(ladder.iter().any(|rung| sides[ends(rung)[0]][0].is_some()));
            for rung in ladder {
                let [residue, partner] = ends(rung);
                sides[residue][side] = Some((partner, rung.orientation));
            }
            let [first, last] = [ladder[0], ladder[ladder.len() - 1]].map(|rung| ends(&rung)[0]);
            for state in &mut states[first.min(last)..=first.max(last)] {
                *state = if ladder.len() > 1 || *state == b'E' { b'E' } else { b'B' };
            }
        }
    }
    rules.add_helices(&mut states);
    // A third ladder on a residue displaces the second, which then counts for neither partner.
    let names =
        |residue: usize, other: usize| sides[residue].iter().flatten().any(|side| side.0 == other);
    let assignment = |(residue, state): (usize, u8)| Assignment {
        state,
        partners: sides[residue]
            .into_iter()
            .flatten()
            .filter(|side| names(side.0, residue))
            .collect(),
    };
    Ok(states.into_iter().enumerate().map(assignment).collect())
}

struct Rules<'a> {
    residues: &'a [Option<Backbone>],
    bonds: Bonds,
}

impl Rules<'_> {
    fn is_unbroken(&self, first: usize, last: usize) -> bool {
        self.residues.get(first..=last).is_some_and(|run| run.iter().all(Option::is_some))
    }

    fn bridge(&self, [i, j]: [usize; 2]) -> Option<Bridge> {
        let has_neighbours = |at: usize| at > 0 && self.is_unbroken(at - 1, at + 1);
        if j < i + Bridge::LEAST_SEPARATION || !has_neighbours(i) || !has_neighbours(j) {
            return None;
        }
        let both = |[a, b, c, d]: [usize; 4]| self.bonds.has(a, b) && self.bonds.has(c, d);
        if both([i - 1, j, j, i + 1]) || both([j - 1, i, i, j + 1]) {
            return Some(Bridge::new(i, j, Orientation::Parallel));
        }
        (both([i, j, j, i]) || both([i - 1, j + 1, j - 1, i + 1]))
            .then(|| Bridge::new(i, j, Orientation::Antiparallel))
    }

    /// Runs of consecutive bridges, in order of their first.
    fn ladders(&self) -> Vec<Vec<Bridge>> {
        // Each kind of bridge has a bond from one residue, or the one before, to the other or the next.
        let near_bond = |[acceptor, donor]: [usize; 2]| {
            iproduct!([acceptor, acceptor + 1], [donor - 1, donor])
                .map(|(a, b)| [a.min(b), a.max(b)])
        };
        let bridges: BTreeSet<Bridge> =
            self.bonds.all().flat_map(near_bond).filter_map(|pair| self.bridge(pair)).collect();
        let (mut ladders, mut by_next_rung) = (Vec::new(), FxHashMap::default());
        for bridge @ Bridge { i, j, orientation } in bridges {
            let index = by_next_rung.remove(&bridge).unwrap_or_else(|| {
                ladders.push(Vec::new());
                ladders.len() - 1
            });
            ladders[index].push(bridge);
            let j = if orientation == Orientation::Parallel { j + 1 } else { j - 1 };
            by_next_rung.insert(Bridge { i: i + 1, j, orientation }, index);
        }
        ladders
    }

    fn joined_by_bulges(&self, mut ladders: Vec<Vec<Bridge>>) -> Vec<Vec<Bridge>> {
        for index in 0..ladders.len() {
            let (earlier, later) = ladders.split_at_mut(index + 1);
            for other in later.iter_mut().filter(|other| !other.is_empty()) {
                match earlier[index].last() {
                    Some(end) if self.is_bulge(end, &other[0]) => earlier[index].append(other),
                    Some(end) if other[0].i <= end.i + LONGEST_STEP => {}
                    _ => break,
                }
            }
        }
        ladders.retain(|ladder| !ladder.is_empty());
        ladders
    }

    fn is_bulge(&self, end: &Bridge, start: &Bridge) -> bool {
        let [low, high] = match end.orientation {
            Orientation::Parallel => [end.j, start.j],
            Orientation::Antiparallel => [start.j, end.j],
        };
        if end.orientation != start.orientation || start.i <= end.i || high < low {
            return false;
        }
        // DSSP lets two ladders share a residue of the later strand.
        STEPS.contains(&[start.i - end.i, (high - low).max(1)])
            && self.is_unbroken(end.i, start.i)
            && self.is_unbroken(low, high)
    }

    /// Two consecutive turns make a helix. An α helix overrides a strand, and the others do not.
    fn add_helices(&self, states: &mut [u8]) {
        for (pitch, helix) in [(4, b'H'), (3, b'G'), (5, b'I')] {
            let is_turn =
                |at: usize| self.bonds.has(at, at + pitch) && self.is_unbroken(at, at + pitch);
            for start in (1..states.len()).filter(|&start| is_turn(start - 1) && is_turn(start)) {
                let stretch = &mut states[start..start + pitch];
                if helix == b'H' || stretch.iter().all(|state| [b' ', helix].contains(state)) {
                    stretch.fill(helix);
                }
            }
        }
    }
}
