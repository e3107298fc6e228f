//! MPI with all ranks on this machine.

pub const ENVIRONMENT: [(&str, &str); 7] = [
    ("OMPI_ALLOW_RUN_AS_ROOT", "1"),
    ("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"),
    ("OMPI_MCA_btl", "self,vader"),
    ("OMPI_MCA_pml", "ob1"),
    ("OMPI_MCA_oob_tcp_if_include", "lo"),
    ("OMPI_MCA_mpi_yield_when_idle", "1"),
    ("UCX_TLS", "self,sm"),
];

/// The launcher of the MPI in `SHEETGRAM_MPI`, with all ranks on this machine.
#[cfg(feature = "mpi")]
pub fn mpirun(ranks: usize) -> String {
    match std::env::var("SHEETGRAM_MPI").as_deref() {
        Ok("pmi2") => format!("mpiexec.mpich -launcher fork -iface lo -np {ranks}"),
        _ => format!("mpirun --oversubscribe -np {ranks}"),
    }
}
