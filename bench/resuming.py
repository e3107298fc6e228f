"""Measures what resumable output costs, what a kill loses, and how memory grows."""

import signal
import subprocess
import time
from pathlib import Path

import workload
from harness import Argument, Report, built, command_line, execute, write_fasta
from scaling_commands import job


def costs(arguments: list[Argument], folder: Path) -> list[object]:
    """Standard output keeps no journal."""
    output = folder / "output"
    plain = ["sh", "-c", f'"$@" >{output}', "sh", built(), *arguments]
    kept: list[Argument] = [built(), *arguments, "-o", output]
    pairs = [(execute(*plain).seconds, execute(*kept).seconds) for _ in range(3)]
    without, whole = map(min, zip(*pairs, strict=True))
    expected = output.read_bytes()
    output.unlink()
    with subprocess.Popen([str(word) for word in kept], stderr=subprocess.DEVNULL) as process:
        time.sleep(0.7 * whole)
        process.send_signal(signal.SIGKILL)
    rest = execute(*kept).seconds
    if output.read_bytes() != expected:
        raise SystemExit(f"{arguments[0]} gave other bytes after a kill")
    return [whole, f"{whole / without - 1:+.1%}", f"{rest / whole:.0%}"]


def megabytes(data: Path | None, folder: Path, count: int) -> float:
    short = {name: residues[:40] for name, residues in workload.domains(data, count).items()}
    command: list[Argument] = [
        "predict",
        write_fasta(folder / "short.fasta", short),
        "--templates",
        "none",
    ]
    return execute(built(), *command, "-v", "-o", folder / "output").figure("peak_bytes") / 1e6


def main() -> None:
    options = command_line(__doc__, "bench/resuming", needs_data=False).parse_args()
    report, data, folder = Report(options.output), options.data, options.output
    rows = [
        [command, *costs(job(command, data, folder, work), folder)]
        for command, work in [("predict", 2), ("search", 20), ("classify", 4), ("annotate", 20)]
    ]
    report.table("Resuming", ["command", "seconds", "cost", "after a kill at 70%"], rows)
    peaks = [[count, megabytes(data, folder, count)] for count in (20_000, 200_000)]
    report.table("Memory of predict", ["sequences of 40 residues", "MB"], peaks)


if __name__ == "__main__":
    main()
