//! `sheetgram predict`

use std::io::IsTerminal;
use std::path::PathBuf;
use std::time::Duration;

use bytesize::ByteSize;

use super::predict_max::MaxOptions;
use super::predict_whole::WholeOptions;
use super::sequences::{self, Sequences};
use super::{Context, console};
use crate::cluster::{self, Cluster};
use crate::grammar::Alphabet;
use crate::protein::Sequence;
use crate::report::RecordFormat;

/// Predict the strands of each sequence and how they pair.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  sheetgram predict proteins.fasta\n  \
sheetgram predict proteins.fasta --alignments a3m/ --format jsonl -o sheets.jsonl\n  \
sheetgram predict proteins.fasta --grammar fragments.sgl")]
pub struct Predict {
    /// FASTA files, gzipped or not; - is standard input
    #[arg(required = true)]
    sequences: Vec<PathBuf>,
    /// How to write the records
    #[arg(long, value_enum, default_value_t)]
    pub format: RecordFormat,
    #[command(flatten)]
    whole: WholeOptions,
    #[command(flatten)]
    max: MaxOptions,
}

/// Takes each sequence in turn, with its rendered record or the reason why it has none.
pub type Take<'a> = dyn FnMut(&Sequence, Result<String, String>) -> anyhow::Result<()> + 'a;

impl Predict {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let time = match self.max.is_wanted() {
            true => self.max.run(&self, context)?,
            false => self.whole.run(&self, context)?,
        };
        log_effort(&context.cluster, time);
        Ok(())
    }

    /// Gives `predict` the input and the output on rank 0, and nothing on the others. Returns the
    /// time that it took.
    pub fn stream(
        &self,
        context @ Context { cluster, common, failures }: &Context,
        alphabet: &Alphabet,
        predict: impl FnOnce(&mut dyn Iterator<Item = Sequence>, &mut Take) -> anyhow::Result<()>,
    ) -> anyhow::Result<Duration> {
        let started = cluster.clock();
        if cluster.is_root() {
            let mut sequences = Sequences::new(context, &self.sequences, alphabet)?;
            let mut writer = self.format.writer(common.output()?)?;
            // Records on the same terminal would tear the bar.
            let has_bar = std::io::stderr().is_terminal()
                && (common.output_path().is_some() || !std::io::stdout().is_terminal());
            let progress = has_bar
                .then(|| console::progress(common, "sequences", sequences::count(&self.sequences)));
            predict(&mut sequences, &mut |sequence, result| {
                progress.iter().for_each(|progress| progress.inc(1));
                match result {
                    Ok(text) => writer.write(&text)?,
                    Err(reason) => failures.report(format_args!("{}: {reason}", sequence.id)),
                }
                Ok(())
            })?;
            sequences.finish()?;
            writer.finish()?.finish()?;
        } else {
            predict(&mut std::iter::empty(), &mut |_, _| Ok(()))?;
        }
        Ok(cluster.clock().saturating_sub(started))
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
