"""Times the engines on one core, each against its baseline in the same run."""

import resource
import time
from pathlib import Path

import workload
from harness import (
    Argument,
    Report,
    Run,
    built,
    command_line,
    execute,
    probe,
    sheetgram,
    train_library,
)

REFERENCE_LENGTH = 110


def predict(sequences: Path, grammar: Path, *options: Argument) -> Run:
    return sheetgram("predict", sequences, "--grammar", grammar, "--threads", 1, "-v", *options)


def seconds(sequences: Path, grammar: Path, *options: Argument, repeats: int = 5) -> float:
    return min(predict(sequences, grammar, *options).figure("seconds") for _ in range(repeats))


def reference_seconds(sequences: Path, grammar: Path) -> float:
    """User time, so that touching the table's pages is not held against the reference."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
    predict(sequences, grammar, "--engine", "reference")
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before


def wavefront(report: Report, data: Path, folder: Path) -> None:
    short, long = (workload.proteins(data, folder, length) for length in (REFERENCE_LENGTH, 200))
    widest = predict(short, workload.fragment(data, folder / "plain.json")).stderr
    sets = [name for name in ("avx512", "avx2") if f"vectors={name}" in widest]
    sets += ["avx2"] * (sets == ["avx512"]) + ["sse4.2"] * bool(sets)
    inserts = workload.fragment(
        data, folder / "inserts.json", "--loops", "trained", "--inserts", 0.01
    )
    rows = []
    for name, grammar in (("plain", folder / "plain.json"), ("trained loops, inserts", inserts)):
        baseline = min(reference_seconds(short, grammar) for _ in range(3))
        baseline *= 1e9 / workload.cells(REFERENCE_LENGTH)
        for vectors in sets or ["native"]:
            taken = seconds(long, grammar, "--engine", "wavefront", "--vectors", vectors)
            taken *= 1e9 / workload.cells(200)
            rows.append([name, vectors, baseline, taken, baseline / taken])
    header = ["grammar", "vectors", "reference, ns a cell", "wavefront, ns a cell", "ratio"]
    report.table("Wavefront at 200 residues", header, rows)


def limits(report: Report, data: Path, folder: Path) -> None:
    machine, rows = execute(built("machine-rates")), []
    for length in (200, 450):
        job = (
            workload.proteins(data, folder, length),
            folder / "plain.json",
            "--engine",
            "wavefront",
        )
        effort, taken = predict(*job, "-v"), seconds(*job, repeats=2)
        moved, operations = (
            effort.figure(name) / taken for name in ("slice_bytes", "vector_operations")
        )
        rates = (moved, machine.figure("bytes"), operations, machine.figure("operations"))
        rows.append([length, *(rate / 1e9 for rate in rates)])
    header = ["residues", "GB/s", "memory copy, GB/s", "vector operations/ns", "in registers"]
    report.table("Wavefront against the machine's limits", header, rows)


def search(report: Report, data: Path, folder: Path) -> None:
    grammar, twenty = folder / "plain.json", workload.proteins(data, folder, 300, 20)
    one = workload.proteins(data, folder, 300)
    table = seconds(one, grammar, "--engine", "wavefront", repeats=3)
    searched = seconds(twenty, grammar, "--engine", "search") / 20
    summed = seconds(one, grammar, "--probabilities", repeats=1)
    start = time.perf_counter()
    library = train_library(data, folder / "library.sgl", "--threads", 2)
    trained = time.perf_counter()
    predict(twenty, library)
    scanned = time.perf_counter() - trained
    rows: list[list[object]] = [
        ["wavefront, one protein", table, 1.0],
        ["search, mean of 20 proteins", searched, table / searched],
        ["posteriors, one protein", summed, table / summed],
        ["whole library on 20 proteins, with loading", scanned, table / scanned],
        ["training that library, two threads", trained - start, ""],
    ]
    report.table("300 residues", ["job", "seconds", "wavefront's time over this"], rows)


def many(report: Report, data: Path, folder: Path) -> None:
    rows = []
    for grammar in ("plain.json", "library.sgl"):
        for count in (1_000, 10_000):
            run = predict(workload.proteins(data, folder, 100, count), folder / grammar)
            rows.append([grammar, count, run.figure("seconds"), run.figure("peak_bytes") / 1e6])
    report.table("Many proteins of 100 residues", ["grammar", "proteins", "seconds", "MB"], rows)


def training(report: Report, data: Path, _: Path) -> None:
    family = (
        data / "paper-proteins" / name for name in ("dssp/1z2u.dssp", "alignments/1z2uA.sto.gz")
    )
    run = probe("training_speed", *family)
    chart, dense = run.figure("chart"), run.figure("dense")
    row = [int(run.figure("sequences")), dense, chart, dense / chart]
    header = ["sequences", "dense loops, s", "reachable cells, s", "ratio"]
    report.table("One step of inside-outside on a bracketed family", header, [row])


def main() -> None:
    parts = {part.__name__: part for part in (wavefront, limits, search, many, training)}
    parser = command_line(__doc__, "bench/parsing")
    parser.add_argument(
        "--skip", nargs="*", default=[], choices=["limits", "search", "many", "training"]
    )
    arguments = parser.parse_args()
    report = Report(arguments.output)
    for name, part in parts.items():
        if name not in arguments.skip:
            part(report, arguments.data, arguments.output)


if __name__ == "__main__":
    main()
