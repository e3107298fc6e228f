//! Strands laid side by side into sheets.

use std::collections::BTreeMap;
use std::ops::Range;

use itertools::Itertools;

use super::{Orientation, Pairing, StrandPair};

/// A ring of fewer strands cannot close around anything.
const SMALLEST_BARREL: isize = 5;
/// Going once around a barrel of n strands, the bridges come back shifted along the strand by the
/// *shear number*. It is from n to 2n and this many more (Murzin, Lesk and Chothia 1994).
const SHEAR_BEYOND_TWICE: isize = 4;
/// A lone bridge may stand in for a ladder whose register is not known, so it loosens those bounds.
const SHEAR_PER_LONE_BRIDGE: isize = 2;
/// The search for a layout gives up after trying so many sides.
const MOST_CHOICES: usize = 500;

/// Strands that ladders connect.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sheet {
    /// From one edge to the other. The first along the chain points up, in the left half.
    pub strands: Vec<PlacedStrand>,
    /// How its ladders fit that order.
    pub shape: SheetShape,
}

impl Sheet {
    /// Its own pairs among those of its chain, each with its value.
    pub fn own_pairs<T: Copy>(
        &self,
        all: &BTreeMap<StrandPair, T>,
    ) -> impl Iterator<Item = (StrandPair, T)> {
        let least = |first| StrandPair { first, second: 0, orientation: Orientation::Antiparallel };
        let own = self
            .strands
            .iter()
            .flat_map(move |placed| all.range(least(placed.strand)..least(placed.strand + 1)));
        own.map(|(&pair, &value)| (pair, value))
    }
}

/// How a sheet's ladders fit the order of its strands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SheetShape {
    /// Every ladder joins neighbouring columns.
    Open,
    /// Some ladders join the last column to the first, and so close a ring with a barrel's shear.
    Barrel,
    /// Some ladders fit no order, as happens where a long strand bends from one face to another.
    Tangled,
}

/// A strand in its sheet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PlacedStrand {
    /// Its column, from 0. Strands that lie end to end share one.
    pub place: usize,
    /// An index into [`Pairing::strands`].
    pub strand: usize,
    /// Which way it runs.
    pub points_up: bool,
}

/// A ladder as one of its strands holds it. Ladders that overlap along a strand form a group, in
/// which the side of one decides the sides of all.
#[derive(Clone, Copy)]
struct End {
    strand: usize,
    /// The group's number among those of the strand.
    group: usize,
    side: bool,
    /// Its residue of the ladder's middle bridge.
    middle: isize,
}

/// A ladder from a strand that has been reached.
#[derive(Clone, Copy)]
struct Step {
    ends: [End; 2],
    orientation: Orientation,
    is_lone: bool,
}

impl Pairing {
    /// The sheets, in order of their first strands. A strand without a partner is in none.
    pub fn sheets(&self) -> Vec<Sheet> {
        let (mut by_strand, mut sheets) = (self.steps(), Vec::new());
        while let Some((first, mut steps)) = by_strand.pop_first() {
            let mut next = 0;
            while let Some(step) = steps.get(next) {
                steps.extend(by_strand.remove(&step.ends[1].strand).into_iter().flatten());
                next += 1;
            }
            let shapes = [SheetShape::Open, SheetShape::Barrel, SheetShape::Tangled];
            sheets.extend(shapes.into_iter().find_map(|shape| {
                let start = Layout {
                    shape,
                    places: [(first, Place { column: 0, points_up: true, origin: 0 })].into(),
                    slack: SHEAR_PER_LONE_BRIDGE
                        * steps.iter().filter(|step| step.is_lone).count() as isize
                        / 2,
                    right_sides: BTreeMap::new(),
                    ring: None,
                };
                let mut choices = MOST_CHOICES;
                start.completed(&steps, &mut choices).map(Layout::sheet)
            }));
        }
        sheets
    }

