/* Starts sheetgram in each simulated rank. */
#include <mpi.h>

void rsmpi_smpi_setup(void);
int sheetgram_main(void);

/* SimGrid lacks this call, which the mpi crate makes when it finalises. */
int __wrap_MPI_Comm_get_parent(MPI_Comm *parent) {
    *parent = MPI_COMM_NULL;
    return 0;
}

int main(int argc, char **argv) {
    rsmpi_smpi_setup();
    return sheetgram_main();
}
