//! `sheetgram download`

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
    pub fn run(self) -> anyhow::Result<()> {
        let hub = Hub::from_environment();
        for size in self.models {
            hub.fetch(size)?;
            log::info!("{} is ready in {}", size.name(), hub.packed.display());
        }
        Ok(())
    }
}
