//! The cores and memory that this process can count on.

use std::hash::BuildHasher;

use super::Vectors;

#[derive(Clone, Copy, Debug)]
pub struct Resources {
    pub threads: usize,
    /// Bytes; the same on every rank, so that all refuse the same jobs.
    pub memory: u64,
    pub vectors: Vectors,
}

impl Resources {
    /// One thread with its share of the memory.
    pub fn for_one_thread(self) -> Self {
        Self { threads: 1, memory: self.memory / self.threads as u64, ..self }
    }
}

fn own_status(field: &str) -> Option<String> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    Some(status.lines().find_map(|line| line.strip_prefix(field))?.trim().to_owned())
}

/// The most memory that this process has held, in bytes, where the system tells.
pub fn peak_memory() -> Option<u64> {
    Some(own_status("VmHWM:")?.strip_suffix(" kB")?.parse::<u64>().ok()? * 1024)
}

/// A number that is equal for processes that may run on the same cores.
pub(super) fn core_set() -> u64 {
    rustc_hash::FxBuildHasher.hash_one(own_status("Cpus_allowed_list:"))
}

/// The cores that this process may run on.
pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// This process's cores, shared among the ranks of the node that have the same ones.
pub(super) fn fair_threads(core_sets_on_node: &[u64]) -> usize {
    let this_set = core_set();
    let sharers = core_sets_on_node.iter().filter(|&&set| set == this_set).count();
    (cores() / sharers.max(1)).max(1)
}
