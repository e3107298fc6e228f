"""Measures each model on each set of chains, with and without templates, and on shuffled chains."""

import random
from pathlib import Path

from chain_sets import (
    MEASURES,
    TEMPLATES,
    ChainSet,
    cb513,
    chain_sets,
    read_records,
    worst_gap,
    write_records,
)
from harness import Argument, Report, command_line, read_fasta, sheetgram, write_fasta

MODELS = ["builtin", "esm2-8m", "esm2-35m", "esm2-150m", "esm2-650m"]
SETS = ["valid", "shuffled", "BetaSheet916", "CB513"]
# A chain has a template, in the everyday sense, if one has at most this E-value.
CLEAR_E_VALUE = 0.01


def row(name: str, chains: ChainSet, found: Path) -> list[object]:
    measures, trials = chains.measures(found), chains.trials(found)
    figures = [f"{measures[measure]:.3f}" for measure in MEASURES]
    return [name, len(read_records(found)), *figures, *map(worst_gap, trials.values())]


def rows(name: str, chains: ChainSet, found: Path) -> list[list[object]]:
    """All chains, and then those of each kind that has some but not all of them."""
    records, all_rows = read_records(found), [row(name, chains, found)]
    best = [min((own["e_value"] for own in record["templates"]), default=9) for record in records]
    for kind, is_in in [
        ("a clear template", [e_value <= CLEAR_E_VALUE for e_value in best]),
        ("no clear template", [e_value > CLEAR_E_VALUE for e_value in best]),
        ("no template", [not record["templates"] for record in records]),
    ]:
        chosen = [record for record, wanted in zip(records, is_in, strict=True) if wanted]
        if 0 < len(chosen) < len(records):
            part = write_records(chains.folder / "part.jsonl", chosen)
            all_rows.append(row(f"with {kind}", chains, part))
    return all_rows


def shuffled(valid: ChainSet) -> Path:
    """Not the shuffles on which the models were calibrated."""
    generator = random.Random(1)
    sequences = read_fasta(valid.fasta).items()
    shuffles = {name: "".join(generator.sample(own, len(own))) for name, own in sequences}
    return write_fasta(valid.folder / "shuffled.fasta", shuffles)


def main() -> None:
    parser = command_line(__doc__, "accuracy")
    parser.add_argument("--models", nargs="+", choices=MODELS, default=MODELS)
    parser.add_argument("--sets", nargs="+", choices=SETS, default=SETS)
    parser.add_argument("--templates", nargs="+", choices=TEMPLATES, default=TEMPLATES)
    parser.add_argument("--precision", choices=["bytes", "full"], default="bytes")
    options = parser.parse_args()
    report = Report(options.output)
    header = ["templates", "chains", *MEASURES, "worst gap, residues", "worst gap, bridges"]
    sets, states = chain_sets(options.data, options.output), cb513(options.data, options.output)
    for model in options.models:
        chosen: list[Argument] = ["--model", model, "--precision", options.precision]
        for chains in (chains for chains in sets if chains.name in options.sets):
            table = []
            for name in options.templates:
                found = chains.predict(f"{model}-{name}", *chosen, *TEMPLATES[name])
                table += rows(name, chains, found)
            report.table(f"{model} on {chains.name}", header, table)
        for name in options.templates if states.name in options.sets else []:
            found = states.predict(f"{model}-{name}", *chosen, *TEMPLATES[name])
            q3 = [[name, states.measures(found)["q3"]]]
            report.table(f"{model} on {states.name}", ["templates", "q3"], q3)
        if "shuffled" in options.sets:
            run = sheetgram("predict", shuffled(sets[0]), *chosen, "--format", "jsonl")
            with_sheet = [bool(record["sheets"]) for record in run.records()]
            counts = [[len(with_sheet), sum(with_sheet)]]
            report.table(f"{model} on shuffled chains", ["chains", "with a sheet"], counts)


if __name__ == "__main__":
    main()
