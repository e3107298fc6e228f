"""The ways in which sequences and labels may be given."""

import io
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeAlias

from ._record import Record

AnyPath: TypeAlias = str | os.PathLike[str]
Sequences: TypeAlias = AnyPath | Mapping[str, str] | Iterable[str | tuple[str, str] | Record]
"""A FASTA file or its text, one sequence, a dict by id, or sequences with or without their ids."""
Labels: TypeAlias = AnyPath | Mapping[str, str | None] | Iterable[tuple[str, str | None]]

# No sequence has a slash or an ending such as ".fasta", and a short word in lower case is a name.
_PATH = re.compile(r"[^\n]*(/[^\n]*|\.[A-Za-z][A-Za-z0-9]{0,7})|[a-z_]{1,19}")


def native(sequences: Sequences) -> str | list[tuple[str, str]] | Path:
    """The text of a FASTA file, ids with their letters, or a path."""
    match sequences:
        case io.TextIOBase():
            return native(sequences.read())
        case str() if sequences.lstrip().startswith(">"):
            return sequences
        case str() if not (_PATH.fullmatch(sequences) or os.path.isfile(sequences)):
            return [("query", sequences)]
        case str() | os.PathLike():
            return Path(sequences).expanduser()
        case tuple((str(), str())):
            raise TypeError("write {id: sequence} for one sequence, or a list for two")
    return [_named(number, one) for number, one in enumerate(_items(sequences), 1)]


def _items(given: Any) -> Iterable[Any]:
    """A dict or a pandas Series gives its ids too."""
    if hasattr(given, "columns"):
        raise TypeError("give two columns of the table, as in zip(table['id'], table['sequence'])")
    items: Iterable[Any] = given.items() if hasattr(given, "items") else given
    return items


def _is_missing(value: object) -> bool:
    return str(value) in ("None", "nan", "<NA>") and not isinstance(value, str)


def _named(number: int, sequence: object) -> tuple[str, str]:
    match sequence:
        case Record():
            return sequence.id, sequence.sequence
        case os.PathLike() | str() if "." in str(sequence) and os.path.isfile(sequence):
            raise TypeError(f"{sequence} is a file; give one file at a time, and not a list")
        case str():
            return f"query{number}", sequence
        case (name, letters) if isinstance(letters, str) or _is_missing(letters):
            return str(name), letters if isinstance(letters, str) else ""
    raise TypeError(f"sequence {number} is no string, and no id with a string: {sequence!r:.80}")


def only(sequence: str, name: str | None) -> str | list[tuple[str, str]]:
    """One sequence, as bare letters or as a FASTA record."""
    if not isinstance(sequence, str):
        raise TypeError(f"a sequence must be a string, not {type(sequence).__name__}")
    header, _, letters = sequence.lstrip().partition("\n")
    if ">" in letters or (not header.startswith(">") and "." in header and _PATH.fullmatch(header)):
        raise ValueError("this takes one sequence; the method that ends in _many takes files")
    if not header.startswith(">"):
        return [(name or "query", sequence)]
    return sequence if name is None else [(name, letters)]


def labels(given: Labels) -> list[tuple[str, str]] | AnyPath:
    """The path of a table, or each id that has a class with that class."""
    if isinstance(given, str | os.PathLike):
        return given
    pairs = list(_items(given))
    if any(isinstance(pair, str) or len(pair) != 2 for pair in pairs):
        raise TypeError("each label needs its id, as in {id: class}")
    return [(str(name), str(label)) for name, label in pairs if not _is_missing(label)]


def threads(count: int | None) -> int | None:
    if count is not None and count < 1:
        raise ValueError(f"threads must be 1 or more, or None for all cores, and not {count}")
    return count
