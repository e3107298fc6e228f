//! An evaluation as a table.

use std::fmt::Write;

use super::printable;
use crate::batch::SummaryRow;
use crate::evaluate::{Evaluation, Judgement, Measures};
use crate::formats::tables::table;

const BY_CHAIN: [&str; 7] =
    ["residues", "strands", "located", "paired", "accuracy", "strand_mcc", "bridge_f1"];

/// The main measures of each chain, then all pooled measures beside RAND's.
pub fn text(evaluation: &Evaluation) -> String {
    let Evaluation { total, interval: [low, high], chains, unpredicted, .. } = evaluation;
    let width = chains.iter().map(|chain| chain.id.chars().count()).fold(5, usize::max);
    let mut text = format!("{:width$}", "chain");
    text.extend(
        BY_CHAIN.iter().chain(&["rand_located", "rand_paired"]).map(|name| format!("  {name}")),
    );
    for Judgement { id, measures, rand } in chains.iter().chain([total]) {
        let _ = write!(text, "\n{:width$}", printable(id));
        text.extend(BY_CHAIN.map(|name| format!("  {:>1$}", measures.0[name], name.len())));
        let _ = write!(text, "  {:>12.2}  {:>11.2}", rand.0["located"], rand.0["paired"]);
    }
    let title = format!("{} chains", chains.len());
    let _ = writeln!(text, "\n\n{title:20}{:>10}{:>22}{:>12}", "predicted", "95% interval", "RAND");
    for (name, value) in &total.measures.0 {
        let interval = format!("{} to {}", low.0[name], high.0[name]);
        let _ = writeln!(text, "{name:20}{value:>10}{interval:>22}{:>12}", total.rand.0[name]);
    }
    let _ = writeln!(text, "\nsheetgram {}, seed {}", evaluation.sheetgram, evaluation.seed);
    if *unpredicted > 0 {
        let _ = writeln!(text, "\n{unpredicted} true records have no prediction and are left out.");
    }
    if let count @ 1.. = evaluation.without_truth.len() {
        let _ = writeln!(text, "\n{count} predictions have no true record and are left out.");
    }
    text
}

/// A row for each chain and one for the total, with RAND's measures after the predictions'.
pub fn table(evaluation: &Evaluation) -> String {
    let names = || evaluation.total.measures.0.keys();
    let header = ["id".to_owned()]
        .into_iter()
        .chain(names().map(|name| (*name).to_owned()))
        .chain(names().map(|name| format!("rand_{name}")))
        .chain(["settings".to_owned()]);
    let settings = format!("seed={};sheetgram={}", evaluation.seed, evaluation.sheetgram);
    let values = |measures: &Measures| Vec::from_iter(measures.0.values().map(f64::to_string));
    let row = |Judgement { id, measures, rand }: &Judgement| {
        let fields = [vec![id.clone()], values(measures), values(rand), vec![settings.clone()]];
        table::line(fields.concat())
    };
    std::iter::once(table::line(header))
        .chain(evaluation.chains.iter().chain([&evaluation.total]).map(row))
        .collect()
}

/// The main measures of each setting of a sweep. A model's are apart for the chains that it was trained on.
pub fn sweep_text(summary: &[SummaryRow]) -> String {
    const SHOWN: [&str; 7] = [
        "located_fraction",
        "paired_fraction",
        "strand_mcc",
        "bridge_f1",
        "strand_pair_f1",
        "bridge_precision",
        "whole_topologies",
    ];
    let rows = summary.iter().filter(|row| row.is_headline);
    let label = |row: &SummaryRow| match &*row.part {
        "all" => row.setting.clone(),
        part => format!("{} ({part})", row.setting),
    };
    let width = rows.clone().map(|row| label(row).len()).fold(7, usize::max);
    let mut text = format!("{:width$}  chains  fragments  {}\n", "setting", SHOWN.join("  "));
    for row @ SummaryRow { chains, fragments, measures, .. } in rows {
        text += &format!("{:width$}  {chains:6}  {fragments:9}", label(row));
        text.extend(SHOWN.map(|name| format!("  {:1$.4}", measures.0[name], name.len())));
        text.push('\n');
    }
    text
}
