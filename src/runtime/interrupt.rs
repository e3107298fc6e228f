//! Lets another thread end long work, as Ctrl-C must in a program that goes on running.

use std::cell::OnceCell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::error::Error;

/// Runs work that any clone of it can stop.
///
/// ```
/// use sheetgram::{Error, Interrupt, Predictor};
/// let (predictor, interrupt) = (Predictor::open("builtin")?, Interrupt::default());
/// interrupt.raise();
/// assert!(matches!(interrupt.run(None, || predictor.predict("MKV")), Err(Error::Interrupted)));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Interrupt {
    is_raised: Arc<AtomicBool>,
}

/// Work unwinds with this, so that no loop needs a way to fail for it.
struct Stopped;

thread_local! {
    static CURRENT: OnceCell<Interrupt> = const { OnceCell::new() };
}

impl Interrupt {
    /// Runs work on a rayon pool of its own, with some threads or one for each core.
    pub fn run<T: Send>(
        &self,
        threads: Option<usize>,
        work: impl FnOnce() -> Result<T, Error> + Send,
    ) -> Result<T, Error> {
        let own = self.clone();
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads.unwrap_or(0))
            .start_handler(move |_| CURRENT.with(|current| _ = current.set(own.clone())))
            .build()
            .map_err(std::io::Error::other)?;
        panic::catch_unwind(AssertUnwindSafe(|| pool.install(work))).unwrap_or_else(|payload| {
            if payload.is::<Stopped>() {
                Err(Error::Interrupted)
            } else {
                panic::resume_unwind(payload)
            }
        })
    }

    /// Makes the work end at its next sequence, layer or other such step.
    pub fn raise(&self) {
        self.is_raised.store(true, Ordering::Relaxed);
    }
}

/// Ends the work of this thread if it has been interrupted.
pub fn stop_if_interrupted() {
    if CURRENT
        .with(|current| current.get().is_some_and(|own| own.is_raised.load(Ordering::Relaxed)))
    {
        panic::resume_unwind(Box::new(Stopped));
    }
}
