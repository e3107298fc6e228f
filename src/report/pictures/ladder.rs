//! Each sheet residue by residue, with its bridges, as in Figure 11(b) of Abe and Mamitsuka.

use std::collections::BTreeMap;
use std::ops::Range;

use itertools::Itertools;
use maud::{Markup, html};

use super::View;
use super::canvas::Block;
use super::style::{LINE, OUTLINE, SMALL};
use crate::formats::record::RecordBridge;
use crate::protein::{Orientation, Sheet, StrandPair};
use crate::report::strand_name;

const WIDTH: i32 = 900;
const COLUMN: i32 = 54;
const STEP: i32 = 21;
const RADIUS: i32 = 10;
/// Steps between two strands of a column, which their numbers need.
const CLEARANCE: i32 = 3;

/// A strand on the page. A ghost repeats one whose partner is not beside it, as in a barrel.
#[derive(Clone)]
struct Placed {
    strand: usize,
    residues: Range<usize>,
    column: i32,
    /// The row of its first residue, and the sign of its direction.
    start: i32,
    way: i32,
    is_ghost: bool,
}

impl Placed {
    fn row(&self, position: usize) -> i32 {
        self.start + self.way * (position - self.residues.start) as i32
    }

    fn rows(&self) -> [i32; 2] {
        let last = self.row(self.residues.end - 1);
        [self.start.min(last), self.start.max(last)]
    }

    /// The row of its own residue of a bridge.
    fn row_of(&self, bridge: &RecordBridge) -> i32 {
        self.row(if self.residues.contains(&(bridge.i - 1)) { bridge.i } else { bridge.j } - 1)
    }

    /// Slides it so that most bridges to a partner are level, and then clear of its column's others.
    fn settled(mut self, partner: &Self, bridges: &[&RecordBridge], others: &[Self]) -> Self {
        let shifts = bridges.iter().map(|bridge| partner.row_of(bridge) - self.row_of(bridge));
        self.start += shifts.sorted().nth(bridges.len() / 2).unwrap_or(0);
        let taken = Vec::from_iter(
            others.iter().filter(|other| other.column == self.column).map(Self::rows),
        );
        let [top, bottom] = self.rows();
        let is_free = |shift: &i32| {
            taken.iter().all(|other| {
                bottom + shift + CLEARANCE <= other[0] || other[1] + CLEARANCE <= top + shift
            })
        };
        self.start += (0..).flat_map(|distance| [distance, -distance]).find(is_free).unwrap_or(0);
        self
    }
}

/// The strands, and each ladder with the indices of its two.
type Layout<'a> = (Vec<Placed>, Vec<([usize; 2], &'a [&'a RecordBridge])>);

fn lay_out<'a>(view: &'a View, sheet: &Sheet) -> Layout<'a> {
    let mut waiting = Vec::from_iter(sheet.strands.iter().map(|strand| Placed {
        strand: strand.strand,
        residues: view.pairing.strands[strand.strand].clone(),
        column: strand.place as i32,
        start: 0,
        way: if strand.points_up { -1 } else { 1 },
        is_ghost: false,
    }));
    let (mut ladders, mut placed) = (view.ladders_of(sheet), vec![waiting.remove(0)]);
    ladders.retain(|(_, bridges)| !bridges.is_empty());
    let joins = |pair: &StrandPair, one: &Placed, other: &Placed| {
        [pair.first, pair.second] == [one.strand.min(other.strand), one.strand.max(other.strand)]
            && one.column.abs_diff(other.column) == 1
    };
    let mut next = 0;
    while let Some(partner) = placed.get(next).cloned() {
        for (pair, bridges) in &ladders {
            if let Some(next) = waiting.extract_if(.., |next| joins(pair, next, &partner)).next() {
                placed.push(next.settled(&partner, bridges, &placed));
            }
        }
        next += 1;
    }
    let mut rungs = Vec::new();
    for (pair, bridges) in ladders {
        let index = |strand| placed.iter().position(|laid| laid.strand == strand);
        let (Some(one), Some(other)) = (index(pair.first), index(pair.second)) else { continue };
        let [mut left, right] =
            if placed[one].column < placed[other].column { [one, other] } else { [other, one] };
        if !joins(&pair, &placed[left], &placed[right]) {
            let way =
                placed[right].way * if pair.orientation == Orientation::Parallel { 1 } else { -1 };
            let ghost = Placed {
                column: placed[right].column + 1,
                way,
                is_ghost: true,
                ..placed[left].clone()
            };
            placed.push(ghost.settled(&placed[right], bridges, &placed));
            left = placed.len() - 1;
        }
        rungs.push(([left, right], bridges));
    }
    (placed, rungs)
}

/// By strand, a number that grows down the page.
pub(super) fn depths(view: &View, sheet: &Sheet) -> BTreeMap<usize, i32> {
    let placed = lay_out(view, sheet).0.into_iter().filter(|laid| !laid.is_ghost);
    placed.map(|laid| (laid.strand, laid.rows()[0])).collect()
}

pub(super) fn draw(view: &View) -> Option<Block> {
    let in_register = view.pairing.sheets().into_iter().map(|sheet| view.cut_where_weakest(sheet));
    Block::flow(in_register.map(|sheet| draw_sheet(view, &sheet)), WIDTH)
}

fn draw_sheet(view: &View, sheet: &Sheet) -> Block {
    let (placed, rungs) = lay_out(view, sheet);
    let (top, bottom) =
        placed.iter().flat_map(Placed::rows).minmax().into_option().unwrap_or_default();
    let columns = placed.iter().map(|laid| laid.column + 1).max().unwrap_or(0);
    let point = |laid: &Placed, row: i32| {
        [COLUMN * laid.column + COLUMN / 2 + 8, STEP * (row - top + 1) + 8]
    };
    let body = html! {
        @for (ends, bridges) in rungs {
            @for bridge in bridges {
                @let [[x1, y1], [x2, y2]] = ends.map(|end| point(&placed[end], placed[end].row_of(bridge)));
                @let inset = RADIUS * (x2 - x1).signum();
                @let verdict = view.verdict(bridge);
                line class={"bridge " (verdict.name())} x1=(x1 + inset) y1=(y1) x2=(x2 - inset) y2=(y2) style=(verdict.bond(bridge.probability)) {}
            }
        }
        @for laid in &placed { (strand(view, laid, |row| point(laid, row))) }
    };
    Block { size: [COLUMN * columns + 16, STEP * (bottom - top + 2) + 16], body }
}

fn strand(view: &View, laid: &Placed, point: impl Fn(i32) -> [i32; 2]) -> Markup {
    let [[x, tail], [_, head]] =
        [laid.residues.start, laid.residues.end - 1].map(|at| point(laid.row(at)));
    html! {
        g .ghost[laid.is_ghost] opacity=[laid.is_ghost.then_some(0.45)] {
            text style=(SMALL) x=(x) y=(tail - laid.way * 18 + 4) { (strand_name(laid.strand)) " " (view.number(laid.residues.start)) }
            path style=(LINE) d={"M" (x) " " (tail) "V" (head + laid.way * 21) "m-4 " (-laid.way * 6) "l4 " (laid.way * 6) "l4 " (-laid.way * 6)} {}
            @for position in laid.residues.clone() {
                @let [_, y] = point(laid.row(position));
                g data-at=(position + 1) {
                    circle style=(OUTLINE) cx=(x) cy=(y) r=(RADIUS) fill=(view.colour(laid.strand)) {}
                    text x=(x) y=(y + 4) { (view.residues[position]) }
                }
            }
        }
    }
}
