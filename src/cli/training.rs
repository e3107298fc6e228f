//! What `train fragment` and `train library` share.

use std::ops::RangeInclusive;
use std::path::Path;

use super::options::{number_in, range};
use crate::formats::{FileError, alignment, input};
use crate::protein::Chain;
use crate::train::{Family, FragmentSettings, Loops};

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

    /// The chain with its homologs from an alignment file, or else those that came with it.
    pub fn family(&self, chain: &Chain, path: Option<&Path>) -> anyhow::Result<Family> {
        let identity = *self.identity.start() as f64 / 100.0..=*self.identity.end() as f64 / 100.0;
        let Some(path) = path else {
            return Ok(Family::new(&chain.sequence, chain.alignment.as_ref(), &identity)?);
        };
        let alignment = input::read(path, alignment::read)?;
        Ok(Family::new(&chain.sequence, Some(&alignment), &identity)
            .map_err(|error| FileError::new(path, error))?)
    }
}
