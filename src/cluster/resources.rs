//! The cores and memory that this process can count on.

use std::hash::BuildHasher;
use std::path::Path;

use sysinfo::System;

use crate::formats::input;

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
    let own = core_set();
    let sharers = core_sets_on_node.iter().filter(|&&set| set == own).count();
    (cores() / sharers.max(1)).max(1)
}

/// The bytes that can be had without swapping or passing a limit of the process or its group.
pub(super) fn free_memory() -> u64 {
    let mut system = System::new();
    system.refresh_memory();
    let groups = std::fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    let limit = cgroup_limit(&groups, Path::new("/sys/fs/cgroup"));
    // Code, stacks and the allocator's reserves count toward `ulimit -v` too.
    let own = input::memory_cap().map(|bytes| bytes / 2);
    [own, limit].into_iter().flatten().fold(system.available_memory(), u64::min)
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
