"""Measures the default classifier on held-out domains of SCOP40, against phmmer's best hit."""

import random
import resource
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import Any

from harness import Argument, Report, command_line, sheetgram, write_fasta
from scop40 import Scop40, hmmer

MODELS: dict[str, list[Argument]] = {"none": [], "esm2-35m": ["--model", "esm2-35m"]}
LINKER = "GSSGSSG"


@dataclass
class Experiment:
    scop: Scop40
    folder: Path
    report: Report
    models: list[str]
    seed: int

    def labelled(self, names: list[str], file: str) -> Path:
        titled = {f"{name} {self.scop.families[name]}": self.scop.sequences[name] for name in names}
        return write_fasta(self.folder / file, titled)

    def train(self, names: list[str], *options: Argument) -> Path:
        path = self.folder / "trained.sgc"
        sheetgram("classify", "train", self.labelled(names, "known.fasta"), *options, "-o", path)
        return path

    def predict(self, classifier: Path, queries: Path) -> list[Any]:
        options: list[Argument] = ["--classifier", classifier, "--format", "jsonl"]
        return sheetgram("classify", "predict", queries, *options).records()

    def best_hits(self, queries: Path) -> dict[str, str]:
        rankings = hmmer("phmmer", queries, self.folder / "known.fasta", "--cpu", "0", "--noali")
        return {query: next(iter(hits)) for query, hits in rankings.items()}


