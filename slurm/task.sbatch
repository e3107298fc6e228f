#!/usr/bin/env bash
# One job, or one task of an array, that slurm/job or slurm/sweep has submitted.
set -euo pipefail
shares=$1
shift

command=("$@")
[[ " $*" == *" --threads"* ]] || command+=(--threads "$SLURM_CPUS_PER_TASK")
((shares == 0)) || command+=(--share "$SLURM_ARRAY_TASK_ID/$shares")
((SLURM_NTASKS > 1)) || exec "${command[@]}"

# Without --kill-on-bad-exit, the other ranks would wait for one that was killed.
exec srun --mpi="$SHEETGRAM_MPI" --kill-on-bad-exit --cpus-per-task="$SLURM_CPUS_PER_TASK" "${command[@]}"
