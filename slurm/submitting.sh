#!/usr/bin/env bash
# What slurm/job and slurm/sweep share. It finds the program, and submits jobs one behind another.
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
if [[ ${1:--} == -* || " $* " == *" --help "* || " $* " == *" -h "* ]]; then
    sed -n '2,4s/^# //p' "$0" >&2
    exit 2
fi

# shellcheck source=slurm/site.sh
source "$here/site.sh"
if [[ -z ${SHEETGRAM:-} && -x $here/../target/release/sheetgram ]]; then
    SHEETGRAM=$here/../target/release/sheetgram
fi
program=$(command -v "${SHEETGRAM:-sheetgram}") || {
    echo "No program ${SHEETGRAM:-sheetgram}: build it, or set SHEETGRAM in slurm/site.sh." >&2
    exit 1
}
program=$(realpath "$program")
command -v sbatch >/dev/null || {
    echo "This machine has no sbatch: run this on a login node of a SLURM cluster." >&2
    exit 1
}

jobs=()
# Work that is half submitted would never be merged.
trap '((${#jobs[@]} == 0)) || scancel "${jobs[@]}"' EXIT

# Usage: submit LOG_FOLDER STEP RANKS ARGUMENTS_OF_SHEETGRAM...
# Every step but the merge is an array. Each runs however the one before ended, so that the merge
# can name what is missing.
submit() {
    local logs=$1 step=$2 options=(--ntasks="$3") shares=0 log=%j id
    shift 3
    if [[ $step != merge ]]; then
        shares=$SWEEP_TASKS log=%A-%a
        options+=(--array="1-$shares")
    fi
    ((${#jobs[@]} == 0)) || options+=(--dependency="afterany:${jobs[${#jobs[@]} - 1]}")
    mkdir -p "$logs"
    id=$(sbatch --parsable --export=ALL --job-name="sheetgram-$step" --output="${logs//%/%%}/$step-$log.log" \
        --cpus-per-task="$SWEEP_CPUS" "${options[@]}" "$here/task.sbatch" "$shares" "$program" "$@")
    jobs+=("${id%%;*}")
    if [[ $step == merge ]]; then
        trap - EXIT
        echo "Submitted. $logs/merge-${id%%;*}.log will have the result." >&2
        echo "${jobs[@]}"
    fi
}
