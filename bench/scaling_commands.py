"""Times the commands that hand out many jobs, in strong and in weak scaling."""

import hashlib
from pathlib import Path

import workload
from harness import Argument, Report, sheetgram, write_fasta
from launching import Launcher
from matplotlib.figure import Figure

COMMANDS = ["predict", "search", "kernel", "annotate"]
# Under SimGrid. Rank 0 pays it for every report, and real networks take less.
PROBE_SECONDS = 5e-6


def job(command: str, data: Path | None, folder: Path, work: float) -> list[Argument]:
    """A unit of work takes one core some seconds."""

    def proteins(name: str, count: float) -> Path:
        return write_fasta(folder / f"{name}.fasta", workload.domains(data, round(count)))

    if command == "predict":
        return [command, proteins("many", 400 * work), "--format", "jsonl"]
    if command == "search":
        sheetgram("predict", proteins("few", 40), "-o", folder / "queries.jsonl")
        return [
            command,
            folder / "queries.jsonl",
            proteins("many", 30_000 * work),
            "--max-e-value",
            0.01,
        ]
    if command == "classify":
        return [command, "predict", proteins("many", 500 * work), "--format", "jsonl"]
    if command == "kernel":
        return [command, proteins("many", 6_000 * work**0.5), "-t", 4, "--format", "npy"]
    return [command, workload.structures(data, folder, round(500 * work)), "--format", "jsonl"]


def seconds(launcher: Launcher, workers: int, arguments: list[Argument]) -> tuple[float, bytes]:
    """The least time without the launcher's start, and the checksum of the output."""
    output = launcher.folder / "output"
    runs = launcher.runs(workers, [*arguments, "-v", "-o", output], PROBE_SECONDS)
    with output.open("rb") as file:
        checksum = hashlib.file_digest(file, "sha1").digest()
    output.unlink()
    return min(run.figure("seconds") for run in runs), checksum


def measure(
    data: Path | None,
    launcher: Launcher,
    report: Report,
    counts: list[int],
    commands: list[str],
    work: float,
) -> None:
    """The most workers get `work` each in both kinds of scaling."""
    figure, rows = Figure(figsize=(10, 4), layout="constrained"), []
    of_strong, of_weak = figure.subplots(1, 2)
    for command in commands:
        arguments = job(command, data, launcher.folder, work * counts[-1])
        strong, checksums = zip(
            *(seconds(launcher, count, arguments) for count in counts), strict=True
        )
        if len(set(checksums)) > 1:
            raise SystemExit(f"{command} gave other bytes on another number of workers")
        weak = [
            seconds(launcher, count, job(command, data, launcher.folder, work * count))[0]
            for count in counts[:-1]
        ] + [strong[-1]]
        speed_ups, efficiencies = (
            [strong[0] / own for own in strong],
            [weak[0] / own for own in weak],
        )
        of_strong.plot(counts, speed_ups, "-o", label=command)
        of_weak.plot(counts, efficiencies, "-o")
        rows += [
            [command, *row]
            for row in zip(counts, strong, speed_ups, weak, efficiencies, strict=True)
        ]
    header = ["command", "workers", "strong: seconds", "speed-up", "weak: seconds", "efficiency"]
    report.table(f"Many jobs ({launcher.on})", header, rows)
    of_strong.axline((1, 1), slope=1, color="0.7", linewidth=1, label="ideal")
    of_strong.set(
        xlabel=launcher.workers_name, ylabel="speed-up", title="(a) The same work", xticks=counts
    )
    of_weak.set(
        xlabel=launcher.workers_name,
        ylabel="efficiency",
        title="(b) Work in step with the workers",
        xticks=counts,
        ylim=(0, 1.1),
    )
    of_strong.legend()
    figure.savefig(launcher.folder / "commands.png", dpi=90)
    print(f"The plot is {launcher.folder / 'commands.png'}.\n")
