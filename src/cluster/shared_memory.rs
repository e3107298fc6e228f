//! One rank's memory, shared among jobs that run side by side.

use parking_lot::RwLock;

use super::Resources;

/// Gives each job a thread's share, and one that needs more all of it, so that the number of
/// threads never decides whether a job is done.
pub struct SharedMemory {
    resources: Resources,
    turns: RwLock<()>,
}

impl SharedMemory {
    /// For as many jobs at once as there are threads.
    pub fn new(resources: Resources) -> Self {
        Self { resources, turns: RwLock::new(()) }
    }

    /// Runs a job on this thread. If it was short of memory, it runs again when no other does.
    pub fn run<T, E>(
        &self,
        job: impl Fn(Resources) -> Result<T, E>,
        is_short: impl Fn(&E) -> bool,
    ) -> Result<T, E> {
        let beside_others = self.turns.read();
        match job(self.resources.for_one_thread()) {
            Err(error) if is_short(&error) && self.resources.threads > 1 => {
                drop(beside_others);
                let _alone = self.turns.write();
                job(Resources { threads: 1, ..self.resources })
            }
            result => result,
        }
    }
}
