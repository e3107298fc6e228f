//! Records as a tab-separated table.

use itertools::Itertools;

use crate::formats::record::{Record, RecordTemplate};
use crate::formats::tables::table::line;

pub(super) const RECORD_HEADER: &str = "id\tfeature\tfirst\tlast\torientation\tprobability\tscore_bits\te_value\tgrammar\tsettings\tfirst_residue\tlast_residue\n";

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
    let number_at = |at: usize| {
        let numbers = record.residue_numbers.as_ref();
        numbers.and_then(|numbers| numbers.get(at - 1)).map_or("", String::as_str)
    };
    let row = |feature: &str,
               ends: [usize; 2],
               orientation: String,
               probability,
               last_fields: [&str; 3]| {
        let [first, last] = ends.map(|position| position.to_string());
        let fields =
            [record.id.clone(), feature.to_owned(), first, last, orientation, number(probability)];
        line(fields.iter().chain(&hit).map(String::as_str).chain(last_fields))
    };
    let residues = |feature, ends: [usize; 2], orientation, probability, settings: &str| {
        row(
            feature,
            ends,
            orientation,
            probability,
            [settings, number_at(ends[0]), number_at(ends[1].max(1))],
        )
    };
    let sequence = residues("sequence", [1, record.length()], String::new(), None, &settings);
    let interchain = record.interchain_bridges.iter().map(|bridge| {
        let last_fields =
            [&format!("chain={}", bridge.chain), number_at(bridge.i), &bridge.residue_number];
        row(
            "interchain_bridge",
            [bridge.i, bridge.j],
            bridge.orientation.to_string(),
            None,
            last_fields,
        )
    });
    let templates = record.templates.iter().flatten().map(|template| {
        let RecordTemplate { id, range, identity, e_value } = template;
        let about = format!("identity={identity:?};e_value={e_value:?};id={id}");
        row("template", *range, String::new(), None, [&about, "", ""])
    });
    let strands = record.strands.iter().map(|&strand| {
        residues("strand", strand, String::new(), record.strand_probability(strand), "")
    });
    let helices =
        record.helices().into_iter().map(|helix| residues("helix", helix, String::new(), None, ""));
    let bridges = record.bridges.iter().map(|bridge| {
        residues(
            "bridge",
            [bridge.i, bridge.j],
            bridge.orientation.to_string(),
            bridge.probability,
            "",
        )
    });
    let pairs = record.strand_pairs.iter().flatten().map(|pair| {
        let (strands, orientation) = ([pair.first, pair.second], pair.orientation.to_string());
        row("strand_pair", strands, orientation, pair.probability, [""; 3])
    });
    let sheets = (1..).zip(record.sheets.iter().flatten()).map(|(number, sheet)| {
        let (kind, order) =
            (if sheet.barrel { "barrel" } else { "sheet" }, super::strand_order(sheet, false));
        row(
            kind,
            [number; 2],
            order,
            sheet.probability,
            [&format!("topology={}", sheet.topology), "", ""],
        )
    });
    itertools::chain!([sequence], strands, bridges, interchain, pairs, sheets, helices, templates)
        .collect()
}
