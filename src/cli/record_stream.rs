//! From the sequences of `predict` to its records and pictures, whatever predicts them.

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use super::Context;
use super::pictures::{Drawn, PictureOptions};
use super::resume::Run;
use super::sequences::{self, Repeats, Sequences};
use crate::formats::record::Record;
use crate::grammar::rules::Alphabet;
use crate::protein::Sequence;
use crate::report::RecordFormat;

pub struct RecordStream<'a> {
    pub sequences: &'a [PathBuf],
    pub format: Option<RecordFormat>,
    pub pictures: &'a PictureOptions,
    pub run: &'a Run<'a>,
}

/// A record as it will be written, and its pictures.
pub type Rendered = (String, Drawn);

/// Any thread or rank can do this part.
pub type Render<'a> = dyn Fn(&Record) -> Rendered + Sync + 'a;

/// Takes each sequence in turn, with its rendered record or the reason why it has none.
pub type Take<'a> = dyn FnMut(&Sequence, Result<Rendered, String>) -> anyhow::Result<()> + 'a;

impl RecordStream<'_> {
    /// Gives `predict` the input and the output on rank 0, and nothing on the others. Returns the
    /// time that it took.
    pub fn run(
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
        if self.run.is_only_readying {
            return Ok(Duration::ZERO);
        }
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
        let mut sequences = Sequences::new(context, self.sequences, alphabet, repeats)?;
        let no_pictures = PictureOptions::default();
        let pictures = if self.run.is_share() { &no_pictures } else { self.pictures };
        let mut gallery = pictures.gallery(common.output_path().is_none(), failures)?;
        let mut writer = self.run.records(format)?;
        let progress = sequences.progress(self.run.journal.stage(0));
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
            progress(1);
            match result {
                Ok((text, drawn)) => {
                    forgiven(writer.write(id, &text))?;
                    gallery.add([id, description], drawn);
                }
                Err(reason) => {
                    failures.report(format_args!("{id}: {reason}"));
                    gallery.add_failure(id, &reason);
                }
            }
            Ok(())
        })?;
        for [id, reason] in &sequences.refused {
            gallery.add_failure(id, reason);
        }
        sequences.finish()?;
        self.run.finish(writer.is_empty().then_some("no sequence could be predicted"), || {
            let written = forgiven(writer.finish());
            gallery.finish();
            written
        })
    }
}
