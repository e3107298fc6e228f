//! `sheetgram classify train`

use std::path::PathBuf;

use anyhow::Context as _;
use indexmap::IndexMap;

use super::Context;
use super::kernel_options::ClassifierFlags;
use super::sequences::{self, Repeats};
use crate::formats::input;
use crate::formats::tables::labels;
use crate::homology::classify::{Classifier, Preparer};

/// Train a classifier for one class or many. A sequence in no class is a negative for all.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  sheetgram classify train domains.fasta --labels labels.tsv -o families.sgc"
)]
pub struct Train {
    /// FASTA files
    #[arg(required = true)]
    sequences: Vec<PathBuf>,
    /// Rows of an id and a class [default: the SCOP class after each id, as in ">d1dlwa_ a.1.1.1"]
    #[arg(long, value_name = "TABLE")]
    labels: Option<PathBuf>,
    /// How much of a SCOP class to use
    #[arg(long, value_enum, default_value_t = Level::Superfamily, conflicts_with = "labels")]
    level: Level,
    /// Train only for this class; repeatable [default: every class]
    #[arg(long, value_name = "NAME")]
    class: Vec<String>,
    /// Only so many of the largest classes get a support vector machine beside the search [default: 64]
    #[arg(long, value_name = "N", conflicts_with_all = ["k", "t", "d", "mismatch"])]
    max_machines: Option<usize>,
    #[command(flatten)]
    options: ClassifierFlags,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Level {
    Class = 1,
    Fold,
    Superfamily,
    Family,
}

impl Train {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let mut options = self.options.options(context.common.seed);
        options.max_machines = self.max_machines;
        let prepared = Preparer::for_training(&options, &context.cluster)?;
        let output = context.common.binary_output("a classifier")?;
        let sequences = sequences::read_all(context, &self.sequences, Repeats::Refused)?;
        let labels = match &self.labels {
            Some(path) => {
                input::read(path, |reader| labels::read(reader, &sequences::by_id(&sequences)))?
            }
            None => sequences
                .iter()
                .enumerate()
                .map(|(index, sequence)| {
                    let problem = "has no SCOP class such as a.1.1.2 after its id; give --labels";
                    let missing = || format!("{} {problem}", sequence.id);
                    Ok((index, self.scop_class(&sequence.description).with_context(missing)?))
                })
                .collect::<anyhow::Result<_>>()?,
        };
        let mut classes: IndexMap<String, Vec<usize>> =
            self.class.iter().map(|name| (name.clone(), Vec::new())).collect();
        for (sequence, class) in labels
            .into_iter()
            .filter(|(_, class)| self.class.is_empty() || self.class.contains(class))
        {
            classes.entry(class).or_default().push(sequence);
        }
        let classifier = Classifier::train_on(&sequences, &classes, prepared, &context.cluster)?;
        Ok(output.finish_with(classifier.encode())?)
    }

    fn scop_class(&self, description: &str) -> Option<String> {
        let parts: Vec<&str> = description.split_whitespace().next()?.split('.').collect();
        let is_scop = parts.len() > 1 && parts[1..].iter().all(|part| part.parse::<u32>().is_ok());
        Some(parts.get(..self.level as usize).filter(|_| is_scop)?.join("."))
    }
}
