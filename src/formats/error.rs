//! What can go wrong in reading a file.

/// A fault in a stream of text.
#[derive(Debug, thiserror::Error)]
pub enum FormatError {
    /// The bytes could not be read or unpacked.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("line {line}: {problem}")]
    Line {
        /// The line, counted from 1.
        line: usize,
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
