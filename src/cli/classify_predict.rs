//! `sheetgram classify predict`

use std::path::PathBuf;

use itertools::Itertools;

use super::Context;
use super::kernel_options::Unlabelled;
use super::resume::Parts;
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
    #[command(flatten)]
    parts: Parts,
}

/// A sequence's id, whether it could be ranked, and what is written for it.
type Rendered = (String, bool, String);

impl Predict {
    pub fn run(self, context @ Context { cluster, common, .. }: &Context) -> anyhow::Result<()> {
        let run = self.parts.start(context)?;
        let files = self.unlabelled.files(self.model);
        let has_neighbours = files.unlabelled.is_some();
        let classifier = cluster.root_first(|| match &self.classifier {
            Some(path) => Classifier::open_on(path, files.clone(), cluster),
            None if has_neighbours => {
                Err(Error::invalid("the built-in classifier takes no --unlabelled"))
            }
            None => Classifier::scop_on(files.model.as_deref(), cluster),
        })?;
        if run.is_only_readying {
            return Ok(());
        }
        let (format, pool) = (common.format(self.format).unwrap_or_default(), cluster.pool()?);
        let work = |job: Vec<(Sequence, Instance)>| -> Result<Vec<Rendered>, String> {
            let (sequences, instances): (Vec<_>, Vec<_>) = job.into_iter().unzip();
            let judged = pool.install(|| classifier.judge(&instances, self.top as usize));
            let render = |(sequence, found): (Sequence, Classification)| {
                let text = classes::prediction(format, &sequence, &found, classifier.settings());
                (sequence.id, !found.ranking.is_empty(), text)
            };
            Ok(sequences.into_iter().zip(judged).map(render).collect())
        };
        let (stage, per_job) = (run.journal.stage(0), classifier.sequences_per_job());
        let repeats = if has_neighbours { Repeats::Numbered } else { Repeats::Allowed };
        let (alphabet, paths) =
            (Alphabet::protein(), if cluster.is_root() { &self.sequences[..] } else { &[] });
        let mut sequences = Sequences::new(context, paths, &alphabet, repeats)?;
        let mut writer = format.writer(run.output()?, classes::PREDICTION_HEADER);
        let progress = sequences.progress(stage);
        // Neighbours are sought only for the jobs that this run has to do.
        let with_instances = |jobs: Vec<(usize, Vec<Sequence>)>| {
            let are_left = Vec::from_iter(
                jobs.iter().map(|&(index, _)| stage.is_left::<Vec<Rendered>>(index)),
            );
            let left = jobs.iter().zip(&are_left).filter(|(_, is_left)| **is_left);
            let left = Vec::from_iter(left.flat_map(|((_, job), _)| job.iter().cloned()));
            let instances =
                if left.is_empty() { Vec::new() } else { classifier.instances(&left)? };
            let mut left = left.into_iter().zip(instances);
            let job = |((index, job), is_left): ((usize, Vec<_>), bool)| {
                (
                    index,
                    ((), Vec::from_iter(left.by_ref().take(if is_left { job.len() } else { 0 }))),
                )
            };
            Ok::<_, Error>(Vec::from_iter(jobs.into_iter().zip(are_left).map(job)))
        };
        let jobs = runtime::chunks(&mut sequences, per_job)
            .enumerate()
            .filter(|&(index, _)| stage.includes(index));
        let per_search = if has_neighbours { SEQUENCES_PER_SEARCH / per_job } else { 1 };
        runtime::chunks(jobs, per_search).map(with_instances).process_results(|jobs| {
            stage.farm(cluster, jobs.flatten(), work, |(), rendered| {
                for (id, is_ranked, text) in rendered.map_err(Error::Invalid)? {
                    if !is_ranked {
                        log::warn!(
                            "{id}: it has too few standard residues of its own to fit a class"
                        );
                    }
                    progress(1);
                    writer.write(&text)?;
                }
                Ok::<_, Error>(())
            })
        })??;
        sequences.finish()?;
        run.finish(writer.is_empty().then_some("no sequence could be classified"), || {
            writer.finish()?.finish()
        })
    }
}
