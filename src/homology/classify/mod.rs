//! Remote-homology classification: support vector machines on the kernels of [`crate::homology::kernel`].
//!
//! A protein is an [`Instance`]: itself, or the mean of itself and its neighbours. Its letters may
//! be smoothed by BLOSUM62, and a language model may [`embed`] it. Training sees Gram matrices, and
//! leaves one weight for each word of each pattern, so predicting needs no training sequence.

mod benchmark;
mod calibration;
mod classifier;
mod decoys;
mod embedding;
mod error;
mod features;
mod fit;
mod mmseqs;
mod neighbours;
mod roc;
mod smoothing;
mod stored;
pub mod svm;

pub use benchmark::{FamilyResult, benchmark};
pub use classifier::{ClassScore, Classification, Classifier, ClassifierSettings};
pub use embedding::embed;
pub use error::ClassifyError;
pub use features::{FeatureSpace, Instance};
pub use mmseqs::search;
pub use neighbours::{NeighbourSettings, with_neighbours};
pub use roc::roc_area;
