//! Puts proteins into classes of homologs.
//!
//! The paper's method is a support vector machine for each class, on a kernel of
//! [`crate::homology::kernel`]. A protein is an [`Instance`]: itself, or the mean of itself and its
//! neighbours. Its letters may be smoothed by BLOSUM62, and a language model may embed it.
//!
//! Machines find remote relatives of a large class, and miss plain ones of a small class. So by
//! default their scores are only one kind of evidence, beside a search of the [`members`].
//!
//! | Files | Job |
//! |---|---|
//! | `classifier`, `classification`, `training`, `stored` | The front door, its results, its training and its file |
//! | `preparer`, `neighbours`, `mmseqs`, `embedding`, `decoys` | Instances |
//! | `features`, `smoothing` | Their products |
//! | `svm`, `fit`, `one_vs_rest`, `support`, `calibration` | The machines |
//! | `members/` | The search, domains, and the weighing of all evidence |
//! | `benchmark`, `roc` | The paper's test |

mod benchmark;
mod calibration;
mod classification;
mod classifier;
mod decoys;
mod embedding;
mod features;
pub mod fit;
mod members;
mod mmseqs;
mod neighbours;
mod one_vs_rest;
mod preparer;
mod roc;
mod settings;
mod smoothing;
mod stored;
mod support;
pub mod svm;
mod training;

pub use benchmark::{FamilyResult, benchmark};
pub use classification::{ClassDomain, ClassScore, Classification};
pub use classifier::Classifier;
pub use embedding::Embedder;
pub use features::{FeatureSpace, Instance};
pub use neighbours::NeighbourSettings;
use one_vs_rest::OneVsRest;
pub use preparer::Preparer;
pub use roc::roc_area;
pub use settings::{ClassifierFiles, ClassifierOptions, ClassifierSettings};
