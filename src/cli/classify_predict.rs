//! `sheetgram classify predict`

use std::path::PathBuf;

use anyhow::ensure;
use itertools::Itertools;

use super::Context;
use super::kernel_options::Unlabelled;
use super::sequences::{Repeats, Sequences};
use crate::error::Error;
use crate::grammar::rules::Alphabet;
use crate::homology::classify::{Classification, Classifier, Instance};
use crate::protein::Sequence;
use crate::report::{TableFormat, classes};
use crate::runtime;

/// A search for neighbours has a fixed cost of minutes, so batches are large.
const SEQUENCES_PER_SEARCH: usize = 20_000;

/// Give each domain of each sequence its SCOP superfamily, or a class of your own.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  sheetgram classify predict proteins.fasta\n  \
sheetgram classify predict proteins.fasta --model esm2-35m -o classes.tsv\n  \
sheetgram classify predict new.fasta --classifier families.sgc")]
pub struct Predict {
    /// FASTA files
    #[arg(required = true)]
    sequences: Vec<PathBuf>,
    /// A file from `classify train` [default: the built-in one of SCOP superfamilies]
    #[arg(long, value_name = "FILE")]
    classifier: Option<PathBuf>,
    /// esm2-35m, with which the built-in classifier places remote relatives far better; or a folder
    /// with the weights of the classifier's language model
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

/// A sequence's id, whether it could be ranked, and what is written for it.
type Rendered = (String, bool, String);

impl Predict {
    pub fn run(self, context @ Context { cluster, common, .. }: &Context) -> anyhow::Result<()> {
        let files = self.unlabelled.files(self.model);
        let has_neighbours = files.unlabelled.is_some();
        let classifier = cluster.root_first(|| match &self.classifier {
            Some(path) => Classifier::open_on(path, files.clone(), cluster),
            None if has_neighbours => {
                Err(Error::invalid("the built-in classifier takes no --unlabelled"))
            }
            None => Classifier::scop_on(files.model.as_deref(), cluster),
        })?;
        let (format, pool) = (common.format(self.format).unwrap_or_default(), cluster.pool()?);
        let work = |job: Vec<(Sequence, Instance)>| -> Vec<Rendered> {
            let (sequences, instances): (Vec<_>, Vec<_>) = job.into_iter().unzip();
            let judged = pool.install(|| classifier.judge(&instances, self.top as usize));
            let render = |(sequence, found): (Sequence, Classification)| {
                let text = classes::prediction(format, &sequence, &found, classifier.settings());
                (sequence.id, !found.ranking.is_empty(), text)
            };
            sequences.into_iter().zip(judged).map(render).collect()
        };
        if !cluster.is_root() {
            return cluster.farm_stream(std::iter::empty(), work, |_, _| Ok(()));
        }
        let repeats = if has_neighbours { Repeats::Numbered } else { Repeats::Allowed };
        let (alphabet, per_job) = (Alphabet::protein(), classifier.sequences_per_job());
        let mut sequences = Sequences::new(context, &self.sequences, &alphabet, repeats)?;
        let mut writer = format.writer(common.output()?, classes::PREDICTION_HEADER);
        let progress =
            common.output_path().map(|_| runtime::progress("sequences", sequences.count_ahead()));
        let per_batch = if has_neighbours { SEQUENCES_PER_SEARCH } else { per_job };
        let batches = runtime::chunks(&mut sequences, per_batch).map(|batch| {
            classifier.instances(&batch).map(|instances| batch.into_iter().zip(instances))
        });
        batches.process_results(|batches| {
            cluster.farm_stream(runtime::chunks(batches.flatten(), per_job), work, |_, rendered| {
                if let Some(progress) = &progress {
                    progress(rendered.len());
                }
                rendered.iter().try_for_each(|(id, is_ranked, text)| {
                    if !is_ranked {
                        log::warn!(
                            "{id}: it has too few standard residues of its own to fit a class"
                        );
                    }
                    writer.write(text)
                })
            })
        })??;
        sequences.finish()?;
        ensure!(!writer.is_empty(), "no sequence could be classified");
        Ok(writer.finish()?.finish()?)
    }
}
