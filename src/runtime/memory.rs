//! The memory that a rank may use, and how the jobs that run side by side share it.

use std::path::Path;

use parking_lot::RwLock;
use rayon::prelude::*;
use rustix::process::{Resource, getrlimit};
use sysinfo::System;

use super::Resources;
use crate::error::Error;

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
    pub fn run<T>(&self, job: impl Fn(Resources) -> Result<T, Error>) -> Result<T, Error> {
        let beside_others = self.turns.read();
        match job(self.resources.for_one_thread()) {
            Err(Error::OutOfMemory(_)) if self.resources.threads > 1 => {
                drop(beside_others);
                let _alone = self.turns.write();
                job(Resources { threads: 1, ..self.resources })
            }
            result => result,
        }
    }
}

impl Resources {
    /// The same for a list of jobs on the current rayon pool, where a lock could deadlock.
    pub fn map<Job: Sync, T: Send>(
        self,
        jobs: &[Job],
        work: impl Fn(&Job, Self) -> Result<T, Error> + Sync,
    ) -> Vec<Result<T, Error>> {
        let shared: Vec<_> =
            jobs.par_iter().with_max_len(1).map(|job| work(job, self.for_one_thread())).collect();
        let retried = shared.into_iter().zip(jobs).map(|(result, job)| match result {
            Err(Error::OutOfMemory(_) | Error::TooLarge(_)) => work(job, self),
            result => result,
        });
        retried.collect()
    }
}

/// The bytes that `ulimit` lets this process have.
pub fn memory_cap() -> Option<u64> {
    [Resource::As, Resource::Data].into_iter().filter_map(|kind| getrlimit(kind).current).min()
}

/// The bytes that can be had without swapping or passing a limit of the process or its group.
pub(super) fn free_memory() -> u64 {
    let available = System::new().map_or(u64::MAX, |mut system| {
        system.refresh_memory();
        system.available_memory()
    });
    let groups = std::fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    let limit = cgroup_limit(&groups, Path::new("/sys/fs/cgroup"));
    // Code, stacks and the allocator's reserves count toward `ulimit -v` too.
    let half_of_cap = memory_cap().map(|bytes| bytes / 2);
    [half_of_cap, limit].into_iter().flatten().fold(available, u64::min)
}

/// The tightest limit of this process's group and those above it. SLURM sets its limit on the
/// job's group, which `sysinfo` does not read.
fn cgroup_limit(groups: &str, mount: &Path) -> Option<u64> {
    let limits = groups.lines().filter_map(|line| {
        let (controllers, group) = line.split_once(':')?.1.split_once(":/")?;
        let (folder, file) = match controllers {
            "" => (mount.to_owned(), "memory.max"),
            "memory" => (mount.join("memory"), "memory.limit_in_bytes"),
            _ => return None,
        };
        let read = |group| std::fs::read_to_string(folder.join::<&Path>(group).join(file)).ok();
        Path::new(group).ancestors().filter_map(|group| read(group)?.trim().parse().ok()).min()
    });
    limits.min()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_limit_of_an_enclosing_group_counts() -> std::io::Result<()> {
        let mount = tempfile::tempdir()?;
        for (file, limit) in [
            ("job/step/memory.max", "max\n"),
            ("job/memory.max", "4096\n"),
            ("memory/job/memory.limit_in_bytes", "1024\n"),
        ] {
            let path = mount.path().join(file);
            std::fs::create_dir_all(path.parent().unwrap())?;
            std::fs::write(path, limit)?;
        }
        assert_eq!(cgroup_limit("0::/job/step\n", mount.path()), Some(4096));
        assert_eq!(cgroup_limit("5:cpu:/job\n4:memory:/job\n", mount.path()), Some(1024));
        assert_eq!(cgroup_limit("0::/other\n", mount.path()), None);
        Ok(())
    }
}
