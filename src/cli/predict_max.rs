//! `sheetgram predict --grammar`

use std::path::PathBuf;
use std::time::Duration;

use super::record_stream::RecordStream;
use super::{Context, options};
use crate::formats::record::Record;
use crate::grammar::parse::{Blocks, Engine};
use crate::grammar::{GrammarPredictor, Split, predict_all};

#[derive(clap::Args)]
#[command(next_help_heading = "One sheet, by the paper's MAX method")]
pub struct MaxOptions {
    /// A grammar, a library or a folder of them; the best parse by any wins. Repeatable
    #[arg(long, value_name = "PATH", conflicts_with = "WholeOptions")]
    grammar: Vec<PathBuf>,
    /// How to find the best parse; all engines give the same one
    #[arg(long, value_enum, default_value_t, requires = "grammar")]
    engine: Engine,
    /// When all ranks share one sequence
    #[arg(long, value_enum, default_value_t, requires = "grammar")]
    split: Split,
    /// How ranks share the wavefront
    #[arg(long, value_enum, default_value_t, requires = "grammar")]
    blocks: Blocks,
    /// Give probabilities under the winning grammar (up to rank 1); a model always gives its own
    #[arg(long)]
    probabilities: bool,
    /// Report no sheet where the best hit has a higher E-value
    #[arg(long, value_name = "E", requires = "grammar", value_parser = options::number_in(0.0..=1e9))]
    max_e_value: Option<f64>,
}

impl MaxOptions {
    pub fn is_wanted(&self) -> bool {
        !self.grammar.is_empty()
    }

    pub fn run(&self, stream: &RecordStream, context: &Context) -> anyhow::Result<Duration> {
        let mut max = GrammarPredictor::open(&self.grammar)?
            .with_probabilities(self.probabilities)
            .with_max_e_value(self.max_e_value)?;
        (max.settings.engine, max.settings.blocks) = (self.engine, self.blocks);
        stream.run(context, &max.library.alphabet().clone(), |sequences, render, take| {
            let finish = |record: Record| {
                let lacks_probabilities = self.probabilities
                    && record.grammar.is_some()
                    && record.strand_probabilities.is_none();
                (render(&record), lacks_probabilities)
            };
            let place = (&context.cluster, stream.run.journal.stage(0));
            predict_all(
                max,
                self.split,
                place,
                sequences.enumerate(),
                finish,
                |sequence, result| {
                    if matches!(result, Ok((_, true))) {
                        log::warn!(
                            "{}: no probabilities, since the winning grammar is above rank 1",
                            sequence.id
                        );
                    }
                    take(sequence, result.map(|(rendered, _)| rendered))
                },
            )
        })
    }
}
