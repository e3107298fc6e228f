//! GFF3, with the Sequence Ontology's terms.

use itertools::Itertools;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::formats::record::{Record, RecordBridge};
use crate::homology::search::Hit;

/// What may stand unescaped both as a sequence's id and in an attribute.
const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'.').remove(b':').remove(b'_').remove(b'-').remove(b'|').remove(b'+');

pub(super) const HEADER: &str = "##gff-version 3\n";

fn escaped(text: &str) -> String {
    utf8_percent_encode(text, ESCAPED).to_string()
}

/// The features of one sequence.
struct Features<'a> {
    sequence: String,
    residue_numbers: &'a [String],
    text: String,
}

impl Features<'_> {
    fn add(&mut self, kind: &str, [first, last]: [usize; 2], score: Option<f64>, attributes: &str) {
        let (id, score) = (&self.sequence, score.map_or(".".to_owned(), |score| score.to_string()));
        self.text +=
            &format!("{id}\tsheetgram\t{kind}\t{first}\t{last}\t{score}\t.\t.\t{attributes}");
        if let Some([first, .., last] | [first @ last]) = self.residue_numbers.get(first - 1..last)
        {
            self.text +=
                &format!(";first_residue={};last_residue={}", escaped(first), escaped(last));
        }
        self.text.push('\n');
    }

    /// A bridge is one feature in two parts, as the specification has it for discontinuous features.
    fn add_sheets(
        &mut self,
        owner: &str,
        strands: impl Iterator<Item = ([usize; 2], Option<f64>)>,
        bridges: &[RecordBridge],
    ) {
        for (number, (strand, probability)) in (1..).zip(strands) {
            self.add("beta_strand", strand, probability, &format!("ID={owner}:strand{number}"));
        }
        for (number, bridge) in (1..).zip(bridges) {
            for position in [bridge.i, bridge.j] {
                let kind = format!("{}_beta_strand", bridge.orientation);
                self.add(
                    &kind,
                    [position; 2],
                    bridge.probability,
                    &format!("ID={owner}:bridge{number}"),
                );
            }
        }
    }
}

pub(super) fn features(record: &Record) -> String {
    let id = escaped(&record.id);
    let mut features = Features {
        sequence: id.clone(),
        residue_numbers: record.residue_numbers.as_deref().unwrap_or_default(),
        text: String::new(),
    };
    let grammar = record.grammar.iter().map(|name| format!(";grammar={}", escaped(name)));
    let settings = record.settings().map(|(name, value)| format!(";{name}={}", escaped(&value)));
    let list = |name: &str, values: Vec<String>| {
        (!values.is_empty()).then(|| format!(";{name}={}", values.join(",")))
    };
    let sheets = record.sheets.iter().flatten();
    let lists = [
        list(
            "templates",
            record.templates.iter().flatten().map(|own| escaped(&own.id)).unique().collect(),
        ),
        list(
            "sheet_probabilities",
            sheets.clone().filter_map(|sheet| Some(sheet.probability?.to_string())).collect(),
        ),
        list("topologies", sheets.clone().map(|sheet| escaped(&sheet.topology)).collect()),
        list("motifs", record.motifs.iter().flatten().map(|motif| escaped(motif)).collect()),
        list("sheets", sheets.map(|sheet| super::strand_order(sheet, false)).collect()),
    ];
    let e_value = record.e_value.map(|value| format!(";e_value={value:?}"));
    let hit: String =
        grammar.chain(e_value).chain(settings).chain(lists.into_iter().flatten()).collect();
    features.add(
        "polypeptide",
        [1, record.length().max(1)],
        record.score_bits,
        &format!("ID={id}{hit}"),
    );
    let strands = record.strands.iter().map(|&strand| (strand, record.strand_probability(strand)));
    features.add_sheets(&id, strands, &record.bridges);
    for (number, helix) in (1..).zip(record.helices()) {
        features.add("peptide_helix", helix, None, &format!("ID={id}:helix{number}"));
    }
    for (number, bridge) in (1..).zip(&record.interchain_bridges) {
        let attributes =
            format!("ID={id}:interchain{number};partner={}:{}", escaped(&bridge.chain), bridge.j);
        features.add(
            &format!("{}_beta_strand", bridge.orientation),
            [bridge.i; 2],
            None,
            &attributes,
        );
    }
    features.text
}

/// `number` tells the hits of one file apart.
pub(super) fn hit_features(hit: &Hit, number: usize) -> String {
    let mut features =
        Features { sequence: escaped(&hit.id), residue_numbers: &[], text: String::new() };
    let (id, query) = (format!("hit{number}"), escaped(&hit.query));
    let mut attributes = format!("ID={id};Name={query};e_value={:?}", hit.e_value);
    attributes.extend(
        hit.alignment
            .iter()
            .map(|alignment| format!(";Target={query} {}", alignment.query_range.iter().join(" "))),
    );
    attributes.extend(hit.grammar.iter().map(|name| format!(";grammar={}", escaped(name))));
    features.add("protein_match", hit.range, Some(hit.score_bits), &attributes);
    features.add_sheets(&id, hit.strands.iter().map(|&strand| (strand, None)), &hit.bridges);
    features.text
}
