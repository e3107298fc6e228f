//! `sheetgram train library`

use anyhow::ensure;
use rayon::prelude::*;

use super::training::{Listed, RecipeOptions};
use super::{Context, console};
use crate::formats::chain_list::ChainId;
use crate::library::Packed;

/// Train every fragment of a list of chains.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  sheetgram train library --list train.txt --structures pdb/ --alignments a3m/ -o fragments.sgl\n\n\
The paper's four conditions:\n  --list PDB_SELECT --sizes 4 --meander --isolated --min-homologs 18 --min-length 3"
)]
pub struct TrainLibrary {
    #[command(flatten)]
    listed: Listed,
    #[command(flatten)]
    recipe: RecipeOptions,
}

impl TrainLibrary {
    pub fn run(self, Context { common, failures, .. }: &Context) -> anyhow::Result<()> {
        let output = common.binary_output("a library")?;
        let ((ids, structures, alignments), recipe) =
            (self.listed.open()?, self.recipe.recipe(common.seed));
        let alignment_of = |id| alignments.as_ref()?.file_of(id);
        let progress = console::progress(common, "chains", Some(ids.len()));
        let of_chain = |id| {
            let fragments = structures
                .structure_of(id)
                .and_then(|chain| recipe.fragments(&chain, alignment_of(id)));
            progress.inc(1);
            fragments.map_err(|error| failures.report(error)).ok().filter(|own| !own.is_empty())
        };
        let by_chain: Vec<Vec<Packed>> = ids.par_iter().filter_map(of_chain).collect();
        drop(progress);
        let chains = by_chain.len();
        ensure!(chains > 0, "none of the {} listed chains gave a fragment", ids.len());
        let fragments: Vec<Packed> = by_chain.into_iter().flatten().collect();
        let aligned = ids.iter().filter_map(|id: &ChainId| alignment_of(id)).count();
        log::info!(
            "{} fragments from {chains} of {} chains; {aligned} chains had an alignment file",
            fragments.len(),
            ids.len()
        );
        Ok(output.finish_with(recipe.library(&fragments, chains))?)
    }
}