    /// Each strand's ladders.
    fn steps(&self) -> BTreeMap<usize, Vec<Step>> {
        let bridges = self.ladders(&self.bridges, |&bridge| bridge);
        let mut spans: BTreeMap<usize, Vec<(StrandPair, Range<usize>, usize)>> = BTreeMap::new();
        for (&pair, bridges) in &bridges {
            for (side, strand) in [pair.first, pair.second].into_iter().enumerate() {
                let own = Vec::from_iter(bridges.iter().map(|bridge| [bridge.i, bridge.j][side]));
                let (&first, &last) =
                    own.iter().minmax().into_option().expect("a ladder has a bridge");
                spans.entry(strand).or_default().push((pair, first..last + 1, own[own.len() / 2]));
            }
        }
        let mut ends: BTreeMap<StrandPair, Vec<End>> = BTreeMap::new();
        for (strand, mut ladders) in spans {
            let (mut filled_to, mut group) = ([0; 2], 0);
            ladders.sort_by_key(|(_, span, _)| span.start);
            for (pair, span, middle) in ladders {
                group += usize::from(span.start >= filled_to[0].max(filled_to[1]));
                let side = filled_to[1] < filled_to[0];
                filled_to[usize::from(side)] = span.end;
                ends.entry(pair).or_default().push(End {
                    strand,
                    group,
                    side,
                    middle: middle as isize,
                });
            }
        }
        let mut steps: BTreeMap<usize, Vec<Step>> = BTreeMap::new();
        for (pair @ StrandPair { orientation, .. }, ends) in ends {
            let is_lone = bridges[&pair].len() == 1;
            for ends in [[ends[0], ends[1]], [ends[1], ends[0]]] {
                steps.entry(ends[0].strand).or_default().push(Step { ends, orientation, is_lone });
            }
        }
        steps
    }
}

/// Where a strand lies.
#[derive(Clone, Copy)]
struct Place {
    column: isize,
    points_up: bool,
    /// The height that the chain's first residue would have if the strand went on that far.
    origin: isize,
}

/// A sheet as far as it has been laid out.
#[derive(Clone)]
struct Layout {
    shape: SheetShape,
    /// By strand.
    places: BTreeMap<usize, Place>,
    /// How far the shear may lie outside a barrel's.
    slack: isize,
    /// By strand and group, the side that faces right.
    right_sides: BTreeMap<[usize; 2], bool>,
    /// The number of columns around a barrel.
    ring: Option<isize>,
}

impl Layout {
    /// Takes the steps. Where a group's side is free, it first follows the strand's other groups,
    /// which sends partners to alternate sides; if that fails it is turned over.
    fn completed(mut self, steps: &[Step], choices: &mut usize) -> Option<Self> {
        for (index, step) in steps.iter().enumerate() {
            let End { strand, group, .. } = step.ends[0];
            if !self.right_sides.contains_key(&[strand, group]) {
                let others = self.right_sides.range([strand, 0]..[strand + 1, 0]);
                let usual = others.map(|(_, &side)| side).next().unwrap_or(false);
                self.right_sides.insert([strand, group], usual);
                if self.shape != SheetShape::Tangled && *choices > 0 {
                    *choices -= 1;
                    if let done @ Some(_) = self.clone().completed(&steps[index..], choices) {
                        return done;
                    }
                    self.right_sides.insert([strand, group], !usual);
                }
            }
            if !self.take(step) && self.shape != SheetShape::Tangled {
                return None;
            }
        }
        Some(self)
    }

    /// Places a step's other strand if it is new, and tells whether the step fits.
    fn take(&mut self, &Step { ends: [near, other], orientation, .. }: &Step) -> bool {
        let from = self.places[&near.strand];
        let is_rightward = near.side == self.right_sides[&[near.strand, near.group]];
        let points_up = from.points_up == (orientation == Orientation::Parallel);
        let sign = |is_positive| if is_positive { 1 } else { -1 };
        let wanted = Place {
            column: from.column + sign(is_rightward),
            points_up,
            origin: from.origin + sign(from.points_up) * near.middle
                - sign(points_up) * other.middle,
        };
        let found = *self.places.entry(other.strand).or_insert(wanted);
        let right_side = other.side != is_rightward;
        let faces_back = *self.right_sides.entry([other.strand, other.group]).or_insert(right_side)
            == right_side;
        let around = (wanted.column - found.column) * sign(is_rightward);
        let shears = around - self.slack..=2 * around + SHEAR_BEYOND_TWICE + self.slack;
        let closes = self.shape == SheetShape::Barrel
            && around >= SMALLEST_BARREL
            && shears.contains(&(wanted.origin - found.origin).abs());
        faces_back
            && found.points_up == points_up
            && (around == 0 || (closes && *self.ring.get_or_insert(around) == around))
    }

