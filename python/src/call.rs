//! Calls the library without the GIL, and in a way that Ctrl-C can stop.

use std::io;
use std::num::NonZeroUsize;
use std::sync::Once;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use pyo3::exceptions::{PyMemoryError, PyOSError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use sheetgram::{Error, Interrupt};

const BETWEEN_LOOKS_FOR_SIGNALS: Duration = Duration::from_millis(50);

/// `None` is one for each core.
pub type Threads = Option<NonZeroUsize>;
pub const ONE_THREAD: Threads = NonZeroUsize::new(1);

/// Python handles signals only on its main thread, so that one waits while others work. Each call has
/// threads of its own, which also keeps a forked process from waiting for threads that it lacks.
pub fn call<T: Send + 'static>(
    py: Python<'_>,
    threads: Threads,
    work: impl FnOnce() -> Result<T, Error> + Send + 'static,
) -> PyResult<T> {
    static LOGGING: Once = Once::new();
    LOGGING.call_once(|| _ = pyo3_log::try_init());
    let (interrupt, (sender, receiver)) = (Interrupt::default(), mpsc::channel());
    let own = interrupt.clone();
    std::thread::Builder::new()
        .spawn(move || sender.send(own.run(threads.map(usize::from), work)).is_ok())?;
    py.detach(move || {
        loop {
            match receiver.recv_timeout(BETWEEN_LOOKS_FOR_SIGNALS) {
                Ok(result) => return result.map_err(exception),
                Err(RecvTimeoutError::Timeout) => {
                    Python::attach(|py| py.check_signals()).inspect_err(|_| interrupt.raise())?;
                }
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(PyRuntimeError::new_err("sheetgram has met a fault of its own"));
                }
            }
        }
    })
}

/// The exception that Python's own functions would raise for the same cause.
pub fn exception(error: Error) -> PyErr {
    let text = error.to_string();
    let kind = match &error {
        Error::Io(cause) => Some(cause.kind()),
        Error::File { cause, .. } => cause.downcast_ref().map(io::Error::kind),
        Error::OutOfMemory(_) => return PyMemoryError::new_err(text),
        Error::Unavailable(_) => return PyOSError::new_err(text),
        _ => None,
    };
    match kind {
        Some(kind) => io::Error::new(kind, text).into(),
        None => PyValueError::new_err(text),
    }
}
