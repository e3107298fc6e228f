//! `sheetgram evaluate`

use std::path::PathBuf;

use anyhow::Context as _;

use super::Context;
use crate::formats::{input, record};
use crate::report::{TableFormat, evaluation};
use crate::wording::some_of;

/// Judge predictions against true sheets, by chain and in total, beside a random baseline.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  sheetgram evaluate sheets.jsonl --truth truth.jsonl")]
pub struct Evaluate {
    /// Records from `predict --format jsonl`
    predictions: PathBuf,
    /// A structure, records from `annotate --format jsonl`, or a folder of them
    #[arg(long, value_name = "PATH")]
    truth: PathBuf,
    /// How to write the measures [default: by the ending of -o, or else text]
    #[arg(long, value_enum)]
    format: Option<TableFormat>,
}

impl Evaluate {
    pub fn run(self, Context { common, .. }: &Context) -> anyhow::Result<()> {
        let (predictions, truths) = (
            input::read(&self.predictions, record::read)?,
            record::Record::read_truths(&self.truth)?,
        );
        let result =
            crate::evaluate::evaluate(&predictions, &truths, common.seed).with_context(|| {
                format!("{} against {}", self.predictions.display(), self.truth.display())
            })?;
        if result.unpredicted > 0 {
            log::warn!(
                "{} of the {} true records have no prediction",
                result.unpredicted,
                truths.len()
            );
        }
        if !result.without_truth.is_empty() {
            let (count, ids) = (result.without_truth.len(), some_of(&result.without_truth));
            log::warn!(
                "{count} of the {} predictions have no true record: {ids}",
                predictions.len()
            );
        }
        let text = match common.format(self.format).unwrap_or_default() {
            TableFormat::Text => evaluation::text(&result),
            TableFormat::Tsv => evaluation::table(&result),
            TableFormat::Json => result.to_json(),
            TableFormat::Jsonl => {
                let lines = result
                    .chains
                    .iter()
                    .chain([&result.total])
                    .map(|row| Ok(serde_json::to_string(row)? + "\n"));
                lines.collect::<anyhow::Result<_>>()?
            }
        };
        Ok(common.write(&text)?)
    }
}
