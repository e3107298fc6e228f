"""Checks that pandas, GenomeTools, ConKit and PyMOL read the outputs, whatever the ids."""

import tempfile
from pathlib import Path

import conkit.io
import pandas as pd
from harness import ROOT, Argument, execute, read_fasta, sheetgram, write_fasta

IDS = ["001", "NA", 'a"b', '"quoted"', "x;y=z,%41&", "../../up", "#hash", ">sign", "β|1:2", "'tis"]
FORMULAS = ["=1+1", "@SUM(A1)", "-2+3"]


def exports(folder: Path) -> None:
    fasta = ROOT / "examples/proteins.fasta"
    for kind in ("ss2", "rr", "summary"):
        sheetgram("predict", fasta, "--format", kind, "-o", folder / kind)
    record = sheetgram("predict", fasta, "--format", "jsonl").records()[0]
    contacts = conkit.io.read(str(folder / "rr/ubiquitin.rr"), "casprr").top_map
    assert contacts.sequence.seq == record["sequence"]
    assert {own.id for own in contacts} == {(i, j) for i, j, _ in record["pair_probabilities"]}
    assert pd.read_csv(folder / "summary", sep="\t").topology[0] == "2-1+5+3-4+"
    names = ["position", "residue", "state", "C", "H", "E"]
    states = pd.read_csv(folder / "ss2/ubiquitin.ss2", sep=r"\s+", comment="#", names=names)
    assert "".join(states.state) == record["states"]
    assert list(states.E) == record["strand_probabilities"]
    assert (states.C + states.H + states.E - 1).abs().max() < 0.002


def pymol(folder: Path) -> None:
    """A script finds its residues in a structure that is numbered otherwise, and lacks a tag."""
    structure = ROOT / "examples/1tii.pdb"
    true = sheetgram("annotate", structure, "--format", "jsonl").records()[0]
    tagged = write_fasta(folder / "tagged.fasta", {'a";b\\': "MHHHHHHSSG" + true["sequence"]})
    (folder / "count.py").write_text(
        "from pymol import cmd\n"
        "chain = 'name CA and chain D'\n"
        "print('coloured=%d' % cmd.count_atoms(chain + ' and not color gray80'))\n"
        "sets = cmd.get_session('bridges*', partial=1)['names']\n"
        "print('lines=%d' % sum(own[5][2][0][0] // 2 for own in sets if own))\n"
    )
    commands: list[list[Argument]] = [["annotate", structure, "--chain", "D"], ["predict", tagged]]
    for command in commands:
        record = sheetgram(*command, "--format", "jsonl").records()[0]
        sheetgram(*command, "-o", folder / "show.pml")
        steps: list[Argument] = [structure, "-d", "remove not chain D; alter all, resv += 100"]
        scripts = [folder / "show.pml", folder / "count.py"]
        # Debian's PyMOL is a module of Debian's Python.
        run = execute("/usr/bin/python3", "-m", "pymol", "-cq", *steps, *scripts)
        assert run.figure("lines") == len(record["bridges"]) > 0, run
        assert run.figure("coloured") == record["states"].count("E"), run


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        exports(folder := Path(name))
        pymol(folder)
        proteins = list(read_fasta(ROOT / "examples/proteins.fasta").values()) * 10
        fasta = write_fasta(folder / "odd.fasta", dict(zip(IDS + FORMULAS, proteins, strict=False)))
        methods: list[list[Argument]] = [[], ["--grammar", ROOT / "models/three-finger.json"]]
        for method in methods:
            table, features = folder / "out.tsv.gz", folder / "out.gff3"
            sheetgram("predict", fasta, *method, "--format", "tsv", "-o", table)
            rows = pd.read_csv(
                table, sep="\t", dtype={"id": str}, keep_default_na=False, na_values=""
            )
            ids = list(rows[rows.feature == "sequence"].id)
            assert ids == IDS + [f"'{formula}" for formula in FORMULAS], ids
            assert (rows["first"].dtype.kind, rows["probability"].dtype.kind) == ("i", "f")
            assert (rows.feature == "bridge").sum() > 50

            sheetgram("predict", fasta, *method, "--format", "gff3", "-o", features)
            verdict = execute("gt", "gff3validator", "-typecheck", "so", features)
            assert "input is valid GFF3" in verdict.stdout, verdict

        sheetgram("search", fasta, fasta, "-o", features)
        execute("gt", "gff3validator", "-typecheck", "so", features)
        sheetgram("search", fasta, fasta, "-o", table)
        hits = pd.read_csv(table, sep="\t", dtype={"id": str}, keep_default_na=False)
        assert set(IDS) <= set(hits.id) and hits.e_value.dtype.kind == "f"


if __name__ == "__main__":
    main()
