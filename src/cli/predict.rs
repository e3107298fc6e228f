//! `sheetgram predict`

use std::path::PathBuf;
use std::time::Duration;

use bytesize::ByteSize;

use super::sequences::Sequences;
use super::{Context, console, options};
use crate::cluster::{self, Cluster};
use crate::formats::record::Record;
use crate::grammar::Grammar;
use crate::library::{Library, LibraryBuilder};
use crate::parse::{Blocks, Engine, Settings};
use crate::predict::{Max, Split, predict_all};
use crate::report::RecordFormat;

const DEFAULT_GRAMMAR: &str = include_str!("../../models/three-finger.json");

/// Predict the strands of each sequence and how they pair.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  sheetgram predict proteins.fasta --grammar fragments.sgl --format jsonl -o sheets.jsonl"
)]
pub struct Predict {
    /// FASTA files, gzipped or not; - is standard input
    #[arg(required = true)]
    sequences: Vec<PathBuf>,
    /// A grammar, a library or a folder of them; the best parse by any wins. Repeatable
    /// [default: the embedded sheet of three-finger toxins]
    #[arg(long, value_name = "PATH")]
    grammar: Vec<PathBuf>,
    /// How to find the best parse; all engines give the same one
    #[arg(long, value_enum, default_value_t)]
    engine: Engine,
    /// When all ranks share one sequence
    #[arg(long, value_enum, default_value_t)]
    split: Split,
    /// How ranks share the wavefront
    #[arg(long, value_enum, default_value_t)]
    blocks: Blocks,
    /// Give each strand residue and bridge its probability under the winning grammar (up to rank 1)
    #[arg(long)]
    probabilities: bool,
    /// Report no sheet where the best hit has a higher E-value
    #[arg(long, value_name = "E", value_parser = options::number_in(0.0..=1e9))]
    max_e_value: Option<f64>,
    /// How to write the records
    #[arg(long, value_enum, default_value_t)]
    format: RecordFormat,
}

impl Predict {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let Context { cluster, common, failures } = context;
        let library = self.library()?;
        let max = Max {
            settings: Settings { engine: self.engine, blocks: self.blocks, ..Settings::default() },
            probabilities: self.probabilities,
            most_e_value: self.max_e_value,
            seed: common.seed,
            library: &library,
        };
        let render = |record: Record| {
            let lacks_probabilities = self.probabilities
                && record.grammar.is_some()
                && record.strand_probabilities.is_none();
            (self.format.render(&record), lacks_probabilities)
        };
        let started = cluster.clock();
        if cluster.is_root() {
            let mut sequences = Sequences::new(context, &self.sequences, library.alphabet())?;
            let mut writer = self.format.writer(common.output()?)?;
            // Records on the same terminal would tear the counter.
            let progress =
                common.output_path().map(|_| console::progress(common, "sequences", None));
            predict_all(max, self.split, cluster, &mut sequences, render, |sequence, result| {
                progress.iter().for_each(|progress| progress.inc(1));
                match result {
                    Err(reason) => failures.report(format_args!("{}: {reason}", sequence.id)),
                    Ok((text, lacks_probabilities)) => {
                        if lacks_probabilities {
                            log::warn!(
                                "{}: no probabilities, since the winning grammar is above rank 1",
                                sequence.id
                            );
                        }
                        writer.write(&text)?;
                    }
                }
                anyhow::Ok(())
            })?;
            sequences.finish()?;
            writer.finish()?.finish()?;
        } else {
            predict_all(max, self.split, cluster, std::iter::empty(), render, |_, _| {
                anyhow::Ok(())
            })?;
        }
        log_effort(cluster, cluster.clock().saturating_sub(started));
        Ok(())
    }

    fn library(&self) -> anyhow::Result<Library> {
        let mut builder = LibraryBuilder::default();
        self.grammar.iter().try_for_each(|path| builder.add_path(path))?;
        if self.grammar.is_empty() {
            builder.add(&Grammar::from_json(DEFAULT_GRAMMAR)?)?;
        }
        Ok(builder.build())
    }
}

/// The benchmarks read this line. Collective.
fn log_effort(cluster: &Cluster, time: Duration) {
    let mut sent = [cluster.traffic().slices, cluster.traffic().bytes];
    cluster.sums(&mut sent);
    let peak = cluster.gather(cluster::peak_memory().unwrap_or(0)).into_iter().fold(0, u64::max);
    let resources = cluster.resources();
    log::debug!(
        "seconds={:.6} ranks={} threads={} vectors={} slices_sent={} bytes_sent={} peak_bytes={peak} limit={}",
        time.as_secs_f64(),
        cluster.size(),
        resources.threads,
        resources.vectors.name(),
        sent[0],
        sent[1],
        ByteSize(resources.memory).display().si_short(),
    );
}
