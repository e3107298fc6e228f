//! `sheetgram predict` with a model

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::ensure;
use indexmap::IndexMap;

use super::record_stream::{RecordStream, Render};
use super::{Context, options, sequences};
use crate::error::Error;
use crate::esm::Precision;
use crate::grammar::rules::Alphabet;
use crate::protein::Sequence;
use crate::runtime::SharedMemory;
use crate::sheets::features::Sources;
use crate::sheets::{Predictor, Query};

#[derive(clap::Args)]
#[command(next_help_heading = "All sheets, by a model")]
pub struct WholeOptions {
    /// builtin; esm2-8m, esm2-35m, esm2-150m or esm2-650m, which are far better and are downloaded
    /// once; a folder with their weights; or a file from `train model` [default: builtin]
    #[arg(long)]
    model: Option<PathBuf>,
    /// Homologs in A3M, Stockholm, Clustal or aligned FASTA; in a folder, named by sequence id
    #[arg(long, value_name = "FILE|DIR")]
    alignments: Option<PathBuf>,
    /// Records such as {"id": "a", "strands": [[2, 8], [13, 19]]} with all strands of each sequence,
    /// which are kept; or probabilities as .ss2
    #[arg(long, value_name = "FILE|DIR")]
    strands: Option<PathBuf>,
    /// A CCMpred matrix, a CASP RR list or a table of i, j and score; in a folder, named by sequence id
    #[arg(long, value_name = "FILE|DIR")]
    contacts: Option<PathBuf>,
    /// Your own structures or records, to be used beside the embedded templates; or none, to use
    /// no templates at all. It may be given several times
    #[arg(long, value_name = "PATH|none")]
    templates: Vec<PathBuf>,
    /// Leave out templates with this percentage of identical residues or more, to measure honestly
    #[arg(long, value_name = "PERCENT", value_parser = options::number_in(0.0..=100.0))]
    max_template_identity: Option<f64>,
    /// Report the bridges and pairs of strands that are this likely; lower finds more, and more of
    /// them are wrong [default: 0.5]
    #[arg(long, value_name = "P", value_parser = options::number_in(0.01..=1.0))]
    min_probability: Option<f64>,
    /// How a language model computes
    #[arg(long, value_enum, default_value_t, requires = "model")]
    precision: Precision,
}

impl WholeOptions {
    pub fn run(
        &self,
        stream: &RecordStream,
        context @ Context { cluster, .. }: &Context,
    ) -> anyhow::Result<Duration> {
        for path in [&self.alignments, &self.strands, &self.contacts].into_iter().flatten() {
            sequences::check_readable(context, path)?;
        }
        let has_no_templates = self.templates.iter().any(|path| path == "none");
        ensure!(
            !has_no_templates || self.templates.len() == 1,
            "--templates none turns all templates off, so it cannot stand beside others"
        );
        let mut sources = Sources::open(
            self.alignments.as_deref(),
            self.strands.as_deref(),
            self.contacts.as_deref(),
        )?;
        let name = self.model.as_deref().unwrap_or(Path::new("builtin"));
        let mut predictor = Predictor::open_on(name, self.precision, cluster)?;
        if let Some(probability) = self.min_probability {
            predictor = predictor.with_min_probability(probability)?;
        }
        if has_no_templates {
            predictor = predictor.without_templates();
        } else if !self.templates.is_empty() {
            for path in &self.templates {
                sequences::check_readable(context, path)?;
            }
            predictor = predictor.with_templates(&self.templates)?;
        }
        if let Some(percent) = self.max_template_identity {
            predictor = predictor.with_max_template_identity(percent)?;
        }
        let memory = SharedMemory::new(cluster.resources());
        let is_limited = context.common.limits().memory == Some(cluster.resources().memory);
        let work = |sources: &Sources, sequence: &Sequence, render: &Render| {
            let mut query = Query::from(sequence.clone());
            let lacking = query.add(sources).map_err(|error| error.to_string())?;
            let record =
                memory.run(|share| predictor.predict_within(&query, share)).map_err(|error| {
                    match error {
                        Error::OutOfMemory(_) if is_limited => {
                            format!("{error}, or raise --max-memory")
                        }
                        _ => error.to_string(),
                    }
                })?;
            Ok((render(&record), Vec::from_iter(lacking.into_iter().map(str::to_owned))))
        };
        // By source, how many sequences it had nothing for, and the first of them.
        let mut lacking: IndexMap<String, (usize, String)> = IndexMap::new();
        let time = stream.run(context, &Alphabet::protein(), |sequences, render, take| {
            let ahead = if sources.needs_all_ids() { usize::MAX } else { 2 };
            let first = Vec::from_iter((&mut *sequences).take(ahead));
            sources.look_alikes = cluster.wait_for_root(sources.look_alikes(&first));
            ensure!(
                first.len() < 2 || self.contacts.as_ref().is_none_or(|path| path.is_dir()),
                "one contact map cannot serve several sequences; put a map for each in a folder"
            );
            stream.run.journal.stage(0).farm(
                cluster,
                first
                    .into_iter()
                    .chain(sequences)
                    .map(|sequence| (sequence.clone(), sequence))
                    .enumerate(),
                |sequence| work(&sources, &sequence, render),
                |sequence, result: Result<_, String>| {
                    for source in result.iter().flat_map(|(_, sources)| sources) {
                        lacking
                            .entry(source.clone())
                            .or_insert_with(|| (0, sequence.id.clone()))
                            .0 += 1;
                    }
                    take(&sequence, result.map(|(rendered, _)| rendered))
                },
            )
        })?;
        for (source, (count, id)) in lacking {
            let others = if count > 1 { format!(" and {} more", count - 1) } else { String::new() };
            log::warn!("--{source} has nothing for {id}{others}; predicted without");
        }
        Ok(time)
    }
}
