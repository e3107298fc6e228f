//! A classifier with all that it needs to take sequences.

use std::path::Path;

use indexmap::IndexMap;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{
    Classification, ClassifierFiles, ClassifierOptions, ClassifierSettings, OneVsRest, Preparer,
};
use crate::error::{Error, require};
use crate::esm::Size;
use crate::formats::input;
use crate::formats::output::Output;
use crate::protein::Sequence;
use crate::runtime::Cluster;

const SEQUENCES_PER_JOB: usize = 64;

/// Puts proteins into classes of remote homologs. The [crate](crate#homologs) has an example.
pub struct Classifier {
    pub(crate) machines: OneVsRest,
    preparer: Preparer,
}

impl Classifier {
    /// Trains on the current rayon pool. Each label is a sequence's id and a class. A sequence may
    /// have several, and one with none is a negative for all classes.
    pub fn train(
        sequences: &[Sequence],
        labels: &[(&str, &str)],
        options: &ClassifierOptions,
    ) -> Result<Self, Error> {
        let ids = FxHashMap::from_iter(sequences.iter().map(Sequence::id).zip(0..));
        require!(ids.len() == sequences.len(), "two sequences have the same id");
        let mut classes = IndexMap::<String, Vec<usize>>::new();
        for &(id, class) in labels {
            require!(ids.contains_key(id), "no sequence has the id {id}");
            classes.entry(class.into()).or_default().push(ids[id]);
        }
        let cluster = Cluster::within_pool();
        Self::train_on(sequences, &classes, Preparer::for_training(options, &cluster)?, &cluster)
    }

    /// Each class lists its members, as indices of sequences.
    pub(crate) fn train_on(
        sequences: &[Sequence],
        classes: &IndexMap<String, Vec<usize>>,
        (preparer, settings): (Preparer, ClassifierSettings),
        cluster: &Cluster,
    ) -> Result<Self, Error> {
        require!(!classes.is_empty(), "no sequence has a class");
        OneVsRest::check_classes(sequences.len(), classes)?;
        let (instances, resources) =
            (preparer.instances(sequences, &settings, cluster)?, cluster.resources());
        log::info!("training for {} classes on {} sequences", classes.len(), instances.len());
        let embed = |decoys: &mut [_]| preparer.embed(decoys, cluster);
        let machines = OneVsRest::train(&instances, classes, settings, resources, embed)?;
        Ok(Self { machines, preparer })
    }

    /// Reads a file from [`Self::save`] or `sheetgram classify train`. Its language model, if it has
    /// one, is found by name.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::open_with(path, ClassifierFiles::default())
    }

    /// The same with unlabelled sequences, which it needs if it was trained with some.
    pub fn open_with(path: impl AsRef<Path>, files: ClassifierFiles) -> Result<Self, Error> {
        Self::open_on(path.as_ref(), files, &Cluster::within_pool())
    }

    pub(crate) fn open_on(
        path: &Path,
        mut files: ClassifierFiles,
        cluster: &Cluster,
    ) -> Result<Self, Error> {
        let (resources, name) = (cluster.resources(), path.display());
        let machines = OneVsRest::decode(&input::bytes(path)?, resources.vectors)
            .map_err(|error| Error::file(path, error))?;
        let ClassifierSettings { neighbours, language, .. } = machines.settings;
        let how = match neighbours {
            Some(_) => "with --unlabelled, so it needs that here too",
            None => "without --unlabelled, so it cannot use that here",
        };
        require!(neighbours.is_some() == files.unlabelled.is_some(), "{name} was trained {how}");
        files.model = files.model.or(language.map(|size| size.name().into()));
        let preparer = Preparer::open(files, cluster)?;
        require!(
            preparer.embedder.as_ref().map(|embedder| embedder.size()) == language,
            "{name} was trained with {}, so it cannot use that --model",
            language.map_or("no language model", Size::name)
        );
        Ok(Self { machines, preparer })
    }

    /// Writes its file, whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        Ok(Output::create(Some(path.as_ref()))?.finish_with(self.machines.encode())?)
    }

    /// Ranks all classes for one sequence. One that is too short to have a sample fits none.
    pub fn classify(&self, sequence: &Sequence) -> Result<Classification, Error> {
        Ok(self.classify_many(std::slice::from_ref(sequence))?.remove(0))
    }

    /// The same for many, on the current rayon pool. It searches for all their neighbours at once.
    pub fn classify_many(&self, sequences: &[Sequence]) -> Result<Vec<Classification>, Error> {
        self.classify_on(sequences, usize::MAX, &Cluster::within_pool())
    }

    pub(crate) fn classify_on(
        &self,
        sequences: &[Sequence],
        most_ranked: usize,
        cluster: &Cluster,
    ) -> Result<Vec<Classification>, Error> {
        let instances = self.preparer.instances(sequences, &self.machines.settings, cluster)?;
        let jobs = instances.par_chunks(SEQUENCES_PER_JOB);
        Ok(jobs.flat_map_iter(|job| self.machines.predict(job, most_ranked)).collect())
    }
}
