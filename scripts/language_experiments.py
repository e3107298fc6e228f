"""Measures the accuracy of prediction with each language model, from the sequence alone."""

from chain_sets import MEASURES, chain_sets, worst_gap
from harness import Report, command_line

MODELS = ["esm2-8m", "esm2-35m", "esm2-150m", "esm2-650m"]


def main() -> None:
    parser = command_line(__doc__, "language-experiments")
    parser.add_argument("--models", nargs="+", choices=MODELS, default=MODELS)
    parser.add_argument("--sets", nargs="+", default=["valid", "BetaSheet916"])
    parser.add_argument("--precision", choices=["bytes", "full"], default="bytes")
    options = parser.parse_args()
    report = Report(options.output)
    header = ["model", *MEASURES, "worst gap, residues", "worst gap, bridges"]
    for chains in chain_sets(options.data, options.output):
        for model in options.models if chains.name in options.sets else []:
            name = f"{model}-{options.precision}"
            found = chains.predict(name, "--model", model, "--precision", options.precision)
            measures, trials = chains.measures(found), chains.trials(found)
            figures = [f"{measures[measure]:.3f}" for measure in MEASURES]
            report.table(chains.name, header, [[name, *figures, *map(worst_gap, trials.values())]])


if __name__ == "__main__":
    main()
