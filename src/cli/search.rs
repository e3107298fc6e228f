//! `sheetgram search`

use std::path::PathBuf;

use super::resume::Parts;
use super::{Context, options, sequences};
use crate::homology::search::{Database, Prepared, ResidueEmbedder};
use crate::report::{RecordFormat, hits};
use crate::searcher::{Given, SearchOptions, Searcher};

/// Find the relatives of known domains in a database, and carry their sheets over.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  sheetgram search 1ubq.pdb proteome.fasta\n  \
sheetgram search domains.fasta proteome.fasta --alignments a3m/ -o hits.tsv\n  \
sheetgram search domains.fasta proteome.fasta --model esm2-35m --max-e-value 0.01")]
pub struct Search {
    /// Structures, records, FASTA, a grammar or a library; or a folder of them
    queries: PathBuf,
    /// FASTA, gzipped or not, or a file from `embed`; - is standard input
    database: PathBuf,
    /// Only this chain of a structure
    #[arg(long, value_name = "C")]
    chain: Option<String>,
    /// Homologs of the queries, which make each a profile; in a folder, named by id
    #[arg(long, value_name = "FILE|DIR")]
    alignments: Option<PathBuf>,
    /// Compare residues by the embeddings of esm2-8m or esm2-35m, which finds far more and is far
    /// slower [default: that of a file from `embed`, or none]
    #[arg(long)]
    model: Option<PathBuf>,
    /// Report the hits with at most this E-value
    #[arg(long, value_name = "E", default_value_t = SearchOptions::default().max_e_value, value_parser = options::number_in(0.0..=1e9))]
    max_e_value: f64,
    /// text, tsv, jsonl, json, gff3, or fasta of the hits alone [default: by the ending of -o, or else text]
    #[arg(long, value_enum, hide_possible_values = true)]
    format: Option<RecordFormat>,
    #[command(flatten)]
    parts: Parts,
}

impl Search {
    pub fn run(
        self,
        context @ Context { cluster, common, failures, .. }: &Context,
    ) -> anyhow::Result<()> {
        let Self { queries, database, chain, alignments, model, max_e_value, format, parts } = self;
        let (run, format) = (parts.start(context)?, common.format(format).unwrap_or_default());
        anyhow::ensure!(
            format != RecordFormat::Summary && format.ending_of_each().is_none(),
            "hits are written as text, tsv, jsonl, json, gff3 or fasta"
        );
        anyhow::ensure!(
            queries != database || queries.is_file(),
            "the queries and the database need a file each"
        );
        for path in [&queries, &database].into_iter().chain(&alignments) {
            sequences::check_readable(context, path)?;
        }
        let (mut skip, is_root) = (|error| failures.go_on(error), cluster.is_root());
        let database = is_root.then(|| Database::open(&database)).transpose()?;
        let given =
            if is_root { Given::read(&queries, chain.as_deref(), &mut skip)? } else { Vec::new() };
        let stored = cluster.wait_for_root(database.as_ref().and_then(|database| database.model));
        let model = model.or(stored.map(|size| size.name().into()));
        if run.is_only_readying {
            model
                .filter(|_| is_root)
                .map(|name| ResidueEmbedder::open(&name, cluster))
                .transpose()?;
            return Ok(());
        }
        let searcher = Searcher::prepare(
            given,
            &SearchOptions { alignments, model, max_e_value },
            (cluster, &run.journal),
            skip,
        )?;
        let started = cluster.clock();
        let found = searcher.search_on(database, (cluster, &run.journal), skip)?;
        let results =
            searcher.queries.iter().map(Prepared::id).zip(found.iter().map(Vec::as_slice));
        run.finish(None, || hits::write(run.output()?, format, results)?.finish())?;
        // The benchmarks read this line.
        log::debug!("seconds={:.6}", cluster.clock().saturating_sub(started).as_secs_f64());
        Ok(())
    }
}
