"""Times the kernel and the classifier against their peers, in the same run."""

import os
import random
import shlex
import sys
import time
from pathlib import Path

import numpy as np
from harness import (
    ROOT,
    Argument,
    Report,
    built,
    command_line,
    execute,
    labelled_domains,
    read_fasta,
    sheetgram,
    write_fasta,
)
from sklearn.svm import SVC

KERNELS = {"doubles": (2, 5), "triples": (3, 3)}

# The tuned kernel by name, so that there is no search.
MACHINES_ALONE: list[Argument] = ["-t", 3, "-d", 5, "--smoothing", 0.7, "-C", 3]


def timed(*command: Argument, replacing: Path | None = None) -> float:
    if replacing:
        replacing.unlink(missing_ok=True)
    return execute(*command).seconds


def ranks_seconds(launcher: str, ranks: int, job: list[Argument], output: Path) -> float:
    output.unlink(missing_ok=True)
    return execute(*shlex.split(launcher), ranks, *job).figure("seconds")


def membership(data: Path) -> list[list[str]]:
    return [line.split() for line in (data / "scop159/membership.txt").read_text().splitlines()[1:]]


def matrices(report: Report, data: Path, folder: Path, launcher: str) -> None:
    # Some machines set these for the sake of an old OpenBLAS, and they slow a current one.
    for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
        os.environ.pop(name, None)
    ours, theirs, rows = folder / "ours.npy", folder / "theirs.npy", []
    for sequences in (labelled_domains(data / "scop159", folder), data / "scop159/domains.fasta"):
        for name, (t, d) in KERNELS.items():
            job: list[Argument] = [
                built(),
                "kernel",
                sequences,
                "-t",
                t,
                "-d",
                d,
                "--threads",
                1,
                "-o",
                ours,
                "-v",
            ]
            peer: list[Argument] = [
                sys.executable,
                ROOT / "bench/kernel_peer.py",
                sequences,
                t,
                d,
                theirs,
            ]
            alone = min(timed(*job, replacing=ours) for _ in range(3))
            one, two = (
                min(ranks_seconds(launcher, ranks, job, ours) for _ in range(3)) for ranks in (1, 2)
            )
            single = {"OPENBLAS_NUM_THREADS": "1"}
            baselines = []
            for _ in range(2):
                theirs.unlink(missing_ok=True)
                baselines.append(execute(*peer, environment=single).figure("seconds"))
            np.testing.assert_allclose(np.load(ours), np.load(theirs), atol=1e-5)
            size = len(np.load(ours, mmap_mode="r"))
            rows.append([name, size, min(baselines), alone, min(baselines) / alone, one / two])
    header = ["kernel", "sequences", "peer, s", "sheetgram, s", "ratio", "two ranks over one"]
    report.table("Gram matrices, file to file on one thread", header, rows)


def machines(report: Report, data: Path, folder: Path, _: str) -> None:
    """LIBSVM gets the matrix in memory, so that reading text is not held against it."""
    sequences, roles = (
        labelled_domains(data / "scop159", folder),
        np.array([row[1:] for row in membership(data)], dtype=int),
    )
    sheetgram("kernel", sequences, "-o", folder / "gram.npy")
    gram, baseline = np.load(folder / "gram.npy").astype(np.float64), 0.0
    for role in roles.T:
        train, test = np.flatnonzero((role == 1) | (role == 2)), np.flatnonzero(role > 2)
        parts = gram[np.ix_(train, train)], gram[np.ix_(test, train)]
        start = time.perf_counter()
        SVC(C=1000, kernel="precomputed").fit(parts[0], role[train] == 1).decision_function(
            parts[1]
        )
        baseline += time.perf_counter() - start
    job: list[Argument] = [
        "classify",
        "benchmark",
        sequences,
        "--membership",
        data / "scop159/membership.txt",
    ]
    own = sheetgram(*job, "-t", 3, "--threads", 1, "-v").figure("solver_seconds")
    whole = timed(built(), *job, "-t", 3, "--threads", 1)
    header = ["LIBSVM, s", "sheetgram, s", "ratio", "sheetgram from FASTA, matrix included, s"]
    report.table(
        "Training and scoring the 54 families", header, [[baseline, own, baseline / own, whole]]
    )


def large(report: Report, data: Path, folder: Path, _: str) -> None:
    """Ten copies of each domain, each with a third of its residues drawn afresh from itself."""
    rng, domains = random.Random(1), list(read_fasta(data / "scop159/domains.fasta").values())
    mutants = (
        "".join(rng.choice(text) if rng.random() < 1 / 3 else own for own in text)
        for text in domains * 10
    )
    sequences = write_fasta(
        folder / "large.fasta",
        {f"m{n}": text for n, text in zip(range(70_000), mutants, strict=False)},
    )
    labels = folder / "labels.tsv"
    labels.write_text(
        "".join(
            f"m{n}\tc{n % len(domains) // 100}\n" for n in range(70_000) if n % len(domains) < 300
        )
    )
    jobs: dict[str, list[Argument]] = {
        "kernel": [sequences, "--format", "npy", "-o", os.devnull],
        "classify train": [
            sequences,
            "--labels",
            labels,
            *MACHINES_ALONE,
            "-o",
            folder / "large.sgc",
        ],
        "classify predict": [sequences, "--classifier", folder / "large.sgc", "-o", os.devnull],
    }
    rows = []
    for name, arguments in jobs.items():
        run = execute("time", "-f", "wall=%e kilobytes=%M", built(), *name.split(), *arguments)
        rows.append([name, run.figure("wall"), run.figure("kilobytes") / 1000])
    report.table("70,000 sequences, on all cores", ["command", "seconds", "MB"], rows)


def main() -> None:
    parts = {part.__name__: part for part in (matrices, machines, large)}
    parser = command_line(__doc__, "bench/kernel")
    parser.add_argument("--only", nargs="+", default=list(parts), choices=list(parts))
    parser.add_argument("--launcher", default="mpirun -np", help="the rank count follows it")
    arguments = parser.parse_args()
    report = Report(arguments.output)
    for name in arguments.only:
        parts[name](report, arguments.data, arguments.output, arguments.launcher)


if __name__ == "__main__":
    main()
