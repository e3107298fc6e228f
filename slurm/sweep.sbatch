#!/usr/bin/env bash
# One job of a sweep, in the sweep's folder. slurm/sweep submits it.
set -euo pipefail
program=$1 step=$2 shares=$3

command=("$program" sweep "$step" . --threads "$SLURM_CPUS_PER_TASK")
[[ $step == merge ]] || command+=(--share "$SLURM_ARRAY_TASK_ID/$shares")
((SLURM_NTASKS > 1)) || exec "${command[@]}"

# Without --kill-on-bad-exit, the other ranks would wait for one that was killed.
exec srun --mpi="$SHEETGRAM_MPI" --kill-on-bad-exit --cpus-per-task="$SLURM_CPUS_PER_TASK" "${command[@]}"
