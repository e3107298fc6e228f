"""How often a predicted barrel or Greek key is real, and how many real ones are predicted."""

from chain_sets import TEMPLATES, Record, chain_sets, read_records
from harness import Report, command_line


def has(record: Record, motif: str) -> bool:
    return any(name.startswith(motif) for name in record["motifs"])


def barrels(record: Record) -> set[str]:
    return {name for name in record["motifs"] if name.startswith("barrel")}


def cell(pairs: list[tuple[Record, Record]], motif: str) -> str:
    found, true = (sum(has(pair[side], motif) for pair in pairs) for side in (0, 1))
    right = sum(has(own, motif) and has(truth, motif) for own, truth in pairs)
    return f"{right / max(found, 1):.2f} of {found} / {right / max(true, 1):.2f} of {true}"


def main() -> None:
    parser = command_line(__doc__, "experiments/motifs")
    parser.add_argument("--models", nargs="+", default=["builtin", "esm2-35m"])
    options, rows = parser.parse_args(), []
    for chains in chain_sets(options.data, options.output):
        for model in options.models:
            for name, templates in TEMPLATES.items():
                found = read_records(chains.predict("found", "--model", model, *templates))
                pairs = list(zip(found, read_records(chains.truth), strict=True))
                counted = sum(bool(barrels(own) & barrels(truth)) for own, truth in pairs)
                cells = [cell(pairs, "barrel"), counted, cell(pairs, "greek-key")]
                rows.append([chains.name, model, name, *cells])
    header = ["set", "model", "templates", "barrels", "with the right count", "Greek keys"]
    Report(options.output).table("Precision / recall, by chain", header, rows)


if __name__ == "__main__":
    main()
