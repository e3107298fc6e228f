//! The commands. Only this module prints or decides the exit status.

mod annotate;
mod classify_benchmark;
mod classify_predict;
mod classify_train;
mod completions;
mod console;
mod download;
mod draw;
mod embed;
mod evaluate;
mod files;
mod grammar_sample;
mod grammar_score;
mod grammar_show;
mod kernel;
mod kernel_options;
mod options;
mod pictures;
mod predict;
mod predict_max;
mod predict_whole;
mod progress;
mod record_output;
mod record_stream;
mod resume;
mod search;
mod sequences;
mod sweep;
mod sweep_grid;
mod train_fragment;
mod train_grammar;
mod train_library;
mod train_model;
mod train_templates;
mod training;
mod values;

use std::ffi::OsString;
use std::hash::BuildHasher;
use std::time::Duration;

use anyhow::ensure;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::homology::classify::Embedder;
use crate::runtime::{self, Cluster, Launch};
use console::Context;
use files::Files;
use options::Common;

const FAILED: u8 = 1;
/// All ranks often meet the same fault. The others wait this long, so that rank 0 alone tells it.
const ROOT_HEAD_START: Duration = Duration::from_secs(2);

/// Predicts the β-sheets of proteins, and finds and classifies remote homologs.
#[derive(Parser)]
#[command(name = "sheetgram", version, max_term_width = 100)]
#[command(after_help = "Example:\n  sheetgram predict proteins.fasta --html sheets.html")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    common: Common,
}

#[derive(Subcommand)]
enum Command {
    Predict(predict::Predict),
    Search(search::Search),
    Embed(embed::Embed),
    Annotate(annotate::Annotate),
    Evaluate(evaluate::Evaluate),
    Draw(draw::Draw),
    /// Train a fragment, a library of fragments, a grammar of your own, a whole-protein model, or
    /// templates.
    #[command(
        subcommand,
        after_help = "Example:\n  sheetgram train fragment --structure 1fas.pdb --alignment 1fas.a3m -o toxin.json"
    )]
    Train(Train),
    /// Look at a grammar, draw from it, or score a string with it.
    #[command(
        subcommand,
        after_help = "Example:\n  sheetgram grammar show toxin.json -o toxin.svg"
    )]
    Grammar(Grammar),
    Kernel(kernel::KernelCommand),
    /// Train a classifier of remote homologs, use it, or benchmark it.
    #[command(
        subcommand,
        after_help = "Examples:\n  sheetgram classify predict proteins.fasta\n  sheetgram classify train domains.fasta --labels labels.tsv -o families.sgc"
    )]
    Classify(Classify),
    /// Measure models or libraries over a list of chains and a grid of settings, here or under SLURM.
    #[command(
        subcommand,
        after_help = "Example:\n  sheetgram sweep run results/ --list chains.txt --structures pdb/"
    )]
    Sweep(sweep::SweepCommand),
    Download(download::Download),
    Completions(completions::Completions),
}

#[derive(Subcommand)]
enum Classify {
    Train(classify_train::Train),
    Predict(classify_predict::Predict),
    Benchmark(classify_benchmark::Benchmark),
}

#[derive(Subcommand)]
enum Train {
    Fragment(train_fragment::TrainFragment),
    Library(train_library::TrainLibrary),
    Grammar(train_grammar::TrainGrammar),
    Model(train_model::TrainModel),
    Templates(train_templates::TrainTemplates),
}

#[derive(Subcommand)]
enum Grammar {
    Show(grammar_show::Show),
    Sample(grammar_sample::Sample),
    Score(grammar_score::Score),
}

