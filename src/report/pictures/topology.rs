//! Each sheet as arrows in their order, with the loops that join them.

use std::collections::BTreeMap;

use itertools::Itertools;
use maud::{Markup, html};
use rustc_hash::FxHashSet;

use super::canvas::Block;
use super::style::{BOLD, LINE, OUTLINE, SMALL, START};
use super::{View, ladder};
use crate::formats::record::RecordBridge;
use crate::protein::{PlacedStrand, Sheet, SheetShape, StrandPair};
use crate::report::strand_name;
use crate::wording::some_of;

const WIDTH: i32 = 900;
const COLUMN: i32 = 54;
/// Half of an arrow's length, and of its shaft's width.
const REACH: i32 = 48;
const SHAFT: i32 = 11;
/// From one arrow to the next of the same column.
const STOREY: i32 = 2 * REACH + 34;
/// Room for the loops.
const MARGIN: i32 = 46;
const SIDE_MARGIN: i32 = 16;
const MOST_RUNGS: usize = 3;
/// Rungs keep so near to an arrow's middle, and stubs stand so far from it toward its tail.
const STEEPEST: i32 = 10;
const STUB_PLACES: [i32; 2] = [42, 30];

/// The middle of an arrow, and the sign of its direction on the page.
#[derive(Clone, Copy)]
struct Arrow {
    x: i32,
    y: i32,
    way: i32,
}

pub(super) fn draw(view: &View) -> Option<Block> {
    let sheets = (1..).zip(&view.sheets).map(|(number, sheet)| draw_sheet(view, number, sheet));
    let paired =
        FxHashSet::from_iter(view.ladders.keys().flat_map(|pair| [pair.first, pair.second]));
    let unpaired = (0..view.pairing.strands.len()).filter(|strand| !paired.contains(strand));
    let lone = (view.ladders.iter().filter(|(_, bridges)| bridges.len() == 1))
        .map(|(pair, _)| [pair.first, pair.second].map(strand_name).join("–"));
    let note = |what: &str, names: Vec<String>| {
        (!names.is_empty()).then(|| Block::note(&format!("{what}: {}", some_of(&names))))
    };
    let notes = [
        note("No partner in this chain", unpaired.map(strand_name).collect()),
        note("Lone bridges, which join no sheet", lone.collect()),
    ];
    Block::flow([Block::flow(sheets, WIDTH)?].into_iter().chain(notes.into_iter().flatten()), 0)
}

fn draw_sheet(view: &View, number: usize, sheet: &Sheet) -> Block {
    let columns = Vec::from_iter(sheet.strands.chunk_by(|one, other| one.place == other.place));
    let storeys = columns.iter().map(|column| column.len() as i32).max().unwrap_or(1);
    let (mut arrows, depths) = (BTreeMap::new(), ladder::depths(view, sheet));
    for column in &columns {
        let in_order = column.iter().sorted_by_key(|placed| depths.get(&placed.strand));
        for (storey, &PlacedStrand { place, strand, points_up }) in (0..).zip(in_order) {
            let x = COLUMN * place as i32 + COLUMN / 2 + SIDE_MARGIN;
            let y = MARGIN + REACH + STOREY * storey + STOREY * (storeys - column.len() as i32) / 2;
            arrows.insert(strand, Arrow { x, y, way: if points_up { -1 } else { 1 } });
        }
    }
    let height = 2 * (MARGIN + REACH) + STOREY * (storeys - 1) + 14;
    let mut in_record = view.record.sheets.iter().flatten();
    let in_record = in_record.find(|own| own.order.contains(&(sheet.strands[0].strand + 1)));
    let kind = match sheet.shape {
        _ if in_record.is_some_and(|own| own.barrel) => "barrel",
        SheetShape::Open => "sheet",
        SheetShape::Barrel => "barrel",
        SheetShape::Tangled => "bent sheet",
    };
    let probability = in_record.and_then(|own| own.probability);
    let mut stubs = BTreeMap::new();
    let ends = [(arrows.first_key_value(), -1), (arrows.last_key_value(), 1)];
    let beyond = |strand: usize, side: i32| match (
        strand.checked_add_signed(side as isize).filter(|&next| next < view.pairing.strands.len()),
        side,
    ) {
        (None, -1) => "N-term".to_owned(),
        (None, _) => "C-term".to_owned(),
        (Some(other), -1) => format!("from {}", strand_name(other)),
        (Some(other), _) => format!("to {}", strand_name(other)),
    };
    let body = html! {
        @for ((&strand, from), (&next, to)) in arrows.iter().tuple_windows() {
            path style=(LINE) stroke-dasharray=[(next > strand + 1).then_some("2,4")] d=(link(from, to)) {}
        }
        @for (pair, bridges) in view.ladders_of(sheet) {
            @if bridges.len() != 1 { (rungs(view, pair, bridges, &arrows, &mut stubs)) }
        }
        @for (&strand, &at) in &arrows { (arrow(view, strand, at)) }
        @for (end, side) in ends {
            @if let Some((&strand, at)) = end { text style=(SMALL) x=(at.x) y=(at.y + side * at.way * (REACH + 11) + 4) { (beyond(strand, side)) } }
        }
        text style={(SMALL) (START)} x="4" y=(height - 3) { (kind) " " (number) @if let Some(p) = probability { (format!(", p {p:.2}")) } }
    };
    Block { size: [COLUMN * columns.len() as i32 + 2 * SIDE_MARGIN, height], body }
}

