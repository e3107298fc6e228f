//! `sheetgram predict`

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::ensure;
use bytesize::ByteSize;

use super::pictures::{Drawn, PictureOptions};
use super::predict_max::MaxOptions;
use super::predict_whole::WholeOptions;
use super::sequences::{self, Repeats, Sequences};
use super::{Context, console};
use crate::formats::output::Output;
use crate::formats::record::Record;
use crate::grammar::rules::Alphabet;
use crate::protein::Sequence;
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
}

/// A record as it will be written, and its pictures.
pub type Rendered = (String, Drawn);

/// Any thread or rank can do this part.
pub type Render<'a> = dyn Fn(&Record) -> Rendered + Sync + 'a;

/// Takes each sequence in turn, with its rendered record or the reason why it has none.
pub type Take<'a> = dyn FnMut(&Sequence, Result<Rendered, String>) -> anyhow::Result<()> + 'a;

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
        context @ Context { cluster, .. }: &Context,
        alphabet: &Alphabet,
        predict: impl FnOnce(
            &mut dyn Iterator<Item = Sequence>,
            &Render,
            &mut Take,
        ) -> anyhow::Result<()>,
    ) -> anyhow::Result<Duration> {
        self.pictures.truth().map(|path| sequences::check_readable(context, path)).transpose()?;
        let painter = self.pictures.painter()?;
        let format = context.common.format(self.format).unwrap_or_default();
        let render = |record: &Record| (format.render(record), painter.draw(record));
        let started = cluster.clock();
        match cluster.is_root() {
            true => self.lead(context, format, alphabet, |sequences, take| {
                predict(sequences, &render, take)
            })?,
            false => predict(&mut std::iter::empty(), &render, &mut |_, _| Ok(()))?,
        }
        Ok(cluster.clock().saturating_sub(started))
    }

    fn lead(
        &self,
        context @ Context { common, failures, .. }: &Context,
        format: RecordFormat,
        alphabet: &Alphabet,
        predict: impl FnOnce(&mut dyn Iterator<Item = Sequence>, &mut Take) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let repeats =
            if format == RecordFormat::Gff3 { Repeats::Numbered } else { Repeats::Allowed };
        let mut sequences = Sequences::new(context, &self.sequences, alphabet, repeats)?;
        let mut gallery = self.pictures.gallery(common.output_path().is_none(), failures)?;
        let mut writer = format.writer(common.output()?);
        // Records on the same terminal would tear the bar.
        let has_bar = io::stderr().is_terminal()
            && (common.output_path().is_some() || !io::stdout().is_terminal());
        let progress =
            has_bar.then(|| console::progress(common, "sequences", sequences.count_ahead()));
        // A reader such as `head` that has seen enough must not cost the user the pictures.
        let forgiven = |written: io::Result<()>| match written {
            Err(error)
                if error.kind() == io::ErrorKind::BrokenPipe && self.pictures.are_wanted() =>
            {
                Ok(())
            }
            written => written,
        };
        predict(&mut sequences, &mut |Sequence { id, description, .. }, result| {
            if let Some(progress) = &progress {
                progress.inc(1);
            }
            match result {
                Ok((text, drawn)) => {
                    forgiven(writer.write(&text))?;
                    gallery.add([id, description], drawn);
                }
                Err(reason) => {
                    failures.report(format_args!("{id}: {reason}"));
                    gallery.add_failure(id);
                }
            }
            Ok(())
        })?;
        sequences.finish()?;
        ensure!(!writer.is_empty(), "no sequence could be predicted");
        let written = forgiven(writer.finish().and_then(Output::finish));
        gallery.finish();
        Ok(written?)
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
