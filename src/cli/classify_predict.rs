//! `sheetgram classify predict`

use std::path::PathBuf;

use anyhow::ensure;
use itertools::Itertools;

use super::Context;
use super::kernel_options::Unlabelled;
use super::sequences::{Repeats, Sequences};
use crate::grammar::rules::Alphabet;
use crate::homology::classify::Classifier;
use crate::protein::Sequence;
use crate::report::{TableFormat, classes};
use crate::runtime;

/// A search for neighbours has a fixed cost of minutes, so batches are large.
const SEQUENCES_PER_BATCH: usize = 20_000;

/// Rank the classes of each sequence, with probabilities and "none of these".
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  sheetgram classify predict new.fasta --classifier families.sgc --format tsv"
)]
pub struct Predict {
    /// FASTA files
    #[arg(required = true)]
    sequences: Vec<PathBuf>,
    /// A file from `classify train`
    #[arg(long, value_name = "FILE")]
    classifier: PathBuf,
    /// A folder with the weights of the classifier's language model [default: it is found by name]
    #[arg(long)]
    model: Option<PathBuf>,
    /// How many classes to list
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    top: u32,
    /// How to write the predictions [default: by the ending of -o, or else text]
    #[arg(long, value_enum)]
    format: Option<TableFormat>,
    #[command(flatten)]
    unlabelled: Unlabelled,
}

impl Predict {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let Context { cluster, common, .. } = context;
        let files = self.unlabelled.files(self.model);
        let repeats = if files.unlabelled.is_some() { Repeats::Numbered } else { Repeats::Allowed };
        let classifier = Classifier::open_on(&self.classifier, files, cluster)?;
        let (settings, alphabet) = (&classifier.machines.settings, Alphabet::protein());
        let mut sequences = Sequences::new(context, &self.sequences, &alphabet, repeats)?;
        let format = common.format(self.format).unwrap_or_default();
        let mut writer = format.writer(common.output()?, classes::PREDICTION_HEADER);
        let progress = common.output_path().map(|_| runtime::progress("sequences", None));
        for batch in &sequences.by_ref().chunks(SEQUENCES_PER_BATCH) {
            let batch: Vec<Sequence> = batch.collect();
            let predictions = classifier.classify_on(&batch, self.top as usize, cluster)?;
            for (sequence @ Sequence { id, .. }, prediction) in batch.iter().zip(&predictions) {
                if prediction.ranking.is_empty() {
                    log::warn!("{id}: it is too short to have a sample, so it fits no class");
                }
                writer.write(&match format {
                    TableFormat::Text => classes::prediction_text(id, prediction),
                    TableFormat::Tsv => classes::prediction_rows(id, prediction, settings),
                    TableFormat::Json | TableFormat::Jsonl => {
                        classes::prediction_json(sequence, prediction, settings)
                    }
                })?;
            }
            if let Some(progress) = &progress {
                progress(batch.len());
            }
        }
        sequences.finish()?;
        ensure!(!writer.is_empty(), "no sequence could be classified");
        Ok(writer.finish()?.finish()?)
    }
}
