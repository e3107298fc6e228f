//! `sheetgram draw`

use std::path::PathBuf;

use anyhow::ensure;
use rayon::prelude::*;

use super::Context;
use super::pictures::PictureOptions;
use crate::formats::{input, record};

/// Pictures are drawn side by side, and those of this many proteins wait to be written in order.
const RECORDS_PER_BATCH: usize = 256;

/// Draw stored records, true or predicted, as a page or as SVG files.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  sheetgram draw sheets.jsonl --truth truth.jsonl --html sheets.html\n  \
sheetgram annotate 1fas.pdb --format jsonl | sheetgram draw - --svg pictures/"
)]
pub struct Draw {
    /// Records from `predict` or `annotate` with --format jsonl; - is standard input
    #[arg(requires = "pictures")]
    records: PathBuf,
    #[command(flatten)]
    pictures: PictureOptions,
}

impl Draw {
    pub fn run(self, Context { common, failures, .. }: &Context) -> anyhow::Result<()> {
        ensure!(common.output_path().is_none(), "`draw` writes to --html and --svg, not to -o");
        let records = input::read(&self.records, record::read)?;
        ensure!(!records.is_empty(), "{}: it has no records", self.records.display());
        let (painter, mut gallery) =
            (self.pictures.painter()?, self.pictures.gallery(false, failures)?);
        for batch in records.chunks(RECORDS_PER_BATCH) {
            let drawn: Vec<_> = batch.par_iter().map(|record| painter.draw(record)).collect();
            for (record, drawn) in batch.iter().zip(drawn) {
                gallery.add([&record.id, &record.description], drawn);
            }
        }
        gallery.finish();
        Ok(())
    }
}
