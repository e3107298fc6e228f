//! Which strands lie side by side, and one spelling for each sheet.
//!
//! Strands are numbered along the chain and listed from edge to edge, as in `2-1+4+3-`. Strand 1
//! runs `+`. A barrel's ring stands in parentheses, and a branch in square brackets after the strand
//! that it lies beside. A number that comes again in brackets closes a ring that is no barrel.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use indexmap::IndexMap;
use itertools::Itertools;

use super::{Orientation, Pairing, Sheet, SheetShape};

/// A bulge or a kink may break a strand for so many residues.
const LONGEST_BREAK: usize = 6;
const SMALLEST_PARALLEL_BARREL: usize = 7;

/// The strands of a chain's sheets, each with its neighbours.
pub struct Wiring {
    /// The pieces of a broken strand are one strand here.
    pub(super) pairing: Pairing,
    pub(super) neighbours: Vec<BTreeMap<usize, Orientation>>,
}

/// How one sheet is wired.
pub struct Topology {
    pub spelling: String,
    /// The number of strands around it, if it is a barrel.
    pub barrel: Option<usize>,
}

/// Strands in the order in which a search by breadth has reached them, each with the one before it.
type Tree = IndexMap<usize, Option<usize>>;

impl Wiring {
    /// Takes what [`Pairing::in_sheets`] gives.
    pub fn new(in_sheets: &Pairing) -> Self {
        let mut wiring = Self::of(in_sheets.clone());
        loop {
            let strands = wiring.whole_strands();
            if strands == wiring.pairing.strands {
                return wiring;
            }
            wiring = Self::of(Pairing { strands, ..wiring.pairing });
        }
    }

    fn of(pairing: Pairing) -> Self {
        let mut neighbours = vec![BTreeMap::new(); pairing.strands.len()];
        for pair in pairing.strand_pairs() {
            neighbours[pair.first].entry(pair.second).or_insert(pair.orientation);
            neighbours[pair.second].entry(pair.first).or_insert(pair.orientation);
        }
        Self { pairing, neighbours }
    }

    /// The strands that have neighbours. Two that follow closely along one neighbour are joined.
    fn whole_strands(&self) -> Vec<Range<usize>> {
        let Self { pairing: Pairing { strands, .. }, neighbours } = self;
        let paired = Vec::from_iter((0..strands.len()).filter(|&at| !neighbours[at].is_empty()));
        let goes_on = |&one: &usize, &next: &usize| {
            strands[next].start - strands[one].end <= LONGEST_BREAK
                && !neighbours[one].contains_key(&next)
                && neighbours[one].iter().any(|(&other, way)| {
                    neighbours[next].get(&other) == Some(way)
                        && !self.lies_between(other, [one, next])
                })
        };
        let joined =
            |pieces: &[usize]| strands[pieces[0]].start..strands[pieces[pieces.len() - 1]].end;
        paired.chunk_by(goes_on).map(joined).collect()
    }

    /// Whether two of a strand's neighbours face the same stretch of it, and so lie on its two sides.
    pub(super) fn lies_between(&self, middle: usize, neighbours: [usize; 2]) -> bool {
        let Pairing { strands, bridges } = &self.pairing;
        let [one, other] = neighbours.map(|neighbour| {
            let ends =
                bridges.iter().flat_map(|bridge| [[bridge.i, bridge.j], [bridge.j, bridge.i]]);
            let bonded =
                ends.filter(|[i, j]| strands[middle].contains(i) && strands[neighbour].contains(j));
            bonded.map(|[i, _]| i).minmax().into_option().unwrap_or_default()
        });
        one.0 <= other.1 && other.0 <= one.1
    }

    /// That of a sheet which has been laid out on the strands that this was made from.
    pub fn topology(&self, in_sheets: &Pairing, sheet: &Sheet) -> Topology {
        let first = sheet.strands.iter().map(|placed| in_sheets.strands[placed.strand].start).min();
        let first = first.and_then(|first| self.pairing.strand_at(first));
        let tree = self.tree(&[first.expect("a sheet has strands with neighbours")]);
        let columns = sheet.strands.last().map(|last| last.place + 1);
        let ring = self.rings(&tree).find(|ring| {
            (sheet.shape == SheetShape::Barrel && Some(ring.len()) == columns)
                || self.is_barrel(ring)
        });
        let tree = self.tree(&ring.clone().unwrap_or_else(|| vec![self.first_edge(&tree)]));
        let mut spelling = String::new();
        Speller::new(self, &tree, ring.as_deref().unwrap_or_default()).write(0, &mut spelling);
        Topology {
            spelling: if ring.is_some() { format!("({spelling})") } else { spelling },
            barrel: ring.map(|ring| ring.len()),
        }
    }

