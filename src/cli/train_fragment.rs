//! `sheetgram train fragment`

use std::ops::RangeInclusive;
use std::path::PathBuf;

use super::training::Training;
use super::{Context, options};
use crate::grammar::rules::{Grammar, MAX_RANK};
use crate::grammar::train::FragmentSource;

/// Build the grammar of one sheet, and train it on the protein's family.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  sheetgram train fragment --structure 1fas.dssp --alignment 1fas.sto --strands 22-27,34-39,48-53 -o toxin.json"
)]
pub struct TrainFragment {
    /// A PDB, mmCIF, DSSP, HSSP or BetaSheet file
    #[arg(long, value_name = "FILE")]
    structure: PathBuf,
    /// The chain [default: the first]
    #[arg(long, value_name = "C")]
    chain: Option<String>,
    /// Homologs in Stockholm, A3M or aligned FASTA [default: those of an HSSP file, or none]
    #[arg(long, value_name = "FILE")]
    alignment: Option<PathBuf>,
    /// Positions along the chain as `annotate` shows them, not PDB numbers [default: the largest piece that fits]
    #[arg(long, value_name = "RANGES", value_delimiter = ',', value_parser = options::range)]
    strands: Vec<RangeInclusive<usize>>,
    /// The highest rank of the piece that is chosen without --strands
    #[arg(long, value_name = "K", default_value_t = 1, conflicts_with = "strands", value_parser = clap::value_parser!(u8).range(..=MAX_RANK as i64))]
    max_rank: u8,
    #[command(flatten)]
    training: Training,
}

impl TrainFragment {
    pub fn run(self, Context { common, .. }: &Context) -> anyhow::Result<()> {
        let Self { structure, chain, alignment, strands, max_rank, training } = self;
        let (identity, max_rank) = (training.identity.clone(), max_rank.into());
        let source = FragmentSource { structure, chain, alignment, identity, strands, max_rank };
        let grammar = Grammar::train_fragment(&source, &training.settings(common.seed))?;
        Ok(common.write(&grammar.to_json())?)
    }
}
