//! `sheetgram classify benchmark`

use std::io::Write;
use std::path::PathBuf;

use serde_json::json;

use super::Context;
use super::kernel_options::ClassifierFlags;
use super::sequences::{self, Repeats};
use crate::formats::input;
use crate::formats::output::Output;
use crate::formats::tables::membership::{self, Task};
use crate::formats::tables::table;
use crate::homology::classify::{ClassifierSettings, Preparer, benchmark};
use crate::protein::Sequence;
use crate::report::{TableFormat, classes, pictures};

/// Measure how well held-out families are detected: ROC and ROC50 by family, and their means.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  sheetgram classify benchmark domains.fasta --membership membership.txt -t 3 -d 3 --plot roc50.svg"
)]
pub struct Benchmark {
    /// FASTA files
    #[arg(required = true)]
    sequences: Vec<PathBuf>,
    /// A row for each sequence and a column for each family: 1 and 2 are positives and negatives
    /// for training, 3 and 4 those for testing, and 0 is unused
    #[arg(long, value_name = "TABLE")]
    membership: PathBuf,
    /// Write the score of each test sequence here
    #[arg(long, value_name = "FILE")]
    scores: Option<PathBuf>,
    /// Draw how many families reach each ROC50, as SVG
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
    /// How to write the measures [default: by the ending of -o, or else text]
    #[arg(long, value_enum)]
    format: Option<TableFormat>,
    #[command(flatten)]
    options: ClassifierFlags,
}

impl Benchmark {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let (preparer, settings) =
            Preparer::for_training(&self.options.options(context.common.seed), &context.cluster)?;
        let sequences = sequences::read_all(context, &self.sequences, Repeats::Refused)?;
        let mut tasks = input::read(&self.membership, |reader| {
            membership::read(reader, &sequences::by_id(&sequences))
        })?;
        let sequences = keep_used(sequences, &mut tasks);
        let settings = ClassifierSettings { max_machines: None, ..settings };
        let mut instances = preparer.instances(&sequences, &settings)?;
        preparer.embed(&mut instances, &settings, &context.cluster);
        let families = benchmark(&instances, &tasks, settings, context.cluster.resources_alone())?;

        // One output that fails must not cost the user the others.
        let write = |path: &Option<PathBuf>, text: String| {
            let written =
                path.iter().try_for_each(|path| Output::create(Some(path))?.finish_with(&text));
            written.unwrap_or_else(|error| context.failures.report(error));
        };
        let mut scores = table::line(["family", "id", "score"]);
        for (task, family) in tasks.iter().zip(&families).filter(|_| self.scores.is_some()) {
            for (&(sequence, _), score) in task.test.iter().zip(&family.scores) {
                scores += &table::line([&task.name, &sequences[sequence].id, &score.to_string()]);
            }
        }
        write(&self.scores, scores);
        write(&self.plot, pictures::benchmark_plot(&families).file());
        let mut output = context.common.output()?;
        let [roc, roc50] = classes::means(&families);
        match context.common.format(self.format).unwrap_or_default() {
            TableFormat::Text | TableFormat::Tsv => {
                output.write_all(classes::benchmark_table(&families).as_bytes())?
            }
            TableFormat::Jsonl => {
                families.iter().try_for_each(|family| writeln!(output, "{}", json!(family)))?
            }
            TableFormat::Json => writeln!(
                output,
                "{:#}",
                json!({"mean_roc": roc, "mean_roc50": roc50, "sheetgram": crate::VERSION, "settings": settings, "families": families})
            )?,
        }
        Ok(output.finish()?)
    }
}

/// Drops the sequences that no task uses, and renumbers the rest.
fn keep_used(sequences: Vec<Sequence>, tasks: &mut [Task]) -> Vec<Sequence> {
    let mut used = indexmap::IndexSet::new();
    for (sequence, _) in
        tasks.iter_mut().flat_map(|task| task.train.iter_mut().chain(&mut task.test))
    {
        *sequence = used.insert_full(*sequence).0;
    }
    used.into_iter().map(|index| sequences[index].clone()).collect()
}
