//! `sheetgram classify predict`

use std::path::{Path, PathBuf};

use anyhow::ensure;
use itertools::Itertools;
use rayon::prelude::*;

use super::embedder::Embedder;
use super::kernel_options::Unlabelled;
use super::sequences::{Repeats, Sequences};
use super::{Context, console};
use crate::esm::Size;
use crate::formats::{FileError, input};
use crate::grammar::rules::Alphabet;
use crate::homology::classify::{Classifier, Instance};
use crate::protein::Sequence;
use crate::report::{TableFormat, classes};

/// A search for neighbours has a fixed cost of minutes, so batches are large.
const SEQUENCES_PER_BATCH: usize = 20_000;
const SEQUENCES_PER_JOB: usize = 64;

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
        let bytes = input::bytes(&self.classifier)?;
        let classifier = Classifier::decode(&bytes, cluster.resources().vectors)
            .map_err(|error| FileError::new(&self.classifier, error))?;
        drop(bytes);
        let neighbours = classifier.settings.neighbours;
        let how = if neighbours.is_some() {
            "with --unlabelled, so it needs that here too"
        } else {
            "without --unlabelled, so it cannot use that here"
        };
        ensure!(
            neighbours.is_some() == self.unlabelled.is_given(),
            "{} was trained {how}",
            self.classifier.display()
        );

        let language = classifier.settings.language.map(Size::name);
        let embedder = Embedder::new(self.model.as_deref().or(language.map(Path::new)), context)?;
        ensure!(
            embedder.size() == classifier.settings.language,
            "{} was trained with {}, so it cannot use that --model",
            self.classifier.display(),
            language.unwrap_or("no language model")
        );

        let alphabet = Alphabet::protein();
        let repeats = if neighbours.is_some() { Repeats::Numbered } else { Repeats::Allowed };
        let mut sequences = Sequences::new(context, &self.sequences, &alphabet, repeats)?;
        let format = common.format(self.format).unwrap_or_default();
        let mut writer = format.writer(common.output()?, classes::PREDICTION_HEADER);
        let progress = common.output_path().map(|_| console::progress(common, "sequences", None));
        for batch in &sequences.by_ref().chunks(SEQUENCES_PER_BATCH) {
            let batch: Vec<Sequence> = batch.collect();
            let mut instances: Vec<Instance> =
                self.unlabelled.instances(context, &batch, neighbours)?;
            embedder.embed(&mut instances);
            let predictions: Vec<_> = instances
                .par_chunks(SEQUENCES_PER_JOB)
                .flat_map_iter(|job| classifier.predict(job, self.top as usize))
                .collect();
            for (sequence @ Sequence { id, .. }, prediction) in batch.iter().zip(&predictions) {
                if prediction.ranking.is_empty() {
                    log::warn!("{id}: it is too short to have a sample, so it fits no class");
                }
                writer.write(&match format {
                    TableFormat::Text => classes::prediction_text(id, prediction),
                    TableFormat::Tsv => {
                        classes::prediction_rows(id, prediction, &classifier.settings)
                    }
                    TableFormat::Json | TableFormat::Jsonl => {
                        classes::prediction_json(sequence, prediction, &classifier.settings)
                    }
                })?;
            }
            if let Some(progress) = &progress {
                progress.inc(batch.len() as u64);
            }
        }
        embedder.finish();
        sequences.finish()?;
        ensure!(!writer.is_empty(), "no sequence could be classified");
        Ok(writer.finish()?.finish()?)
    }
}
