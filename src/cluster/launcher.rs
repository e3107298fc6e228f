//! What the environment tells of the launcher that started this process.

/// `SLURM_PROCID` is not among these, because a plain batch script has it too.
const RANK_VARIABLES: [&str; 3] = ["OMPI_COMM_WORLD_SIZE", "PMIX_RANK", "PMI_RANK"];
/// The innermost launcher comes first: `mpirun` may itself run inside a SLURM step.
const SIZE_VARIABLES: [&str; 3] = ["OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"];

/// Why the ranks of a job could not join.
#[derive(Debug, thiserror::Error)]
pub enum LaunchError {
    /// Each process would run the whole job by itself.
    #[error(
        "the launcher started {started} ranks, but MPI sees {seen}; use the launcher of the MPI \
         that this program was built with (under SLURM, srun --mpi=pmix for Open MPI and \
         --mpi=pmi2 for MPICH)"
    )]
    WrongLauncher {
        /// The ranks that the launcher started.
        started: usize,
        /// The ranks that MPI sees.
        seen: usize,
    },
    /// MPI can be started only once in a process.
    #[error("MPI has been started already")]
    AlreadyStarted,
    /// The `mpi` feature was off.
    #[error("this build has no MPI; run it without a launcher")]
    NoMpi,
}

pub(super) fn started_mpi() -> bool {
    RANK_VARIABLES.iter().any(|name| std::env::var_os(name).is_some())
}

pub(super) fn check_size(seen: usize) -> Result<(), LaunchError> {
    match SIZE_VARIABLES.iter().find_map(|name| std::env::var(name).ok()?.parse().ok()) {
        Some(started) if started != seen => Err(LaunchError::WrongLauncher { started, seen }),
        _ => Ok(()),
    }
}
