//! The one error of the library.

use std::convert::Infallible;
use std::path::{Path, PathBuf};

use bytesize::ByteSize;

/// Why something could not be done. Its text names the cause, and what would help.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file cannot be read, or is not what it should be.
    #[error("{}: {cause}", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// The fault, with its line or record.
        cause: Box<dyn std::error::Error + Send + Sync>,
    },
    /// Something cannot be written.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// A sequence, a setting or a record is wrong, or two of them do not fit together.
    #[error("{0}")]
    Invalid(String),
    /// An input is past a stated limit of size.
    #[error("{0}")]
    TooLarge(String),
    /// The work needs more memory than there is.
    #[error(transparent)]
    OutOfMemory(#[from] OutOfMemory),
    /// The weights of a language model, or another program, cannot be had.
    #[error("{0}")]
    Unavailable(String),
    /// An [`Interrupt`](crate::Interrupt) has stopped the work.
    #[error("it was interrupted")]
    Interrupted,
}

/// Work that was refused before it could run out of memory.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "{work} needs {} and may use {}; {advice}",
    ByteSize(*needed).display().si(), ByteSize(*limit).display().si()
)]
pub struct OutOfMemory {
    /// The bytes that it needs.
    pub needed: u64,
    /// The bytes that it may use.
    pub limit: u64,
    pub(crate) work: String,
    pub(crate) advice: String,
}

impl OutOfMemory {
    /// For work whose memory grows in step with a count of things.
    pub(crate) fn of(work: &str, count: usize, things: &str, needed: u64, limit: u64) -> Self {
        let fitting = (count as f64 * (limit as f64 / needed as f64).min(1.0)) as usize;
        let advice = format!("about {fitting} such {things} would fit");
        Self { needed, limit, work: format!("{work} of {count} {things}"), advice }
    }

    /// Fails if some work needs more bytes than the limit.
    pub(crate) fn check(work: &str, needed: usize, limit: u64, advice: &str) -> Result<(), Self> {
        let (needed, work, advice) = (needed as u64, work.into(), advice.into());
        if needed > limit { Err(Self { needed, limit, work, advice }) } else { Ok(()) }
    }
}

impl Error {
    /// Names the file in which `cause` arose.
    pub(crate) fn file(
        path: &Path,
        cause: impl Into<Box<dyn std::error::Error + Send + Sync>>,
    ) -> Self {
        Self::File { path: path.to_owned(), cause: cause.into() }
    }

    pub(crate) fn invalid(cause: impl ToString) -> Self {
        Self::Invalid(cause.to_string())
    }
}

impl From<Infallible> for Error {
    fn from(never: Infallible) -> Self {
        match never {}
    }
}

/// Returns [`Error::Invalid`] with a formatted text unless a condition holds.
macro_rules! require {
    ($condition:expr, $($text:tt)+) => {
        match $condition {
            true => (),
            false => return Err($crate::error::Error::Invalid(format!($($text)+))),
        }
    };
}
pub(crate) use require;
