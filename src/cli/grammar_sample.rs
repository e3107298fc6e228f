//! `sheetgram grammar sample`

use std::path::PathBuf;

use anyhow::ensure;
use fastrand::Rng;

use super::Context;
use crate::formats::record::Record;
use crate::grammar::{Derivation, Grammar};
use crate::library::Stored;
use crate::protein::Sequence;
use crate::report::RecordFormat;

/// Every step shows the whole tree, so the text grows as the square of the derivation.
const MOST_BYTES_SHOWN: usize = 20_000_000;

/// Draw strings from a grammar of any rank.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  sheetgram grammar sample www.json -n 100 -o strings.fasta")]
pub struct Sample {
    /// A grammar
    file: PathBuf,
    /// How many strings
    #[arg(short, value_name = "N", default_value_t = 1)]
    number: u64,
    /// Show each derivation step by step instead
    #[arg(long, conflicts_with = "format")]
    derivation: bool,
    /// The other formats give each string's true strands and bridges too
    #[arg(long, value_enum, default_value_t = RecordFormat::Fasta)]
    format: RecordFormat,
}

impl Sample {
    pub fn run(self, Context { common, .. }: &Context) -> anyhow::Result<()> {
        let grammar = Stored::read_grammar(&self.file)?;
        let mut rng = Rng::with_seed(common.seed);
        let format = if self.derivation { RecordFormat::Text } else { self.format };
        let mut writer = format.writer(common.output()?)?;
        for number in 1..=self.number {
            if self.derivation {
                writer.write(&step_by_step(&grammar, &mut rng)?)?;
                continue;
            }
            let derivation = Derivation::sample(&grammar, &mut rng, |_, _| ())?;
            let sequence = Sequence { id: format!("sample{number}"), residues: derivation.text() };
            writer.write(&self.format.render(&Record::new(&sequence, &derivation.pairing())))?;
        }
        Ok(writer.finish()?.finish()?)
    }
}

/// Draws one derivation and shows the tree after each rule.
pub fn step_by_step(grammar: &Grammar, rng: &mut Rng) -> anyhow::Result<String> {
    let mut text = format!("start      {}\n", grammar.tree_text(&grammar.start));
    let derivation = Derivation::sample(grammar, rng, |rule, tree| {
        if text.len() <= MOST_BYTES_SHOWN {
            text += &format!("rule {:<5} {tree}\n", rule + 1);
        }
    })?;
    ensure!(
        text.len() <= MOST_BYTES_SHOWN,
        "this derivation is too long to show; try another --seed"
    );
    Ok(text + &format!("yield      {}\n", derivation.text()))
}
