"""Reruns the experiments of Abe and Mamitsuka (1997), then MAX with a whole library."""

import gzip
import itertools
import json
import random
from collections.abc import Iterable
from pathlib import Path
from statistics import mean
from typing import Any

from harness import (
    Argument,
    Report,
    command_line,
    read_fasta,
    sheetgram,
    train_library,
    write_fasta,
)
from matplotlib.figure import Figure

# The three-stranded sheet that the toxins share, by DSSP.
TOXINS = {"1fasA": "22-27,34-39,48-53", "1cdtA": "20-26,32-39,49-54", "1nxbA": "24-31,34-41,52-55"}
# What `train library --sizes 4 --meander` finds in the paper's training proteins. 1z2u stands in
# for its 1aak, and among the tests 1jeg for its 1csk.
GROUPS = {
    "1z2uA": "24-29,32-41,52-58,69-72",
    "1apmE": "34-42,46-53,59-66,106-112",
    "1dlhB": "5-16,25-30,33-39,45-47",
    "1ppnA": "130-134,159-167,170-174,186-190",
}
# The paper's #located, #paired and residue accuracy for each test protein.
TESTS = {
    "1betA": (3, 2, 0.813),
    "1bsaA": (3, 2, 0.701),
    "1jegA": (4, 4, 0.807),
    "1tfiA": (4, 4, 0.760),
    "9rntA": (1, 0, 0.663),
}
PAPER_TOTAL = (15, 12, 0.741)
AS_IN_THE_PAPER = ["--clusters", "--loops", "uniform"]
CLOSE_IDENTITY = 0.4
TRIALS = 5


