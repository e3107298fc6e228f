//! `sheetgram train model`

use std::path::PathBuf;

use anyhow::{Context as _, ensure};
use bytesize::ByteSize;
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde_json::json;
use tempfile::TempDir;

use super::{Context, console, models, options, training};
use crate::esm::{Encoder, Precision};
use crate::formats::folder::{Folder, Kind};
use crate::formats::sequences::alignment;
use crate::formats::tables::chain_list::{self, ChainId};
use crate::formats::tables::states;
use crate::formats::{FileError, input, structures};
use crate::protein::Chain;
use crate::sheets::network::Model;
use crate::sheets::train::cache::{self, Budget};
use crate::sheets::train::{Example, HeldOutScores, Progress, Schedule, calibrate, fit, untrained};

/// Without a list to hold out, one chain in this many is.
const HELD_OUT_ONE_IN: usize = 10;
const LANGUAGE: &str = "With a language model";

/// Fit a model of whole proteins to known structures.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  sheetgram train model --start builtin --list mine.txt --structures dssp/ -o mine.sgm"
)]
#[command(group(clap::ArgGroup::new("known").required(true).multiple(true).args(["list", "chains"])))]
pub struct TrainModel {
    /// Chains to learn from: a PDB_SELECT or PISCES list, or one chain a line
    #[arg(long, value_name = "FILE", requires = "structures")]
    list: Option<PathBuf>,
    /// Chains to calibrate on, unrelated to the others [default: every tenth chain]
    #[arg(long, value_name = "FILE", requires = "structures")]
    held_out: Option<PathBuf>,
    /// The structures of the listed chains, named by entry or by chain
    #[arg(long, value_name = "DIR")]
    structures: Option<PathBuf>,
    /// The alignments of the chains, as far as they have any
    #[arg(long, value_name = "DIR")]
    alignments: Option<PathBuf>,
    /// Also learn from every chain of these structure files
    #[arg(long, value_name = "FILE", num_args = 1..)]
    chains: Vec<PathBuf>,
    /// Also learn helices and strands from a table of id, sequence and states
    #[arg(long, value_name = "TABLE")]
    states: Option<PathBuf>,
    /// Go on from this model, named as for `predict` [default: random weights]
    #[arg(long, value_name = "MODEL")]
    start: Option<PathBuf>,
    /// First passes, in which only helices and strands are learned [default: 10, or 0 with --start]
    #[arg(long, value_name = "N")]
    strand_epochs: Option<u16>,
    /// Passes in which pairing is learned too
    #[arg(long, value_name = "N", default_value_t = 12)]
    epochs: u16,
    /// The highest learning rate [default: 0.005, or 0.0005 with --start and no --language]
    #[arg(long, value_name = "R", value_parser = options::number_in(0.0..=0.05))]
    rate: Option<f64>,
    /// The share of the network's inner numbers that each step drops, against overfitting
    #[arg(long, value_name = "P", default_value_t = 0.15, value_parser = options::number_in(0.0..=0.6))]
    dropout: f64,
    /// What records will call the model [default: the output file's name]
    #[arg(long)]
    name: Option<String>,
    /// Teach the --start model to read this language model, named or in a folder
    #[arg(long, value_name = "MODEL", requires = "start", help_heading = LANGUAGE)]
    language: Option<PathBuf>,
    /// Keep its readings here, for later runs [default: a temporary folder]
    #[arg(long, value_name = "DIR", help_heading = LANGUAGE)]
    cache: Option<PathBuf>,
    /// Use only as many chains as have their readings fit in this [default: 10GB]
    #[arg(long, value_name = "SIZE", help_heading = LANGUAGE)]
    cache_size: Option<ByteSize>,
    /// Learn from only so many residues, since reading them takes most of the time
    #[arg(long, value_name = "N", help_heading = LANGUAGE)]
    max_residues: Option<usize>,
}

impl TrainModel {
    pub fn run(self, context @ Context { cluster, common, .. }: &Context) -> anyhow::Result<()> {
        let output = common.binary_output("a model")?;
        let mut model = match &self.start {
            Some(start) => models::open(start, Precision::Int8, context)?,
            None => untrained("", common.seed),
        };
        if let Some(name) = &self.language {
            model = model.with_encoder(models::language(name, Precision::Int8, context)?)?;
        }
        ensure!(
            model.language().is_some()
                || (self.cache.is_none()
                    && self.cache_size.is_none()
                    && self.max_residues.is_none()),
            "--cache, --cache-size and --max-residues are for language models; add --language"
        );
        let [mut examples, mut held_out] = self.structures_to_learn(context)?;
        let _cache = model
            .encoder()
            .map(|encoder| self.read_all([&mut examples, &mut held_out], encoder, context))
            .transpose()?;
        ensure!(
            !examples.is_empty() && !held_out.is_empty(),
            "training needs a chain to learn from and another to hold out"
        );
        let chains = examples.len();
        if let Some(path) = &self.states {
            ensure!(
                model.language().is_none(),
                "a model that reads a language model learns only from structures, not from --states"
            );
            examples.extend(input::read(path, states::read)?.iter().map(Example::of_labelled));
        }
        log::info!(
            "{chains} chains with bridges, {} without, {} held out",
            examples.len() - chains,
            held_out.len()
        );
        let schedule = self.schedule(common.seed);
        fit_aloud(&mut model, [&examples, &held_out], &schedule, context)?;
        ensure!(model.is_finite(), "training diverged; lower --rate");
        let scores = calibrate(&mut model, &held_out, cluster.resources())?;
        scores.iter().for_each(log_scores);
        if scores.is_empty() {
            log::warn!("too few bridges are held out to calibrate on, so probabilities may be off");
        }
        model.name = self
            .name
            .or_else(|| common.output_path().map(input::stem))
            .unwrap_or_else(|| "unnamed".into());
        model.notes = json!({
            "chains": chains, "without_bridges": examples.len() - chains, "held_out": held_out.len(),
            "schedule": schedule, "start": model.notes, "sheetgram": crate::VERSION,
        });
        Ok(output.finish_with(model.encode())?)
    }

