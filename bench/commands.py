"""Times every command at a usual size and at ten times that, alone and under a launcher."""

import gzip
import os
import random
import shlex
import subprocess
import sys
from pathlib import Path

from harness import ROOT, Report, built, cell, command_line, execute, read_fasta, write_fasta

LISTED = "--structures dssp --alignments a3m"
# Each with its usual size. {n} is the size, and later commands read what earlier ones wrote.
COMMANDS = [
    ("`annotate`, DSSP files", 300, "annotate dssp --list {n}.list --format jsonl -o {n}.truth"),
    ("`annotate`, PDB files", 100, "annotate {n}.pdbs --format jsonl -o out"),
    (
        "`train fragment`, homologs",
        300,
        "train fragment --structure 1z2u --alignment {n}.a3m -o out",
    ),
    ("`train library`, chains", 300, f"train library --list {{n}}.list {LISTED} -o {{n}}.sgl"),
    ("`train grammar`, strings", 1000, "train grammar --grammar www.json {n}.strings -o out"),
    (
        "`train model`, chains, one pass",
        30,
        f"train model --start builtin --epochs 1 --list {{n}}.list {LISTED} -o out",
    ),
    ("`grammar show`, a library of chains", 300, "grammar show {n}.sgl -o out"),
    ("`grammar sample`, strings", 10_000, "grammar sample toxin.json -n {n} -o out"),
    ("`grammar score`, residues", 20, "grammar score toxin.json {residues}"),
    ("`predict`, proteins", 150, "predict {n}.fasta --format jsonl -o {n}.found"),
    ("`predict --html`", 150, "predict {n}.fasta --html page -o out"),
    ("`predict --model esm2-8m`", 10, "predict {n}.fasta --model esm2-8m -o out"),
    ("`predict --grammar`, one fragment", 500, "predict {n}.fasta --grammar toxin.json -o out"),
    ("`predict --grammar`, the whole library", 15, "predict {n}.fasta --grammar 3000.sgl -o out"),
    ("`search`, ten queries in proteins", 800, "search 10.fasta {n}.fasta -o out"),
    ("`search`, queries in 800 proteins", 15, "search {n}.fasta 800.fasta -o out"),
    ("`embed --model esm2-8m`, proteins", 10, "embed {n}.fasta --model esm2-8m -o out.sge"),
    ("`train templates`, chains", 300, "train templates {n}.truth -o out"),
    ("`draw --html`, chains", 300, "draw {n}.truth --html page"),
    ("`evaluate`, chains", 300, "evaluate {n}.truth --truth {n}.truth -o out"),
    ("`kernel`, proteins", 800, "kernel {n}.fasta -o out.npy"),
    (
        "`classify train`, proteins in ten classes",
        500,
        "classify train {n}.fasta --labels {n}.labels -o {n}.sgc",
    ),
    ("`classify predict`, SCOP, proteins", 150, "classify predict {n}.fasta -o out"),
    ("`classify predict`, proteins", 800, "classify predict {n}.fasta --classifier 500.sgc -o out"),
    (
        "`classify benchmark`, proteins in ten tasks",
        500,
        "classify benchmark {n}.fasta --membership {n}.tasks -o out",
    ),
    ("`sweep run`, chains", 60, f"sweep run sweep --list {{n}}.list {LISTED}"),
]


