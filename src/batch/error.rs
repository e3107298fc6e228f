//! Why a sweep stopped.

use std::path::PathBuf;

use super::Gap;
use crate::evaluate::EvaluateError;
use crate::formats::FileError;

/// A fault that ends a step of a sweep. Those of single shards do not.
#[derive(Debug, thiserror::Error)]
pub enum SweepError {
    /// A file is unreadable.
    #[error(transparent)]
    File(#[from] FileError),
    /// A file cannot be written.
    #[error(transparent)]
    Write(#[from] std::io::Error),
    /// The predictions cannot be judged.
    #[error(transparent)]
    Evaluate(#[from] EvaluateError),
    /// Some fold would be empty.
    #[error(
        "{folds} folds need as many entries, but only {entries} of those listed have a usable structure. {reasons}"
    )]
    TooFew {
        /// The folds that were asked for.
        folds: usize,
        /// The entries that there are.
        entries: usize,
        /// Why some others have none.
        reasons: String,
    },
    /// The folder is in use.
    #[error("{} holds {content}; name another folder, or delete that one", folder.display())]
    Occupied {
        /// The folder.
        folder: PathBuf,
        /// What is in it.
        content: String,
    },
    /// Results are missing or failed.
    #[error("the sweep is not whole, so nothing was merged; run it again to resume")]
    Incomplete(Vec<Gap>),
}
