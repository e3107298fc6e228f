#!/usr/bin/env bash
# What is particular to your cluster. Every script in this folder reads it.
# To keep your settings out of the checkout, put them in a file that SHEETGRAM_SITE names.

# sbatch reads these. Remove the # of those that you need.
# export SBATCH_PARTITION=compute
# export SBATCH_ACCOUNT=my-project
export SBATCH_TIMELIMIT=${SBATCH_TIMELIMIT:-02:00:00}

# What the program was built with.
# module load openmpi

# The program, if it is neither built in this checkout nor on the PATH.
# export SHEETGRAM=$HOME/bin/sheetgram

# pmix for Open MPI, and pmi2 for MPICH.
export SHEETGRAM_MPI=${SHEETGRAM_MPI:-pmix}

# The job arrays of slurm/job and slurm/sweep: their tasks, the ranks of a task, and the cores of a rank.
export SWEEP_TASKS=${SWEEP_TASKS:-16}
export SWEEP_RANKS=${SWEEP_RANKS:-1}
export SWEEP_CPUS=${SWEEP_CPUS:-1}

# shellcheck source=/dev/null
[[ -z ${SHEETGRAM_SITE:-} ]] || source "$SHEETGRAM_SITE"
