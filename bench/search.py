"""Times `search` against HMMER on one core, and on two ranks, in the same run."""

import re
import shlex
from pathlib import Path

from harness import ROOT, Argument, Report, built, command_line, execute
from scop40 import Scop40, alignments


def main() -> None:
    parser = command_line(__doc__, "search-experiments")
    parser.add_argument("swissprot", type=Path, help="a FASTA file of proteins")
    parser.add_argument("--launcher", default="mpirun -np")
    options = parser.parse_args()
    execute(ROOT / "scripts/setup", "phmmer=hmmer", "mmseqs=mmseqs2")
    report, folder = Report(options.output), options.output
    scop = Scop40.unpacked(options.data, folder)
    names, rows = scop.queries()["test"], []
    for database, count in [(scop.path, 200), (options.swissprot, 10), (options.swissprot, 1)]:
        queries = scop.write(names[:count], folder / f"first-{count}.fasta")
        a3m, profiles = alignments(queries, options.swissprot, folder)
        peers: list[tuple[str, Path, list[Argument]]] = [
            ("phmmer", queries, []),
            ("hmmsearch", profiles, ["--alignments", a3m]),
        ]
        for peer, its_queries, homologs in peers:
            # HMMER's time for each query starts once its profile is built.
            run = execute(
                "taskset", "-c", "0", peer, "--cpu", "0", "--noali", its_queries, database
            )
            theirs = sum(map(float, re.findall(r"# CPU time: ([\d.]+)u", run.stdout)))
            job: list[Argument] = [
                built(),
                "search",
                queries,
                database,
                *homologs,
                "-v",
                "--threads",
                "1",
                "--format",
                "tsv",
            ]
            ours = execute("taskset", "-c", "0", *job)
            alone = ours.figure("seconds")
            shared = execute(*shlex.split(options.launcher), "2", *job).figure("seconds")
            rows.append(
                [
                    database.stem,
                    count,
                    peer,
                    theirs,
                    alone,
                    theirs / alone,
                    run.seconds / ours.seconds,
                    alone / shared,
                ]
            )
    header = [
        "database",
        "queries",
        "peer",
        "its s",
        "ours, s",
        "ratio",
        "with preparing",
        "two ranks",
    ]
    report.table("Searching on one core", header, rows)


if __name__ == "__main__":
    main()
