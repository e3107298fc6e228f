//! Records as a tab-separated table.

use itertools::Itertools;

use crate::formats::record::{Record, RecordTemplate};
use crate::formats::tables::table::line;

pub(super) const RECORD_HEADER: &str =
    "id\tfeature\tfirst\tlast\torientation\tprobability\tscore_bits\te_value\tgrammar\tsettings\n";

fn number(value: Option<f64>) -> String {
    value.map_or(String::new(), |value| format!("{value:?}"))
}

/// A row for the sequence itself, so that one without a sheet is listed too, then its features.
pub(super) fn rows(record: &Record) -> String {
    let hit = [
        number(record.score_bits),
        number(record.e_value),
        record.grammar.clone().unwrap_or_default(),
    ];
    let settings = record.settings().map(|(name, value)| format!("{name}={value}")).join(";");
    let row = |feature: &str,
               [first, last]: [usize; 2],
               orientation: String,
               probability,
               settings: &str| {
        let [first, last] = [first, last].map(|position| position.to_string());
        let fields =
            [record.id.clone(), feature.to_owned(), first, last, orientation, number(probability)];
        line(fields.iter().chain(&hit).map(String::as_str).chain([settings]))
    };
    let sequence = row("sequence", [1, record.length()], String::new(), None, &settings);
    let interchain = record.interchain_bridges.iter().map(|bridge| {
        let chain = format!("chain={}", bridge.chain);
        row("interchain_bridge", [bridge.i, bridge.j], bridge.orientation.to_string(), None, &chain)
    });
    let templates = record.templates.iter().flatten().map(|template| {
        let RecordTemplate { id, range, identity, e_value } = template;
        let about = format!("identity={identity:?};e_value={e_value:?};id={id}");
        row("template", *range, String::new(), None, &about)
    });
    let row = |feature, range, orientation, probability| {
        row(feature, range, orientation, probability, "")
    };
    let strands = record
        .strands
        .iter()
        .map(|&strand| row("strand", strand, String::new(), record.strand_probability(strand)));
    let helices =
        record.helices().into_iter().map(|helix| row("helix", helix, String::new(), None));
    let bridges = record.bridges.iter().map(|bridge| {
        row("bridge", [bridge.i, bridge.j], bridge.orientation.to_string(), bridge.probability)
    });
    let pairs = record.strand_pairs.iter().flatten().map(|pair| {
        let (strands, orientation) = ([pair.first, pair.second], pair.orientation.to_string());
        row("strand_pair", strands, orientation, Some(pair.probability))
    });
    let sheets = (1..).zip(record.sheets.iter().flatten()).map(|(number, sheet)| {
        let kind = if sheet.barrel { "barrel" } else { "sheet" };
        row(kind, [number; 2], super::strand_order(sheet, false), sheet.probability)
    });
    itertools::chain!([sequence], strands, bridges, interchain, pairs, sheets, helices, templates)
        .collect()
}
