"""The ways in which sequences may be given."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TypeAlias

AnyPath: TypeAlias = str | os.PathLike[str]
Sequences: TypeAlias = AnyPath | Mapping[str, str] | Iterable[str | tuple[str, str]]
"""A FASTA file or its text, one sequence, a dict by id, or sequences with or without their ids."""

# No sequence has a slash, or an ending such as ".fasta".
_PATH = re.compile(r"[^\n]*(/[^\n]*|\.[a-z][a-z0-9]*)")


def native(sequences: Sequences) -> str | list[tuple[str, str]] | Path:
    """The text of a FASTA file, ids with their letters, or a path."""
    if isinstance(sequences, str):
        if sequences.lstrip().startswith(">"):
            return sequences
        is_path = _PATH.fullmatch(sequences) or os.path.isfile(sequences)
        return Path(sequences).expanduser() if is_path else [("query", sequences)]
    if isinstance(sequences, os.PathLike):
        return Path(sequences)
    each = sequences.items() if isinstance(sequences, Mapping) else sequences
    return [_named(number, one) for number, one in enumerate(each, 1)]


def _named(number: int, sequence: object) -> tuple[str, str]:
    match sequence:
        case str():
            return f"query{number}", sequence
        case (name, str(letters)):
            return str(name), letters
    raise TypeError(f"sequence {number} is no string, and no id with a string: {sequence!r:.80}")


def only(sequence: str, name: str) -> str | list[tuple[str, str]]:
    """One sequence, as bare letters or as a FASTA record."""
    if not isinstance(sequence, str):
        raise TypeError(f"a sequence must be a string, not {type(sequence).__name__}")
    if "\n>" in sequence.lstrip() or _PATH.fullmatch(sequence):
        raise ValueError("this takes one sequence; the method that ends in _many takes files")
    return sequence if sequence.lstrip().startswith(">") else [(name, sequence)]