class Experiments:
    def __init__(self, data: Path, folder: Path) -> None:
        self.data, self.proteins, self.folder = data, data / "paper-proteins", folder
        self.report = Report(folder)

    def structure(self, chain: str) -> Path:
        return self.proteins / f"dssp/{chain[:4]}.dssp"

    def annotate(self, name: str, *sources: Argument) -> Path:
        """Writes name.fasta and name.jsonl, and returns the first."""
        for suffix in ("jsonl", "fasta"):
            sheetgram(
                "annotate", *sources, "--format", suffix, "-o", self.folder / f"{name}.{suffix}"
            )
        return self.folder / f"{name}.fasta"

    def chains(self, name: str, chains: Iterable[str]) -> Path:
        (self.folder / "list.txt").write_text("\n".join(chains))
        return self.annotate(name, self.proteins / "dssp", "--list", self.folder / "list.txt")

    def train(
        self, chain: str, strands: str, *options: Argument, rows: list[str] | None = None
    ) -> Path:
        """Trains on the chain's alignment, or on some of its rows."""
        alignment = self.proteins / f"alignments/{chain}.sto.gz"
        if rows is not None:
            alignment = write_fasta(
                self.folder / "rows.fasta", {f"r{n}": r for n, r in enumerate(rows)}
            )
        sheetgram(
            *("train", "fragment", "--structure", self.structure(chain), "--chain", chain[4]),
            *("--strands", strands, "--alignment", alignment, *options),
            *("-o", self.folder / f"{chain}.json"),
        )
        return self.folder / f"{chain}.json"

    def judge(self, sequences: Path, *grammars: Path) -> Any:
        found = self.folder / "found.jsonl"
        options = itertools.chain.from_iterable(("--grammar", str(path)) for path in grammars)
        sheetgram("predict", sequences, *options, "--format", "jsonl", "-o", found)
        truth = sequences.with_suffix(".jsonl")
        return sheetgram("evaluate", found, "--truth", truth, "--format", "json").json()

    def rows(self, chain: str) -> list[str]:
        """The rows of the chain's alignment, its own first."""
        rows: dict[str, str] = {}
        with gzip.open(self.proteins / f"alignments/{chain}.sto.gz", "rt") as lines:
            for name, columns in (line.split() for line in lines if line[0] not in "#/\n"):
                rows[name] = rows.get(name, "") + columns.upper().replace(".", "-")
        return list(rows.values())

    def toxins(self) -> None:
        """Sections 4.1 and 4.2."""
        sequences = read_fasta(self.proteins / "test.fasta")
        settings: dict[str, list[str]] = {
            "default": [],
            "as in the paper": AS_IN_THE_PAPER,
            "two copies": ["--copies", "2"],
            "no close relatives": [],
        }
        table: list[list[object]] = []
        totals = {name: [0, 0, 0] for name in settings}
        for trained, tested in itertools.permutations(TOXINS, 2):
            table.append([trained, tested])
            own, *homologs = self.rows(trained)
            distant = [
                own,
                *(row for row in homologs if identity(row, sequences[tested]) < CLOSE_IDENTITY),
            ]
            for name, options in settings.items():
                rows = distant if name == "no close relatives" else None
                grammar = self.train(trained, TOXINS[trained], *options, rows=rows)
                total = self.judge(self.chains("toxin", [tested]), grammar)["total"]
                bridges = len(json.loads((self.folder / "found.jsonl").read_text())["bridges"])
                counts = [
                    round(total["located"]),
                    round(total["bridge_precision"] * bridges),
                    bridges,
                ]
                totals[name] = [sum(pair) for pair in zip(totals[name], counts, strict=True)]
                table[-1].append("{}; {} of {}".format(*counts))
        table.append(["total", "", *("{}; {} of {}".format(*counts) for counts in totals.values())])
        title = "Toxins: strands located; bridges exactly right"
        self.report.table(title, ["trained on", "tested on", *settings], table)

    def tables_6_and_7(self) -> None:
        tests = self.chains("tests", TESTS)
        columns = []
        for options in (AS_IN_THE_PAPER, []):
            result = self.judge(tests, *(self.train(*group, *options) for group in GROUPS.items()))
            columns.append([*result["chains"], result["total"]])

        def measures(row: Any) -> str:
            return f"{row['located']:.3g}, {row['paired']:.3g}, {row['accuracy']:.1%}"

        self.report.table(
            "Tables 6 and 7: #located, #paired, residue accuracy",
            ["protein", "paper", "as in the paper", "default", "RAND", "no strand"],
            (
                [
                    row["id"],
                    "{}, {}, {:.1%}".format(*paper),
                    measures(faithful),
                    measures(row),
                    measures(row["rand"]),
                    f"{row['no_strand_accuracy']:.1%}",
                ]
                for paper, faithful, row in zip(
                    [*TESTS.values(), PAPER_TOTAL], *columns, strict=True
                )
            ),
        )

    def learning_curves(self) -> None:
        """Figure 13. The synthetic curve trains on samples of the fragment and tests on others."""
        chain, strands = next(iter(GROUPS.items()))
        tests, (own, *homologs) = self.chains("tests", TESTS), self.rows(chain)
        homologs = [row for row in homologs if 0.3 <= column_identity(own, row) <= 0.7]
        model = self.train(chain, strands, "--clusters").rename(self.folder / "model.json")
        for suffix in ("jsonl", "fasta"):
            sheetgram(
                "grammar",
                "sample",
                model,
                "-n",
                100,
                "--format",
                suffix,
                "-o",
                self.folder / f"drawn.{suffix}",
            )
        key = read_fasta(self.chains("key", [chain]))[chain]
        sizes, curves = [1, 2, 5, 10, 19, 50, 100, 200], []
        for size in sizes:
            real, synthetic = [], []
            for trial in range(TRIALS):
                chosen = random.Random(trial).sample(homologs, min(size, len(homologs)))
                real.append(
                    self.judge(tests, self.train(chain, strands, "--clusters", rows=[own, *chosen]))
                )
                drawn = sheetgram(
                    "grammar",
                    "sample",
                    model,
                    "-n",
                    size,
                    "--seed",
                    100 + trial,
                    "--format",
                    "jsonl",
                )
                rows = [key, *(laid_along(key, strands, record) for record in drawn.records())]
                grammar = self.train(chain, strands, "--clusters", "--identity", "0-100", rows=rows)
                synthetic.append(self.judge(self.folder / "drawn.fasta", grammar))
            measures = ("located_fraction", "paired_fraction")
            curves.append(
                [
                    mean(r["total"][name] for r in results)
                    for name in measures
                    for results in (real, synthetic)
                ]
            )
        header = [
            "homologs",
            "located, real",
            "located, synthetic",
            "paired, real",
            "paired, synthetic",
        ]
        self.report.table(
            "Learning curves",
            header,
            ([size, *row] for size, row in zip(sizes, curves, strict=True)),
        )
        figure = Figure(figsize=(9, 3.5), layout="constrained")
        for panel, axes in enumerate(figure.subplots(1, 2)):
            for column, label in enumerate(("real", "synthetic"), start=2 * panel):
                axes.plot(sizes, [row[column] for row in curves], "-o", label=label)
            title = ("(a) #located", "(b) #paired")[panel]
            axes.set(
                xscale="log",
                ylim=(0, 1.02),
                xlabel="homologs",
                ylabel="fraction of strands",
                title=title,
            )
            axes.legend()
        figure.savefig(self.folder / "learning-curves.png", dpi=90)

    def whole_library(self) -> None:
        chains = self.data / "pdbselect25"
        valid = self.annotate("valid", chains / "dssp", "--list", chains / "valid.txt")
        names = ["located_fraction", "paired_fraction", "accuracy", "strand_mcc", "bridge_f1"]
        rows = []
        for name, options in (("clustering", ["--clusters"]), ("smoothing (default)", [])):
            result = self.judge(
                valid, train_library(self.data, self.folder / "library.sgl", *options)
            )
            total, (low, high) = result["total"], result["interval"]
            rows.append([name, *(f"{total[n]:.3f} ({low[n]:.3f} to {high[n]:.3f})" for n in names)])
        rows.append(["RAND", *(f"{total['rand'][name]:.3f}" for name in names)])
        rows.append(["no strand", "", "", f"{total['no_strand_accuracy']:.3f}", "0", "0"])
        self.report.table(
            "The whole library on the valid set, with 95% intervals", ["", *names], rows
        )

        hits = sheetgram(
            "predict", valid, "--grammar", self.folder / "library.sgl", "--format", "jsonl"
        ).records()
        self.report.table(
            f"Best hits on {len(hits)} valid chains",
            ["E-value", "promised", "found"],
            (
                [
                    f"≤ {most}",
                    round(most * len(hits)),
                    sum(hit.get("e_value", 2) <= most for hit in hits),
                ]
                for most in (1, 0.1, 0.01)
            ),
        )