def processor_seconds() -> float:
    """Of all commands that have ended."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def superfamilies(job: Experiment) -> None:
    """A tenth of the domains are held out, and so are some whole families and superfamilies."""
    scop, names, generator = job.scop, list(job.scop.families), random.Random(job.seed)
    generator.shuffle(names)
    all_families = sorted(set(scop.families.values()))
    all_superfamilies = sorted(set(map(scop.superfamily, names)))
    gone = set(generator.sample(all_families, len(all_families) // 12))
    gone |= set(generator.sample(all_superfamilies, len(all_superfamilies) // 25))
    ordinary = {name for name in names[: len(names) // 10] if scop.families[name] not in gone}
    held_out = [n for n in names if n in ordinary or {scop.families[n], scop.superfamily(n)} & gone]
    known = sorted(set(names) - set(held_out))
    families, classes = {scop.families[n] for n in known}, set(map(scop.superfamily, known))
    placeable = [name for name in held_out if scop.superfamily(name) in classes]
    kinds = {
        "ordinary": [name for name in placeable if name in ordinary],
        "remote": [name for name in placeable if scop.families[name] not in families],
    }
    queries = scop.write(held_out, job.folder / "queries.fasta")

    def shares(firsts: dict[str, str]) -> list[float]:
        return [mean(firsts.get(n) == scop.superfamily(n) for n in kind) for kind in kinds.values()]

    rows: list[list[object]] = []
    for model in job.models:
        classifier = job.train(known, "--max-machines", 0, *MODELS[model])
        before, records = processor_seconds(), job.predict(classifier, queries)
        firsts = {record["id"]: record["ranking"][0] for record in records}
        row = [model, *shares({name: first["class"] for name, first in firsts.items()})]
        for least in (0.5, 0.9):
            calls = [n for n, first in firsts.items() if first["probability"] >= least]
            right = mean(firsts[name]["class"] == scop.superfamily(name) for name in calls)
            row.append(f"{right:.3f} of {len(calls)}")
        rows.append([*row, processor_seconds() - before])
        fusions(job, model, classifier, kinds["ordinary"])
    before, hits = processor_seconds(), job.best_hits(queries)
    firsts = {name: scop.superfamily(hit) for name, hit in hits.items()}
    rows.append(["phmmer", *shares(firsts), "", "", processor_seconds() - before])
    header = [f"first is right, {len(own)} {kind}" for kind, own in kinds.items()]
    strangers = len(held_out) - len(placeable)
    job.report.table(
        f"Superfamilies: {len(known)} known, {len(held_out)} queries, {strangers} of no class",
        ["model", *header, "right at 0.5", "right at 0.9", "processor seconds"],
        rows,
    )


def fusions(job: Experiment, model: str, classifier: Path, names: list[str]) -> None:
    """Simulated proteins of two domains. One is found if a range of its class is mostly it."""
    pairs = list(zip(names[:200], names[200:400], strict=True))
    joined = {
        str(at): LINKER.join(job.scop.sequences[n] for n in pair) for at, pair in enumerate(pairs)
    }
    records = job.predict(classifier, write_fasta(job.folder / "fusions.fasta", joined))
    found, reported = 0, sum(len(record["domains"]) for record in records)
    for pair, record in zip(pairs, records, strict=True):
        for name in pair:
            start = joined[record["id"]].index(job.scop.sequences[name])
            true = set(range(start + 1, start + len(job.scop.sequences[name]) + 1))
            own = [one for one in record["domains"] if one["class"] == job.scop.superfamily(name)]
            ranges = [set(range(one["range"][0], one["range"][1] + 1)) for one in own]
            found += any(len(true & one) >= 0.7 * len(true | one) for one in ranges)
    row = [[found / (2 * len(pairs)), found / reported]]
    job.report.table(f"Fusions, model {model}", ["domains found", "reported are right"], row)


def folds(job: Experiment) -> None:
    scop, names = job.scop, list(job.scop.families)
    random.Random(job.seed).shuffle(names)
    size = job.train(names, "--level", "fold").stat().st_size / 1e6
    held_out, queries = names[:1000], scop.write(names[:1000], job.folder / "queries.fasta")
    records = job.predict(job.train(names[1000:5000], "--level", "fold"), queries)
    firsts = {record["id"]: record["ranking"][0]["class"] for record in records}
    hits = {name: scop.fold(hit) for name, hit in job.best_hits(queries).items()}
    rows = [[*(mean(own.get(n) == scop.fold(n) for n in held_out) for own in (firsts, hits)), size]]
    job.report.table(
        "Folds, from 4,000", ["first is right", "phmmer", "MB for all of SCOP40"], rows
    )


def five_classes(job: Experiment) -> None:
    """Four draws of five superfamilies, each trained on two thirds of its members."""
    scop, rows = job.scop, []
    sizes = Counter(map(scop.superfamily, scop.families))
    large = sorted(name for name, size in sizes.items() if size >= 20)
    for model in job.models:
        generator, placed, invented = random.Random(job.seed), [], []
        for _ in range(4):
            chosen = generator.sample(large, 5)
            members = [name for name in scop.families if scop.superfamily(name) in chosen]
            generator.shuffle(members)
            examples = {scop.fold(name): name for name in members}.values()
            others = [n for n in scop.families if all(scop.is_unrelated(n, m) for m in examples)]
            new = members[::3] + generator.sample(others, 500)
            classifier = job.train([name for name in members if name not in new], *MODELS[model])
            for record in job.predict(classifier, scop.write(new, job.folder / "queries.fasta")):
                if record["id"] in members:
                    placed.append(record["class"] == scop.superfamily(record["id"]))
                else:
                    invented.append(record["class"] is not None)
        rows.append([model, mean(placed), f"{sum(invented)} of {len(invented)}"])
    job.report.table("Five classes", ["model", "members placed", "strangers with a class"], rows)


def main() -> None:
    experiments = {work.__name__: work for work in (superfamilies, folds, five_classes)}
    parser = command_line(__doc__, "classifier-experiments")
    parser.add_argument("--models", nargs="+", choices=MODELS, default=list(MODELS))
    parser.add_argument("--only", nargs="+", choices=experiments, default=list(experiments))
    parser.add_argument("--seed", type=int, default=18, help="chooses what is held out")
    options = parser.parse_args()
    report, scop = Report(options.output), Scop40.unpacked(options.data, options.output)
    for name in options.only:
        experiments[name](Experiment(scop, options.output, report, options.models, options.seed))


if __name__ == "__main__":
    main()
