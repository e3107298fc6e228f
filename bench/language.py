"""Times `predict` with each language model beside the bare forward pass of transformers."""

import os
import sys
from pathlib import Path

import workload
from harness import ROOT, Report, command_line, execute, sheetgram

# Smaller models get more chains, so that each run lasts some seconds.
CHAINS = {"esm2-8m": 40, "esm2-35m": 16, "esm2-150m": 6, "esm2-650m": 2}


def main() -> None:
    parser = command_line(__doc__, "bench/language")
    parser.add_argument("--python", type=Path, default=sys.executable, help="one that has torch")
    options = parser.parse_args()
    report, threads, rows = Report(options.output), len(os.sched_getaffinity(0)), []
    for model, chains in CHAINS.items():
        sheetgram("download", model)
        for length, count in [(200, chains), (1_000, max(1, chains // 10))]:
            fasta = workload.proteins(options.data, options.output, length, count)
            peer = execute(
                *(options.python, ROOT / "bench/language_peer.py", model, fasta),
                *("--threads", threads),
                environment={"PYTHONPATH": str(ROOT / "scripts")},
            ).figure("seconds")
            alone = ["--model", model, "--templates", "none"]
            run = sheetgram("predict", fasta, *alone, "--threads", threads, "-v")
            own = run.seconds
            megabytes = run.figure("peak_bytes") / 1e6
            rows.append([model, length, peer / count, own / count, own / peer, megabytes])
    header = ["model", "residues", "transformers, s", "predict, s", "share of the time", "MB"]
    report.table(f"A chain on {threads} cores", header, rows)


if __name__ == "__main__":
    main()
