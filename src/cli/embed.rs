//! `sheetgram embed`

use std::path::PathBuf;

use super::{Context, sequences};
use crate::homology::search::{self, Database, ResidueEmbedder};

/// Store a language model's embeddings of a database, which `search` then need not make again.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  sheetgram embed proteome.fasta --model esm2-35m -o proteome.sge"
)]
pub struct Embed {
    /// FASTA, gzipped or not; - is standard input
    database: PathBuf,
    /// esm2-8m or esm2-35m, or a folder with their weights
    #[arg(long, default_value = "esm2-35m")]
    model: PathBuf,
}

impl Embed {
    pub fn run(
        self,
        context @ Context { cluster, common, failures, .. }: &Context,
    ) -> anyhow::Result<()> {
        sequences::check_readable(context, &self.database)?;
        let mut output =
            cluster.is_root().then(|| common.binary_output("a file of embeddings")).transpose()?;
        let database = cluster.is_root().then(|| Database::open(&self.database)).transpose()?;
        let embedder = cluster.root_first(|| ResidueEmbedder::open(&self.model, cluster))?;
        let skip = |error| failures.go_on(error);
        match &mut output {
            Some(output) => search::store(database, &embedder, cluster, output, skip)?,
            None => search::store(database, &embedder, cluster, std::io::sink(), skip)?,
        }
        Ok(output.map_or(Ok(()), |output| output.finish())?)
    }
}
