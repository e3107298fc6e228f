"""SCOP40 as a test of searches: its queries, and what counts as found or false."""

import gzip
import random
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from harness import Argument, Sequences, execute, read_fasta, sheetgram, write_fasta

# Folds within one of these groups may well be related, so hits between them count as neither.
KINDRED = [
    {f"c.{fold}" for fold in (2, 3, 4, 5, 27, 28, 30, 31, 66)},
    {f"b.{fold}" for fold in range(66, 71)},
]

# For each query, each target's best E-value, in the order of the ranking.
Rankings = dict[str, dict[str, float]]


@dataclass
class Scop40:
    path: Path
    sequences: Sequences
    families: dict[str, str]

    @staticmethod
    def unpacked(data: Path, folder: Path) -> "Scop40":
        path = folder / "scop40.fasta"
        path.write_bytes(gzip.decompress((data / "scop40/domains.fasta.gz").read_bytes()))
        titles = (line[1:].split() for line in path.read_text().splitlines() if line[0] == ">")
        return Scop40(path, read_fasta(path), {title[0]: title[1] for title in titles})

    def superfamily(self, name: str) -> str:
        return self.families[name].rsplit(".", 1)[0]

    def fold(self, name: str) -> str:
        return self.families[name].rsplit(".", 2)[0]

    def is_unrelated(self, one: str, other: str) -> bool:
        folds = {self.fold(one), self.fold(other)}
        return len(folds) == 2 and not any(folds <= group for group in KINDRED)

    def queries(self) -> dict[str, list[str]]:
        """Domains of classes b, c and d with four relatives or more; and domains of any kind."""
        sizes = Counter(map(self.superfamily, self.families))
        fitting = [
            n for n in self.families if self.fold(n)[0] in "bcd" and sizes[self.superfamily(n)] >= 5
        ]
        random.Random(1).shuffle(fitting)
        others = random.Random(2).sample(sorted(set(self.families) - set(fitting[:500])), 400)
        return {
            "test": fitting[:200],
            "tune": fitting[200:500],
            "any": others[:200],
            "any-tune": others[200:],
        }

    def write(self, names: Iterable[str], path: Path) -> Path:
        return write_fasta(path, {name: self.sequences[name] for name in names})

    def found(self, queries: list[str], rankings: Rankings) -> float:
        """The mean share of a superfamily that ranks above the first hit from another fold."""
        sizes, total = Counter(map(self.superfamily, self.families)), 0.0
        for query in queries:
            for target in rankings[query]:
                if self.fold(target) != self.fold(query):
                    break
                is_relative = target != query and self.superfamily(target) == self.superfamily(
                    query
                )
                total += is_relative / max(sizes[self.superfamily(query)] - 1, 1)
        return total / len(queries)

    def false_hits(self, queries: list[str], rankings: Rankings, most: float) -> float:
        """Unrelated targets with at most some E-value, per query."""
        hits = ((query, *hit) for query in queries for hit in rankings[query].items())
        return sum(
            e <= most and self.is_unrelated(query, target) for query, target, e in hits
        ) / len(queries)


def search(*arguments: Argument) -> Rankings:
    rankings: Rankings = defaultdict(dict)
    for hit in sheetgram("search", *arguments, "--format", "jsonl").records():
        rankings[hit["query"]].setdefault(hit["id"], hit["e_value"])
    return rankings


def hmmer(program: str, queries: Path, database: Path, *filters: str) -> Rankings:
    options = [*filters, "-o", "/dev/null", "--tblout", "/dev/stdout"]
    rankings: Rankings = defaultdict(dict)
    for row in map(str.split, execute(program, *options, queries, database).stdout.splitlines()):
        if row and not row[0].startswith("#"):
            rankings[row[2]][row[0]] = float(row[4])
    return rankings


def alignments(queries: Path, swissprot: Path, folder: Path) -> tuple[Path, Path]:
    """A folder with each query's homologs by MMseqs2, and a file of HMMER's profiles."""
    a3m, profiles = folder / "a3m", queries.with_suffix(".hmm")
    names = list(read_fasta(queries))
    if not all((a3m / f"{name}.a3m").exists() for name in names):
        a3m.mkdir(exist_ok=True)
        query, target, result, rows = (folder / f"{queries.stem}-{part}" for part in "qtrm")
        execute("mmseqs", "createdb", queries, query)
        execute("mmseqs", "createdb", swissprot, target)
        execute(
            "mmseqs",
            "search",
            query,
            target,
            result,
            folder / "mmseqs",
            "-s",
            "6",
            "-e",
            "0.001",
            "-a",
        )
        filtered = ["--msa-format-mode", "6", "--filter-msa", "1", "--diff", "150"]
        execute("mmseqs", "result2msa", query, target, result, rows, *filtered)
        for entry in filter(None, rows.read_text().split("\0")):
            (a3m / f"{entry[1:].split()[0]}.a3m").write_text(entry)
    if not profiles.exists():
        build = ["hmmbuild", "--amino", "--informat", "a2m", "-o", "/dev/null"]
        built = (execute(*build, "-n", name, "/dev/stdout", a3m / f"{name}.a3m") for name in names)
        profiles.write_text("".join(run.stdout for run in built))
    return a3m, profiles