def column_identity(one: str, other: str) -> float:
    pairs = [(a, b) for a, b in zip(one, other, strict=True) if "-" not in (a, b)]
    return sum(a == b for a, b in pairs) / max(len(pairs), 1)


def identity(row: str, sequence: str) -> float:
    """Matches less inner gaps in their best alignment, over the length of the shorter."""
    residues, previous, best = row.replace("-", ""), [0] * (len(sequence) + 1), 0
    for letter in residues:
        current = [0]
        for index, other in enumerate(sequence):
            paired = previous[index] + (letter == other)
            current.append(max(paired, previous[index + 1] - 1, current[-1] - 1))
        previous, best = current, max(best, current[-1])
    return max(best, *previous) / min(len(residues), len(sequence))


def laid_along(key: str, strands: str, record: Any) -> str:
    """A sample's strands at the places of the key's, with gaps elsewhere."""
    row = ["-"] * len(key)
    for own, (first, last) in zip(strands.split(","), record["strands"], strict=True):
        start = int(own.partition("-")[0]) - 1
        row[start : start + last - first + 1] = record["sequence"][first - 1 : last]
    return "".join(row)


def main() -> None:
    arguments = command_line(__doc__, "paper-experiments").parse_args()
    experiments = Experiments(arguments.data, arguments.output)
    experiments.toxins()
    experiments.tables_6_and_7()
    experiments.learning_curves()
    experiments.whole_library()


if __name__ == "__main__":
    main()
