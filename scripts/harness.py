"""What the experiments and benchmarks share: running the program, and writing tables."""

import argparse
import functools
import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent

Argument = str | int | float | Path
Sequences = dict[str, str]


@dataclass
class Run:
    """A finished process."""

    stdout: str
    stderr: str
    seconds: float

    def figure(self, name: str) -> float:
        """The first figure that it printed as name=value."""
        found = re.search(rf"\b{name}=(\S+)", self.stderr + self.stdout)
        if found is None:
            sys.exit(f"no {name} in:\n{self.stderr}")
        return float(found[1])

    def json(self) -> Any:
        return json.loads(self.stdout)

    def records(self) -> list[Any]:
        return [json.loads(line) for line in self.stdout.splitlines()]


def execute(*command: Argument, environment: dict[str, str] | None = None) -> Run:
    """Runs a command, and stops the script if it fails."""
    words = [str(word) for word in command]
    variables = os.environ | (environment or {})
    started = time.perf_counter()
    result = subprocess.run(words, capture_output=True, text=True, env=variables, check=False)
    if result.returncode != 0:
        sys.exit(f"{' '.join(words)}\n{result.stderr}")
    return Run(result.stdout, result.stderr, time.perf_counter() - started)


@functools.cache
def built(example: str | None = None) -> Path:
    """The program, or one of its Cargo examples. SHEETGRAM_BUILD names a folder that has them."""
    if "SHEETGRAM_BUILD" not in os.environ:
        target = ["--example", example] if example else []
        execute(ROOT / "scripts/setup")
        execute("cargo", "build", "--release", "--manifest-path", ROOT / "Cargo.toml", *target)
    folder = Path(os.environ.get("SHEETGRAM_BUILD", ROOT / "target/release")).resolve()
    return folder / "examples" / example if example else folder / "sheetgram"


def probe(name: str, *arguments: Argument) -> Run:
    """Runs a file of bench/probes, and keeps only the line that it prints."""
    execute(ROOT / "scripts/setup")
    # Cargo runs it in another folder.
    words = [str(word.resolve() if isinstance(word, Path) else word) for word in arguments]
    cargo = ["cargo", "test", "--release", "--lib", "--manifest-path", str(ROOT / "Cargo.toml")]
    chosen = [f"probes::{name}", "--", "--ignored", "--nocapture", "--quiet"]
    run = execute(*cargo, *chosen, environment={"PROBE_ARGUMENTS": "\n".join(words)})
    line = next(line for line in run.stdout.splitlines() if "{" in line or "=" in line)
    return Run(line, "", run.seconds)


def sheetgram(*arguments: Argument) -> Run:
    return execute(built(), *arguments)


def command_line(
    description: str | None, name: str, needs_data: bool = True
) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "data", type=Path, nargs=None if needs_data else "?", help="the data folder"
    )
    parser.add_argument("-o", "--output", type=Path, default=ROOT / "target" / name)
    return parser


def read_fasta(path: Path) -> Sequences:
    entries = (entry.partition("\n") for entry in ("\n" + path.read_text()).split("\n>")[1:])
    return {title.split()[0]: "".join(body.split()).upper() for title, _, body in entries}


def write_fasta(path: Path, sequences: Sequences) -> Path:
    path.write_text("".join(f">{name}\n{residues}\n" for name, residues in sequences.items()))
    return path


def labelled_domains(scop: Path, folder: Path) -> Path:
    """The domains of a SCOP benchmark that its table lists, in the table's order."""
    domains = read_fasta(scop / "domains.fasta")
    names = (row.split()[0] for row in (scop / "membership.txt").read_text().splitlines()[1:])
    return write_fasta(folder / "labelled.fasta", {name: domains[name] for name in names})


class Report:
    """Tables in Markdown, printed as they come and kept in a file."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.path = folder / "results.md"
        self.path.write_text("")

    def table(self, title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        lines = [header, ["---"] * len(header), *rows]
        text = "".join(f"| {' | '.join(map(cell, line))} |\n" for line in lines)
        print(f"## {title}\n\n{text}", flush=True)
        with self.path.open("a") as file:
            file.write(f"## {title}\n\n{text}\n")


def cell(value: object) -> str:
    """Floats get three significant digits."""
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"
    return str(value)


def train_library(data: Path, path: Path, *options: Argument) -> Path:
    """The library of all training chains."""
    chains = data / "pdbselect25"
    sources: list[Argument] = ["--list", chains / "train.txt", "--structures", chains / "dssp"]
    sheetgram(
        "train", "library", *sources, "--alignments", chains / "alignments", *options, "-o", path
    )
    return path
