//! A record at a glance: the sequence with its strands, then a ladder for each pair of strands.

use std::fmt::{self, Display, Formatter};
use std::ops::Range;

use itertools::Itertools;

use super::{number, printable, strand_label, strand_name, strand_order};
use crate::formats::record::{Record, RecordBridge, RecordTemplate};
use crate::protein::Orientation;
use crate::wording::counted;

const RESIDUES_PER_LINE: usize = 60;
const PAIRS_PER_LINE: usize = 8;
const TEMPLATES_SHOWN: usize = 3;
const CONFIDENT_E_VALUE: f64 = 0.01;

pub(super) struct Sheet<'a>(pub &'a Record);

impl Display for Sheet<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let (record, pairing) = (self.0, self.0.pairing());
        let residues: Vec<char> = record.sequence.chars().collect();
        writeln!(out, "{}: {}", printable(&record.id), summary(record))?;
        if record.sheetgram.is_some() {
            writeln!(out, "{}", origin(record))?;
        }
        for (count, sheet) in (1..).zip(record.sheets.iter().flatten()) {
            let kind = if sheet.barrel { "barrel" } else { "sheet" };
            let (order, probability) =
                (strand_order(sheet, true), with_probability(sheet.probability));
            writeln!(out, "{kind} {count}: {order}{probability}")?;
        }
        let numbering =
            record.has_own_numbers().then_some("residues are numbered as in the structure's file");
        for line in [wiring(record), templates(record)]
            .iter()
            .flatten()
            .map(String::as_str)
            .chain(advice(record))
            .chain(numbering)
        {
            writeln!(out, "{line}")?;
        }
        for positions in lines(record) {
            let letters = String::from_iter(&residues[positions.clone()]);
            writeln!(out, "\n{:>6} {letters}", number(record, positions.start + 1))?;
            let labels = positions.clone().map(|position| {
                let is_helix =
                    record.states.iter().any(|states| states.as_bytes()[position] == b'H');
                pairing.strand_at(position).map_or(if is_helix { '~' } else { '.' }, strand_label)
            });
            writeln!(out, "{:6} {}", "", String::from_iter(labels))?;
            if let Some(probabilities) = &record.strand_probabilities {
                let digits =
                    String::from_iter(probabilities[positions].iter().copied().map(tenths));
                writeln!(out, "{:6} {digits}", "")?;
            }
        }
        for (pair, rungs) in record.ladders() {
            let [first, second] = [pair.first, pair.second].map(|strand| {
                let [first, last] = record.strands[strand].map(|end| number(record, end));
                format!("{} {first}-{last}", strand_name(strand))
            });
            let probability = with_probability(record.pair_probability(pair));
            writeln!(out, "\n  {first} with {second}, {}{probability}", pair.orientation)?;
            match rungs.is_empty() {
                true => writeln!(out, "{:6} no register is likely enough", "")?,
                false => ladder(out, record, &residues, &rungs)?,
            }
        }
        for bridges in record.interchain_bridges.chunk_by(|one, next| one.chain == next.chain) {
            for orientation in Orientation::BOTH {
                let chosen = bridges.iter().filter(|bridge| bridge.orientation == orientation);
                let pairs = Vec::from_iter(chosen.map(|bridge| {
                    let partner =
                        Some(printable(&bridge.residue_number)).filter(|own| !own.is_empty());
                    format!(
                        "{}-{}",
                        number(record, bridge.i),
                        partner.unwrap_or(bridge.j.to_string())
                    )
                }));
                if !pairs.is_empty() {
                    writeln!(
                        out,
                        "\n  with chain {}, {orientation}",
                        printable(&bridges[0].chain)
                    )?;
                }
                for line in pairs.chunks(PAIRS_PER_LINE) {
                    writeln!(out, "{:6} {}", "", line.join(" "))?;
                }
            }
        }
        Ok(())
    }
}

/// The positions of each line. One also ends where a structure's numbers jump, so that they can be
/// counted off.
fn lines(record: &Record) -> Vec<Range<usize>> {
    let whole = |at: usize| record.number(at + 1).parse::<i64>().ok();
    // An insertion code belongs with the residue before it.
    let jumps = |at: usize| {
        whole(at).is_some_and(|own| whole(at - 1).and_then(|last| last.checked_add(1)) != Some(own))
    };
    let mut lines: Vec<Range<usize>> = Vec::new();
    for at in 0..record.length() {
        match lines.last_mut() {
            Some(line)
                if line.len() < RESIDUES_PER_LINE
                    && !(record.residue_numbers.is_some() && jumps(at)) =>
            {
                line.end += 1
            }
            _ => lines.push(at..at + 1),
        }
    }
    lines
}

/// Its topologies and its motifs, if it has any.
pub(super) fn wiring(record: &Record) -> Option<String> {
    let topologies = record.sheets.iter().flatten().map(|sheet| &sheet.topology).join(" ");
    let motifs = record.motifs.iter().flatten().join(", ");
    let motifs = if motifs.is_empty() { motifs } else { format!("; motifs {motifs}") };
    (!topologies.trim().is_empty()).then(|| printable(&format!("topology {topologies}{motifs}")))
}