def write_inputs(data: Path) -> str:
    """Fills the current folder, and returns a long sequence."""
    chains, rng = data / "pdbselect25", random.Random(1)
    links = {"dssp": chains / "dssp", "a3m": chains / "alignments"}
    links |= {"1z2u": data / "paper-proteins/dssp/1z2u.dssp"}
    links |= {"toxin.json": ROOT / "models/three-finger.json"}
    for name, target in (links | {"www.json": ROOT / "examples/grammars/www.json"}).items():
        Path(name).symlink_to(target)
    with gzip.open(data / "secondary/train.tsv.gz", "rt") as table:
        proteins = [row.split()[1] for row in table][1:]
    listed = [row for row in (chains / "train.txt").read_text().splitlines() if row[0] != "#"]
    rng.shuffle(listed)
    execute(built(), "annotate", "1z2u", "--format", "fasta", "-o", "1z2u.fasta")
    [query] = read_fasta(Path("1z2u.fasta")).values()
    for size in sorted({usual * times for _, usual, _ in COMMANDS for times in (1, 10)})[:-2]:
        named = {f"p{at}": own for at, own in enumerate(proteins[:size])}
        write_fasta(Path(f"{size}.fasta"), named)
        Path(f"{size}.list").write_text("\n".join(listed[:size]))
        Path(f"{size}.labels").write_text("".join(f"{id} c{rng.randrange(10)}\n" for id in named))
        roles = (" ".join([id, *rng.choices("1234", [1, 15, 1, 15], k=10)]) for id in named)
        Path(f"{size}.tasks").write_text("\n".join(["id a b c d e f g h i j", *roles]))
        mutated = ("".join(rng.choice([own, rng.choice(query)]) for own in query) for _ in named)
        write_fasta(Path(f"{size}.a3m"), {"query": query} | dict(zip(named, mutated, strict=True)))
    for size in (1000, 10_000):
        execute(built(), "grammar", "sample", "www.json", "-n", size, "-o", f"{size}.strings")
    for size in (100, 1000):
        Path(f"{size}.pdbs").mkdir()
        for at, file in enumerate(sorted((chains / "structures").iterdir()) * (size // 100)):
            Path(f"{size}.pdbs/{at}.pdb.gz").symlink_to(file)
    return "".join(proteins[:5])


def seconds(launcher: str, arguments: str) -> float:
    execute("rm", "-rf", "sweep", "out")
    return execute(*shlex.split(launcher), built(), *arguments.split()).seconds


def beside_mkdssp(report: Report, data: Path) -> None:
    """Both read the paper's entries, each in a run of its own, as far as mkdssp accepts them."""
    execute(ROOT / "scripts/setup", "mkdssp=dssp")
    peer = own = 0.0
    for file in (data / "paper-proteins/structures").iterdir():
        Path("entry.pdb").write_bytes(gzip.decompress(file.read_bytes()))
        command = ["mkdssp", "--output-format", "dssp", "entry.pdb", "out"]
        if subprocess.run(command, capture_output=True, check=False).returncode == 0:
            peer += execute(*command).seconds
            own += seconds("", "annotate entry.pdb --threads 1 -o out")
    report.table("Coordinates", ["mkdssp, s", "annotate, s", "ratio"], [[peer, own, peer / own]])


def main() -> None:
    parser = command_line(__doc__, "bench/commands")
    parser.add_argument("--launcher", default="mpirun --bind-to none -np 2")
    parser.add_argument("--only", default="", help="a part of the names of some rows")
    options = parser.parse_args()
    report, data, inputs = (
        Report(options.output.resolve()),
        options.data.resolve(),
        options.output / "inputs",
    )
    built()
    execute("rm", "-rf", inputs)
    inputs.mkdir()
    os.chdir(inputs)
    residues, rows = write_inputs(data), []
    for name, usual, command in (own for own in COMMANDS if options.only in own[0]):
        times = [
            seconds(launcher, command.format(n=size, residues=residues[:size]))
            for launcher in ("", options.launcher)
            for size in (usual, 10 * usual)
        ]
        rows.append([name, usual, times[0], times[1], times[1] / times[0], *times[2:]])
        print(*map(cell, rows[-1]), file=sys.stderr)
    header = [
        "command",
        "usual size",
        "seconds",
        "at ten times",
        "ratio",
        "launched",
        "at ten times",
    ]
    report.table("Every command", header, rows)
    beside_mkdssp(report, data)


if __name__ == "__main__":
    main()
