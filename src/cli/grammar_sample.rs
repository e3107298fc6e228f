//! `sheetgram grammar sample`

use std::path::PathBuf;

use fastrand::Rng;

use super::Context;
use super::record_output::RecordOutput;
use crate::grammar::rules::{Derivation, Grammar};
use crate::report::RecordFormat;
use crate::report::steps::Steps;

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
    /// The other formats give each string's true strands and bridges too [default: by the ending of -o, or else fasta]
    #[arg(long, value_enum)]
    format: Option<RecordFormat>,
}

impl Sample {
    pub fn run(self, Context { common, .. }: &Context) -> anyhow::Result<()> {
        let grammar = Grammar::open(&self.file)?;
        let mut rng = Rng::with_seed(common.seed);
        let format = common
            .format(self.derivation.then_some(RecordFormat::Text).or(self.format))
            .unwrap_or(RecordFormat::Fasta);
        let mut writer = RecordOutput::new(common, format)?;
        let mut samples = grammar.samples(common.seed);
        for _ in 0..self.number {
            if self.derivation {
                let mut steps = Steps::new(&grammar);
                let derivation =
                    Derivation::sample(&grammar, &mut rng, |rule, tree| steps.add(rule, tree))?;
                writer.write("derivation", &steps.finish(&derivation)?)?;
            } else if let Some(record) = samples.next() {
                let record = record?;
                writer.write(&record.id, &format.render(&record))?;
            }
        }
        Ok(writer.finish()?)
    }
}
