"""Measures whole-protein prediction: each source of evidence, each part, and reprof beside it."""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

from chain_sets import MEASURES, TEMPLATES, ChainSet, bins, chain_sets, read_records, worst_gap
from harness import (
    ROOT,
    Argument,
    Report,
    command_line,
    execute,
    probe,
    read_fasta,
    write_fasta,
)


def run_reprof(chains: ChainSet) -> tuple[Path, Path]:
    """reprof's strands as records, and its probabilities as a folder of .ss2 files."""
    execute(ROOT / "scripts/setup", "reprof=reprof")
    folder = chains.folder / "reprof"
    folder.mkdir(exist_ok=True)

    def record(name: str, residues: str) -> str:
        result = folder / f"{name}.reprof"
        if not result.exists():
            fasta = write_fasta(folder / f"{name}.fasta", {name: residues})
            execute("reprof", "-i", fasta, "-o", result)
        rows = [line.split() for line in result.read_text().splitlines() if line[:1].isdigit()]
        ss2 = (
            f"{number} {letter} {state} {int(coil) / 100} {int(helix) / 100} {int(strand) / 100}\n"
            for number, letter, state, _, helix, strand, coil, *_ in rows
        )
        (folder / f"{name}.ss2").write_text("".join(ss2))
        strands = [[at, at] for at, row in enumerate(rows, 1) if row[2] == "E"]
        return json.dumps({"id": name, "sequence": residues, "strands": strands, "bridges": []})

    sequences, path = read_fasta(chains.fasta), chains.folder / "reprof.jsonl"
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        path.write_text("\n".join(pool.map(record, sequences, sequences.values())))
    return path, folder


def sources(report: Report, chains: ChainSet, contacts: Path | None) -> None:
    reprof, ss2 = run_reprof(chains)
    mixes: dict[str, list[Argument]] = {
        "sequence alone": [],
        "reprof as ss2": ["--strands", ss2],
        "alignments": ["--alignments", chains.alignments],
        "true strands": ["--strands", chains.truth],
        "true strands and alignments": [
            *("--strands", chains.truth),
            *("--alignments", chains.alignments),
        ],
    }
    if contacts and (contacts / chains.name).is_dir():
        mixes["contacts"] = ["--contacts", contacts / chains.name]
    rows = [["reprof", f"{chains.measures(reprof)['strand_mcc']:.3f}"]]
    for (mix, options), (templates, limit) in product(mixes.items(), TEMPLATES.items()):
        name = f"{mix}, templates {templates}"
        found = chains.predict(name, *options, *limit)
        measures, trials = chains.measures(found), chains.trials(found)
        figures = [f"{measures[measure]:.3f}" for measure in MEASURES]
        rows.append([name, *figures, *map(worst_gap, trials.values())])
    header = ["evidence", *MEASURES, "worst gap, residues", "worst gap, bridges"]
    report.table(f"{chains.name}: sources", header, rows)


def trust(report: Report, chains: ChainSet) -> None:
    """From the sequence alone."""
    found = chains.folder / "sequence alone, templates below-90.jsonl"
    for kind, trials in chains.trials(found).items():
        report.table(f"{chains.name}: {kind}", ["number", "promised", "right"], bins(trials))
    rows = []
    for (templates, limit), threshold in product(TEMPLATES.items(), [0.1, 0.3, 0.5, 0.7, 0.9]):
        found = chains.predict("threshold", "--min-probability", threshold, *limit)
        measures = chains.measures(found)
        rows.append([templates, threshold, *(measures[measure] for measure in MEASURES)])
    header = ["templates", "--min-probability", *MEASURES]
    report.table(f"{chains.name}: thresholds", header, rows)


def without_strands(report: Report, chains: ChainSet) -> None:
    truths = read_records(chains.truth)
    rows = []
    for name in ["sequence alone", "alignments"]:
        records = read_records(chains.folder / f"{name}, templates below-90.jsonl")
        both = zip(records, truths, strict=True)
        empty = [not found["sheets"] for found, truth in both if not truth["strands"]]
        rows.append([name, len(empty), sum(empty)])
    report.table(f"{chains.name}: chains with no strand", ["evidence", "chains", "no sheet"], rows)


def parts(report: Report, chains: ChainSet, *more: Argument) -> None:
    given: list[Argument] = ["--strands", chains.truth, "--alignments", chains.alignments]
    alone, told = (
        probe("ablation", chains.truth, *more, *options).json() for options in ([], given)
    )
    header = ["bridge F1 at the best threshold", "sequence alone", "true strands and alignments"]
    report.table(
        f"{chains.name}: parts", header, ([name, alone[name], told[name]] for name in alone)
    )


def main() -> None:
    parser = command_line(__doc__, "model-experiments")
    parser.add_argument("--contacts", type=Path, help="a folder of maps for each set of chains")
    options = parser.parse_args()
    report = Report(options.output)
    valid, test = chain_sets(options.data, options.output)
    for chains in (valid, test):
        sources(report, chains, options.contacts)
        trust(report, chains)
    without_strands(report, valid)
    parts(report, valid, "--meanders")
    parts(report, test)


if __name__ == "__main__":
    main()
