"""What all results share: each is a line of the command's JSON, read when it is first needed."""

import json
from functools import cached_property
from typing import Any


class Result:
    def __init__(self, line: str) -> None:
        self._line = line

    @cached_property
    def _fields(self) -> dict[str, Any]:
        return self.to_dict()

    @property
    def id(self) -> str:
        """The first word of the sequence's FASTA header."""
        return str(self._fields["id"])

    @property
    def description(self) -> str:
        """The rest of that header."""
        return str(self._fields.get("description", ""))

    def to_dict(self) -> dict[str, Any]:
        """All its fields, as the command's `--format jsonl` has them."""
        return dict(json.loads(self._line))

    def to_json(self) -> str:
        """The same as one line of text."""
        return self._line

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Result) and self._fields == other._fields

    def __hash__(self) -> int:
        return hash(self.id)
