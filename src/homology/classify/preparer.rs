//! From sequences to instances, with their neighbours and embeddings.

use super::embedding::Embedder;
use super::{
    ClassifierFiles, ClassifierOptions, ClassifierSettings, Instance, NeighbourSettings, mmseqs,
    neighbours,
};
use crate::error::{Error, require};
use crate::esm::Size;
use crate::protein::Sequence;
use crate::runtime::Cluster;

/// Works on rank 0. While it embeds, any other ranks must be in [`Embedder::serve`].
#[derive(Default)]
pub struct Preparer {
    files: ClassifierFiles,
    pub(super) embedder: Option<Embedder>,
}

impl Preparer {
    pub(super) fn open(files: ClassifierFiles, cluster: &Cluster) -> Result<Self, Error> {
        require!(
            files.hits.is_none() || files.unlabelled.is_some(),
            "hits need their unlabelled sequences"
        );
        let embedder =
            files.model.as_ref().map(|name| Embedder::open(name, cluster)).transpose()?;
        Ok(Self { files, embedder })
    }

    /// For training, with the settings that follow from the options.
    pub fn for_training(
        options: &ClassifierOptions,
        cluster: &Cluster,
    ) -> Result<(Self, ClassifierSettings), Error> {
        let preparer = Self::open(options.files.clone(), cluster)?;
        let language = preparer.language();
        Ok((preparer, ClassifierSettings::new(options, language, cluster.resources())?))
    }

    pub(super) fn language(&self) -> Option<Size> {
        self.embedder.as_ref().map(Embedder::size)
    }

    /// With their neighbours, and without embeddings.
    pub fn instances(
        &self,
        sequences: &[Sequence],
        settings: &ClassifierSettings,
    ) -> Result<Vec<Instance>, Error> {
        match self.files.unlabelled.as_ref().zip(settings.neighbours) {
            Some((unlabelled, settings)) => self.with_neighbours(sequences, unlabelled, settings),
            None => Ok(sequences.iter().map(Instance::from).collect()),
        }
    }

    pub fn embed(
        &self,
        instances: &mut [Instance],
        settings: &ClassifierSettings,
        cluster: &Cluster,
    ) {
        if let Some(embedder) = &self.embedder {
            embedder.embed(instances, settings.searches(), cluster);
        }
    }

    fn with_neighbours(
        &self,
        sequences: &[Sequence],
        unlabelled: &std::path::Path,
        settings: NeighbourSettings,
    ) -> Result<Vec<Instance>, Error> {
        let count = sequences.len();
        let folder;
        let hits = match &self.files.hits {
            Some(hits) => hits.clone(),
            None => {
                log::info!(
                    "searching {} for the neighbours of {count} sequences",
                    unlabelled.display()
                );
                folder = tempfile::tempdir()?;
                let (most, threads) = (settings.max_e_value, rayon::current_num_threads());
                mmseqs::search(sequences, unlabelled, most, folder.path(), threads)?
            }
        };
        let instances = neighbours::with_neighbours(sequences, &hits, unlabelled, settings)?;
        let found = instances.iter().filter(|instance| instance.parts.len() > 1).count();
        let level = if found == 0 { log::Level::Warn } else { log::Level::Info };
        log::log!(level, "{found} of {count} sequences have neighbours");
        Ok(instances)
    }
}