/// Runs the program and returns its exit status: 0 done, 1 failed in whole or in part, 2 wrong usage.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let arguments = Vec::from_iter(arguments);
    let is_alone = arguments.iter().any(|argument| argument == "--no-mpi");
    let mut launch = if is_alone { Launch::default() } else { Launch::from_environment() };
    let is_first = launch.rank.is_none_or(|rank| rank == 0);
    let parsed = Cli::command().try_get_matches_from(arguments);
    let (Cli { command, common }, files) = match parsed
        .and_then(|matches| Ok((Cli::from_arg_matches(&matches)?, Files::new(&matches))))
    {
        Ok(parsed) => parsed,
        Err(help) if !is_first && !help.use_stderr() => return 0,
        Err(usage) => {
            if !is_first {
                std::thread::sleep(ROOT_HEAD_START);
            }
            return usage.print().map_or(FAILED, |()| usage.exit_code() as u8);
        }
    };
    // A start-up file runs this in every shell, whatever launched that.
    if matches!(command, Command::Completions(_)) {
        if !is_first {
            return 0;
        }
        launch = Launch::default();
    }
    let cluster = match Cluster::join(launch, common.limits()) {
        Ok(cluster) => cluster,
        Err(error) => {
            eprintln!("error: {error}");
            return FAILED;
        }
    };
    console::start_logging(&common, cluster.is_root());
    let context = Context { cluster, common, failures: console::Failures::default(), files };
    let Err(error) =
        check(&context.files, &context.cluster).and_then(|()| dispatch(command, &context))
    else {
        // Open MPI's launcher can crash if rank 0 aborts while the others are already finalising.
        context.cluster.wait_for_root(true);
        return u8::from(context.failures.any());
    };
    if !context.cluster.is_root() {
        std::thread::sleep(ROOT_HEAD_START);
    }
    // A reader such as `head` that has seen enough is no news to the user.
    let io_error = match error.downcast_ref() {
        Some(crate::error::Error::Io(error)) => Some(error),
        _ => error.downcast_ref::<std::io::Error>(),
    };
    if io_error.is_none_or(|error| error.kind() != std::io::ErrorKind::BrokenPipe) {
        log::error!("{error:#}");
    }
    context.cluster.abort_others(FAILED);
    FAILED
}

/// Collective.
fn check(files: &Files, cluster: &Cluster) -> anyhow::Result<()> {
    let hashes = cluster.gather(rustc_hash::FxBuildHasher.hash_one(files.of_root()));
    ensure!(
        hashes.iter().all(|&hash| hash == hashes[0]),
        "the ranks of this job name different files; add --no-mpi to run each task alone"
    );
    if cluster.is_root() { files.check() } else { Ok(()) }
}

fn dispatch(command: Command, context: &Context) -> anyhow::Result<()> {
    let is_shared = matches!(
        command,
        Command::Predict(_)
            | Command::Kernel(_)
            | Command::Search(_)
            | Command::Annotate(_)
            | Command::Embed(_)
            | Command::Classify(Classify::Predict(_))
    );
    let threads = match context.common.limits().threads {
        // While rank 0 works alone, the other ranks leave it their cores.
        None if !is_shared && context.cluster.is_root() => runtime::cores(),
        _ => context.cluster.resources().threads,
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads);
    // A program that embeds this one may have a pool already, which serves as well.
    let _ = if threads == 1 { pool.use_current_thread() } else { pool }.build_global();
    match command {
        Command::Predict(command) => command.run(context),
        Command::Search(command) => command.run(context),
        Command::Annotate(command) => command.run(context),
        Command::Embed(command) => command.run(context),
        Command::Kernel(command) => command.run(context),
        Command::Sweep(command) => command.run(context),
        Command::Classify(Classify::Predict(command)) => command.run(context),
        Command::Classify(Classify::Train(command)) => {
            Embedder::serve(&context.cluster, || command.run(context))
        }
        Command::Classify(Classify::Benchmark(command)) => {
            Embedder::serve(&context.cluster, || command.run(context))
        }
        _ if !context.cluster.is_root() => Ok(()),
        Command::Download(command) => command.run(),
        Command::Draw(command) => command.run(context),
        Command::Completions(command) => command.run(Cli::command(), context),
        Command::Evaluate(command) => command.run(context),
        Command::Train(Train::Fragment(command)) => command.run(context),
        Command::Train(Train::Library(command)) => command.run(context),
        Command::Train(Train::Grammar(command)) => command.run(context),
        Command::Train(Train::Model(command)) => command.run(context),
        Command::Train(Train::Templates(command)) => command.run(context),
        Command::Grammar(Grammar::Show(command)) => command.run(context),
        Command::Grammar(Grammar::Sample(command)) => command.run(context),
        Command::Grammar(Grammar::Score(command)) => command.run(context),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_help_has_an_example_of_its_command_that_parses() {
        let mut commands = vec![("sheetgram".to_owned(), Cli::command())];
        while let Some((name, command)) = commands.pop() {
            let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
            let examples = help
                .split(['\n', '|'])
                .map(str::trim)
                .filter(|line| line.starts_with("sheetgram "));
            assert!(examples.clone().any(|line| line.starts_with(&name)), "{name}");
            for line in examples {
                Cli::try_parse_from(line.split_whitespace())
                    .unwrap_or_else(|error| panic!("{line}: {error}"));
            }
            commands.extend(
                command
                    .get_subcommands()
                    .map(|inner| (format!("{name} {}", inner.get_name()), inner.clone())),
            );
        }
    }
}
