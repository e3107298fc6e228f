"""Times one sequence shared among ranks, by length and rank count, as in the paper's Figure 9."""

from dataclasses import dataclass
from pathlib import Path

import workload
from harness import Argument, Report
from launching import Launcher
from matplotlib.figure import Figure


@dataclass
class Timing:
    length: int
    workers: int
    blocks: str
    seconds: float
    bytes_sent: float
    bytes_per_rank: float


class Runner:
    """Runs the wavefront, and checks that any number of workers agree."""

    def __init__(self, data: Path | None, launcher: Launcher) -> None:
        self.data, self.launcher = data, launcher
        self.grammar = workload.fragment(data, launcher.folder / "fragment.json")
        self.answers: dict[int, str] = {}

    def time(self, length: int, workers: int, blocks: str) -> Timing:
        sequence = workload.proteins(self.data, self.launcher.folder, length)
        arguments: list[Argument] = ["predict", sequence, "--grammar", self.grammar, "-v"]
        arguments += ["--engine", "wavefront", "--split", "always", "--blocks", blocks]
        runs = self.launcher.runs(workers, arguments)
        if any(run.stdout != self.answers.setdefault(length, run.stdout) for run in runs):
            raise SystemExit(f"{workers} workers gave another parse of {length} residues")
        best = min(runs, key=lambda run: run.figure("seconds"))
        # Simulated ranks share one process, so only their mean is known.
        held = best.figure("peak_bytes") / (workers if self.launcher.on == "simulated" else 1)
        return Timing(
            length, workers, blocks, best.figure("seconds"), best.figure("bytes_sent"), held
        )


def plot(timings: list[Timing], alone: dict[int, float], workers_name: str, path: Path) -> None:
    figure = Figure(figsize=(13, 4), layout="constrained")
    time, by_length, by_workers = figure.subplots(1, 3)
    longest = max(alone)
    for blocks, style in (("sliding", "-o"), ("equal", "--x")):
        own = [timing for timing in timings if timing.blocks == blocks]
        for colour, workers in enumerate(sorted({timing.workers for timing in timings})):
            line = [timing for timing in own if timing.workers == workers]
            lengths = [timing.length for timing in line]
            label = str(workers) if blocks == "sliding" else None
            time.plot(lengths, [t.seconds for t in line], style, color=f"C{colour}", label=label)
            by_length.plot(
                lengths, [alone[t.length] / t.seconds for t in line], style, color=f"C{colour}"
            )
        line = [timing for timing in own if timing.length == longest]
        if line:
            speed_ups = [alone[longest] / timing.seconds for timing in line]
            by_workers.plot(
                [t.workers for t in line], speed_ups, style, color="k", label=f"{blocks} blocks"
            )
    by_workers.axline((1, 1), slope=1, color="0.7", linewidth=1, label="ideal")
    time.set(xlabel="residues", ylabel="seconds", yscale="log", title="(a) Time")
    by_length.set(xlabel="residues", ylabel="speed-up", title="(b) Speed-up by length")
    by_workers.set(
        xlabel=workers_name, ylabel="speed-up", title=f"(c) Speed-up at {longest} residues"
    )
    by_workers.set_xticks(counts := sorted({timing.workers for timing in timings}))
    by_workers.set_ylim(0, 1.1 * counts[-1])
    time.legend(title=workers_name)
    by_workers.legend()
    figure.savefig(path, dpi=90)


def measure(
    data: Path | None,
    launcher: Launcher,
    report: Report,
    counts: list[int],
    lengths: list[int],
    weak_from: int,
) -> None:
    runner = Runner(data, launcher)
    timings = [
        runner.time(length, workers, blocks)
        for length in lengths
        for workers in counts
        for blocks in (
            ["sliding"] if workers == 1 or launcher.on == "threads" else ["sliding", "equal"]
        )
    ]
    alone = {timing.length: timing.seconds for timing in timings if timing.workers == 1}
    report.table(
        f"Strong scaling ({launcher.on})",
        ["residues", "workers", "blocks", "seconds", "speed-up", "MB sent", "MB a rank"],
        (
            [
                t.length,
                t.workers,
                t.blocks,
                t.seconds,
                alone[t.length] / t.seconds,
                t.bytes_sent / 1e6,
                t.bytes_per_rank / 1e6,
            ]
            for t in timings
        ),
    )
    plot(timings, alone, launcher.workers_name, launcher.folder / "scaling.png")
    print(f"The plot is {launcher.folder / 'scaling.png'}.\n")

    # The table grows as the fourth power of the length.
    weak = [runner.time(round(weak_from * count**0.25), count, "sliding") for count in counts]
    rates = [workload.cells(timing.length) / timing.workers / timing.seconds for timing in weak]
    report.table(
        f"Weak scaling ({launcher.on})",
        ["residues", "workers", "seconds", "efficiency"],
        (
            [t.length, t.workers, t.seconds, rate / rates[0]]
            for t, rate in zip(weak, rates, strict=True)
        ),
    )
