//! The flags that the commands which train fragments share.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use super::options::{number_in, range};
use crate::formats::folder::{Folder, Kind};
use crate::formats::input;
use crate::formats::tables::chain_list::{self, ChainId};
use crate::grammar::rules::MAX_RANK;
use crate::grammar::train::{FragmentSettings, Loops, PieceFilter, Recipe};

#[derive(clap::Args)]
#[command(next_help_heading = "Training")]
pub struct Training {
    /// Train on the homologs with this percentage of identical residues
    #[arg(long, value_name = "LOW-HIGH", default_value = "30-70", value_parser = range)]
    pub identity: RangeInclusive<usize>,
    /// Copies of each rule, which can learn correlations along a row
    #[arg(long, value_name = "K", default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..=32))]
    copies: u8,
    /// Imagined residues at each position; 0 is the paper's maximum likelihood
    #[arg(long, value_name = "N", default_value_t = FragmentSettings::default().pseudocounts, value_parser = number_in(0.0..=1e6))]
    pseudocounts: f64,
    /// The fraction of those that are BLOSUM62 substitutes of the residues seen
    #[arg(long, value_name = "F", default_value_t = FragmentSettings::default().substitutes, value_parser = number_in(0.0..=1.0))]
    substitutes: f64,
    /// Cluster the amino acids at each position by description length, as in the paper
    #[arg(long)]
    clusters: bool,
    /// How residues outside the strands are scored
    #[arg(long, value_enum, default_value_t)]
    loops: Loops,
    /// Add rules that insert a residue into a strand with this probability
    #[arg(long, value_name = "P", default_value_t = 0.0, value_parser = number_in(0.0..=0.1))]
    inserts: f64,
}

impl Training {
    pub fn settings(&self, seed: u64) -> FragmentSettings {
        let Self { copies, pseudocounts, substitutes, clusters, loops, inserts, .. } = *self;
        FragmentSettings {
            copies: copies.into(),
            pseudocounts,
            substitutes,
            clusters,
            loops,
            inserts,
            seed,
        }
    }
}

#[derive(clap::Args)]
pub struct Listed {
    /// A PDB_SELECT or PISCES list, or one chain a line
    #[arg(long, value_name = "FILE")]
    list: PathBuf,
    /// PDB, mmCIF, DSSP or HSSP files, named by entry or by chain
    #[arg(long, value_name = "DIR")]
    structures: PathBuf,
    /// Alignments, named by chain; a chain without one is trained alone
    #[arg(long, value_name = "DIR")]
    alignments: Option<PathBuf>,
}

impl Listed {
    /// The chains, their structures and their alignments.
    pub fn open(&self) -> anyhow::Result<(Vec<ChainId>, Folder, Option<Folder>)> {
        let (ids, structures) = (
            input::read(&self.list, chain_list::read)?,
            Folder::open(&self.structures, Kind::Structures)?,
        );
        let alignments = self
            .alignments
            .as_ref()
            .map(|path| structures.alignments_for(&ids, path))
            .transpose()?;
        Ok((ids, structures, alignments))
    }
}

#[derive(clap::Args)]
pub struct RecipeOptions {
    /// The number of strands in a fragment
    #[arg(long, value_name = "LOW-HIGH", default_value = "2-4", value_parser = range)]
    sizes: RangeInclusive<usize>,
    /// The fewest residues in each strand
    #[arg(long, value_name = "N", default_value_t = 3)]
    min_length: usize,
    /// The fewest homologs that have every strand
    #[arg(long, value_name = "N", default_value_t = 0)]
    min_homologs: usize,
    /// The highest rank; with 1, every fragment can run on the wavefront
    #[arg(long, value_name = "K", default_value_t = MAX_RANK as u8, value_parser = clap::value_parser!(u8).range(..=MAX_RANK as i64))]
    max_rank: u8,
    /// Only whole sheets, not parts of larger ones
    #[arg(long)]
    isolated: bool,
    /// Only strands that each pair with the next, antiparallel
    #[arg(long)]
    meander: bool,
    #[command(flatten)]
    training: Training,
}

impl RecipeOptions {
    pub fn recipe(&self, seed: u64) -> Recipe {
        let Self { min_length: least_length, min_homologs, isolated, meander, .. } = *self;
        let (strands, most_rank) = (self.sizes.clone(), self.max_rank.into());
        Recipe {
            filter: PieceFilter { strands, least_length, most_rank, isolated, meander },
            min_homologs,
            identity: self.training.identity.clone(),
            settings: self.training.settings(seed),
        }
    }
}
