//! `sheetgram train library`

use std::io::Write;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use anyhow::ensure;
use rayon::prelude::*;
use serde_json::json;

use super::training::Training;
use super::{Context, console, options};
use crate::formats::chain_list::{self, ChainId, Folder};
use crate::formats::input;
use crate::grammar::MAX_RANK;
use crate::library::{Archive, Packed};
use crate::train::{FragmentSettings, PieceFilter, pieces, train_fragment};

/// Train every fragment of a list of chains.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  sheetgram train library --list train.txt --structures dssp/ --alignments a3m/ -o fragments.sgl\n\n\
The paper's four conditions:\n  --list PDB_SELECT --sizes 4 --meander --isolated --min-homologs 18 --min-length 3"
)]
pub struct TrainLibrary {
    /// A PDB_SELECT or PISCES list, or one chain a line
    #[arg(long, value_name = "FILE")]
    list: PathBuf,
    /// DSSP or HSSP files, named by entry or by chain
    #[arg(long, value_name = "DIR")]
    structures: PathBuf,
    /// Alignments, named by chain; a chain without one is trained alone
    #[arg(long, value_name = "DIR")]
    alignments: Option<PathBuf>,
    /// The number of strands in a fragment
    #[arg(long, value_name = "LOW-HIGH", default_value = "2-4", value_parser = options::range)]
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

impl TrainLibrary {
    pub fn run(self, Context { common, failures, .. }: &Context) -> anyhow::Result<()> {
        let mut output = common.binary_output("a library")?;
        let ids = input::read(&self.list, chain_list::read)?;
        let (structures, alignments) = (
            Folder::of_structures(&self.structures)?,
            self.alignments.as_deref().map(Folder::of_alignments).transpose()?,
        );
        let Self { min_length: least_length, isolated, meander, .. } = self;
        let filter = PieceFilter {
            strands: self.sizes.clone(),
            least_length,
            most_rank: self.max_rank.into(),
            isolated,
            meander,
        };
        let settings = self.training.settings(common.seed);
        let progress = console::progress(common, "chains", Some(ids.len()));
        let of_chain = |id: &ChainId| {
            let alignment = alignments.as_ref().and_then(|folder| folder.file_of(id));
            let fragments = self.fragments(id, &structures, alignment, &filter, &settings);
            progress.inc(1);
            fragments
                .map_err(|error| failures.report(format_args!("{error:#}")))
                .unwrap_or_default()
        };
        let by_chain: Vec<Vec<Packed>> = ids.par_iter().map(of_chain).collect();
        drop(progress);
        let chains = by_chain.iter().filter(|fragments| !fragments.is_empty()).count();
        let fragments: Vec<Packed> = by_chain.into_iter().flatten().collect();
        ensure!(!fragments.is_empty(), "none of the {} listed chains gave a fragment", ids.len());
        let aligned = ids
            .iter()
            .filter(|id| alignments.as_ref().is_some_and(|folder| folder.file_of(id).is_some()))
            .count();
        log::info!(
            "{} fragments from {chains} of {} chains; {aligned} chains had an alignment file",
            fragments.len(),
            ids.len()
        );
        let notes = json!({
            "chains": chains, "filter": filter, "min_homologs": self.min_homologs, "identity": self.training.identity,
            "settings": settings, "sheetgram": env!("CARGO_PKG_VERSION"),
        });
        output.write_all(&Archive::encode(&fragments, notes))?;
        Ok(output.finish()?)
    }

    fn fragments(
        &self,
        id: &ChainId,
        structures: &Folder,
        alignment: Option<&std::path::Path>,
        filter: &PieceFilter,
        settings: &FragmentSettings,
    ) -> anyhow::Result<Vec<Packed>> {
        let chain = structures.structure_of(id)?;
        let layouts = pieces(&chain, filter);
        if layouts.is_empty() {
            return Ok(Vec::new());
        }
        let family = self.training.family(&chain, alignment)?;
        let kept = layouts.iter().filter(|layout| {
            self.min_homologs == 0 || family.bracket(layout).homologs() >= self.min_homologs
        });
        kept.map(|layout| Ok(Packed::new(&train_fragment(&family, layout, settings))?)).collect()
    }
}
