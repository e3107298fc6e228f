"""What `search` finds beside HMMER, whether its E-values hold, and how right its sheets are."""

import gzip
import json
import random
from collections import defaultdict
from pathlib import Path

from harness import ROOT, Argument, Report, command_line, execute, sheetgram, write_fasta
from scop40 import Rankings, Scop40, alignments, hmmer, search

THRESHOLDS = [0.01, 0.1, 1, 10]
AT_THRESHOLDS = [f"E ≤ {most}" for most in THRESHOLDS]
FRAGMENTS = 200
# By default HMMER's filters end its rankings near E = 0.1.
LOOSER = ["--F2", "0.02", "--F3", "0.002"]


def embedded(sequences: Path, model: str) -> Path:
    path = sequences.with_suffix(f".{model}.sge")
    if not path.exists():
        sheetgram("embed", sequences, "--model", model, "-o", path)
    return path


def relatives(
    report: Report, scop: Scop40, group: str, swissprot: Path | None, models: list[str]
) -> None:
    names = scop.queries()[group]
    queries = scop.write(names, scop.path.with_name(f"{group}.fasta"))
    methods = {"phmmer": hmmer("phmmer", queries, scop.path), "search": search(queries, scop.path)}
    methods["phmmer, looser filters"] = hmmer("phmmer", queries, scop.path, *LOOSER)
    if swissprot:
        a3m, profiles = alignments(queries, swissprot, scop.path.parent)
        methods["hmmsearch"] = hmmer("hmmsearch", profiles, scop.path)
        methods["hmmsearch, looser filters"] = hmmer("hmmsearch", profiles, scop.path, *LOOSER)
        methods["search --alignments"] = search(queries, scop.path, "--alignments", a3m)
    for model in models:
        methods[f"search --model {model}"] = search(queries, embedded(scop.path, model))
    rows = (
        [
            method,
            scop.found(names, found),
            *(scop.false_hits(names, found, most) for most in THRESHOLDS),
        ]
        for method, found in methods.items()
    )
    report.table(
        f"{group}: found, and false hits per query", ["method", "found", *AT_THRESHOLDS], rows
    )


def per_query(rankings: list[dict[str, float]]) -> list[float]:
    return [
        sum(e <= most for hits in rankings for e in hits.values()) / len(rankings)
        for most in THRESHOLDS
    ]


def biased(report: Report, folder: Path, scop: Scop40, models: list[str]) -> None:
    """Unrelated made-up proteins: shuffled domains, each with a stretch rich in a few residues."""
    chance = random.Random(1)

    def protein(kinds: str) -> str:
        residues = chance.choice(list(scop.sequences.values()))[:200]
        rich = [chance.choice(kinds if chance.random() < 0.6 else residues) for _ in range(80)]
        return "".join(chance.sample(residues, len(residues)) + rich)

    kinds = ["Q", "QN", "EK", "P", "GS", "C", "CG", "LIVF", "ST", "RS", "A", "VIT", "H", "DE", "GY"]
    queries, targets = (
        write_fasta(
            folder / f"biased-{count}.fasta",
            {f"s{n}": protein(kinds[n % len(kinds)]) for n in range(count)},
        )
        for count in (60, 1500)
    )
    methods: dict[str, Rankings] = {
        "phmmer": hmmer("phmmer", queries, targets),
        "search": search(queries, targets),
    }
    methods |= {
        f"search --model {model}": search(queries, embedded(targets, model)) for model in models
    }
    rows = [
        [method, *per_query([found[f"s{n}"] for n in range(60)])]
        for method, found in methods.items()
    ]
    found = search(folder / "fragments", targets)
    rows.append(
        ["fragments", *per_query([found[path.stem] for path in (folder / "fragments").iterdir()])]
    )
    report.table(
        "Simulated biased proteins: false hits per query", ["method", *AT_THRESHOLDS], rows
    )