    fn schedule(&self, seed: u64) -> Schedule {
        let is_new = self.start.is_none();
        Schedule {
            strand_epochs: self.strand_epochs.unwrap_or(if is_new { 10 } else { 0 }).into(),
            epochs: self.epochs.into(),
            rate: self.rate.unwrap_or(if is_new || self.language.is_some() {
                0.005
            } else {
                0.0005
            }) as f32,
            dropout: self.dropout as f32,
            seed,
        }
    }

    /// The chains to learn from, and those held out.
    fn structures_to_learn(
        &self,
        Context { failures, .. }: &Context,
    ) -> anyhow::Result<[Vec<Example>; 2]> {
        let structures = self
            .structures
            .as_deref()
            .map(|path| Folder::open(path, Kind::Structures))
            .transpose()?;
        let ids = |list: &Option<PathBuf>| {
            list.as_ref().map_or(Ok(Vec::new()), |list| input::read(list, chain_list::read))
        };
        let (mut listed, held_out) = (ids(&self.list)?, ids(&self.held_out)?);
        listed.retain(|id| {
            !held_out.iter().any(|other| (&other.entry, &other.chain) == (&id.entry, &id.chain))
        });
        let alignments = match &structures {
            Some(structures) if listed.len() + held_out.len() > 0 => training::alignments_of(
                listed.iter().chain(&held_out),
                structures,
                self.alignments.as_deref(),
            )?,
            _ => self
                .alignments
                .as_deref()
                .map(|path| Folder::open(path, Kind::Alignments))
                .transpose()?,
        };
        let example = |chain: Chain| {
            let file = alignments.as_ref().and_then(|folder| folder.alignment_of(&chain.sequence));
            let homologs = alignment::homologs(&chain, file)?;
            Ok::<_, FileError>(Example::of_chain(chain, homologs))
        };
        let [mut examples, mut held_out] = [listed, held_out].map(|ids| {
            let read = |id: &ChainId| {
                let read = structures.as_ref()?.structure_of(id).and_then(example);
                read.map_err(|error| failures.report(error)).ok()
            };
            ids.par_iter().filter_map(read).collect::<Vec<_>>()
        });
        for path in &self.chains {
            for chain in failures.chains_of(path, structures::read_file(path, None)?) {
                examples.push(example(chain)?);
            }
        }
        if self.held_out.is_none() {
            // Copies of one chain, as in a homodimer, stay on one side.
            let sequences = examples.iter().map(|example| example.codes().to_vec()).unique();
            let chosen = FxHashSet::from_iter(sequences.step_by(HELD_OUT_ONE_IN));
            held_out =
                examples.extract_if(.., |example| chosen.contains(example.codes())).collect();
        }
        Ok([examples, held_out])
    }

    /// Has the language model read the chains that fit the budget, and drops the others. A
    /// temporary cache lasts as long as what is returned.
    fn read_all(
        &self,
        [examples, held_out]: [&mut Vec<Example>; 2],
        encoder: &Encoder,
        Context { common, .. }: &Context,
    ) -> anyhow::Result<Option<TempDir>> {
        let budget = Budget {
            bytes: self.cache_size.unwrap_or(ByteSize::gb(10)).0,
            residues: self.max_residues.unwrap_or(usize::MAX),
        };
        cache::choose([examples, held_out], encoder.size(), budget, common.seed);
        ensure!(
            !examples.is_empty() && !held_out.is_empty(),
            "too few chains of up to 400 residues fit --cache-size and --max-residues"
        );
        let temporary =
            self.cache.is_none().then(|| TempDir::with_prefix("sheetgram-maps-")).transpose()?;
        let folder =
            temporary.as_ref().map(TempDir::path).or(self.cache.as_deref()).context("no cache")?;
        std::fs::create_dir_all(folder).map_err(|error| FileError::new(folder, error))?;
        let residues = examples.iter().chain(&*held_out).map(Example::length).sum();
        log::info!("{} reads {residues} residues into {}", encoder.size().name(), folder.display());
        let progress = console::progress(common, "residues", Some(residues));
        for own in [held_out, examples] {
            cache::fill(own, encoder, folder, |residues| progress.inc(residues as u64))?;
        }
        Ok(temporary)
    }
}

fn fit_aloud(
    model: &mut Model,
    examples: [&[Example]; 2],
    schedule: &Schedule,
    Context { cluster, common, .. }: &Context,
) -> anyhow::Result<()> {
    let (progress, mut epoch) = (console::progress(common, "batches", Some(0)), 0);
    fit(model, examples, schedule, cluster.resources(), |event| match event {
        Progress::Batch(total) => {
            progress.set_length(total as u64);
            progress.inc(1);
        }
        Progress::Epoch([training, held_out]) => {
            epoch += 1;
            log::info!("epoch {epoch}: loss {training}; held out {held_out}");
        }
    })?;
    Ok(())
}

fn log_scores(&HeldOutScores { has_strands, has_homologs, strand_mcc, bridge_f1 }: &HeldOutScores) {
    let features = match (has_strands, has_homologs) {
        (false, false) => "the sequence alone",
        (false, true) => "alignments",
        (true, false) => "true strands",
        (true, true) => "true strands and alignments",
    };
    log::info!("held out, from {features}: strand MCC {strand_mcc:.3}, bridge F1 {bridge_f1:.3}");
}