    fn sheet(self) -> Sheet {
        let columns = self.places.values().map(|place| place.column);
        let (left, right) = columns.minmax().into_option().unwrap_or_default();
        let edge = if -left <= right { left } else { right };
        // Two pieces of one column of a barrel may have been reached from opposite sides.
        let around = self.ring.map_or(usize::MAX, isize::unsigned_abs);
        let placed = |(strand, Place { column, points_up, .. })| PlacedStrand {
            place: column.abs_diff(edge) % around,
            strand,
            points_up,
        };
        let mut strands = Vec::from_iter(self.places.into_iter().map(placed));
        strands.sort_unstable();
        let is_open = self.shape == SheetShape::Barrel && self.ring.is_none();
        Sheet { strands, shape: if is_open { SheetShape::Open } else { self.shape } }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protein::Bridge;
    use crate::protein::Orientation::{Antiparallel, Parallel};

    fn layout(bridges: &[(usize, usize, Orientation)], also: &[usize]) -> Vec<String> {
        let bridges = bridges.iter().map(|&(i, j, way)| Bridge::new(i, j, way)).collect();
        let show = |sheet: &Sheet| {
            let strands = sheet.strands.iter().map(|&PlacedStrand { place, points_up, strand }| {
                format!("{place}{}{strand} ", if points_up { '^' } else { 'v' })
            });
            strands.collect::<String>() + &format!("{:?}", sheet.shape).to_lowercase()
        };
        Pairing::new(also.iter().copied(), bridges).sheets().iter().map(show).collect()
    }

    #[test]
    fn a_mixed_sheet_and_a_hairpin_are_laid_out() {
        let bridges = [
            (0, 10, Antiparallel),
            (0, 30, Parallel),
            (20, 30, Antiparallel),
            (50, 60, Antiparallel),
        ];
        assert_eq!(layout(&bridges, &[40]), ["0v1 1^0 2^3 3v2 open", "0^5 1v6 open"]);
    }

    #[test]
    fn strands_end_to_end_share_a_place() {
        let bridges =
            [(0, 12, Antiparallel), (2, 10, Antiparallel), (0, 20, Parallel), (2, 30, Parallel)];
        assert_eq!(layout(&bridges, &[1, 11]), ["0^2 0^3 1^0 2v1 open"]);
    }

    #[test]
    fn a_split_strand_is_no_ring_and_a_triangle_is_tangled() {
        let split = [(0, 10), (2, 20), (10, 30), (20, 32)].map(|(i, j)| (i, j, Parallel));
        assert_eq!(layout(&split, &[1, 31]), ["0^0 1^1 1^2 2^3 open"]);
        assert!(
            layout(&[(0, 10, Parallel), (10, 20, Parallel), (0, 20, Parallel)], &[])[0]
                .ends_with("tangled")
        );
    }

    /// Eight strands of four residues, of which every `spacing`th is a residue lower than the last.
    fn ring(spacing: usize) -> Vec<(usize, usize, Orientation)> {
        let ladder = |strand: usize| {
            let (next, shift) =
                (10 * ((strand + 1) % 8), usize::from(strand.is_multiple_of(spacing)));
            (0..4 - shift).map(move |rung| (10 * strand + rung + shift, next + rung, Parallel))
        };
        (0..8).flat_map(ladder).collect()
    }

    #[test]
    fn a_ring_is_a_barrel_only_with_a_barrels_shear() {
        assert_eq!(layout(&ring(1), &[]), ["0^5 1^6 2^7 3^0 4^1 5^2 6^3 7^4 barrel"]);
        assert!(layout(&ring(4), &[])[0].ends_with("tangled"));
    }

    #[test]
    fn the_pieces_of_a_barrels_strand_share_a_column() {
        let mut bridges = ring(1);
        bridges.extend([(30, 90, Parallel), (53, 95, Parallel)]);
        let sheet = Pairing::new(
            [],
            bridges.into_iter().map(|(i, j, way)| Bridge::new(i, j, way)).collect(),
        )
        .sheets()
        .remove(0);
        let column =
            |strand| sheet.strands.iter().find(|placed| placed.strand == strand).unwrap().place;
        assert_eq!((sheet.shape, [column(8), column(9)]), (SheetShape::Barrel, [column(4); 2]));
    }
}