def fragments(report: Report, data: Path, folder: Path, scop: Scop40) -> None:
    """A fragment's chain is taken to have the folds of all its sure hits."""
    chains, grammars = data / "pdbselect25", folder / "fragments"
    listed: list[Argument] = ["--list", chains / "valid.txt"]
    homologs: list[Argument] = ["--alignments", chains / "alignments"]
    sheetgram("annotate", chains / "dssp", *listed, "-o", folder / "valid.jsonl")
    kin = search(folder / "valid.jsonl", scop.path, *homologs, "--max-e-value", "1e-3")
    library = folder / "valid.sgl"
    sheetgram(
        "train", "library", *listed, "--structures", chains / "dssp", *homologs, "-o", library
    )
    by_chain = defaultdict(list)
    for fragment in sheetgram("grammar", "show", library, "--format", "json").json()["fragments"]:
        by_chain[fragment["name"].split("-")[0]].append(fragment["name"])
    chosen = {
        random.Random(chain).choice(names): chain for chain, names in by_chain.items() if kin[chain]
    }
    chosen = dict(list(chosen.items())[:FRAGMENTS])
    grammars.mkdir(exist_ok=True)
    for name in chosen:
        sheetgram("grammar", "show", library, "--name", name, "-o", grammars / f"{name}.json")
    found = search(grammars, scop.path)
    unrelated = [
        {
            target: e
            for target, e in found[name].items()
            if all(scop.is_unrelated(target, known) for known in kin[chain])
        }
        for name, chain in chosen.items()
    ]
    report.table(
        "Fragments: false hits per query",
        ["fragments", *AT_THRESHOLDS],
        [[len(chosen), *per_query(unrelated)]],
    )


def carried_sheets(report: Report, data: Path, folder: Path, models: list[str]) -> None:
    """The valid chains search CATH's domains. Bridges are judged within each hit's range."""
    with gzip.open(data / "cath/domains.jsonl.gz", "rt") as file:
        domains = {record["id"]: record for record in map(json.loads, file)}
    every = write_fasta(
        folder / "cath.fasta", {name: record["sequence"] for name, record in domains.items()}
    )
    some = write_fasta(
        folder / "cath-part.fasta", {name: domains[name]["sequence"] for name in list(domains)[::8]}
    )
    methods: dict[str, list[Argument]] = {
        "sequence": [every],
        "alignments": [every, "--alignments", data / "pdbselect25/alignments"],
    }
    methods |= {f"{model}, on an eighth": [embedded(some, model)] for model in models}
    rows = []
    for method, arguments in methods.items():
        run = sheetgram(
            "search",
            folder / "valid.jsonl",
            *arguments,
            "--max-e-value",
            "0.01",
            "--format",
            "jsonl",
        )
        for low, high in [(0, 20), (20, 40), (40, 90)]:
            hits = [hit for hit in run.records() if low <= hit["alignment"]["identity"] < high]
            carried = actual = right = 0
            for hit in hits:
                first, last = hit["range"]
                ours, theirs = (
                    {(bridge["i"], bridge["j"]) for bridge in record["bridges"]}
                    for record in (hit, domains[hit["id"]])
                )
                theirs = {(i, j) for i, j in theirs if first <= i and j <= last}
                carried, actual, right = (
                    carried + len(ours),
                    actual + len(theirs),
                    right + len(ours & theirs),
                )
            rows.append([method, f"{low}-{high}%", len(hits), 2 * right / max(carried + actual, 1)])
    report.table("Sheets that hits carry over", ["method", "identity", "hits", "bridge F1"], rows)


def main() -> None:
    parser = command_line(__doc__, "search-experiments")
    parser.add_argument("--swissprot", type=Path, help="a FASTA file in which to find homologs")
    parser.add_argument("--models", nargs="*", default=["esm2-8m", "esm2-35m"])
    parser.add_argument("--queries", nargs="*", default=["test", "any"], help="or tune, any-tune")
    options = parser.parse_args()
    execute(ROOT / "scripts/setup", "phmmer=hmmer", "mmseqs=mmseqs2")
    report = Report(options.output)
    scop = Scop40.unpacked(options.data, options.output)
    for group in options.queries:
        relatives(report, scop, group, options.swissprot, options.models)
    fragments(report, options.data, options.output, scop)
    biased(report, options.output, scop, options.models)
    carried_sheets(report, options.data, options.output, options.models)


if __name__ == "__main__":
    main()
