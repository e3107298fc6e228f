#!/usr/bin/env bash
# Measures scaling on up to all the tasks of this job. From the root of the checkout:
#   sbatch --ntasks=32 slurm/scaling.sbatch DATA_FOLDER [options of bench/scaling.py]
# Compute nodes are often offline, so first run `scripts/sheetgram --version` and
# `scripts/python --version` on the login node. With MPICH, set SHEETGRAM_MPI=pmi2.
#SBATCH --job-name=sheetgram-scaling
#SBATCH --cpus-per-task=1
#SBATCH --time=01:00:00
set -euo pipefail
data=${1:?name the data folder}
shift

workers=()
for ((count = 1; count < SLURM_NTASKS; count *= 2)); do
    workers+=("$count")
done
SHEETGRAM_BUILD=${SHEETGRAM_BUILD:-target/release} scripts/python bench/scaling.py "$data" \
    --output "scaling-$SLURM_JOB_ID" --workers "${workers[@]}" "$SLURM_NTASKS" \
    --launcher "srun --mpi=${SHEETGRAM_MPI:-pmix} --kill-on-bad-exit --ntasks" "$@"
