//! The known chains that a model learns from, and those that are held out to calibrate it.

use std::path::Path;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::Example;
use crate::error::Error;
use crate::formats::folder::{Folder, Kind};
use crate::formats::sequences::alignment;
use crate::formats::tables::chain_list::{self, ChainId};
use crate::formats::{input, structures};
use crate::protein::Chain;

/// Without a list to hold out, one chain in this many is.
const HELD_OUT_ONE_IN: usize = 10;

pub struct DatasetFiles<'a> {
    pub list: Option<&'a Path>,
    pub held_out: Option<&'a Path>,
    /// The folder of the listed chains.
    pub structures: Option<&'a Path>,
    pub alignments: Option<&'a Path>,
    /// Files of structures or records, of which every chain is taken.
    pub chains: &'a [std::path::PathBuf],
}

impl DatasetFiles<'_> {
    /// The chains to learn from, and those held out. One that is unusable goes to `skip`.
    pub fn read(&self, skip: impl Fn(Error) + Sync) -> Result<[Vec<Example>; 2], Error> {
        let structures =
            self.structures.map(|path| Folder::open(path, Kind::Structures)).transpose()?;
        let ids = |list: Option<&Path>| {
            list.map_or(Ok(Vec::new()), |list| input::read(list, chain_list::read))
        };
        let (mut listed, held_out) = (ids(self.list)?, ids(self.held_out)?);
        listed.retain(|id| {
            !held_out.iter().any(|other| (&other.entry, &other.chain) == (&id.entry, &id.chain))
        });
        let open = |path| match &structures {
            Some(structures) => structures.alignments_for(&[&listed[..], &held_out].concat(), path),
            None => Folder::open(path, Kind::Alignments),
        };
        let alignments = self.alignments.map(open).transpose()?;
        let example = |chain: Chain| {
            let file = alignments.as_ref().and_then(|folder| folder.alignment_of(&chain.sequence));
            alignment::homologs(&chain, file).map(|homologs| Example::of_chain(chain, homologs))
        };
        let [mut examples, mut held_out] = [listed, held_out].map(|ids| {
            let read = |id: &ChainId| {
                structures.as_ref()?.structure_of(id).and_then(example).map_err(&skip).ok()
            };
            ids.par_iter().filter_map(read).collect::<Vec<_>>()
        });
        for path in self.chains {
            for chain in structures::read_file(path, None)?.usable_chains(path, &skip) {
                examples.push(example(chain)?);
            }
        }
        // A sequence counts once, though a homodimer or two of the files may have it twice.
        let mut seen = FxHashSet::default();
        examples.retain(|example| seen.insert(example.codes.clone()));
        if self.held_out.is_none() {
            let mut is_chosen = (0..).map(|index| index % HELD_OUT_ONE_IN == 0);
            held_out = examples.extract_if(.., |_| is_chosen.next() == Some(true)).collect();
        }
        Ok([examples, held_out])
    }
}
