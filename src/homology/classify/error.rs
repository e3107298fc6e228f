//! Why classifying failed.

use bytesize::ByteSize;

use crate::formats::FileError;
use crate::homology::kernel::KernelError;

/// A fault in training, reading or using a classifier.
#[derive(Debug, thiserror::Error)]
pub enum ClassifyError {
    /// The kernel's parameters are out of range.
    #[error(transparent)]
    Kernel(#[from] KernelError),
    /// A file is unreadable.
    #[error(transparent)]
    File(#[from] FileError),
    /// A weight for every word would not fit.
    #[error("a classifier takes samples of up to {0} letters (k·t), or {1} with smoothing")]
    TooManyWords(usize, usize),
    /// There is nothing to learn from or to score.
    #[error("{name} has no {lacking}")]
    Lacking {
        /// The class or family.
        name: String,
        /// What it has none of.
        lacking: &'static str,
    },
    /// The weights would not fit.
    #[error("{count} classes need {needed} and may use {limit}; about {fitting} would fit")]
    Memory {
        /// How many there are.
        count: usize,
        /// The memory that they need.
        needed: ByteSize,
        /// The memory that may be used.
        limit: ByteSize,
        /// How many would fit.
        fitting: usize,
    },
    /// MMseqs2 is missing or failed.
    #[error("{0}")]
    Search(String),
    /// A classifier file is damaged or of a later version.
    #[error("it is not a readable classifier: {0}")]
    Stored(String),
}