/// From the head of one arrow to the tail of the next. It is dotted where it visits other strands.
fn link(from: &Arrow, to: &Arrow) -> String {
    let (start, end) = (from.y + from.way * REACH, to.y - to.way * REACH);
    let bulge = match from.way == to.way {
        true if from.x == to.x => 0,
        true => 2 * MARGIN,
        false => (16 + (from.x - to.x).abs() / 6).min(MARGIN + 10),
    };
    let (leaves, arrives) = (start + from.way * bulge, end - to.way * bulge);
    format!("M{0} {start}C{0} {leaves} {1} {arrives} {1} {end}", from.x, to.x)
}

/// As many as it has bridges, up to three, or a dotted one if it has no register. Strands that are
/// not neighbours, as across the back of a barrel, each get a stub with the other's name. `stubs`
/// counts those by strand and side.
fn rungs(
    view: &View,
    pair: StrandPair,
    bridges: &[&RecordBridge],
    arrows: &BTreeMap<usize, Arrow>,
    stubs: &mut BTreeMap<(usize, i32), usize>,
) -> Markup {
    let mut ends = [pair.first, pair.second].map(|strand| (arrows[&strand], strand));
    ends.sort_by_key(|(arrow, _)| arrow.x);
    let [(left, left_strand), (right, right_strand)] = ends;
    let count = bridges.len().clamp(1, MOST_RUNGS) as i32;
    let slope = ((right.y - left.y) / 4).clamp(-STEEPEST, STEEPEST);
    let rung = |index: i32| {
        let drop = 9 * index - 9 * (count - 1) / 2;
        format!(
            "M{} {}L{} {}",
            left.x + SHAFT,
            left.y + drop + slope,
            right.x - SHAFT,
            right.y + drop - slope
        )
    };
    let mut stub = |at: Arrow, strand: usize, side: i32, partner: usize| {
        let earlier = stubs.entry((strand, side)).and_modify(|count| *count += 1).or_default();
        let (x, y) =
            (at.x + side * SHAFT, at.y - at.way * STUB_PLACES[*earlier % STUB_PLACES.len()]);
        let name =
            html! { text style=(SMALL) x=(x + side * 14) y=(y + 4) { (strand_name(partner)) } };
        (format!("M{x} {y}h{}", side * 8), name)
    };
    let (paths, names): (String, Vec<Markup>) = match right.x - left.x == COLUMN {
        true => ((0..count).map(rung).collect(), Vec::new()),
        false => {
            [stub(left, left_strand, -1, right_strand), stub(right, right_strand, 1, left_strand)]
                .into_iter()
                .unzip()
        }
    };
    let best_bridge = bridges.iter().filter_map(|bridge| bridge.probability).reduce(f64::max);
    let verdict = view.verdict_on_pair(pair);
    let style = verdict.bond(view.record.pair_probability(pair).or(best_bridge));
    html! {
        path class={"bridge " (verdict.name())} d=(paths) style={(style) @if bridges.is_empty() { "stroke-dasharray:2,3" }} {}
        @for name in names { (name) }
    }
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
            path style=(OUTLINE) d=(outline) fill=(view.colour(strand)) {}
            text style=(BOLD) y=(neck + 4) { (strand_name(strand)) }
            g transform="rotate(-90)" { text font-size="11" x=(14 * way) y="4" { (view.number(first - 1)) @if last > first { "–" (view.number(last - 1)) } } }
        }
    }
}
