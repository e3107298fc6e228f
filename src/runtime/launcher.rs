//! What the environment tells of the launcher that started this process.

use std::path::Path;

use crate::error::{Error, require};

/// What a launcher says of this process.
#[derive(Clone, Copy, Debug, Default)]
pub struct Launch {
    /// The rank that MPI would give it.
    pub rank: Option<usize>,
    /// The number of processes, if the launcher tells.
    size: Option<usize>,
    /// A number of processes that there are at least.
    least_size: usize,
}

fn number(name: &str) -> Option<usize> {
    std::env::var(name).ok()?.parse().ok()
}

impl Launch {
    /// Children inherit a launcher's variables, so the innermost one is asked first: `mpirun` may
    /// itself run in a step of SLURM.
    pub fn from_environment() -> Self {
        let rank = number("PMI_RANK").or(number("PMIX_RANK"));
        let (rank, size) = if let size @ Some(_) = number("OMPI_COMM_WORLD_SIZE") {
            (number("OMPI_COMM_WORLD_RANK").or(Some(0)), size)
        } else if std::env::var_os("PMI_PORT").is_some() && number("PMI_ID").is_some() {
            (number("PMI_ID"), None)
        } else if number("MPI_LOCALNRANKS").is_some() {
            (rank, number("PMI_SIZE"))
        } else {
            match number("SLURM_STEP_NUM_TASKS") {
                Some(tasks) if tasks > 1 && is_task_of_step() => (rank, Some(tasks)),
                Some(_) => (None, None),
                None => (rank, number("PMI_SIZE")),
            }
        };
        let least_size = size.or(number("MPI_LOCALNRANKS")).unwrap_or(1).max(rank.unwrap_or(0) + 1);
        Self { rank, size, least_size }
    }

    /// A process that is known to be alone has no use for MPI.
    pub(super) fn needs_mpi(self) -> bool {
        self.rank.is_some() && self.size != Some(1)
    }

    /// Under the wrong launcher, each process would run the whole job by itself.
    pub(super) fn check_size(self, seen: usize) -> Result<(), Error> {
        require!(
            seen >= self.least_size && self.size.is_none_or(|size| size == seen),
            "the launcher started {} ranks, but MPI sees {seen}; use the launcher of the MPI \
             that this program was built with (under SLURM, srun --mpi=pmix for Open MPI and \
             --mpi=pmi2 for MPICH), or add --no-mpi to run each task alone",
            self.least_size
        );
        Ok(())
    }
}

/// A step's variables also reach what is typed into its shell, and the batch jobs that are submitted
/// from it. The task that SLURM started tells those from a parallel step, even one started there.
fn is_task_of_step() -> bool {
    let has_shell = std::env::var_os("SLURM_PTY_PORT").is_some();
    let Some(task) = number("SLURM_TASK_PID") else { return !has_shell };
    let process = Path::new("/proc").join(task.to_string());
    let Some(step_name) = command_of_parent(&process) else { return !has_shell };
    let is_batch_job = step_name.contains(".batch]");
    let is_on_terminal =
        std::fs::read_link(process.join("fd/0")).is_ok_and(|input| input.starts_with("/dev/pts"));
    let is_typed = has_shell && is_on_terminal && task != std::process::id() as usize;
    !is_batch_job && !is_typed
}

/// The parent of a task is named as in `slurmstepd: [12.batch]`.
fn command_of_parent(process: &Path) -> Option<String> {
    let status = std::fs::read_to_string(process.join("status")).ok()?;
    let parent = status.lines().find_map(|line| line.strip_prefix("PPid:"))?.trim();
    std::fs::read_to_string(format!("/proc/{parent}/cmdline")).ok()
}
