//! `sheetgram train grammar`

use std::path::PathBuf;

use anyhow::{anyhow, ensure};
use serde_json::json;

use super::sequences::{Repeats, Sequences};
use super::{Context, options};
use crate::error::Error;
use crate::grammar::rules::Grammar;
use crate::grammar::train::{Estimator, Fitter, TrainingString};
use crate::protein::Sequence;

/// Fit the probabilities of a linear grammar that you wrote, starting from those in its file.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  sheetgram train grammar --grammar www.json strings.fasta -o trained.json"
)]
pub struct TrainGrammar {
    /// The grammar
    #[arg(long, value_name = "FILE")]
    grammar: PathBuf,
    /// FASTA files of strings that it can derive
    #[arg(required = true)]
    sequences: Vec<PathBuf>,
    /// The most steps of inside-outside
    #[arg(long, value_name = "N", default_value_t = 200)]
    steps: usize,
    /// Imagined background letters for each lexical non-terminal; 0 is maximum likelihood
    #[arg(long, value_name = "N", default_value_t = 1.0, value_parser = options::number_in(0.0..=1e6))]
    pseudocounts: f64,
    /// Cluster the amino acids of each lexical non-terminal by description length
    #[arg(long)]
    clusters: bool,
}

impl TrainGrammar {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let grammar = Grammar::open(&self.grammar)?;
        ensure!(
            !self.clusters || grammar.alphabet.is_protein(),
            "--clusters needs the protein alphabet"
        );
        grammar.linear().map_err(|error| Error::file(&self.grammar, error))?;
        let output = context.common.output()?;
        let mut reader =
            Sequences::new(context, &self.sequences, &grammar.alphabet, Repeats::Allowed)?;
        let sequences: Vec<Sequence> = reader.by_ref().collect();
        reader.finish()?;
        ensure!(
            !context.failures.any(),
            "nothing was trained, because some records are not sequences"
        );
        let example =
            |Sequence { id, residues, .. }: &Sequence| match grammar.alphabet.encode(residues) {
                Ok(codes) => Ok(TrainingString { codes, splits: None, weight: 1.0 }),
                Err(error) => Err(anyhow!("{id}: {error}")),
            };
        let examples = sequences.iter().map(example).collect::<Result<Vec<_>, _>>()?;
        let estimator = Estimator {
            pseudocounts: self.pseudocounts,
            clusters: self.clusters,
            ..Estimator::default()
        };
        let memory = context.cluster.resources().memory;
        let fitter =
            Fitter::new(grammar, &examples, estimator, memory, |at| sequences[at].id.clone())?;
        let mut trained = fitter.finish(self.steps);
        let Self { steps, pseudocounts, clusters, .. } = self;
        let settings = json!({"sequences": examples.len(), "steps": steps, "pseudocounts": pseudocounts, "clusters": clusters});
        trained
            .notes
            .extend([("fitted".into(), settings), ("sheetgram".into(), crate::VERSION.into())]);
        Ok(output.finish_with(trained.to_json())?)
    }
}
