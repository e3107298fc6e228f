//! What can go wrong in reading a file.

use std::path::{Path, PathBuf};

/// A fault in a stream of text.
#[derive(Debug, thiserror::Error)]
pub enum FormatError {
    /// The bytes could not be read or unpacked.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// One line breaks the format.
    #[error("line {line}: {problem}")]
    Line {
        /// The line, counted from 1.
        line: usize,
        /// What is wrong with it.
        problem: String,
    },
    /// The text as a whole is not what was expected.
    #[error("{0}")]
    Content(String),
}

impl FormatError {
    pub fn at(line: usize, problem: impl Into<String>) -> Self {
        Self::Line { line, problem: problem.into() }
    }
}

/// A fault, and the file that has it.
#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct FileError {
    /// The file.
    pub path: PathBuf,
    /// The fault.
    pub cause: Box<dyn std::error::Error + Send + Sync>,
}

impl FileError {
    /// Names the file in which `cause` arose.
    pub fn new(path: &Path, cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self { path: path.to_owned(), cause: cause.into() }
    }
}
