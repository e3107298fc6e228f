//! GFF3, with the Sequence Ontology's terms.

use itertools::Itertools;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::formats::record::Record;

/// What may stand unescaped both as a sequence's id and in an attribute.
const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'.').remove(b':').remove(b'_').remove(b'-').remove(b'|').remove(b'+');

/// A bridge is one feature in two parts, as the specification has it for discontinuous features.
pub(super) fn features(record: &Record) -> String {
    let id = utf8_percent_encode(&record.id, ESCAPED).to_string();
    let mut text = String::new();
    let mut feature =
        |kind: &str, [first, last]: [usize; 2], score: Option<f64>, attributes: &str| {
            let score = score.map_or(".".to_owned(), |score| score.to_string());
            text +=
                &format!("{id}\tsheetgram\t{kind}\t{first}\t{last}\t{score}\t.\t.\t{attributes}\n");
        };
    let grammar = record
        .grammar
        .iter()
        .map(|name| format!(";grammar={}", utf8_percent_encode(name, ESCAPED)));
    let settings = record
        .settings()
        .map(|(name, value)| format!(";{name}={}", utf8_percent_encode(&value, ESCAPED)));
    let sheets = record.sheets.iter().filter(|sheets| !sheets.is_empty()).map(|sheets| {
        format!(
            ";sheets={}",
            sheets.iter().map(|sheet| super::strand_order(sheet, false)).join(",")
        )
    });
    let e_value = record.e_value.map(|value| format!(";e_value={value:?}"));
    let hit: String = grammar.chain(e_value).chain(settings).chain(sheets).collect();
    let whole = [1, record.length().max(1)];
    feature("polypeptide", whole, record.score_bits, &format!("ID={id}{hit}"));
    for (number, &strand) in (1..).zip(&record.strands) {
        let probability = record.strand_probability(strand);
        feature("beta_strand", strand, probability, &format!("ID={id}:strand{number}"));
    }
    for (number, bridge) in (1..).zip(&record.bridges) {
        for position in [bridge.i, bridge.j] {
            let kind = format!("{}_beta_strand", bridge.orientation);
            feature(&kind, [position; 2], bridge.probability, &format!("ID={id}:bridge{number}"));
        }
    }
    for (number, bridge) in (1..).zip(&record.interchain_bridges) {
        let (chain, j) = (utf8_percent_encode(&bridge.chain, ESCAPED), bridge.j);
        let attributes = format!("ID={id}:interchain{number};partner={chain}:{j}");
        feature(&format!("{}_beta_strand", bridge.orientation), [bridge.i; 2], None, &attributes);
    }
    text
}
