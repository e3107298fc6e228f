#!/usr/bin/env bash
# Measures scaling on up to all the tasks of this job. From the root of the checkout:
#   sbatch --ntasks=32 slurm/scaling.sbatch [arguments of bench/scaling.py]
# Compute nodes are often offline, so first run `scripts/sheetgram --version` and
# `scripts/python --version` on the login node. `source slurm/site.sh` gives sbatch your partition.
#SBATCH --job-name=sheetgram-scaling
#SBATCH --cpus-per-task=1
#SBATCH --time=01:00:00
set -euo pipefail
# shellcheck source=slurm/site.sh
source slurm/site.sh

workers=()
for ((count = 1; count < SLURM_NTASKS; count *= 2)); do
    workers+=("$count")
done
workers+=("$SLURM_NTASKS")
SHEETGRAM_BUILD=${SHEETGRAM_BUILD:-target/release} scripts/python bench/scaling.py "$@" \
    --output "scaling-$SLURM_JOB_ID" --workers "${workers[@]}" \
    --launcher "srun --mpi=$SHEETGRAM_MPI --kill-on-bad-exit --ntasks"
