"""The chains on which whole-protein prediction is judged, and how it is judged."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness import Argument, sheetgram, write_fasta

BINS = 10
WELL_FILLED = 300

Record = dict[str, Any]
MEASURES = [
    *("strand_mcc", "q3", "bridge_precision", "bridge_recall", "bridge_f1"),
    *("strand_pair_f1", "whole_topologies"),
]
# The embedded templates hold copies of many of these chains.
TEMPLATES: dict[str, list[Argument]] = {
    "below-90": ["--max-template-identity", 90],
    "none": ["--templates", "none"],
}


def read_records(path: Path) -> list[Record]:
    return [json.loads(line) for line in path.read_text().splitlines()]


def write_records(path: Path, records: Iterable[Record]) -> Path:
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def strand_residues(record: Record) -> set[int]:
    return {at for first, last in record["strands"] for at in range(first, last + 1)}


@dataclass
class ChainSet:
    """Sequences with their true sheets and their alignments."""

    name: str
    folder: Path
    alignments: Path

    @property
    def fasta(self) -> Path:
        return self.folder / "chains.fasta"

    @property
    def truth(self) -> Path:
        return self.folder / "truth.jsonl"

    def predict(self, name: str, *options: Argument) -> Path:
        path = self.folder / f"{name}.jsonl"
        sheetgram("predict", self.fasta, *options, "--format", "jsonl", "-o", path)
        return path

    def measures(self, found: Path) -> dict[str, float]:
        run = sheetgram("evaluate", found, "--truth", self.truth, "--format", "json")
        return dict(run.json()["total"])

    def trials(self, found: Path) -> dict[str, list[tuple[float, bool]]]:
        """Each reported probability, with whether the thing is true."""
        trials: dict[str, list[tuple[float, bool]]] = {"strand residues": [], "bridges": []}
        truths = {truth["id"]: truth for truth in read_records(self.truth)}
        for record in read_records(found):
            truth = truths[record["id"]]
            in_strands = strand_residues(truth)
            bridges = {(bridge["i"], bridge["j"]) for bridge in truth["bridges"]}
            trials["strand residues"] += [
                (p, at in in_strands) for at, p in enumerate(record["strand_probabilities"], 1)
            ]
            trials["bridges"] += [
                (bridge["probability"], (bridge["i"], bridge["j"]) in bridges)
                for bridge in record["bridges"]
            ]
        return trials


def chain_sets(data: Path, output: Path) -> list[ChainSet]:
    """The valid set, on which models are tuned, and the test set."""
    chains, betasheet = data / "pdbselect25", data / "betasheet"
    sources: dict[str, tuple[Path, list[Argument]]] = {
        "valid": (chains, [chains / "dssp", "--list", chains / "valid.txt"]),
        "BetaSheet916": (betasheet, [betasheet / "BetaSheet916.dat"]),
    }
    sets = []
    for name, (home, structures) in sources.items():
        own = ChainSet(name, output / name, home / "alignments")
        own.folder.mkdir(parents=True, exist_ok=True)
        sheetgram("annotate", *structures, "--format", "jsonl", "-o", own.truth)
        sheetgram("annotate", *structures, "--format", "fasta", "-o", own.fasta)
        sets.append(own)
    return sets


def cb513(data: Path, output: Path) -> ChainSet:
    """A test set that has only states, so it serves for Q3 alone."""
    own = ChainSet("CB513", output / "CB513", data / "secondary")
    own.folder.mkdir(parents=True, exist_ok=True)
    rows = [line.split() for line in (data / "secondary/cb513.tsv").read_text().splitlines()[1:]]
    write_fasta(own.fasta, {name: residues for name, residues, _ in rows})
    records = (
        {"id": name, "sequence": residues, "states": states, "strands": [], "bridges": []}
        for name, residues, states in rows
    )
    write_records(own.truth, records)
    return own


def bins(trials: Iterable[tuple[float, bool]]) -> list[tuple[int, float, float]]:
    """For each tenth that is well filled: its size, its mean probability and the share right."""
    tenths: list[list[tuple[float, bool]]] = [[] for _ in range(BINS)]
    for trial in trials:
        tenths[min(int(trial[0] * BINS), BINS - 1)].append(trial)
    return [
        (len(own), sum(p for p, _ in own) / len(own), sum(right for _, right in own) / len(own))
        for own in tenths
        if len(own) >= WELL_FILLED
    ]


def worst_gap(trials: Iterable[tuple[float, bool]]) -> str:
    gaps = [abs(promised - right) for _, promised, right in bins(trials)]
    return f"{max(gaps):.3f}" if gaps else "too few"
