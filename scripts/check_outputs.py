"""Checks that pandas and GenomeTools' validator accept the outputs, whatever the ids."""

import tempfile
from pathlib import Path

import pandas as pd
from harness import ROOT, Argument, execute, read_fasta, sheetgram, write_fasta

IDS = ["001", "NA", 'a"b', '"quoted"', "x;y=z,%41&", "../../up", "#hash", ">sign", "β|1:2", "'tis"]
FORMULAS = ["=1+1", "@SUM(A1)", "-2+3"]


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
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
