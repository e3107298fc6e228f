//! The flags that choose a kernel, a classifier's settings, and its neighbours.

use std::path::PathBuf;

use super::Context;
use super::embedder::Embedder;
use super::options::number_in;
use crate::homology::classify::{
    self, ClassifierSettings, FeatureSpace, Instance, NeighbourSettings,
};
use crate::homology::kernel::Kernel;
use crate::protein::Sequence;

#[derive(clap::Args)]
#[command(next_help_heading = "Kernel")]
pub struct KernelOptions {
    /// Letters in a probe [default: 1, or 5 with --mismatch]
    #[arg(short)]
    k: Option<usize>,
    /// Probes in a sample: 1 is the spectrum kernel, 2 doubles, 3 triples [default: 3]
    #[arg(short)]
    t: Option<usize>,
    /// Neighbouring probes have 0 to D-1 letters between them [default: 3; but `classify`
    /// with no kernel flag at all uses its tuned kernel]
    #[arg(short)]
    d: Option<usize>,
    /// The (k,1)-mismatch kernel instead, for k from 3 to 11
    #[arg(long, conflicts_with_all = ["t", "d"])]
    mismatch: bool,
}

impl KernelOptions {
    /// `None` if no flag was given.
    pub fn chosen(&self) -> Option<Kernel> {
        match *self {
            Self { mismatch: true, k, .. } => Some(Kernel::Mismatch { k: k.unwrap_or(5) }),
            Self { k: None, t: None, d: None, .. } => None,
            Self { k, t, d, .. } => {
                Some(Kernel::Spatial { k: k.unwrap_or(1), t: t.unwrap_or(3), d: d.unwrap_or(3) })
            }
        }
    }
}

#[derive(clap::Args)]
pub struct ClassifierOptions {
    #[command(flatten)]
    kernel: KernelOptions,
    /// Let letters match by 2^(S·BLOSUM62) [default: none if a kernel is named, which is then
    /// exactly the paper's; otherwise the tuned kernel is used, with its own smoothing]
    #[arg(long, value_name = "S", value_parser = number_in(0.0..=10.0))]
    smoothing: Option<f64>,
    /// Add a kernel on the embeddings of esm2-8m, esm2-35m, esm2-150m or esm2-650m, or of a folder
    /// with their weights
    #[arg(long)]
    model: Option<PathBuf>,
    /// The cost of a margin error, as in LIBSVM [default: 3; 1000 with a named kernel; 1 with
    /// --unlabelled; at least 10 with --model]
    #[arg(short = 'C', long, value_parser = number_in(1e-6..=1e6))]
    cost: Option<f64>,
    #[command(flatten)]
    pub unlabelled: Unlabelled,
    /// Take neighbours whole, as the paper does, and not just their aligned regions
    #[arg(long, requires = "unlabelled")]
    whole_neighbours: bool,
    /// The highest E-value of a neighbour
    #[arg(long, value_name = "E", requires = "unlabelled", default_value_t = NeighbourSettings::default().most_e_value, value_parser = number_in(0.0..=1e3))]
    max_e_value: f64,
    /// The most neighbours of one sequence
    #[arg(long, value_name = "N", requires = "unlabelled", default_value_t = NeighbourSettings::default().most)]
    max_neighbours: usize,
}

impl ClassifierOptions {
    pub fn open<'a>(
        &self,
        context @ Context { common, cluster, .. }: &'a Context,
    ) -> anyhow::Result<(ClassifierSettings, Embedder<'a>)> {
        let embedder = Embedder::new(self.model.as_deref(), context)?;
        let neighbours = NeighbourSettings {
            whole: self.whole_neighbours,
            most_e_value: self.max_e_value,
            most: self.max_neighbours,
        };
        let tuned = if self.unlabelled.is_given() {
            ClassifierSettings::with_neighbours(neighbours)
        } else {
            ClassifierSettings::default()
        };
        let named = self
            .kernel
            .chosen()
            .map_or(tuned, |kernel| ClassifierSettings::exact(kernel, tuned.neighbours));
        let named = embedder.size().map_or(named, |size| named.with_language(size));
        let (smoothing, cost) = (
            self.smoothing.unwrap_or(named.smoothing),
            self.cost.map_or(named.cost, |cost| cost as f32),
        );
        // Refuse now, and not after a long search for neighbours.
        FeatureSpace::new(named.kernel, smoothing, cluster.resources().vectors)?;
        Ok((ClassifierSettings { smoothing, cost, seed: common.seed, ..named }, embedder))
    }
}

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Neighbours")]
pub struct Unlabelled {
    /// Let each sequence stand for the mean of its homologs in this file, found by MMseqs2
    #[arg(long, value_name = "FASTA")]
    unlabelled: Option<PathBuf>,
    /// Take the homologs from this table in BLAST's -outfmt 6, and do not search
    #[arg(long, value_name = "FILE", requires = "unlabelled")]
    hits: Option<PathBuf>,
}

impl Unlabelled {
    pub fn is_given(&self) -> bool {
        self.unlabelled.is_some()
    }

    pub fn instances(
        &self,
        context: &Context,
        sequences: &[Sequence],
        settings: Option<NeighbourSettings>,
    ) -> anyhow::Result<Vec<Instance>> {
        let Some((unlabelled, settings)) = self.unlabelled.as_ref().zip(settings) else {
            return Ok(sequences.iter().map(Instance::from).collect());
        };
        let instances = match &self.hits {
            Some(hits) => classify::with_neighbours(sequences, hits, unlabelled, settings)?,
            None => {
                log::info!(
                    "searching {} for the neighbours of {} sequences",
                    unlabelled.display(),
                    sequences.len()
                );
                let folder = tempfile::tempdir()?;
                let hits = classify::search(
                    sequences,
                    unlabelled,
                    settings.most_e_value,
                    folder.path(),
                    context.cluster.resources(),
                )?;
                classify::with_neighbours(sequences, &hits, unlabelled, settings)?
            }
        };
        let found = instances.iter().filter(|instance| instance.parts.len() > 1).count();
        log::log!(
            if found == 0 { log::Level::Warn } else { log::Level::Info },
            "{found} of {} sequences have neighbours",
            instances.len()
        );
        Ok(instances)
    }
}
