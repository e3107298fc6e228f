"""Searches, kernels and classifiers."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import _inputs, _native
from ._inputs import AnyPath, Labels, Sequences
from ._record import Record
from ._results import Classification, Hit

if TYPE_CHECKING:
    from numpy.typing import NDArray


def search(
    queries: Sequences | Record,
    database: Sequences,
    *,
    alignments: AnyPath | None = None,
    model: AnyPath | None = None,
    max_e_value: float = 10.0,
    threads: int | None = None,
) -> list[Hit]:
    """The relatives of each query in turn, the best first.

    A file of queries may also be a structure, records, a grammar or a library.
    """
    given: list[str] | str | list[tuple[str, str]] | Path
    match queries:
        case Record():
            given = [queries.to_json()]
        case [Record(), *_]:
            given = [Record.to_json(query) for query in queries]  # type: ignore[arg-type]
        case _:
            given = _inputs.native(queries)
    targets = _inputs.native(database)
    lines = _native.search(given, targets, alignments, model, max_e_value, _inputs.threads(threads))
    return [Hit(line) for line in lines]


def kernel(
    sequences: Sequences,
    references: Sequences | None = None,
    *,
    k: int = 1,
    t: int = 3,
    d: int = 3,
    raw: bool = False,
    threads: int | None = None,
) -> NDArray[Any]:
    """The spatial sample kernel, with a row for each sequence and a column for each reference.

    Without references it is square. It has normalised floats, or with `raw` the exact counts.
    """
    columns = None if references is None else _inputs.native(references)
    return _native.kernel(
        _inputs.native(sequences), columns, (k, t, d), raw, _inputs.threads(threads)
    )


class Classifier:
    """Puts proteins into classes: those of a stored classifier, or else SCOP's superfamilies.

    `model` is a language model, such as `esm2-35m`. `unlabelled` is the FASTA file of neighbours
    that a classifier needs if it was trained with one.
    """

    def __init__(
        self,
        path: AnyPath | None = None,
        *,
        model: AnyPath | None = None,
        unlabelled: AnyPath | None = None,
        threads: int | None = None,
    ) -> None:
        self._native = _native.Classifier(path, model, unlabelled, _inputs.threads(threads))

    @classmethod
    def train(
        cls,
        sequences: Sequences,
        labels: Labels,
        *,
        model: AnyPath | None = None,
        unlabelled: AnyPath | None = None,
        threads: int | None = None,
    ) -> Classifier:
        """Learns from the class of each id, which a table's file or a dict gives.

        A sequence without a class is outside all classes.
        """
        named = _inputs.labels(labels)
        classifier = cls.__new__(cls)
        given = _inputs.native(sequences)
        classifier._native = _native.Classifier.train(
            given, named, model, unlabelled, _inputs.threads(threads)
        )
        return classifier

    def save(self, path: AnyPath) -> None:
        """Writes a file that the command reads too. It holds the training sequences."""
        self._native.save(path)

    def classify(self, sequence: str, *, id: str | None = None, top: int = 3) -> Classification:
        """The classes of one sequence, with the `top` ones ranked."""
        [line] = self._native.classify(_inputs.only(sequence, id), top, False)
        return Classification(line)

    def classify_many(
        self, sequences: Sequences, *, top: int = 3, skip_failures: bool = False
    ) -> list[Classification]:
        """The same for many. With `skip_failures`, what is no protein is logged and left out."""
        lines = self._native.classify(_inputs.native(sequences), top, skip_failures)
        return [Classification(line) for line in lines]


def classify(
    sequences: Sequences, *, model: AnyPath | None = None, threads: int | None = None
) -> list[Classification]:
    """The SCOP superfamily of each domain of each sequence. `Classifier` opens your own classes."""
    return Classifier(model=model, threads=threads).classify_many(sequences)
