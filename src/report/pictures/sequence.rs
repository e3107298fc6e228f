//! The sequence, shaded by confidence, over a bar for each strand and helix. Its residues carry
//! the notes that a page shows on hovering.

use std::ops::Range;

use itertools::Itertools;
use maud::{Markup, html};

use super::View;
use super::canvas::Block;
use super::style::{END, SMALL, Verdict, shade};
use crate::formats::record::RecordBridge;
use crate::report::strand_name;

const A_LINE: usize = 40;
const CELL: i32 = 14;
const MARGIN: i32 = 38;
const BAR: i32 = 12;
const HELIX: &str = "#eef0f3";

/// A partner counted from 1, with the bridge to it and the verdict on that.
type Partner<'a> = (usize, &'a RecordBridge, Verdict);

pub(super) fn draw(view: &View, truth: Option<&View>) -> Block {
    let length = view.residues.len();
    let line = 28 + BAR * (1 + i32::from(truth.is_some()));
    let corner = |at: usize| [MARGIN + CELL * (at % A_LINE) as i32, line * (at / A_LINE) as i32];
    let mut partners: Vec<Vec<Partner>> = vec![Vec::new(); length];
    let reported = view.record.bridges.iter().map(|bridge| (bridge, view.verdict(bridge)));
    for (bridge, verdict) in reported.chain(truth.into_iter().flat_map(View::missed)) {
        partners[bridge.i - 1].push((bridge.j, bridge, verdict));
        partners[bridge.j - 1].push((bridge.i, bridge, verdict));
    }
    let bars = |strand: &Range<usize>, drop: i32, colour: &str, label: Option<String>| {
        html! {
            @for (_, mut part) in &strand.clone().chunk_by(|at| at / A_LINE) {
                @let [x, y] = corner(part.next().unwrap_or_default());
                @let width = CELL * (1 + part.count() as i32);
                rect x=(x + 1) y=(y + drop) width=(width - 2) height=(BAR - 1) rx="2" fill=(colour) {}
                @if let Some(label) = &label { text font-size="10" x=(x + width / 2) y=(y + drop + 9) { (label) } }
            }
        }
    };
    let body = html! {
        @for at in (0..length).step_by(A_LINE) {
            text style={(SMALL) (END)} x=(MARGIN - 4) y=(corner(at)[1] + 13) { (view.number(at)) }
            @if truth.is_some() { text style={(SMALL) (END)} x=(MARGIN - 4) y=(corner(at)[1] + 29 + BAR) { "true" } }
        }
        @for (at, partners) in partners.iter().enumerate() { (residue(view, truth, at, corner(at), partners)) }
        @for (index, strand) in view.pairing.strands.iter().enumerate() {
            (bars(strand, 20, &view.colour(index), Some(strand_name(index))))
        }
        @for [first, last] in view.record.helices() { (bars(&(first - 1..last), 20, HELIX, (last - first >= 2).then(|| "helix".into()))) }
        @for strand in truth.iter().flat_map(|truth| &truth.pairing.strands) { (bars(strand, 20 + BAR, "#c4c9d1", None)) }
    };
    let block = Block {
        size: [MARGIN + CELL * A_LINE as i32 + 2, line * length.div_ceil(A_LINE) as i32],
        body,
    };
    if view.record.strand_probabilities.is_some() { block.with_shades(|p| p) } else { block }
}

fn residue(
    view: &View,
    truth: Option<&View>,
    at: usize,
    [x, y]: [i32; 2],
    partners: &[Partner],
) -> Markup {
    let probability = view.record.strand_probabilities.as_ref().map(|all| all[at]);
    let describe = |&(partner, bridge, verdict): &Partner| {
        let probability = bridge.probability.map(|p| format!("{p:.2}"));
        let facts = [bridge.orientation.to_string()]
            .into_iter()
            .chain(probability)
            .chain([verdict.meaning().to_owned()]);
        format!(
            "{}{}: {}",
            view.residues[partner - 1],
            view.number(partner - 1),
            facts.filter(|fact| !fact.is_empty()).join(", ")
        )
    };
    let (position, number) = ((at + 1).to_string(), view.number(at));
    let aside = match truth.map(|truth| truth.number(at)) {
        Some(true_number) if true_number.is_empty() => Some("not in the structure".into()),
        Some(true_number) if true_number != number => {
            Some(format!("residue {true_number} of the structure"))
        }
        _ => (number != position).then(|| format!("position {position}")),
    };
    let is_paired = !partners.is_empty();
    html! {
        g data-at=(at + 1) transform={"translate(" (x) " " (y) ")"} data-strand=[probability.map(|p| format!("{p:.2}"))]
            data-number=[(number != position).then_some(number)] data-aside=[aside]
            data-partners=[is_paired.then(|| partners.iter().map(|partner| partner.0).join(" "))]
            data-note=[is_paired.then(|| partners.iter().map(describe).join("\n"))] {
            rect width=(CELL) height="18" fill=(shade(probability.unwrap_or(0.0))) {}
            text fill=[(probability >= Some(0.6)).then_some("#ffffff")] x=(CELL / 2) y="13" { (view.residues[at]) }
        }
    }
}
