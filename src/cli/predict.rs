//! `sheetgram predict`

use std::path::PathBuf;
use std::time::Duration;

use bytesize::ByteSize;

use super::Context;
use super::pictures::PictureOptions;
use super::predict_max::MaxOptions;
use super::predict_whole::WholeOptions;
use super::record_stream::RecordStream;
use super::resume::Parts;
use crate::report::RecordFormat;
use crate::runtime::{self, Cluster};

/// Predict the strands of each sequence and how they pair.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  sheetgram predict proteins.fasta --html sheets.html\n  \
sheetgram predict proteins.fasta --alignments a3m/ --format jsonl -o sheets.jsonl\n  \
sheetgram predict proteins.fasta --grammar fragments.sgl")]
pub struct Predict {
    /// FASTA files, gzipped or not; - is standard input
    #[arg(required = true)]
    sequences: Vec<PathBuf>,
    /// How to write the records [default: by the ending of -o, or else text]
    #[arg(long, value_enum)]
    format: Option<RecordFormat>,
    #[command(flatten)]
    whole: WholeOptions,
    #[command(flatten)]
    max: MaxOptions,
    #[command(flatten)]
    pictures: PictureOptions,
    #[command(flatten)]
    parts: Parts,
}

impl Predict {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let run = self.parts.start(context)?;
        let stream = RecordStream {
            run: &run,
            sequences: &self.sequences,
            format: self.format,
            pictures: &self.pictures,
        };
        let time = match self.max.is_wanted() {
            true => self.max.run(&stream, context)?,
            false => self.whole.run(&stream, context)?,
        };
        log_effort(&context.cluster, time);
        Ok(())
    }
}

/// The benchmarks read this line. Collective.
fn log_effort(cluster: &Cluster, time: Duration) {
    let mut sent = [cluster.traffic().slices, cluster.traffic().bytes];
    cluster.sums(&mut sent);
    let peak = cluster.gather(runtime::peak_memory().unwrap_or(0)).into_iter().fold(0, u64::max);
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
