//! `sheetgram train templates`

use std::path::PathBuf;

use super::Context;
use crate::sheets::templates::Templates;
use crate::wording::counted;

/// Pack known structures into one file, which `predict --templates` opens at once.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  sheetgram train templates alphafold/ -o mine.sgt")]
pub struct TrainTemplates {
    /// Structure files or records, or folders of them. Of chains with one sequence the first is kept
    #[arg(required = true)]
    structures: Vec<PathBuf>,
}

impl TrainTemplates {
    pub fn run(self, Context { common, .. }: &Context) -> anyhow::Result<()> {
        let output = common.binary_output("templates")?;
        let all = Templates::open(&self.structures)?;
        log::info!("{}", counted(all.count(), "template"));
        Ok(output.finish_with(all.encode())?)
    }
}
