//! Why a language model cannot be had.

use std::path::PathBuf;

use crate::formats::FileError;

/// Why a language model cannot be had.
#[derive(Debug, thiserror::Error)]
pub enum EsmError {
    /// A file cannot be read or written, or is not what it should be.
    #[error(transparent)]
    File(#[from] FileError),
    /// The weights are not in the cache, and this process may not fetch them.
    #[error(
        "{name} is not in {}, or is damaged; on a machine that is online and shares that folder, run `sheetgram download {name}`",
        cache.display()
    )]
    NotCached {
        /// The model.
        name: &'static str,
        /// Hugging Face's cache.
        cache: PathBuf,
    },
    /// A proxy that inspects traffic signs with an authority of its own.
    #[error(
        "the certificate of {endpoint} is from an unknown authority; if that is your institution's, set SSL_CERT_FILE to a file with its certificate"
    )]
    Certificate {
        /// The server.
        endpoint: String,
    },
    /// The server could not be reached, or did not send the weights.
    #[error(
        "cannot download {name} from {endpoint}: {cause}. Run `sheetgram download {name}` to try again, on a login node if this one is offline"
    )]
    Download {
        /// The model.
        name: &'static str,
        /// The server.
        endpoint: String,
        /// What went wrong.
        cause: String,
    },
}
