//! Every pair of residues: probabilities above the diagonal, and bridges below it.

use std::fmt::Write;

use itertools::Itertools;
use maud::html;

use super::View;
use super::canvas::{Block, ticks};
use super::style::{END, GRID, SMALL, Verdict, shade};

/// The least and the most pixels of a side.
const SIDES: [usize; 2] = [440, 900];
const MARGIN: i32 = 38;
const TOP: i32 = 16;
/// In a long chain a pair is drawn larger than its place, so that it can be seen.
const SMALLEST_CELL: f64 = 2.5;

pub(super) fn draw(view: &View, truth: Option<&View>) -> Block {
    let (record, length) = (view.record, view.residues.len().max(1));
    let side = length.clamp(SIDES[0], SIDES[1]) as i32;
    let scale = f64::from(side) / length as f64;
    // A rim makes a small cell large enough. The page thins it as it zooms in.
    let rim = format!("{:.2}", (SMALLEST_CELL / scale - 1.0).max(0.0));

    let reported = record
        .bridges
        .iter()
        .filter_map(|bridge| Some(([bridge.i, bridge.j], bridge.probability?)));
    let (mut by_shade, mut likely) = (indexmap::IndexMap::<_, String>::new(), String::new());
    for ([i, j], probability) in record
        .pair_probabilities
        .iter()
        .map(|&(i, j, probability)| ([i, j], probability))
        .chain(reported)
        .sorted_by(|one, other| one.1.total_cmp(&other.1))
    {
        // A square root keeps the unlikely ones in sight.
        let path = by_shade.entry(shade(probability.sqrt())).or_default();
        let _ = write!(path, "M{} {}h1v1h-1z", j - 1, i - 1);
        let _ = write!(likely, "{i},{j},{probability} ");
    }
    let own = record.bridges.iter().map(|bridge| (bridge, view.verdict(bridge)));
    // Errors are drawn last, so that nothing hides them. ImageMagick takes a side of just 1 for a point.
    let bridges = own.chain(truth.into_iter().flat_map(View::missed)).sorted_by_key(|own| own.1);
    let body = html! {
        g class="axes" style=(SMALL) {
            @for position in ticks(length) {
                @let at = MARGIN + ((position as f64 - 0.5) * scale) as i32;
                path style=(GRID) d={"M" (at) " " (TOP) "v" (side) "M" (MARGIN) " " (at - MARGIN + TOP) "h" (side)} {}
                text x=(at) y="11" { (view.number(position - 1)) }
                text style=(END) x=(MARGIN - 4) y=(at - MARGIN + TOP + 4) { (view.number(position - 1)) }
            }
        }
        rect class="frame" style=(GRID) x=(MARGIN) y=(TOP) width=(side) height=(side) {}
        g class="plane" data-likely=(likely) transform={"translate(" (MARGIN) " " (TOP) ") scale(" (format!("{scale:.6}")) ")"} {
            g class="diagonal" stroke-width=(format!("{:.2}", 6.0 / scale)) {
                path d={"M0 0L" (length) " " (length)} stroke="#f0f2f5" {}
                @for (strand, range) in view.pairing.strands.iter().enumerate() {
                    path d={"M" (range.start) " " (range.start) "L" (range.end) " " (range.end)} stroke=(view.colour(strand)) {}
                }
            }
            g class="cells" stroke-width=(rim) {
                @for (colour, path) in by_shade { path fill=(colour) stroke=(colour) d=(path) {} }
                @for (bridge, verdict) in bridges {
                    rect class={"bridge " (verdict.name())} data-note={(bridge.orientation) @if verdict != Verdict::None { ", " (verdict.meaning()) }}
                        x=(bridge.i - 1) y=(bridge.j - 1) width="1.01" height="1.01" fill=(verdict.colour()) stroke=(verdict.colour()) {}
                }
            }
        }
    };
    let block = Block { size: [MARGIN + side + 16, TOP + side + 4], body };
    if view.has_probabilities() { block.with_shades(f64::sqrt) } else { block }
}
