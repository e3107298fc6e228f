//! Every pair of residues: probabilities above the diagonal, and bridges below it.

use std::fmt::Write;

use itertools::Itertools;
use maud::html;

use super::View;
use super::canvas::{Block, shade, ticks};

/// The least and the most pixels of a side.
const SIDES: [usize; 2] = [440, 1_400];
const MARGIN: i32 = 38;
/// In a long chain a pair is drawn larger than its place, so that it can be seen.
const SMALLEST_CELL: f64 = 2.5;

pub(super) fn draw(view: &View, truth: Option<&View>) -> Block {
    let (record, length) = (view.record, view.residues.len().max(1));
    let side = length.clamp(SIDES[0], SIDES[1]) as i32;
    let scale = f64::from(side) / length as f64;
    let cell = crate::numbers::decimals((SMALLEST_CELL / scale).max(1.0), 1);

    let reported = record
        .bridges
        .iter()
        .filter_map(|bridge| Some(([bridge.i, bridge.j], bridge.probability?)));
    let mut by_shade = indexmap::IndexMap::<_, String>::new();
    for ([i, j], probability) in record
        .pair_probabilities
        .iter()
        .map(|&(i, j, probability)| ([i, j], probability))
        .chain(reported)
        .sorted_by(|one, other| one.1.total_cmp(&other.1))
    {
        // A square root keeps the unlikely ones in sight.
        let path = by_shade.entry(shade(probability.sqrt())).or_default();
        let _ = write!(path, "M{} {}h{cell}v{cell}h-{cell}z", j - 1, i - 1);
    }
    let missed = truth.into_iter().flat_map(View::missed).map(|bridge| (bridge, "missed"));
    let bridges = missed.chain(record.bridges.iter().map(|bridge| (bridge, view.verdict(bridge))));
    let body = html! {
        @for position in ticks(length) {
            @let at = MARGIN + ((position as f64 - 0.5) * scale) as i32;
            path .grid d={"M" (at) " 16v" (side) "M" (MARGIN) " " (at - MARGIN + 16) "h" (side)} {}
            text .small x=(at) y="11" { (position) }
            text .small .end x=(MARGIN - 4) y=(at - MARGIN + 20) { (position) }
        }
        path .grid d={"M" (MARGIN) " 16h" (side) "v" (side) "h-" (side) "zl" (side) " " (side)} {}
        g transform={"translate(" (MARGIN) " 16) scale(" (format!("{scale:.6}")) ")"} {
            @for (strand, range) in view.pairing.strands.iter().enumerate() {
                path d={"M" (range.start) " " (range.start) "L" (range.end) " " (range.end)} stroke=(view.colour(strand)) stroke-width=(format!("{:.2}", 6.0 / scale)) {}
            }
            @for (colour, path) in by_shade { path fill=(colour) d=(path) {} }
            @for (bridge, verdict) in bridges {
                rect class={"bridge " (verdict)} data-at=(bridge.i) x=(bridge.i - 1) y=(bridge.j - 1) width=(cell) height=(cell) {}
            }
        }
    };
    let block = Block { size: [MARGIN + side + 16, side + 20], body };
    if view.has_probabilities() { block.with_shades(f64::sqrt) } else { block }
}