fn with_probability(probability: Option<f64>) -> String {
    probability.map_or(String::new(), |probability| format!(", probability {probability:.2}"))
}

fn doubt(e_value: f64) -> &'static str {
    if e_value > CONFIDENT_E_VALUE { " (could be chance)" } else { "" }
}

pub(super) fn template(
    RecordTemplate { id, range: [first, last], identity, e_value }: &RecordTemplate,
) -> String {
    let (id, doubt) = (printable(id), doubt(*e_value));
    format!("{id}: {first}-{last}, {identity:.0}% identical, E-value {e_value:?}{doubt}")
}

/// The built-in model finds few pairs without a clear template, which its user should know.
pub(super) fn advice(record: &Record) -> Option<&'static str> {
    let has_template =
        record.templates.iter().flatten().any(|template| template.e_value <= CONFIDENT_E_VALUE);
    (record.model.as_deref() == Some("builtin") && record.strands.len() > 1 && !has_template)
        .then_some("no clear template, so sheets may be missing; a language model such as --model esm2-150m finds more")
}

/// The best few templates, if there are any.
fn templates(record: &Record) -> Option<String> {
    let all = record.templates.as_ref().filter(|all| !all.is_empty())?;
    let shown = all.iter().take(TEMPLATES_SHOWN).map(|own| format!("template {}", template(own)));
    let more = (all.len() > TEMPLATES_SHOWN)
        .then(|| format!("; and {} more", all.len() - TEMPLATES_SHOWN));
    Some(shown.format("\n").to_string() + &more.unwrap_or_default())
}

/// How much a record holds.
pub(super) fn summary(record: &Record) -> String {
    let (strands, bridges) =
        (counted(record.strands.len(), "strand"), counted(record.bridges.len(), "bridge"));
    let sheets = match (record.strands.len(), record.sheets.as_deref()) {
        (0, _) => "no sheet".into(),
        (_, Some([])) => format!("{strands}, {bridges}, no sheet"),
        _ => format!("{strands}, {bridges}"),
    };
    let interchain = match record.interchain_bridges.len() {
        0 => String::new(),
        count => format!(" within the chain and {count} to other chains"),
    };
    format!("{}, {sheets}{interchain}", counted(record.length(), "residue"))
}

/// What gave a record, and with which settings.
pub(super) fn origin(record: &Record) -> String {
    let mut parts = Vec::new();
    if let (Some(grammar), Some(bits), Some(e_value)) =
        (&record.grammar, record.score_bits, record.e_value)
    {
        let doubt = doubt(e_value);
        parts.push(format!("grammar {grammar}, {bits:.2} bits, E-value {e_value:?}{doubt}"));
    }
    if let (Some(model), Some(evidence)) = (&record.model, &record.evidence) {
        parts.push(format!("model {model}, from {}", evidence.join(", ")));
    }
    let others = record.settings().filter(|(name, _)| !["model", "evidence"].contains(name));
    parts.push(others.map(|(name, value)| format!("{name} {value}")).join(", "));
    printable(&parts.join("; "))
}

/// A probability as one digit: 9 is 0.9 or more.
fn tenths(probability: f64) -> char {
    char::from(b'0' + (probability * 10.0).min(9.0) as u8)
}

/// The two strands face to face. A bulge on one leaves a gap in the other.
fn ladder(
    out: &mut Formatter<'_>,
    record: &Record,
    residues: &[char],
    bridges: &[&RecordBridge],
) -> fmt::Result {
    let (mut upper, mut rungs, mut lower) = (String::new(), String::new(), String::new());
    for (index, bridge) in bridges.iter().enumerate() {
        if let Some(previous) = index.checked_sub(1).map(|index| bridges[index]) {
            let above: String =
                residues.get(previous.i..bridge.i - 1).unwrap_or_default().iter().collect();
            let below: String = match bridge.orientation {
                Orientation::Parallel => {
                    residues.get(previous.j..bridge.j - 1).unwrap_or_default().iter().collect()
                }
                Orientation::Antiparallel => residues
                    .get(bridge.j..previous.j - 1)
                    .unwrap_or_default()
                    .iter()
                    .rev()
                    .collect(),
            };
            let width = above.chars().count().max(below.chars().count());
            upper += &format!("{above:-<width$}");
            rungs += &" ".repeat(width);
            lower += &format!("{below:-<width$}");
        }
        upper.push(residues[bridge.i - 1]);
        rungs.push(bridge.probability.map_or('|', tenths));
        lower.push(residues[bridge.j - 1]);
    }
    let (first, last) = (bridges[0], bridges[bridges.len() - 1]);
    let [i, last_i, j, last_j] = [first.i, last.i, first.j, last.j].map(|at| number(record, at));
    writeln!(out, "{i:>6} {upper} {last_i}\n{:6} {rungs}\n{j:>6} {lower} {last_j}", "")
}
