"""Times whole-protein prediction: beside reprof on one core, on long chains, and on a proteome."""

from pathlib import Path

import workload
from harness import (
    ROOT,
    Argument,
    Report,
    built,
    command_line,
    execute,
    read_fasta,
    sheetgram,
    write_fasta,
)

CHAINS = 30


def seconds(*command: Argument) -> float:
    return execute(*command).seconds


def beside_reprof(report: Report, data: Path, folder: Path) -> None:
    """reprof takes one chain a run, so both are timed that way, and sheetgram in one run too."""
    execute(ROOT / "scripts/setup", "reprof=reprof")
    rows = []
    for length in [60, 200, 500]:
        many = workload.proteins(data, folder, length, CHAINS)
        peer = alone = 0.0
        for name, residues in read_fasta(many).items():
            one = write_fasta(folder / "one.fasta", {name: residues})
            peer += seconds("reprof", "-i", one, "-o", folder / "one.reprof")
            alone += seconds(built(), "predict", one, "--threads", 1)
        together = seconds(built(), "predict", many, "--threads", 1)
        times = [1000 * total / CHAINS for total in (peer, alone, together)]
        rows.append([length, *times, peer / alone, peer / together])
    header = ["residues", "reprof, ms", "a run each, ms", "one run, ms", "ratio", "ratio, one run"]
    report.table("A chain on one core", header, rows)


def sizes(report: Report, data: Path, folder: Path, proteins: int) -> None:
    domains = list(read_fasta(data / "scop153/domains.fasta").values())
    joined = "".join(domains)
    inputs = {f"one chain of {length}": [joined[:length]] for length in (1_000, 5_000, 40_000)}
    for count in (proteins // 10, proteins):
        inputs[f"{count} domains"] = [domains[index % len(domains)] for index in range(count)]
    rows = []
    for name, sequences in inputs.items():
        path = write_fasta(folder / "sized.fasta", {f"p{at}": s for at, s in enumerate(sequences)})
        run = sheetgram("predict", path, "-v", "--format", "jsonl", "-o", "/dev/null")
        rows.append([name, run.figure("seconds"), run.figure("peak_bytes") / 1e6])
    report.table("Large inputs, on all cores", ["input", "seconds", "MB"], rows)


def sharing(report: Report, data: Path, folder: Path) -> None:
    many = workload.proteins(data, folder, 200, 400)
    command: list[Argument] = [built(), "predict", many, "-v", "-o", folder / "found", "--threads"]
    ways: dict[str, list[Argument]] = {
        "one thread": [*command, 1],
        "two threads": [*command, 2],
        "two ranks": ["mpirun", "-np", 2, *command, 1],
    }
    times = {name: execute(*way).figure("seconds") for name, way in ways.items()}
    rows = ([name, own, times["one thread"] / own] for name, own in times.items())
    report.table("400 chains of 200 residues", ["on", "seconds", "speed-up"], rows)


def main() -> None:
    parser = command_line(__doc__, "bench/prediction")
    parser.add_argument("--proteins", type=int, default=20_000, help="the size of the proteome")
    options = parser.parse_args()
    report = Report(options.output)
    beside_reprof(report, options.data, options.output)
    sharing(report, options.data, options.output)
    sizes(report, options.data, options.output, options.proteins)


if __name__ == "__main__":
    main()
