"""Times one sequence shared among ranks, by length and rank count, as in the paper's Figure 9."""

import os
import shlex
from dataclasses import dataclass
from pathlib import Path

import workload
from harness import ROOT, Argument, Report, Run, built, command_line, execute
from matplotlib.figure import Figure


@dataclass
class Timing:
    length: int
    workers: int
    blocks: str
    seconds: float
    bytes_sent: float
    bytes_a_rank: float


class Runner:
    """Runs the wavefront on real ranks, simulated ranks or threads, and checks that all agree."""

    def __init__(
        self, data: Path | None, folder: Path, on: str, launcher: str, repeats: int
    ) -> None:
        self.data, self.folder, self.on = data, folder, on
        self.launcher, self.repeats = launcher, repeats
        self.grammar = workload.fragment(data, folder / "fragment.json")
        self.answers: dict[int, str] = {}
        if on == "simulated":
            execute(ROOT / "bench/simgrid/build")

    def run(self, workers: int, arguments: list[Argument]) -> Run:
        if self.on == "threads":
            return execute(built(), *arguments, "--threads", workers)
        arguments = [*arguments, "--threads", 1]
        if self.on == "ranks":
            return execute(*shlex.split(self.launcher), workers, built(), *arguments)
        hosts = self.folder / "hosts"
        hosts.write_text("".join(f"n{host}\n" for host in range(workers)))
        return execute(
            *("smpirun", "-np", workers, "-hostfile", hosts, "--cfg=smpi/host-speed:1Gf"),
            # By default SimGrid charges 100 µs and more for each poll of a request.
            "--cfg=smpi/test:1e-7",
            "--cfg=smpi/grow-injected-times:no",
            *("-platform", ROOT / "bench/simgrid/cluster.xml", ROOT / "target/simgrid/simulated"),
            environment={"PMI_RANK": "0", "SHEETGRAM_ARGUMENTS": "\n".join(map(str, arguments))},
        )

    def time(self, length: int, workers: int, blocks: str) -> Timing:
        sequence = workload.proteins(self.data, self.folder, length)
        arguments: list[Argument] = ["predict", sequence, "--grammar", self.grammar, "-v"]
        arguments += ["--engine", "wavefront", "--split", "always", "--blocks", blocks]
        runs = [self.run(workers, arguments) for _ in range(self.repeats)]
        if any(run.stdout != self.answers.setdefault(length, run.stdout) for run in runs):
            raise SystemExit(f"{workers} workers gave another parse of {length} residues")
        best = min(runs, key=lambda run: run.figure("seconds"))
        # Simulated ranks share one process, so only their mean is known.
        held = best.figure("peak_bytes") / (workers if self.on == "simulated" else 1)
        return Timing(
            length, workers, blocks, best.figure("seconds"), best.figure("bytes_sent"), held
        )


def plot(timings: list[Timing], alone: dict[int, float], on: str, path: Path) -> None:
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
    workers_name = {"simulated": "simulated ranks"}.get(on, on)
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


def main() -> None:
    parser = command_line(__doc__, "bench/scaling", needs_data=False)
    parser.add_argument("--on", choices=["ranks", "simulated", "threads"], default="ranks")
    parser.add_argument("--workers", type=int, nargs="+", help="default: powers of 2 that fit")
    parser.add_argument("--lengths", type=int, nargs="+", default=[70, 140, 300, 450, 600])
    parser.add_argument("--weak-from", type=int, default=250, help="the length on one worker")
    parser.add_argument("--launcher", default="mpirun -np", help="the rank count follows it")
    parser.add_argument("--repeats", type=int, default=3, help="the best of these is reported")
    options = parser.parse_args()
    most = 32 if options.on == "simulated" else len(os.sched_getaffinity(0))
    counts = sorted({1, *(options.workers or (2**power for power in range(most.bit_length())))})
    report = Report(options.output)
    runner = Runner(options.data, options.output, options.on, options.launcher, options.repeats)

    timings = [
        runner.time(length, workers, blocks)
        for length in options.lengths
        for workers in counts
        for blocks in (
            ["sliding"] if workers == 1 or options.on == "threads" else ["sliding", "equal"]
        )
    ]
    alone = {timing.length: timing.seconds for timing in timings if timing.workers == 1}
    report.table(
        f"Strong scaling ({options.on})",
        ["residues", "workers", "blocks", "seconds", "speed-up", "MB sent", "MB a rank"],
        (
            [
                t.length,
                t.workers,
                t.blocks,
                t.seconds,
                alone[t.length] / t.seconds,
                t.bytes_sent / 1e6,
                t.bytes_a_rank / 1e6,
            ]
            for t in timings
        ),
    )
    plot(timings, alone, options.on, options.output / "scaling.png")
    print(f"The plot is {options.output / 'scaling.png'}.\n")

    # The table grows as the fourth power of the length.
    weak = [
        runner.time(round(options.weak_from * count**0.25), count, "sliding") for count in counts
    ]
    rates = [workload.cells(timing.length) / timing.workers / timing.seconds for timing in weak]
    report.table(
        f"Weak scaling ({options.on})",
        ["residues", "workers", "seconds", "efficiency"],
        (
            [t.length, t.workers, t.seconds, rate / rates[0]]
            for t, rate in zip(weak, rates, strict=True)
        ),
    )


if __name__ == "__main__":
    main()
