//! One record as a file for another program.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::{file_stem, printable, strand_name};
use crate::formats::record::Record;

const RR_RESIDUES_PER_LINE: usize = 50;
const PYMOL_SCRIPT: &str = include_str!("show_sheets.py");

/// PSIPRED's vertical format: each residue's state, and its probabilities of coil, helix and strand.
pub(super) fn ss2(record: &Record) -> String {
    let (mut text, pairing) =
        (format!("# PSIPRED VFORMAT (sheetgram {})\n\n", crate::VERSION), record.pairing());
    for (at, letter) in printable(&record.sequence).chars().enumerate() {
        let is_helix = record.states.iter().any(|states| states.as_bytes()[at] == b'H');
        let state = if pairing.strand_at(at).is_some() {
            'E'
        } else if is_helix {
            'H'
        } else {
            'C'
        };
        let [helix, strand] =
            [(&record.helix_probabilities, 'H'), (&record.strand_probabilities, 'E')]
                .map(|(all, own)| all.as_ref().map_or(f64::from(state == own), |all| all[at]));
        let coil = (1.0 - helix - strand).max(0.0);
        text += &format!("{:4} {letter} {state}  {coil:6.3} {helix:6.3} {strand:6.3}\n", at + 1);
    }
    text
}

/// CASP's list of contacts, the likeliest first. The residues of a bridge are within 8 Å.
pub(super) fn rr(record: &Record) -> String {
    let likely = record.pair_probabilities.iter().map(|&(i, j, probability)| ([i, j], probability));
    let reported = record
        .bridges
        .iter()
        .map(|bridge| ([bridge.i, bridge.j], bridge.probability.unwrap_or(1.0)));
    let pairs = BTreeMap::from_iter(likely.chain(reported)).into_iter();
    let rows = (pairs.sorted_by(|one, other| other.1.total_cmp(&one.1)))
        .map(|([i, j], probability)| format!("{i} {j} 0 8 {probability:.3}\n"));
    let sequence = printable(&record.sequence).chars().collect_vec();
    format!(
        "PFRMAT RR\nTARGET {}\nAUTHOR sheetgram\nMETHOD Bridges of beta sheets, by sheetgram {}\nMODEL 1\n{}\n{}END\n",
        printable(&record.id).replace(char::is_whitespace, "_"),
        crate::VERSION,
        sequence.chunks(RR_RESIDUES_PER_LINE).map(String::from_iter).join("\n"),
        rows.format(""),
    )
}

/// The record's text goes in as JSON, whose strings and lists Python reads alike.
pub(super) fn pymol(record: &Record) -> String {
    let strands = record.strands.iter().enumerate().map(|(strand, ends)| {
        let [first, last] = ends.map(|end| file_stem(&record.number(end)).replace('-', "\\-"));
        format!("# Strand {}: resi {first}-{last}\n", strand_name(strand))
    });
    let bridges =
        record.bridges.iter().map(|bridge| (bridge.i, bridge.j, bridge.probability.unwrap_or(1.0)));
    let arguments = [
        serde_json::json!(file_stem(&record.id)),
        serde_json::json!(record.sequence),
        serde_json::json!(record.residue_numbers.as_deref().unwrap_or_default()),
        serde_json::json!(record.strands),
        serde_json::json!(bridges.collect_vec()),
    ];
    format!(
        "# Load a structure of the protein in PyMOL, and then run this script. By sheetgram {}.\n{}python\n{PYMOL_SCRIPT}\n\nshow_sheets(\n    {},\n)\npython end\n",
        crate::VERSION,
        strands.format(""),
        arguments.iter().format(",\n    "),
    )
}
