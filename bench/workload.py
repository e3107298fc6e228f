"""The fragment and the proteins that the benchmarks time. Without data, the examples serve."""

import random
import shutil
from pathlib import Path

from harness import ROOT, Argument, Sequences, read_fasta, sheetgram, write_fasta


def fragment(data: Path | None, path: Path, *options: Argument) -> Path:
    """The four-strand sheet of a ubiquitin-conjugating enzyme, with two copies of each row."""
    if data is None:
        return ROOT / "models/three-finger.json"
    proteins = data / "paper-proteins"
    sheetgram(
        *("train", "fragment", "--structure", proteins / "dssp/1z2u.dssp", "--chain", "A"),
        *("--strands", "24-29,35-41,52-58,69-72", "--copies", 2),
        *("--alignment", proteins / "alignments/1z2uA.sto.gz", *options, "-o", path),
    )
    return path


def proteins(data: Path | None, folder: Path, length: int, count: int = 1) -> Path:
    """SCOP 1.53 domains, evenly spaced and cut to a length; joined if too few are that long."""
    if data is None:
        domains = list(read_fasta(ROOT / "examples/proteins.fasta").values()) * 20
    else:
        domains = list(read_fasta(data / "scop153/domains.fasta").values())
    chosen = [domain for domain in domains if len(domain) >= length]
    if len(chosen) < count:
        chosen = ["".join(domains[start : start + 40]) for start in range(len(domains) - 40)]
    spaced = (chosen[index * len(chosen) // count][:length] for index in range(count))
    named = {f"protein{index}": residues for index, residues in enumerate(spaced)}
    return write_fasta(folder / f"{count}x{length}.fasta", named)


def domains(data: Path | None, count: int) -> Sequences:
    """SCOP 1.53 domains in a fixed random order, over and over."""
    path = ROOT / "examples/proteins.fasta" if data is None else data / "scop153/domains.fasta"
    known = list(read_fasta(path).values())
    random.Random(1).shuffle(known)
    return {f"domain{index}": known[index % len(known)] for index in range(count)}


def structures(data: Path | None, folder: Path, count: int) -> Path:
    """A folder of links to files of coordinates, over and over."""
    known = (
        [ROOT / "examples/1tii.pdb"]
        if data is None
        else sorted((data / "pdbselect25/structures").iterdir())
    )
    shutil.rmtree(folder / "structures", ignore_errors=True)
    (folder / "structures").mkdir()
    for index in range(count):
        (folder / f"structures/model{index}.pdb").symlink_to(known[index % len(known)].resolve())
    return folder / "structures"


def cells(length: int) -> int:
    """The cells (i, j, k, l) of the whole table."""
    return (length + 1) * (length + 2) * (length + 3) * (length + 4) // 24
