"""Reruns Tables 1 and 2 of Kuksa, Huang and Pavlovic, with their figures, and adds the default."""

from pathlib import Path
from typing import Any

from harness import Argument, Report, command_line, execute, labelled_domains, sheetgram
from matplotlib.figure import Figure

METHODS: dict[str, list[Argument]] = {
    "(5,1)-mismatch": ["--mismatch"],
    "(1,5) double": ["-t", 2, "-d", 5],
    "(1,3) triple": ["-t", 3, "-d", 3],
    "default": [],
}
# The paper's ROC and ROC50. The methods that are not above are only quoted.
SUPERVISED = {
    "(5,1)-mismatch": "0.875 / 0.417",
    "(1,5) double": "0.890 / 0.463",
    "(1,3) triple": "0.915 / 0.512",
    "SVM-pairwise": "0.893 / 0.434",
    "Fisher": "0.773 / 0.250",
}
SEMI_SUPERVISED = {
    "(5,1)-mismatch": "0.909 / 0.675",
    "(1,5) double": "0.913 / 0.628",
    "(1,3) triple": "0.921 / 0.727",
    "(5,7.5)-profile": "0.919 / 0.607",
}


def benchmark(folder: Path, *options: Argument) -> Any:
    files: list[Argument] = [folder / "domains.fasta", "--membership", folder / "membership.txt"]
    return sheetgram("classify", "benchmark", *files, *options, "--format", "json").json()


def neighbours(
    queries: Path, unlabelled: Path, hits: Path, psi_blast: bool = False
) -> list[Argument]:
    """Searches once for all methods, as `--unlabelled` would. An earlier table is reused."""
    scratch = hits.with_suffix(".scratch")
    if psi_blast and not hits.exists():
        execute("makeblastdb", "-in", unlabelled, "-dbtype", "prot", "-out", scratch / "db")
        search: list[Argument] = [
            "-num_iterations",
            3,
            "-evalue",
            0.05,
            "-inclusion_ethresh",
            0.005,
        ]
        found = execute("psiblast", "-query", queries, "-db", scratch / "db", *search, "-outfmt", 6)
        hits.write_text(found.stdout)
    elif not hits.exists():
        execute(
            "mmseqs",
            "easy-search",
            queries,
            unlabelled,
            hits,
            scratch,
            "--num-iterations",
            3,
            "-s",
            7.5,
            "-e",
            0.05,
        )
    return ["--unlabelled", unlabelled, "--hits", hits]


def table(
    report: Report, title: str, paper: dict[str, str], columns: dict[str, dict[str, Any]]
) -> None:
    def measured(results: dict[str, Any], method: str) -> str:
        if method not in results:
            return "not run" if method in METHODS else "quoted only"
        return "{mean_roc:.3f} / {mean_roc50:.3f}".format(**results[method])

    rows = (
        [
            method,
            paper.get(method, ""),
            *(measured(results, method) for results in columns.values()),
        ]
        for method in {**METHODS, **paper}
    )
    report.table(f"{title}: mean ROC / ROC50", ["method", "paper", *columns], rows)


def main() -> None:
    parser = command_line(__doc__, "kernel-experiments")
    parser.add_argument("--swissprot", type=Path, help="a FASTA file of unlabelled proteins")
    parser.add_argument("--psi-blast", action="store_true", help="search the 7,329 with it too")
    arguments = parser.parse_args()
    report, scop, folder = Report(arguments.output), arguments.data / "scop159", arguments.output

    def run(data: Path, *options: Argument, methods: int = len(METHODS)) -> dict[str, Any]:
        chosen = list(METHODS.items())[-methods:]
        return {name: benchmark(data, *flags, *options) for name, flags in chosen}

    supervised = {"SCOP 1.59": run(scop), "SCOP 1.53": run(arguments.data / "scop153")}
    table(report, "Supervised", SUPERVISED, supervised)
    queries, domains = labelled_domains(scop, folder), scop / "domains.fasta"
    semi = {
        "7,329 domains, MMseqs2": run(scop, *neighbours(queries, domains, folder / "mmseqs.tsv"))
    }
    if arguments.psi_blast:
        semi["7,329 domains, PSI-BLAST"] = run(
            scop, *neighbours(queries, domains, folder / "psi-blast.tsv", True)
        )
    if arguments.swissprot:
        found = neighbours(queries, arguments.swissprot, folder / "swissprot.tsv")
        semi["Swiss-Prot, MMseqs2"] = run(scop, *found, methods=2)
    table(report, "Semi-supervised on SCOP 1.59", SEMI_SUPERVISED, semi)

    embedded = (
        [model, "{mean_roc:.3f} / {mean_roc50:.3f}".format(**benchmark(scop, "--model", model))]
        for model in ["esm2-8m", "esm2-35m", "esm2-150m"]
    )
    report.table("With embeddings on SCOP 1.59", ["model", "mean ROC / ROC50"], embedded)

    figure = Figure(figsize=(10, 4), layout="constrained")
    panels = {
        "Supervised": supervised["SCOP 1.59"],
        "Neighbours among the 7,329": next(iter(semi.values())),
    }
    for axes, (title, results) in zip(figure.subplots(1, 2), panels.items(), strict=True):
        for method, result in results.items():
            scores = sorted(family["roc50"] for family in result["families"])
            axes.step([0, *scores], [len(scores), *range(len(scores), 0, -1)], label=method)
        axes.set(xlabel="ROC50", ylabel="families that reach it", title=title)
        axes.legend()
    figure.savefig(folder / "roc50.png", dpi=90)


if __name__ == "__main__":
    main()
