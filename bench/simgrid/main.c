/* Starts sheetgram in each simulated rank. */
#include <mpi.h>
#include <time.h>

void rsmpi_smpi_setup(void);
int sheetgram_main(void);

/* SimGrid lacks this call, which the mpi crate makes when it finalises. */
int __wrap_MPI_Comm_get_parent(MPI_Comm *parent) {
    *parent = MPI_COMM_NULL;
    return 0;
}

/* A rank that waits for a message sleeps, and that must take simulated time. */
int __wrap_clock_nanosleep(clockid_t clock, int flags, const struct timespec *time, struct timespec *left) {
    (void)clock, (void)flags;
    return smpi_nanosleep(time, left);
}

int main(int argc, char **argv) {
    rsmpi_smpi_setup();
    return sheetgram_main();
}
