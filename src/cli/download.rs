//! `sheetgram download`

use super::{Context, models};
use crate::esm::{Hub, Size};

/// Fetch a language model ahead of time, for nodes that are offline.
#[derive(clap::Args)]
#[command(
    after_help = "Weights go to Hugging Face's cache, which HF_HOME moves.\n\nExample:\n  sheetgram download esm2-650m"
)]
pub struct Download {
    /// The models
    #[arg(required = true, value_enum, ignore_case = true)]
    models: Vec<Size>,
}

impl Download {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let hub = Hub::from_environment();
        for size in self.models {
            hub.fetch(size, models::show_download(size, &context.common))?;
            log::info!("{} is ready in {}", size.name(), hub.packed.display());
        }
        Ok(())
    }
}
