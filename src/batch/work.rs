//! Does the shards of a share that have no result yet.

use std::io;

use itertools::Itertools;
use rayon::prelude::*;

use super::plan::Member;
use super::shards::Shard;
use super::{Gap, GridPoint, Share, Stage, Sweep};
use crate::error::Error;
use crate::formats::folder;
use crate::grammar::library::{Library, LibraryBuilder};
use crate::grammar::{GrammarPredictor, Split, predict_all};
use crate::protein::Sequence;
use crate::runtime::Cluster;

/// How the work is going.
pub enum Event {
    /// So many chains are to be done under a setting.
    Starting(usize),
    /// So many more are done.
    Done(usize),
    /// A shard has failed, and the rest go on.
    Failed(Gap),
    /// The setting of this name is passed over, since its training is not finished.
    Untrained(String),
}

type Observer<'a> = &'a (dyn Fn(Event) + Sync);

impl Sweep {
    /// Does a share of a stage under every setting. Rank 0 trains, on the current rayon pool, and
    /// all ranks predict. Collective; after an error the caller must abort the other ranks.
    pub fn work(
        &self,
        stage: Stage,
        share: Share,
        cluster: &Cluster,
        see: Observer,
    ) -> Result<(), Error> {
        let shards = self.plan.shards_of(stage, share);
        for setting in 0..self.plan.settings.len() {
            let is_left = |shard| cluster.is_root() && !self.is_done(setting, shard);
            let are_left = cluster.broadcast(Vec::from_iter(shards.iter().map(is_left)));
            let left = Vec::from_iter(
                shards.iter().zip(are_left).filter_map(|(shard, is)| is.then_some(shard)),
            );
            see(Event::Starting(left.iter().map(|shard| shard.members.len()).sum()));
            match stage {
                Stage::Train if cluster.is_root() => left.par_iter().try_for_each(|shard| {
                    let trained = self.train(setting, shard).map_err(|error| error.to_string());
                    self.finish(setting, shard, trained, see)
                })?,
                Stage::Train => {}
                Stage::Predict => self.predict(setting, &left, cluster, see)?,
            }
            // No rank may go on to read what rank 0 is still writing.
            cluster.wait_for_root(true);
        }
        Ok(())
    }

    fn finish(
        &self,
        setting: usize,
        shard: &Shard,
        outcome: Result<Vec<u8>, String>,
        see: Observer,
    ) -> io::Result<()> {
        self.keep(setting, shard, &outcome)?;
        see(outcome.map_or_else(
            |reason| Event::Failed(Gap { failure: Some(reason), ..self.gap(setting, shard) }),
            |_| Event::Done(shard.members.len()),
        ));
        Ok(())
    }

    fn train(&self, setting: usize, shard: &Shard) -> Result<Vec<u8>, Error> {
        let recipe = &self.plan.settings[setting].recipe;
        let of_chain = |Member { id, structure, alignment, .. }: &Member| {
            let alignment = alignment.as_ref().map(|file| file.unchanged()).transpose()?;
            recipe.fragments(&folder::listed_chain(structure.unchanged()?, id)?, alignment)
        };
        let mut by_chain =
            self.members(shard).iter().map(of_chain).collect::<Result<Vec<_>, _>>()?;
        by_chain.retain(|fragments| !fragments.is_empty());
        let chains = by_chain.len();
        Ok(recipe.library(&Vec::from_iter(by_chain.into_iter().flatten()), chains))
    }

    /// The fragments of all other folds, or `None` if some are lacking.
    fn library_for(&self, setting: usize, fold: usize) -> Option<Library> {
        let mut builder = LibraryBuilder::default();
        for shard in self.plan.shards(Stage::Train).iter().filter(|shard| shard.fold != fold) {
            builder.add_archive(self.fragments(setting, shard)?).ok()?;
        }
        Some(builder.build())
    }

    fn predict(
        &self,
        setting: usize,
        shards: &[&Shard],
        cluster: &Cluster,
        see: Observer,
    ) -> Result<(), Error> {
        let GridPoint { name, most_e_value, .. } = self.plan.settings[setting].clone();
        for shards in shards.chunk_by(|one, other| one.fold == other.fold) {
            let library = self.library_for(setting, shards[0].fold);
            let is_everywhere = cluster.least(library.is_some().into()) == 1;
            let Some(library) = library.filter(|_| is_everywhere) else {
                see(Event::Untrained(name));
                break;
            };
            let max = GrammarPredictor::of_library(library).with_max_e_value(most_e_value)?;
            self.predict_fold(setting, shards, max, cluster, see)?;
        }
        Ok(())
    }

    /// The shards go through as one stream, so that no worker idles between them.
    fn predict_fold(
        &self,
        setting: usize,
        mut shards: &[&Shard],
        max: GrammarPredictor,
        cluster: &Cluster,
        see: Observer,
    ) -> io::Result<()> {
        let sequences = shards
            .iter()
            .flat_map(|shard| self.members(shard))
            .map(|member| Sequence::unchecked(member.id.id.clone(), member.truth.sequence.clone()));
        let mut lines = Vec::new();
        predict_all(
            max,
            Split::Auto,
            cluster,
            sequences,
            |record| record.to_json() + "\n",
            |sequence, line| {
                lines.push(line.map_err(|reason| format!("{}: {reason}", sequence.id)));
                if lines.len() == shards[0].members.len() {
                    let text: Result<String, String> = lines.drain(..).try_collect();
                    self.finish(setting, shards[0], text.map(String::into_bytes), see)?;
                    shards = &shards[1..];
                }
                Ok(())
            },
        )
    }
}
