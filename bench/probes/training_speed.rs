//! Times one step of inside-outside on a bracketed family, over reachable cells and by the dense
//! loops. The arguments are a structure and its alignment.

use std::path::PathBuf;
use std::time::Instant;

use crate::formats::sequences::alignment;
use crate::formats::structures;
use crate::grammar::parse::{Chart, ExpectedCounts, LogProbabilities, reference};
use crate::grammar::train::{Family, beta_rules, largest_piece};
use anyhow::{Context, ensure};

#[test]
#[ignore = "a measurement"]
fn measure() -> anyhow::Result<()> {
    let [structure, alignment] = [0, 1].map(|index| PathBuf::from(&super::arguments()[index]));
    let chain = structures::read_file(&structure, None)?.chains.remove(0);
    let family =
        Family::new(&chain.sequence, alignment::homologs(&chain, Some(&alignment))?, &(30..=70));
    let layout = largest_piece(&chain, 1).context("the chain has no sheet")?;
    let examples = family.bracket(&layout).examples();
    let grammar = beta_rules("benchmark", &layout, 2, &mut fastrand::Rng::with_seed(1)).linear()?;
    let (mut sparse, mut dense) = (ExpectedCounts::new(&grammar), ExpectedCounts::new(&grammar));

    let start = Instant::now();
    let weights = LogProbabilities::new(&grammar);
    for example in &examples {
        Chart::new(&weights, &example.codes, example.splits.as_deref(), u64::MAX)?.count(
            &weights,
            1.0,
            &mut sparse,
        );
    }
    let (chart_time, start) = (start.elapsed(), Instant::now());
    for example in &examples {
        reference::count(
            &grammar,
            &example.codes,
            example.splits.as_ref().map(|splits| splits[0]),
            u64::MAX,
            &mut dense,
        )?;
    }
    let dense_time = start.elapsed();
    ensure!(
        sparse.rules.iter().zip(&dense.rules).all(|(one, other)| (one - other).abs() < 1e-6),
        "the counts differ"
    );
    println!(
        "sequences={} chart={} dense={}",
        examples.len(),
        chart_time.as_secs_f64(),
        dense_time.as_secs_f64()
    );
    Ok(())
}
