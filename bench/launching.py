"""Runs the program on a number of real ranks, simulated ranks or threads."""

import shlex
from pathlib import Path

from harness import ROOT, Argument, Run, built, execute


class Launcher:
    def __init__(self, folder: Path, on: str, command: str, repeats: int) -> None:
        self.folder, self.on, self.command, self.repeats = folder, on, command, repeats
        self.workers_name = {"simulated": "simulated ranks"}.get(on, on)
        if on == "simulated":
            execute(ROOT / "bench/simgrid/build")

    def runs(
        self, workers: int, arguments: list[Argument], probe_seconds: float = 1e-4
    ) -> list[Run]:
        """`probe_seconds` is what a simulated rank pays each time that it looks for a message."""
        return [self.run(workers, arguments, probe_seconds) for _ in range(self.repeats)]

    def run(self, workers: int, arguments: list[Argument], probe_seconds: float) -> Run:
        if self.on == "threads":
            return execute(built(), *arguments, "--threads", workers)
        arguments = [*arguments, "--threads", 1]
        if self.on == "ranks":
            return execute(*shlex.split(self.command), workers, built(), *arguments)
        hosts = self.folder / "hosts"
        hosts.write_text("".join(f"n{host}\n" for host in range(workers)))
        return execute(
            *("smpirun", "-np", workers, "-hostfile", hosts, "--cfg=smpi/host-speed:1Gf"),
            # By default SimGrid charges 100 µs and more for each poll of a request.
            "--cfg=smpi/test:1e-7",
            f"--cfg=smpi/iprobe:{probe_seconds}",
            "--cfg=smpi/grow-injected-times:no",
            *("-platform", ROOT / "bench/simgrid/cluster.xml", ROOT / "target/simgrid/simulated"),
            environment={"PMI_RANK": "0", "SHEETGRAM_ARGUMENTS": "\n".join(map(str, arguments))},
        )