    /// A whole sheet, reached from a line of its strands.
    fn tree(&self, line: &[usize]) -> Tree {
        let before = std::iter::once(None).chain(line.iter().copied().map(Some));
        let (mut tree, mut next) = (Tree::from_iter(line.iter().copied().zip(before)), 0);
        while let Some((&strand, _)) = tree.get_index(next) {
            for &other in self.neighbours[strand].keys() {
                tree.entry(other).or_insert(Some(strand));
            }
            next += 1;
        }
        tree
    }

    /// Of the two strands that lie farthest apart, the earlier.
    fn first_edge(&self, tree: &Tree) -> usize {
        let farthest = |tree: &Tree| {
            let mut distances = BTreeMap::<usize, usize>::new();
            for (&strand, before) in tree {
                distances.insert(strand, before.map_or(0, |before| distances[&before] + 1));
            }
            distances
                .into_iter()
                .min_by_key(|&(_, distance)| Reverse(distance))
                .map_or(0, |own| own.0)
        };
        let edge = farthest(tree);
        edge.min(farthest(&self.tree(&[edge])))
    }

    /// The shortest first, each from its first strand toward the earlier of that one's neighbours.
    fn rings(&self, tree: &Tree) -> impl Iterator<Item = Vec<usize>> {
        let way_back = |strand| Vec::from_iter(std::iter::successors(Some(strand), |at| tree[at]));
        let through = |(one, other): (usize, usize)| {
            let (mut ring, back) = (way_back(one), way_back(other));
            let shared =
                ring.iter().rev().zip(back.iter().rev()).take_while(|(a, b)| a == b).count();
            ring.truncate(ring.len() + 1 - shared);
            ring.extend(back.into_iter().rev().skip(shared));
            let first = ring.iter().position_min().unwrap_or(0);
            ring.rotate_left(first);
            if ring[1] > ring[ring.len() - 1] {
                ring[1..].reverse();
            }
            ring
        };
        let pairs = tree
            .keys()
            .flat_map(|&one| self.neighbours[one].keys().map(move |&other| (one, other)));
        let closing = pairs.filter(|&(one, other)| {
            one < other && tree[&one] != Some(other) && tree[&other] != Some(one)
        });
        closing.map(through).sorted_by_key(Vec::len)
    }

    /// Whether a ring has a barrel's shear, whatever else its strands pair with. Bulges can upset
    /// that count, but no sandwich closes by parallel strands alone.
    fn is_barrel(&self, ring: &[usize]) -> bool {
        let is_parallel =
            |(one, next): (&usize, &usize)| self.neighbours[*one][next] == Orientation::Parallel;
        if ring.len() >= SMALLEST_PARALLEL_BARREL
            && ring.iter().circular_tuple_windows().all(is_parallel)
        {
            return true;
        }
        let pairs = ring.iter().circular_tuple_windows().map(|(&a, &b)| (a.min(b), a.max(b)));
        let (pairs, mut alone) = (pairs.sorted().collect_vec(), self.pairing.clone());
        alone.bridges.retain(|bridge| {
            let pair = self.pairing.pair_of(bridge);
            pair.is_some_and(|pair| pairs.binary_search(&(pair.first, pair.second)).is_ok())
        });
        let sheets = alone.sheets();
        sheets[0].shape == SheetShape::Barrel
            && sheets[0].strands.iter().map(|placed| placed.place).all_unique()
    }
}

/// A sheet's strands by their places in a [`Tree`].
struct Speller<'a> {
    wiring: &'a Wiring,
    tree: &'a Tree,
    /// The first so many are around a barrel.
    ring: usize,
    in_chain_order: Vec<usize>,
    runs_with_first: Vec<bool>,
    /// The most strands that lie beyond each in a row.
    depths: Vec<usize>,
}

