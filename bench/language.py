"""Times `predict` with each language model beside the fastest bare forward pass of transformers."""

import sys
from pathlib import Path

import workload
from harness import ROOT, Argument, Report, command_line, execute, sheetgram

# Smaller models get more chains, so that each run lasts some seconds.
CHAINS = {"esm2-8m": 60, "esm2-35m": 30, "esm2-150m": 10, "esm2-650m": 4}
MODES = ["float", "bfloat16", "int8"]
# They keep each of PyTorch's libraries from any later instruction.
ONLY_AVX2 = {
    "ATEN_CPU_CAPABILITY": "avx2",
    "FBGEMM_ENABLE_INSTRUCTIONS": "AVX2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "ONEDNN_MAX_CPU_ISA": "AVX2",
}


def main() -> None:
    parser = command_line(__doc__, "bench/language")
    parser.add_argument("--python", type=Path, default=sys.executable, help="one that has torch")
    parser.add_argument("--models", nargs="+", choices=CHAINS, default=list(CHAINS))
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--avx2", action="store_true", help="hold both to AVX2, without VNNI")
    options = parser.parse_args()
    report, rows = Report(options.output), []
    environment = {"PYTHONPATH": str(ROOT / "scripts")} | (ONLY_AVX2 if options.avx2 else {})
    threads: list[Argument] = ["--threads", options.threads]
    for model in options.models:
        sheetgram("download", model)
        for length, count in [(200, CHAINS[model]), (1_000, max(1, CHAINS[model] // 10))]:
            fasta = workload.proteins(options.data, options.output, length, count)
            script = ROOT / "bench/language_peer.py"
            peer = execute(options.python, script, model, fasta, *threads, environment=environment)
            peers = [peer.figure(mode) / count for mode in MODES]
            vectors = ["--vectors", "avx2"] if options.avx2 else []
            run = sheetgram("predict", fasta, "--model", model, *threads, *vectors, "-v")
            own, megabytes = run.figure("seconds") / count, run.figure("peak_bytes") / 1e6
            rows.append([model, length, *peers, own, min(peers) / own, megabytes])
    header = ["model", "residues", *MODES, "predict", "ratio to the fastest", "MB"]
    report.table("Seconds for each chain, without loading", header, rows)


if __name__ == "__main__":
    main()
