//! Each sheet as arrows in their order, with the loops that join them.

use std::collections::BTreeMap;

use itertools::Itertools;
use maud::{Markup, html};

use super::View;
use super::canvas::Block;
use crate::protein::{PlacedStrand, Sheet, SheetShape};
use crate::report::strand_label;

const WIDTH: i32 = 900;
const COLUMN: i32 = 54;
/// Half of an arrow's length, and of its shaft's width.
const REACH: i32 = 48;
const SHAFT: i32 = 11;
/// From one arrow to the next of the same column.
const STOREY: i32 = 2 * REACH + 34;
/// Room for the loops.
const MARGIN: i32 = 46;

/// The middle of an arrow, and the sign of its direction on the page.
#[derive(Clone, Copy)]
struct Arrow {
    x: i32,
    y: i32,
    way: i32,
}

pub(super) fn draw(view: &View) -> Option<Block> {
    Block::flow(
        (1..).zip(&view.sheets).map(|(number, sheet)| draw_sheet(view, number, sheet)),
        WIDTH,
    )
}

fn draw_sheet(view: &View, number: usize, sheet: &Sheet) -> Block {
    let columns = Vec::from_iter(sheet.strands.chunk_by(|one, other| one.place == other.place));
    let storeys = columns.iter().map(|column| column.len() as i32).max().unwrap_or(1);
    let mut arrows = BTreeMap::new();
    for column in &columns {
        for (storey, &PlacedStrand { place, strand, points_up }) in (0..).zip(*column) {
            // The chain runs on from one arrow of a column to the next.
            let storey =
                if column[0].points_up { column.len() as i32 - 1 - storey } else { storey };
            let y = MARGIN + REACH + STOREY * storey + STOREY * (storeys - column.len() as i32) / 2;
            arrows.insert(
                strand,
                Arrow {
                    x: COLUMN * place as i32 + COLUMN / 2 + 8,
                    y,
                    way: if points_up { -1 } else { 1 },
                },
            );
        }
    }
    let height = 2 * (MARGIN + REACH) + STOREY * (storeys - 1) + 14;
    let kind = match sheet.shape {
        SheetShape::Open => "sheet",
        SheetShape::Barrel => "barrel",
        SheetShape::Tangled => "bent sheet",
    };
    let ends = [(arrows.first_key_value(), -1), (arrows.last_key_value(), 1)];
    let beyond = |strand: usize, side: i32| match (
        strand.checked_add_signed(side as isize).filter(|&own| own < view.pairing.strands.len()),
        side,
    ) {
        (None, -1) => "N-term".to_owned(),
        (None, _) => "C-term".to_owned(),
        (Some(other), -1) => format!("from {}", strand_label(other)),
        (Some(other), _) => format!("to {}", strand_label(other)),
    };
    let body = html! {
        @for ((&strand, from), (&next, to)) in arrows.iter().tuple_windows() {
            path .line .away[next > strand + 1] d=(link(from, to)) {}
        }
        @for (pair, bridges) in view.ladders_of(sheet) {
            path class={"bridge " (view.verdict_on_ladder(bridges))} d=(rungs([arrows[&pair.first], arrows[&pair.second]])) {}
        }
        @for (&strand, &own) in &arrows { (arrow(view, strand, own)) }
        @for (end, side) in ends {
            @if let Some((&strand, own)) = end { text .small x=(own.x) y=(own.y + side * own.way * (REACH + 11) + 4) { (beyond(strand, side)) } }
        }
        text .small .start x="4" y=(height - 3) { (kind) " " (number) }
    };
    Block { size: [COLUMN * columns.len() as i32 + 16, height], body }
}

/// From the head of one arrow to the tail of the next. It is dotted where it visits other strands.
fn link(from: &Arrow, to: &Arrow) -> String {
    let (start, end) = (from.y + from.way * REACH, to.y - to.way * REACH);
    let bulge = match from.way == to.way {
        true if from.x == to.x => 0,
        true => 2 * MARGIN,
        false => (16 + (from.x - to.x).abs() / 6).min(MARGIN + 10),
    };
    format!(
        "M{0} {start}C{0} {1} {2} {3} {2} {end}",
        from.x,
        start + from.way * bulge,
        to.x,
        end - to.way * bulge
    )
}

/// Between neighbours. Those that close a barrel leave by one edge and come in by the other.
fn rungs(mut pair: [Arrow; 2]) -> String {
    pair.sort_by_key(|arrow| arrow.x);
    let [left, right] = pair;
    let rung = |shift: i32| match right.x - left.x {
        COLUMN => format!(
            "M{} {}L{} {}",
            left.x + SHAFT,
            left.y + shift + (right.y - left.y) / 4,
            right.x - SHAFT,
            right.y + shift - (right.y - left.y) / 4
        ),
        _ => format!(
            "M{} {}h-18M{} {}h18",
            left.x - SHAFT,
            left.y + shift,
            right.x + SHAFT,
            right.y + shift
        ),
    };
    [-9, 0, 9].map(rung).concat()
}

fn arrow(view: &View, strand: usize, Arrow { x, y, way }: Arrow) -> Markup {
    let [first, last] = view.record.strands[strand];
    let (neck, barb) = (way * (REACH - 20), SHAFT + 8);
    let outline = format!(
        "M-{SHAFT} {0}V{neck}H-{barb}L0 {1}L{barb} {neck}H{SHAFT}V{0}z",
        -way * REACH,
        way * REACH
    );
    html! {
        g transform={"translate(" (x) " " (y) ")"} {
            path .outline d=(outline) fill=(view.colour(strand)) {}
            text .bold y=(neck + 4) { (strand_label(strand)) }
            text font-size="11" x=(14 * way) y="4" transform="rotate(-90)" { (first) "–" (last) }
        }
    }
}
