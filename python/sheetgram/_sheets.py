"""Predicted and true sheets."""

import json
import os
from collections.abc import Iterable
from typing import Any, Literal

from . import _inputs, _native
from ._inputs import AnyPath, Sequences
from ._record import Record


class Predictor:
    """Predicts the strands of proteins and how they pair. Threads may share one.

    model: `builtin`; `esm2-8m`, `esm2-35m`, `esm2-150m` or `esm2-650m`, which are downloaded
        once; or the path of your own.
    templates: your own structures, which join the built-in ones. `None` turns all off.
    max_template_identity: leaves out templates with this percentage of identity or more, such as
        90, so that proteins of known structure are a fair test.
    min_probability: reports the bridges that are this likely, from 0.01 to 1.
    precision: how a language model computes. `full` is 32-bit floats, which is slower.
    threads: by default, one for each core.
    """

    def __init__(
        self,
        model: AnyPath = "builtin",
        *,
        templates: AnyPath | Iterable[AnyPath] | None = (),
        max_template_identity: float | None = None,
        min_probability: float = 0.5,
        precision: Literal["bytes", "full"] = "bytes",
        threads: int | None = None,
    ) -> None:
        if isinstance(templates, str | os.PathLike):
            templates = None if templates == "none" else [templates]
        if max_template_identity is not None and 0 < max_template_identity <= 1:
            raise ValueError("max_template_identity is a percentage, such as 90")
        paths = None if templates is None else list(templates)
        self._native = _native.Predictor(
            model,
            precision,
            paths,
            max_template_identity,
            min_probability,
            _inputs.threads(threads),
        )

    def predict(
        self,
        sequence: str,
        *,
        id: str | None = None,
        alignments: AnyPath | None = None,
        strands: AnyPath | None = None,
        contacts: AnyPath | None = None,
    ) -> Record:
        """The record of one sequence, perhaps with files of more evidence."""
        given = _inputs.only(sequence, id)
        [line] = self._native.predict(given, alignments, strands, contacts, False)
        return Record(line)

    def predict_many(
        self,
        sequences: Sequences,
        *,
        alignments: AnyPath | None = None,
        strands: AnyPath | None = None,
        contacts: AnyPath | None = None,
        skip_failures: bool = False,
    ) -> list[Record]:
        """The records of many, in their order. In a folder of evidence, files are named by id.

        With `skip_failures`, a sequence that fails is logged and left out, and raises nothing.
        """
        given = _inputs.native(sequences)
        lines = self._native.predict(given, alignments, strands, contacts, skip_failures)
        return [Record(line) for line in lines]


def predict(
    sequences: Sequences, model: AnyPath = "builtin", *, threads: int | None = None
) -> list[Record]:
    """A record for each sequence. A `Predictor` has more options."""
    return Predictor(model, threads=threads).predict_many(sequences)


def annotate(structure: AnyPath, chain: str | None = None) -> list[Record]:
    """The true sheets of each chain in a PDB, mmCIF, DSSP or HSSP file."""
    return [Record(line) for line in _native.annotate(structure, chain)]


def read_records(path: AnyPath) -> list[Record]:
    """The records that the command has written with `--format jsonl` or `json`."""
    return [Record(line) for line in _native.read_records(path)]


def evaluate(predictions: Iterable[Record], truths: Iterable[Record]) -> dict[str, Any]:
    """The measures of `sheetgram evaluate --format json`, with the pooled ones under `total`."""
    lines = ([record.to_json() for record in side] for side in (predictions, truths))
    return dict(json.loads(_native.evaluate(*lines)))


def page(records: Iterable[Record]) -> str:
    """The text of one HTML page with the pictures of all."""
    return _native.page([record.to_json() for record in records])
