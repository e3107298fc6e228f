//! Long work tells how far it has come. Only the commands show that.

use std::sync::OnceLock;

/// Takes the number of things done since its last call. The work ends when it is dropped.
pub type Advance = Box<dyn Fn(usize) + Send + Sync>;

/// Takes what is counted, and how many there are if that is known.
pub type ShowProgress = fn(&'static str, Option<usize>) -> Advance;

pub static SHOW_PROGRESS: OnceLock<ShowProgress> = OnceLock::new();

/// Starts to count some things.
pub fn progress(things: &'static str, total: Option<usize>) -> Advance {
    SHOW_PROGRESS.get().map_or_else(|| Box::new(|_| ()) as Advance, |show| show(things, total))
}
