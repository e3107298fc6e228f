//! `sheetgram train model`

use std::path::PathBuf;

use anyhow::ensure;
use bytesize::ByteSize;
use serde_json::json;
use tempfile::TempDir;

use super::{Context, options};
use crate::esm::{Encoder, Precision};
use crate::formats::input;
use crate::formats::tables::states;
use crate::sheets::network::Model;
use crate::sheets::train::cache::{self, Budget};
use crate::sheets::train::{DatasetFiles, Example, Schedule, calibrate, decoys, fit};

const LANGUAGE: &str = "With a language model";
/// The share of the chains that get a decoy, without a language model.
const DECOYS: f32 = 0.5;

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
    /// Also learn from every chain of these files of structures or records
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
    /// Learn from only so many residues of the shortest chains, since reading them takes most of the time
    #[arg(long, value_name = "N", help_heading = LANGUAGE)]
    max_residues: Option<usize>,
}

impl TrainModel {
    pub fn run(self, Context { cluster, common, failures, .. }: &Context) -> anyhow::Result<()> {
        let output = common.binary_output("a model")?;
        let mut model = match &self.start {
            Some(start) => Model::named(start, Precision::Int8, cluster)?,
            None => Model::blank(""),
        };
        if let Some(name) = &self.language {
            model.learn_to_read(Encoder::named(name, Precision::Int8, cluster)?)?;
        }
        let uses_cache = self.cache.is_some() || self.cache_size.is_some();
        ensure!(
            model.language().is_some() || !(uses_cache || self.max_residues.is_some()),
            "--cache, --cache-size and --max-residues are for language models; add --language"
        );
        let files = DatasetFiles {
            list: self.list.as_deref(),
            held_out: self.held_out.as_deref(),
            structures: self.structures.as_deref(),
            alignments: self.alignments.as_deref(),
            chains: &self.chains,
        };
        let [mut examples, mut held_out] = files.read(|error| failures.report(error))?;
        if let Some(size) = model.language() {
            let budget = Budget {
                bytes: self.cache_size.unwrap_or(ByteSize::gb(10)).0,
                residues: self.max_residues.unwrap_or(usize::MAX),
            };
            cache::choose([&mut examples, &mut held_out], size, budget)?;
        }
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
            examples.extend(input::read(path, states::read)?.into_iter().map(Example::of_labelled));
        }
        let without_bridges = examples.len() - chains;
        log::info!(
            "{chains} chains with bridges, {without_bridges} without, {} held out",
            held_out.len()
        );
        let share = if model.language().is_some() { cache::DECOYS } else { DECOYS };
        examples.extend(decoys::of_share(&examples, share));
        let (mut shuffled, mut temporary) = (decoys::shuffled(&held_out), None);
        if let Some(encoder) = model.encoder() {
            let folder = match &self.cache {
                Some(folder) => folder,
                None => temporary.insert(TempDir::with_prefix("sheetgram-maps-")?).path(),
            };
            let all = itertools::chain!(&mut held_out, &mut shuffled, &mut examples);
            cache::read_all(all.collect(), encoder, folder)?;
        }
        let schedule = self.schedule(common.seed);
        fit(&mut model, [&mut examples, &mut held_out], &schedule, cluster.resources())?;
        let scores = calibrate(&mut model, [&held_out, &shuffled], cluster.resources())?;
        for scores in &scores {
            log::info!("held out, {scores}");
        }
        if scores.is_empty() {
            log::warn!("too few bridges are held out to calibrate on, so probabilities may be off");
        }
        model.name = self
            .name
            .or_else(|| common.output_path().map(input::stem))
            .unwrap_or_else(|| "unnamed".into());
        model.notes = json!({
            "chains": chains, "without_bridges": without_bridges, "held_out": held_out.len(),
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
}