impl<'a> Speller<'a> {
    fn new(wiring: &'a Wiring, tree: &'a Tree, ring: &[usize]) -> Self {
        let in_chain_order = tree.keys().copied().sorted().collect_vec();
        let steps =
            Vec::from_iter(tree.iter().enumerate().filter_map(|(place, (strand, before))| {
                Some((
                    place,
                    tree.get_index_of(&(*before)?)?,
                    wiring.neighbours[*strand][&(*before)?],
                ))
            }));
        let (mut ways, mut depths) = (vec![true; tree.len()], vec![0; tree.len()]);
        for &(place, before, orientation) in &steps {
            ways[place] = ways[before] == (orientation == Orientation::Parallel);
        }
        for &(place, before, _) in steps.iter().rev() {
            depths[before] = depths[before].max(depths[place] + 1);
        }
        let first = ways[tree.get_index_of(&in_chain_order[0]).unwrap_or(0)];
        let runs_with_first = ways.into_iter().map(|way| way == first).collect();
        Self { wiring, tree, ring: ring.len(), in_chain_order, runs_with_first, depths }
    }

    fn label(&self, strand: usize, runs_with_first: bool) -> String {
        let number = self.in_chain_order.partition_point(|&other| other <= strand);
        format!("{number}{}", if runs_with_first { '+' } else { '-' })
    }

    /// Writes a strand and all that lie beyond it. The longest row of them goes without brackets.
    fn write(&self, first: usize, text: &mut String) {
        let mut next = Some(first);
        while let Some(place) = next {
            let (&strand, &before) = self.tree.get_index(place).expect("it is in the tree");
            let neighbours = self.wiring.neighbours[strand].iter();
            let neighbours = neighbours.filter(|&(&other, _)| Some(other) != before).filter_map(
                |(&other, &orientation)| {
                    Some((self.tree.get_index_of(&other)?, other, orientation))
                },
            );
            let is_beyond = |other: usize| self.tree[other] == Some(strand);
            next = match place < self.ring {
                true => Some(place + 1).filter(|&next| next < self.ring),
                false => (neighbours.clone().map(|(other, ..)| other))
                    .filter(|&other| is_beyond(other))
                    .min_by_key(|&other| Reverse(self.depths[other])),
            };
            let way = self.runs_with_first[place];
            *text += &self.label(strand, way);
            for (other, number, orientation) in
                neighbours.filter(|&(other, ..)| Some(other) != next)
            {
                if is_beyond(other) {
                    text.push('[');
                    self.write(other, text);
                    text.push(']');
                } else if other < place && (other, place + 1) != (0, self.ring) {
                    let way = way == (orientation == Orientation::Parallel);
                    *text += &format!("[{}]", self.label(number, way));
                }
            }
        }
    }
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;
    use crate::protein::Bridge;

    /// Strand n has the residues from 20n on. Each pair is written as `1a2` or `1p2`, for its
    /// orientation, and is shifted by one residue so that a ring has a barrel's shear.
    pub fn paired(pairs: &str) -> Pairing {
        let ladder = |pair: &str| {
            let (one, other) = pair.split_once(['a', 'p']).unwrap();
            let [one, other] = [one, other].map(|strand| 20 * strand.parse::<usize>().unwrap());
            let is_parallel = pair.contains('p');
            (0..3).map(move |rung| match is_parallel {
                true => Bridge::new(one + rung + 1, other + rung, Orientation::Parallel),
                false => Bridge::new(one + rung, other + 2 - rung, Orientation::Antiparallel),
            })
        };
        Pairing::new([], pairs.split(' ').flat_map(ladder).collect())
    }

    fn spelled(pairing: &Pairing) -> String {
        Wiring::new(pairing).topology(pairing, &pairing.sheets()[0]).spelling
    }

    #[test]
    fn open_branched_and_closed_sheets_have_one_spelling_each() {
        for (pairs, spelling) in [
            ("1a2 1p4 3a4", "2-1+4+3-"),
            ("1a2 1p5 3a5 3a4", "2-1+5+3-4+"),
            ("1a7 3a4", "1+2-"),
            ("1a2 2a3 3a4 4a5 2p6", "1+2-[6-]3+4-5+"),
            ("1a2 2a3 3a4 1a4", "1+[4-]2-3+[4-]"),
            ("1p3 3p2 2p4 4p5 5p6 6p1", "(1+3+2+4+5+6+)"),
            ("1p2 2p3 3p4 4p5 5p1 3a6", "(1+2+3+[6-]4+5+)"),
        ] {
            assert_eq!(spelled(&paired(pairs)), spelling, "{pairs}");
        }
    }

    #[test]
    fn the_pieces_of_a_strand_count_once() {
        let bridges = [(0, 30), (1, 29), (4, 26), (5, 25)];
        let bridges = bridges.map(|(i, j)| Bridge::new(i, j, Orientation::Antiparallel));
        assert_eq!(spelled(&Pairing::new(25..31, bridges.into())), "1+2-");
    }
}
