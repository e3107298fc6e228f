"""Colours a protein's strands and draws its bridges, on each chain in PyMOL that is of it."""

import colorsys
import difflib
from typing import Any

from pymol import cmd


def alpha_carbons() -> dict[tuple[str, str, str], list[tuple[str, str, int]]]:
    """By object, segment and chain: each residue's number and letter, and the index of its atom."""
    chains: dict[Any, dict[str, Any]] = {}

    def add(chain: Any, number: str, letter: str, index: int) -> None:
        chains.setdefault(chain, {}).setdefault(number, (number, letter or "X", index))

    each = "add((model, segi, chain), resi, oneletter, index)"
    cmd.iterate("name CA and not resn CA", each, space={"add": add})
    return {chain: list(residues.values()) for chain, residues in chains.items()}


def places(sequence: str, numbers: list[str], residues: list[Any]) -> dict[int, int]:
    """By position, the residue of a chain that stands there. Its numbering may be any."""
    by_number = {number: place for place, (number, _, _) in enumerate(residues)}
    found = {at: by_number[number] for at, number in enumerate(numbers, 1) if number in by_number}
    same = sum(sequence[at - 1] == residues[place][1] for at, place in found.items())
    if same < 0.9 * len(sequence):
        letters = "".join(letter for _, letter, _ in residues)
        found, same = {}, 0
        matcher = difflib.SequenceMatcher(None, sequence, letters, autojunk=False)
        for kind, start, end, first, last in matcher.get_opcodes():
            if end - start == last - first:
                found.update(zip(range(start + 1, end + 1), range(first, last)))  # noqa: B905
                same += (end - start) * (kind == "equal" and end - start >= 4)
    return found if same >= min(50, 0.6 * min(len(sequence), len(residues))) else {}


def show_sheets(
    name: str,
    sequence: str,
    numbers: list[str],
    strands: list[list[int]],
    bridges: list[list[Any]],
) -> None:
    name, is_found = cmd.get_legal_name("bridges_" + name), False
    cmd.delete(name)
    cmd.delete(name + "_unsure")
    for (model, _, _), residues in alpha_carbons().items():
        atoms = {
            at: f"({model}`{residues[place][2]})"
            for at, place in places(sequence, numbers, residues).items()
        }
        is_found |= bool(atoms)
        for atom in atoms.values():
            cmd.color("gray80", "byres " + atom)
        for strand, (first, last) in enumerate(strands):
            hue = 0.64 * (1 - strand / max(1, len(strands) - 1))
            colour = bytes(round(255 * part) for part in colorsys.hsv_to_rgb(hue, 0.7, 0.95))
            for at in atoms.keys() & range(first, last + 1):
                cmd.color("0x" + colour.hex(), "byres " + atoms[at])
        for i, j, probability in bridges:
            if i in atoms and j in atoms:
                lines = name if probability >= 0.8 else name + "_unsure"
                cmd.distance(lines, atoms[i], atoms[j], label=0)
                cmd.color("yellow" if lines == name else "orange", lines)
    if not is_found:
        print(f"{name}: no chain that is loaded has this protein's sequence")
