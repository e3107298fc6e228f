//! Lays the strands of a sheet on the corners of a grammar, and its bridges in rows.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::error::{Error, require};
use crate::grammar::rules::{Bond, MAX_RANK, Marks};
use crate::protein::{Bridge, Chain, Orientation, Pairing};

/// A strand as users give it.
fn show(strand: &Range<usize>) -> String {
    format!("{}-{}", strand.start + 1, strand.end)
}

/// Residues that one rule writes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct RuleRow {
    /// Each with its strand, in order.
    pub residues: Vec<(usize, usize)>,
    /// Their places are indices into `residues`.
    pub marks: Marks,
}

/// A piece of a sheet as a grammar will write it.
#[derive(Clone, Debug)]
pub struct Layout {
    /// The strands, and the bridges that the rows hold.
    pub pairing: Pairing,
    /// Bridges among the strands that fit no row, such as those that close a barrel.
    pub left_out: Vec<Bridge>,
    /// By strand. Even corners read forward and odd ones backward.
    pub(super) corners: Vec<usize>,
    pub(super) rows: Vec<RuleRow>,
}

impl Layout {
    /// Lays out some strands of a chain, or parts of them. Bridges that leave them are ignored.
    pub fn new(chain: &Chain, mut strands: Vec<Range<usize>>) -> Result<Self, Error> {
        strands.sort_by_key(|strand| strand.start);
        check_ranges(&strands, chain.sequence.residues.len())?;
        let mut pairing = Pairing { strands, bridges: Vec::new() };
        let mut ladders: BTreeMap<_, Vec<Bridge>> = BTreeMap::new();
        for bridge in &chain.pairing.bridges {
            if let Some(pair) = pairing.pair_of(bridge) {
                ladders.entry(pair).or_default().push(*bridge);
            } else if let Some(strand) =
                pairing.strand_at(bridge.i).filter(|_| pairing.strand_at(bridge.j).is_some())
            {
                let range = show(&pairing.strands[strand]);
                return Err(Error::Invalid(format!(
                    "range {range} pairs with itself; give each strand its own range"
                )));
            }
        }
        let mut ladders: Vec<Vec<Bridge>> = ladders.into_values().collect();
        ladders.sort_by_key(|ladder| std::cmp::Reverse(ladder.len()));
        let bridges = ladders.concat();
        let corners = corners(&directions(&pairing, &bridges)?);
        let rank = corners[corners.len() - 1] / 2;
        require!(
            rank <= MAX_RANK,
            "these strands need a grammar of rank {rank}, and the limit is {MAX_RANK}; choose fewer"
        );
        let (mut rows, mut left_out) = (rows(&pairing, &corners, &bridges), Vec::new());
        if rows.is_some() {
            pairing.bridges = bridges;
        } else {
            for bridge in bridges {
                pairing.bridges.push(bridge);
                match self::rows(&pairing, &corners, &pairing.bridges) {
                    None => left_out.extend(pairing.bridges.pop()),
                    fitting => rows = fitting,
                }
            }
        }
        pairing.bridges.sort_unstable();
        Ok(Self { pairing, left_out, corners, rows: rows.unwrap_or_default() })
    }

    pub fn rank(&self) -> usize {
        self.corners[self.corners.len() - 1] / 2
    }

    /// The strands as `--strands` takes them, such as `22-27,34-39`.
    pub fn ranges(&self) -> String {
        self.pairing.strands.iter().map(show).collect::<Vec<_>>().join(",")
    }
}

fn check_ranges(strands: &[Range<usize>], length: usize) -> Result<(), Error> {
    for strand in strands {
        let is_within = !strand.is_empty() && strand.end <= length;
        require!(is_within, "strand {} is not within the chain's {length} residues", show(strand));
    }
    for [one, next] in strands.array_windows() {
        require!(one.end <= next.start, "strands {} and {} overlap", show(one), show(next));
    }
    require!(strands.len() >= 2, "a fragment needs at least two strands");
    Ok(())
}

/// Whether each strand runs against the first. Earlier bridges decide.
fn directions(pairing: &Pairing, bridges: &[Bridge]) -> Result<Vec<bool>, Error> {
    let mut against: Vec<Option<bool>> = vec![None; pairing.strands.len()];
    against[0] = Some(false);
    let pairs = || bridges.iter().filter_map(|bridge| pairing.pair_of(bridge));
    while let Some(pair) =
        pairs().find(|pair| against[pair.first].is_some() != against[pair.second].is_some())
    {
        let (known, new) = if against[pair.first].is_some() {
            (pair.first, pair.second)
        } else {
            (pair.second, pair.first)
        };
        against[new] =
            against[known].map(|known| known != (pair.orientation == Orientation::Antiparallel));
    }
    let apart = |strand: usize| {
        let [from, to] = [0, strand].map(|strand| show(&pairing.strands[strand]));
        Error::Invalid(format!("no bridges lead from strand {from} to strand {to}"))
    };
    against
        .iter()
        .enumerate()
        .map(|(strand, against)| against.ok_or_else(|| apart(strand)))
        .collect()
}

/// Gives each strand the next corner that reads its way, from whichever end needs the lower rank.
fn corners(against_first: &[bool]) -> Vec<usize> {
    let assign = |flipped: bool| -> Vec<usize> {
        let next = |free: &mut usize, &against: &bool| {
            let corner = *free + usize::from((*free % 2 == 1) != (against != flipped));
            *free = corner + 1;
            Some(corner)
        };
        against_first.iter().scan(0, next).collect()
    };
    std::cmp::min_by_key(assign(false), assign(true), |corners| {
        corners.last().map(|corner| corner / 2)
    })
}

/// Walks along all strands together. A row takes each strand's next residue unless that must wait
/// for a partner, which makes bulges and ragged ends. `None` if the bridges allow no such walk.
fn rows(pairing: &Pairing, corners: &[usize], bridges: &[Bridge]) -> Option<Vec<RuleRow>> {
    let runs_as_bonded = |bridge: &Bridge| {
        pairing.pair_of(bridge).is_some_and(|pair| {
            (corners[pair.first] % 2 == corners[pair.second] % 2)
                == (pair.orientation == Orientation::Parallel)
        })
    };
    bridges.iter().all(runs_as_bonded).then_some(())?;
    let mut left = pairing.strands.clone();
    let mut rows = Vec::new();
    while left.iter().any(|strand| !strand.is_empty()) {
        let next = |strand: usize| match corners[strand] % 2 {
            0 => left[strand].clone().next(),
            _ => left[strand].clone().next_back(),
        };
        let mut residues: Vec<(usize, usize)> =
            (0..left.len()).filter_map(|strand| Some((next(strand)?, strand))).collect();
        let place = |residues: &[(usize, usize)], position: usize| {
            residues.iter().position(|&(residue, _)| residue == position)
        };
        while let Some(waiting) = bridges
            .iter()
            .find_map(|bridge| place(&residues, bridge.i).xor(place(&residues, bridge.j)))
        {
            residues.remove(waiting);
        }
        residues.first()?;
        for &(position, strand) in &residues {
            left[strand] = if position == left[strand].start {
                position + 1..left[strand].end
            } else {
                left[strand].start..position
            };
        }
        let bond = |&Bridge { i, j, orientation }: &Bridge| {
            Some(Bond::from((place(&residues, i)?, place(&residues, j)?, orientation)))
        };
        let marks =
            Marks::new((0..residues.len()).collect(), bridges.iter().filter_map(bond).collect());
        rows.push(RuleRow { residues, marks });
    }
    Some(rows)
}
