//! The relaxation of a fragment as a plain profile, which many lanes can scan at once.

use super::costs::{Ceiling, NEVER, narrow};
use super::search::{Link, Relaxation};
use super::semiring::Semiring;
use crate::protein::amino_acid;

/// The amino acids, an unknown residue, and the loop that follows the position.
pub(super) const COSTS_PER_POSITION: usize = amino_acid::COUNT + 2;

/// Positions in a row, some followed by a loop. Its best score bounds that of its grammar.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BoundProfile {
    pub(super) ceiling: Ceiling,
    /// The cost of each residue before the first position.
    pub(super) leading_loop: u16,
    pub(super) positions: Vec<[u16; COSTS_PER_POSITION]>,
}

impl BoundProfile {
    /// The number of values that [`Self::header`] gives.
    pub const HEADER: usize = amino_acid::COUNT + 3;
    /// The number of values that [`Self::costs`] gives for each position.
    pub const POSITION: usize = COSTS_PER_POSITION;

    /// Puts a stored profile together again.
    pub fn from_parts(
        [constant, leading_loop, letters @ ..]: [i32; Self::HEADER],
        positions: Vec<[u16; Self::POSITION]>,
    ) -> Self {
        Self {
            ceiling: Ceiling { constant, letters: letters.to_vec() },
            leading_loop: leading_loop as u16,
            positions,
        }
    }

    /// What holds for the whole profile.
    pub fn header(&self) -> impl Iterator<Item = i32> {
        [self.ceiling.constant, self.leading_loop.into()]
            .into_iter()
            .chain(self.ceiling.letters.iter().copied())
    }

    /// What holds for each position.
    pub fn costs(&self) -> &[[u16; Self::POSITION]] {
        &self.positions
    }
    /// `None` unless the relaxation is one chain, with loops that treat all residues alike.
    pub(super) fn new(relaxation: &Relaxation, ceiling: &Ceiling) -> Option<Self> {
        let mut profile =
            Self { ceiling: ceiling.clone(), leading_loop: u16::ZERO, positions: Vec::new() };
        let mut node = relaxation.source;
        loop {
            let mut onward: Vec<(usize, u32, Option<&[u32]>)> = Vec::new();
            for Link { to, cost, .. } in relaxation.writing.iter().filter(|link| link.from == node)
            {
                if *to != node {
                    onward.push((*to, 0, Some(cost)));
                    continue;
                }
                let last = profile.positions.last_mut();
                let loop_cost = last
                    .map_or(&mut profile.leading_loop, |last| &mut last[COSTS_PER_POSITION - 1]);
                *loop_cost = narrow(cost[0]).min(*loop_cost);
                cost.iter().all(|&letter| letter == cost[0]).then_some(())?;
            }
            let silent = relaxation.silent.iter().filter(|link| link.from == node);
            onward.extend(silent.map(|link| (link.to, link.cost, None)));
            let (next, cost, letters) = match onward[..] {
                [] if node == relaxation.sink => return Some(profile),
                [only @ (next, cost, _)] if next > node && cost != NEVER => only,
                _ => return None,
            };
            profile.ceiling.constant -= cost as i32;
            if let Some(letters) = letters {
                let costs = letters.iter().map(|&cost| narrow(cost)).chain([u16::ZERO]);
                profile.positions.push(costs.collect::<Vec<_>>().try_into().ok()?);
            }
            node = next;
        }
    }
}
