//! `sheetgram sweep`

use std::path::{Path, PathBuf};

use super::sweep_grid::Grid;
use super::training::Listed;
use super::{Context, console};
use crate::batch::{Inputs, Method, Phase, Plan, Setting, Sweep};
use crate::report;
use crate::runtime::{Role, Share};
use crate::wording::some_of;

#[derive(clap::Subcommand)]
pub enum SweepCommand {
    /// Do all four steps here. Running it again resumes.
    #[command(
        after_help = "Examples:\n  sheetgram sweep run results/ --list pdb_select25.txt --structures pdb/ --grid model=builtin,esm2-35m\n  \
sheetgram sweep run results/ --list pdb_select25.txt --structures pdb/ --grid copies=1,2"
    )]
    Run(Design),
    /// Step 1: read and pin the inputs, and deal the chains into folds.
    #[command(
        after_help = "Example:\n  sheetgram sweep plan results/ --list pdb_select25.txt --structures pdb/"
    )]
    Plan(Design),
    /// Step 2: train the fragments of each chain, for the settings that are libraries.
    #[command(after_help = "Example:\n  sheetgram sweep train results/ --share 3/8")]
    Train(Work),
    /// Step 3: predict each chain, with a model or with the fragments of the other folds.
    #[command(after_help = "Example:\n  sheetgram sweep predict results/ --share 3/8")]
    Predict(Work),
    /// Step 4: write the libraries, predictions and measures, or name what is missing.
    #[command(after_help = "Example:\n  sheetgram sweep merge results/")]
    Merge {
        /// The sweep's folder
        folder: PathBuf,
    },
}

#[derive(clap::Args)]
pub struct Design {
    /// Where the results go: a new folder, or that of the same sweep
    folder: PathBuf,
    #[command(flatten)]
    listed: Listed,
    /// Folds for the cross-validation of libraries
    #[arg(long, value_name = "K", default_value_t = 5, value_parser = clap::value_parser!(u16).range(2..=1000))]
    folds: u16,
    #[command(flatten)]
    grid: Grid,
}

#[derive(clap::Args)]
pub struct Work {
    /// The sweep's folder
    folder: PathBuf,
    /// Do only the I-th of N shares
    #[arg(long, value_name = "I/N", default_value = "1/1")]
    share: Share,
}

impl SweepCommand {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let is_root = context.cluster.is_root();
        match self {
            Self::Plan(_) | Self::Merge { .. } if !is_root => Ok(()),
            Self::Plan(design) => design.start(context).map(|sweep| name_left_out(&sweep, None)),
            Self::Train(Work { folder, share }) => {
                work(&Sweep::open(&folder)?, Phase::Train, Role::Share(share), context)
            }
            Self::Predict(Work { folder, share }) => {
                work(&Sweep::open(&folder)?, Phase::Predict, Role::Share(share), context)
            }
            Self::Merge { folder } => merge(&Sweep::open(&folder)?, &folder, context),
            Self::Run(design) => {
                let sweep = context.cluster.root_first(|| match is_root {
                    true => design.start(context),
                    false => Ok(Sweep::open(&design.folder)?),
                })?;
                work(&sweep, Phase::Train, Role::Whole, context)?;
                work(&sweep, Phase::Predict, Role::Whole, context)?;
                if is_root { merge(&sweep, &design.folder, context) } else { Ok(()) }
            }
        }
    }
}

impl Design {
    fn start(&self, Context { common, .. }: &Context) -> anyhow::Result<Sweep> {
        let (ids, structures, alignments) = self.listed.open()?;
        let settings = self.grid.settings(common.seed, alignments.is_some())?;
        let inputs = Inputs { ids: &ids, structures: &structures, alignments: alignments.as_ref() };
        let plan = Plan::new(&inputs, settings, self.folds.into(), common.seed)?;
        let takes_homologs = |setting: &Setting| matches!(&setting.method, Method::Model(model) if model.evidence.alignments);
        anyhow::ensure!(
            plan.chains_with_homologs() > 0 || !plan.settings.iter().any(takes_homologs),
            "the evidence of alignments needs --alignments, with homologs of some chain"
        );
        log::info!(
            "{} of {} listed chains, {} with homologs; settings: {}",
            plan.chains(),
            ids.len(),
            plan.chains_with_homologs(),
            plan.settings.len()
        );
        Ok(Sweep::start(&self.folder, plan)?)
    }
}

/// An unusable chain is a warning while the sweep can go on without it, and a failure in the end.
fn name_left_out(sweep: &Sweep, failures: Option<&console::Failures>) {
    let mut absent = Vec::new();
    for chain in &sweep.plan.left_out {
        match (&chain.fault, failures) {
            (None, _) => absent.push(&chain.id),
            (Some(fault), None) => log::warn!("{} is left out: {fault}", chain.id),
            (Some(fault), Some(failures)) => {
                failures.report(format_args!("{} is left out: {fault}", chain.id))
            }
        }
    }
    if !absent.is_empty() {
        log::warn!(
            "{} listed chains have no file and are left out: {}",
            absent.len(),
            some_of(&absent)
        );
    }
}

fn work(sweep: &Sweep, phase: Phase, role: Role, context: &Context) -> anyhow::Result<()> {
    let failures = &context.failures;
    Ok(sweep.work(phase, role, &context.cluster, &|failure| failures.report(failure))?)
}

fn merge(
    sweep: &Sweep,
    folder: &Path,
    Context { common, failures, .. }: &Context,
) -> anyhow::Result<()> {
    let summary = sweep.merge()?;
    name_left_out(sweep, Some(failures));
    log::info!(
        "{} has all measures, and chains.tsv beside it every listed chain",
        folder.join("summary.tsv").display()
    );
    Ok(common.write(&report::evaluation::sweep_text(&summary))?)
}
