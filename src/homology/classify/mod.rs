//! Remote-homology classification: support vector machines on the kernels of [`crate::homology::kernel`].
//!
//! A protein is an [`Instance`]: itself, or the mean of itself and its neighbours. Its letters may
//! be smoothed by BLOSUM62, and a language model may embed it. Training sees Gram matrices, and
//! leaves one weight for each word of each pattern, so predicting needs no training sequence.

mod benchmark;
mod calibration;
mod classifier;
mod decoys;
mod embedding;
mod features;
mod fit;
mod mmseqs;
mod neighbours;
mod one_vs_rest;
mod preparer;
mod roc;
mod settings;
mod smoothing;
mod stored;
pub mod svm;

pub use benchmark::{FamilyResult, benchmark};
pub use classifier::Classifier;
pub use embedding::Embedder;
pub use features::{FeatureSpace, Instance};
pub use neighbours::NeighbourSettings;
pub use one_vs_rest::{ClassScore, Classification, OneVsRest};
pub use preparer::Preparer;
pub use roc::roc_area;
pub use settings::{ClassifierFiles, ClassifierOptions, ClassifierSettings};
