//! What a user may choose for a classifier, and the settings that follow from it.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::embedding::Standard;
use super::{FeatureSpace, Instance, NeighbourSettings};
use crate::error::{Error, require};
use crate::esm::Size;
use crate::homology::kernel::Kernel;
use crate::runtime::Resources;

/// Machines of small classes add little to the search, and each takes time and memory.
pub const MAX_MACHINES: usize = 64;

/// What a classifier reads besides the sequences, in training and again in use.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ClassifierFiles {
    /// A language model such as `esm2-35m`, or a folder with its weights.
    pub model: Option<PathBuf>,
    /// A FASTA file in which MMseqs2 finds each sequence's neighbours.
    pub unlabelled: Option<PathBuf>,
    /// The hits in that file, in BLAST's `-outfmt 6`, instead of a search.
    pub hits: Option<PathBuf>,
}

/// How to train a classifier, as for `sheetgram classify train`. What is not set has its default.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ClassifierOptions {
    /// One of the paper's kernels. It is then not smoothed, and its machines judge without a search.
    pub kernel: Option<Kernel>,
    /// Lets letters match by 2^(smoothing · BLOSUM62); from 0 to 10.
    pub smoothing: Option<f64>,
    /// The cost of a margin error, LIBSVM's C; from a millionth to a million.
    pub cost: Option<f64>,
    /// Without a named kernel, only so many of the largest classes get a machine; 64 if not set.
    pub max_machines: Option<usize>,
    /// A language model and unlabelled sequences.
    pub files: ClassifierFiles,
    /// Which hits among those are neighbours.
    pub neighbours: NeighbourSettings,
    /// Seeds the made-up negatives and the folds that calibrate probabilities; 1 if not set.
    pub seed: Option<u64>,
}

/// How instances are compared, and how hard the machines try to fit them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClassifierSettings {
    pub kernel: Kernel,
    /// See [`FeatureSpace::new`].
    pub smoothing: f64,
    /// LIBSVM's C.
    pub cost: f32,
    /// How the instances were given neighbours, if they were. New ones must be given them alike.
    pub neighbours: Option<NeighbourSettings>,
    /// The language model that embedded the instances, if one did. It must embed new ones too.
    #[serde(default)]
    pub language: Option<Size>,
    /// If the training sequences are searched, the most classes that get a machine besides.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_machines: Option<usize>,
    /// Seeds the made-up negatives, and the folds that calibrate probabilities.
    pub seed: u64,
}

impl Default for ClassifierSettings {
    fn default() -> Self {
        Self {
            kernel: Kernel::Spatial { k: 1, t: 3, d: 5 },
            smoothing: 0.7,
            cost: 3.0,
            neighbours: None,
            language: None,
            max_machines: None,
            seed: 1,
        }
    }
}

impl ClassifierSettings {
    pub fn new(
        options: &ClassifierOptions,
        language: Option<Size>,
        resources: Resources,
    ) -> Result<Self, Error> {
        let neighbours = options.files.unlabelled.as_ref().map(|_| options.neighbours);
        let tuned = Self::default();
        // Alone, the paper's kernels do best with a hard margin.
        let (smoothing, cost) = match (options.kernel, neighbours) {
            (None, None) => (tuned.smoothing, tuned.cost),
            (None, Some(_)) => (1.0, 1.0),
            (Some(_), None) => (0.0, 1000.0),
            (Some(_), Some(_)) => (0.0, 1.0),
        };
        // Embeddings separate classes so well that a harder margin pays.
        let cost =
            options.cost.unwrap_or(if language.is_some() { cost.max(10.0) } else { cost }.into());
        let (kernel, smoothing) =
            (options.kernel.unwrap_or(tuned.kernel), options.smoothing.unwrap_or(smoothing));
        require!((0.0..=10.0).contains(&smoothing), "smoothing must be from 0 to 10");
        require!((1e-6..=1e6).contains(&cost), "the cost must be from a millionth to a million");
        require!(options.neighbours.max_e_value >= 0.0, "an E-value is 0 or more");
        require!(
            options.kernel.is_none() || options.max_machines.is_none(),
            "with a named kernel every class gets a machine"
        );
        // Refuse now, and not after a long search for neighbours.
        FeatureSpace::new(kernel, smoothing, resources.vectors)?;
        Ok(Self {
            kernel,
            smoothing,
            cost: cost as f32,
            neighbours,
            language,
            max_machines: options
                .kernel
                .is_none()
                .then(|| options.max_machines.unwrap_or(MAX_MACHINES)),
            seed: options.seed.unwrap_or(tuned.seed),
        })
    }

    /// Whether the training sequences are kept, and each query is compared with them.
    pub fn searches(&self) -> bool {
        self.max_machines.is_some()
    }

    /// Embeddings are standardised over `instances`.
    pub(super) fn space<'a>(
        &self,
        instances: impl Iterator<Item = &'a Instance>,
        resources: Resources,
    ) -> Result<FeatureSpace, Error> {
        let mut space = FeatureSpace::new(self.kernel, self.smoothing, resources.vectors)?;
        space.standard =
            self.language.map(|size| Standard::of(instances, size.summary_width(false)));
        Ok(space)
    }
}
