//! A classifier with all that it needs to take sequences.

use std::path::Path;

use indexmap::IndexMap;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::members::{Comparison, Members, Region};
use super::{
    Classification, ClassifierFiles, ClassifierOptions, ClassifierSettings, Instance, OneVsRest,
    Preparer, stored,
};
use crate::error::{Error, require};
use crate::esm::Size;
use crate::formats::input;
use crate::formats::output::Output;
use crate::formats::tables::labels;
use crate::protein::amino_acid::UNKNOWN;
use crate::protein::{Sequence, untagged};
use crate::runtime::{Cluster, Vectors, stop_if_interrupted};

/// A sequence with fewer standard residues has no sample of the default kernel.
const SHORTEST: usize = 3;

/// Puts proteins into classes of homologs. The [crate](crate#homologs) has an example.
pub struct Classifier {
    pub(super) machines: OneVsRest,
    /// With a named kernel, and in files up to version 3, the machines judge alone.
    pub(super) members: Option<Members>,
    pub(super) preparer: Preparer,
    pub(super) vectors: Vectors,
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
        let prepared = Preparer::for_training(options, &cluster)?;
        let mut classifier = Self::train_on(sequences, &classes, prepared, &cluster)?;
        classifier.machines.expand(cluster.resources().memory)?;
        Ok(classifier)
    }

    /// The id and the class of each row of a table, as `classify train --labels` reads it.
    pub fn read_labels(
        path: impl AsRef<Path>,
        sequences: &[Sequence],
    ) -> Result<Vec<(String, String)>, Error> {
        let ids = sequences.iter().map(Sequence::id).zip(0..).collect();
        let rows = input::read(path.as_ref(), |reader| labels::read(reader, &ids))?;
        Ok(rows.into_iter().map(|(index, class)| (sequences[index].id.clone(), class)).collect())
    }

    /// The built-in classifier of SCOP's superfamilies. `model` is `esm2-35m` or a folder with its
    /// weights, which places remote relatives far better.
    pub fn scop(model: Option<&Path>) -> Result<Self, Error> {
        Self::scop_on(model, &Cluster::within_pool())
    }

    pub(crate) fn scop_on(model: Option<&Path>, cluster: &Cluster) -> Result<Self, Error> {
        let check = |size: Option<Size>| {
            require!(
                size.is_none_or(|size| size == Size::M35),
                "the built-in classifier takes no model but esm2-35m; `classify train` takes any"
            );
            Ok(())
        };
        // This spares the user a download that would serve nothing.
        check(model.and_then(Size::named))?;
        let files = ClassifierFiles { model: model.map(Into::into), ..ClassifierFiles::default() };
        let preparer = Preparer::open(files, cluster)?;
        check(preparer.language())?;
        Ok(Self { preparer, ..Self::decode(stored::scop(model.is_some()), cluster.resources())? })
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
        let name = path.display();
        let classifier = Self::decode(&input::bytes(path)?, cluster.resources()).map_err(
            |error| match error {
                Error::OutOfMemory(_) => error,
                _ => Error::file(path, error),
            },
        )?;
        let ClassifierSettings { neighbours, language, .. } = *classifier.settings();
        let how = match neighbours {
            Some(_) => "with --unlabelled, so it needs that here too",
            None => "without --unlabelled, so it cannot use that here",
        };
        require!(neighbours.is_some() == files.unlabelled.is_some(), "{name} was trained {how}");
        files.model = files.model.or(language.map(|size| size.name().into()));
        let preparer = Preparer::open(files, cluster)?;
        require!(
            preparer.language() == language,
            "{name} was trained with {}, so it cannot use that --model",
            language.map_or("no language model", Size::name)
        );
        Ok(Self { preparer, ..classifier })
    }

    pub(crate) fn settings(&self) -> &ClassifierSettings {
        &self.machines.settings
    }

    /// Writes its file, whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        Ok(Output::create(Some(path.as_ref()))?.finish_with(self.encode())?)
    }

    /// Ranks all classes for one sequence, and finds its domains. One of very few residues fits none.
    pub fn classify(&self, sequence: &Sequence) -> Result<Classification, Error> {
        Ok(self.classify_many(std::slice::from_ref(sequence))?.remove(0))
    }

    /// The same for many, on the current rayon pool. It searches for all their neighbours at once.
    pub fn classify_many(&self, sequences: &[Sequence]) -> Result<Vec<Classification>, Error> {
        self.classify_top(sequences, usize::MAX)
    }

    /// The same with only the first so many classes of each ranking.
    pub fn classify_top(
        &self,
        sequences: &[Sequence],
        top: usize,
    ) -> Result<Vec<Classification>, Error> {
        let instances = self.instances(sequences)?;
        let jobs = instances.par_chunks(self.sequences_per_job()).with_max_len(1);
        Ok(jobs.flat_map_iter(|job| self.judge(job, top)).collect())
    }

    /// With their neighbours, if it takes some.
    pub(crate) fn instances(&self, sequences: &[Sequence]) -> Result<Vec<Instance>, Error> {
        self.preparer.instances(sequences, self.settings())
    }

    /// Machines take sixteen at a time, and many of them gain from more. All else is slow enough for few.
    pub(crate) fn sequences_per_job(&self) -> usize {
        if self.members.is_some() || self.settings().language.is_some() { 16 } else { 256 }
    }

    /// Ranks up to `most_ranked` classes for each, on the current rayon pool.
    pub(crate) fn judge(&self, instances: &[Instance], most_ranked: usize) -> Vec<Classification> {
        let regions: Vec<_> =
            instances.par_iter().with_max_len(1).map(|one| self.regions(one)).collect();
        let counts = Vec::from_iter(regions.iter().map(Vec::len));
        let (regions, parts): (Vec<_>, Vec<_>) = regions.into_iter().flatten().unzip();
        let scored = regions.into_iter().zip(self.machines.scores(&parts));
        let mut verdicts: Box<dyn Iterator<Item = _>> = match &self.members {
            None => Box::new(
                scored.map(|(region, scores)| self.machines.verdict(&scores, region.range)),
            ),
            Some(members) => {
                let similarities = members.similarities(&Vec::from_iter(&parts), self.vectors);
                Box::new(scored.zip(similarities).map(
                    |((Region { range, hits }, scores), similarities)| {
                        members.verdict(&Comparison { range, hits, similarities, scores })
                    },
                ))
            }
        };
        let classify = |count| Classification::of(verdicts.by_ref().take(count), most_ranked);
        counts.into_iter().map(classify).collect()
    }

    /// The regions of a protein that are judged apart, each as an instance with its embedding.
    fn regions(&self, instance: &Instance) -> Vec<(Region, Instance)> {
        stop_if_interrupted();
        let (codes, settings) = (instance.codes(), self.settings());
        let protein = untagged(codes);
        let residues = codes[protein.clone()].iter().filter(|&&code| code != UNKNOWN).count();
        let regions = match &self.members {
            None => vec![Region { range: 0..codes.len(), hits: Vec::new() }],
            Some(_) if residues < SHORTEST => Vec::new(),
            // Neighbours are those of the whole protein.
            Some(members) if settings.neighbours.is_some() => {
                vec![Region {
                    hits: members.hits(codes, protein.clone(), self.vectors),
                    range: protein,
                }]
            }
            Some(members) => members.regions(codes, protein, self.vectors),
        };
        let with_instance = |region: Region| {
            let own = &codes[region.range.clone()];
            let parts = [own.to_vec()].into_iter().chain(instance.parts.iter().skip(1).cloned());
            let embedding = self
                .preparer
                .embedder
                .as_ref()
                .map(|model| model.summary(own, settings.searches()));
            (region, Instance { parts: parts.collect(), embedding: embedding.unwrap_or_default() })
        };
        regions.into_iter().map(with_instance).collect()
    }
}
