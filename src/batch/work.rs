//! Does the chains of a share that have no result yet.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::plan::Member;
use super::{Method, ModelSetting, Phase, Sweep};
use crate::error::Error;
use crate::formats::record::Record;
use crate::formats::sequences::alignment;
use crate::grammar::library::{Archive, Library, LibraryBuilder};
use crate::grammar::train::Recipe;
use crate::grammar::{GrammarPredictor, Split, predict_all};
use crate::runtime::{self, Advance, Cluster, Raw, Role, SharedMemory, Stage};
use crate::sheets::Query;

/// What training keeps of a chain: the file of a library with its fragments.
pub(super) type Fragments = Raw<u8>;

/// What predicting keeps of a chain.
#[derive(Serialize, Deserialize)]
pub(super) struct Prediction {
    pub json: String,
    /// Whether the model was trained on it, if the model tells.
    pub is_trained_on: Option<bool>,
}

/// Takes a failure after which the rest goes on.
type Report<'a> = &'a (dyn Fn(String) + Sync);

/// The chains that are left in one phase of one setting.
struct Work<'a> {
    name: &'a str,
    members: &'a [Member],
    /// Their indices among the members.
    left: Vec<usize>,
    stage: Stage<'a>,
    progress: Advance,
    report: Report<'a>,
}

impl Sweep {
    /// Does a phase, or a share of it, under every setting. Rank 0 trains, on the current rayon pool,
    /// and all ranks predict. Collective; after an error the caller must abort the other ranks.
    pub fn work(
        &self,
        phase: Phase,
        role: Role,
        cluster: &Cluster,
        report: Report,
    ) -> Result<(), Error> {
        let (journal, members) = (self.journal(role)?, &self.plan.members);
        for (index, setting) in self.plan.settings.iter().enumerate() {
            let stage = phase.stage(&journal, index);
            let is_left = |&member: &usize| match (phase, &setting.method) {
                (Phase::Train, Method::Model(_)) => false,
                (Phase::Train, _) => stage.is_left::<Fragments>(member),
                (Phase::Predict, _) => stage.is_left::<Prediction>(member),
            };
            let left = Vec::from_iter(
                (0..members.len()).filter(|member| cluster.is_root() && is_left(member)),
            );
            let left = cluster.wait_for_root(left);
            if left.is_empty() {
                continue;
            }
            log::info!("{}: {} chains to {}", setting.name, left.len(), phase.name());
            let progress = runtime::progress("chains", Some(left.len()));
            let work = Work { name: &setting.name, members, left, stage, progress, report };
            match (phase, &setting.method) {
                (Phase::Train, Method::Library { recipe, .. }) if cluster.is_root() => {
                    work.train(recipe)
                }
                (Phase::Train, _) => {}
                (Phase::Predict, Method::Model(model)) => work.predict_whole(model, cluster)?,
                (Phase::Predict, &Method::Library { most_e_value, .. }) => {
                    work.predict_folds(Phase::Train.stage(&journal, index), most_e_value, cluster)?;
                }
            }
            journal.check()?;
        }
        // No rank may go on to read what rank 0 is still writing.
        journal.close();
        cluster.wait_for_root(true);
        Ok(())
    }
}

impl Work<'_> {
    fn count<T>(&self, id: &str, outcome: &Result<T, String>) {
        (self.progress)(1);
        if let Err(reason) = outcome {
            (self.report)(format!("{}: {id}: {reason}", self.name));
        }
    }

    fn train(&self, recipe: &Recipe) {
        let fragments = |member: &Member| {
            let (chain, alignment) = member.chain()?;
            Ok::<Fragments, Error>(Raw(recipe.library(&recipe.fragments(&chain, alignment)?, 1)))
        };
        self.left.par_iter().with_max_len(1).for_each(|&index| {
            let outcome = fragments(&self.members[index]).map_err(|error| error.to_string());
            self.stage.keep(index, &outcome);
            self.count(&self.members[index].id.id, &outcome);
        });
    }

    fn predict_whole(&self, model: &ModelSetting, cluster: &Cluster) -> Result<(), Error> {
        let (predictor, memory) =
            (model.predictor(cluster)?, SharedMemory::new(cluster.resources()));
        let predict = |member: &Member| {
            let mut query = Query::from(member.sequence());
            if model.evidence.alignments {
                let (chain, alignment) = member.chain()?;
                query = query.with_homologs(&alignment::homologs(&chain, alignment)?);
            }
            if model.evidence.strands {
                query = query.with_strands(&member.truth.strands)?;
            }
            let predictor = predictor.clone().without_entry(&member.id.entry);
            let record = memory.run(|share| predictor.predict_within(&query, share))?;
            let is_trained_on = predictor.is_trained_on(&member.sequence());
            Ok::<_, Error>(Prediction { json: record.to_json(), is_trained_on })
        };
        let jobs = self.left.iter().map(|&index| (index, (index, index)));
        let members = self.members;
        let work = |index: usize| predict(&members[index]).map_err(|error| error.to_string());
        self.stage.farm(cluster, jobs, work, |index, outcome| {
            self.count(&members[index].id.id, &outcome);
            Ok(())
        })
    }

    /// The fragments of all other folds, or `None` if some are lacking.
    fn library_for(&self, fold: usize, trained: Stage) -> Option<Library> {
        let mut builder = LibraryBuilder::default();
        for index in (0..self.members.len()).filter(|&index| self.members[index].fold != fold) {
            let Raw(bytes): Fragments = trained.outcome(index)?.ok()?;
            builder.add_archive(Archive::decode(bytes).ok()?).ok()?;
        }
        Some(builder.build())
    }

    fn predict_folds(
        &self,
        trained: Stage,
        most_e_value: Option<f64>,
        cluster: &Cluster,
    ) -> Result<(), Error> {
        let fold_of = |&index: &usize| self.members[index].fold;
        let mut left = self.left.clone();
        left.sort_by_key(fold_of);
        for fold in left.chunk_by(|one, other| fold_of(one) == fold_of(other)) {
            let library = self.library_for(fold_of(&fold[0]), trained);
            let is_everywhere = cluster.least(library.is_some().into()) == 1;
            let Some(library) = library.filter(|_| is_everywhere) else {
                let problem = "its training is not finished; `sweep merge` names what is missing";
                cluster.is_root().then(|| (self.report)(format!("{}: {problem}", self.name)));
                break;
            };
            predict_all(
                GrammarPredictor::of_library(library).with_max_e_value(most_e_value)?,
                Split::Auto,
                (cluster, self.stage),
                fold.iter().map(|&index| (index, self.members[index].sequence())),
                |record: Record| Prediction { json: record.to_json(), is_trained_on: None },
                |sequence, outcome| {
                    self.count(&sequence.id, &outcome);
                    Ok::<_, Error>(())
                },
            )?;
        }
        Ok(())
    }
}
