//! `sheetgram train library`

use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::ensure;
use rayon::prelude::*;

use super::Context;
use super::training::{Listed, RecipeOptions};
use crate::grammar::library::Packed;
use crate::runtime;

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
        let aligned = AtomicUsize::new(0);
        let progress = runtime::progress("chains", Some(ids.len()));
        let of_chain = |id| {
            let fragments = structures.structure_of(id).and_then(|chain| {
                let alignment =
                    alignments.as_ref().and_then(|folder| folder.alignment_of(&chain.sequence));
                aligned.fetch_add(alignment.is_some().into(), Ordering::Relaxed);
                recipe.fragments(&chain, alignment)
            });
            progress(1);
            fragments
                .map_err(|error| failures.report(error))
                .ok()
                .filter(|packed| !packed.is_empty())
        };
        let by_chain: Vec<Vec<Packed>> = ids.par_iter().filter_map(of_chain).collect();
        drop(progress);
        let chains = by_chain.len();
        ensure!(chains > 0, "none of the {} listed chains gave a fragment", ids.len());
        let fragments: Vec<Packed> = by_chain.into_iter().flatten().collect();
        let aligned = aligned.into_inner();
        log::info!(
            "{} fragments from {chains} of {} chains; {aligned} chains had an alignment file",
            fragments.len(),
            ids.len()
        );
        Ok(output.finish_with(recipe.library(&fragments, chains))?)
    }
}
