//! Long work tells how far it has come. Only the commands show that. Elsewhere it is where work
//! can be interrupted.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

/// Takes the number of things done since its last call. The work ends when it is dropped.
pub type Advance = Box<dyn Fn(usize) + Send + Sync>;

/// Takes what is counted, and how many there are.
pub type ShowProgress = fn(&'static str, Total) -> Advance;

pub static SHOW_PROGRESS: OnceLock<ShowProgress> = OnceLock::new();

/// How many things there are to do. It may be unknown, or an estimate that improves.
#[derive(Clone, Default)]
pub struct Total(Arc<AtomicUsize>);

impl Total {
    pub fn get(&self) -> Option<usize> {
        Some(self.0.load(Ordering::Relaxed)).filter(|&total| total > 0)
    }

    pub fn set(&self, total: Option<usize>) {
        self.0.store(total.unwrap_or(0), Ordering::Relaxed);
    }
}

/// Starts to count some things.
pub fn progress(things: &'static str, total: Option<usize>) -> Advance {
    let known = Total::default();
    known.set(total);
    progress_toward(things, known)
}

/// The same where the total may change.
pub fn progress_toward(things: &'static str, total: Total) -> Advance {
    SHOW_PROGRESS.get().map_or_else(
        || Box::new(|_| super::stop_if_interrupted()) as Advance,
        |show| show(things, total),
    )
}
