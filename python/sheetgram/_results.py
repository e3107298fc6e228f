"""Hits and classes. Positions count from 1, and ranges include both ends."""

from typing import NamedTuple

from ._json import Result
from ._record import Bridge


class Hit(Result):
    """A stretch of a target that resembles a query. Its `id` is the target's."""

    @property
    def query(self) -> str:
        return str(self._fields["query"])

    @property
    def range(self) -> tuple[int, int]:
        first, last = self._fields["range"]
        return first, last

    @property
    def residues(self) -> str:
        """The letters within that range."""
        return str(self._fields["residues"])

    @property
    def score_bits(self) -> float:
        return float(self._fields["score_bits"])

    @property
    def e_value(self) -> float:
        """How many hits as good a database of as many unrelated proteins would give."""
        return float(self._fields["e_value"])

    @property
    def strands(self) -> list[tuple[int, int]]:
        """The query's, at the target's positions."""
        return [(first, last) for first, last in self._fields["strands"]]

    @property
    def bridges(self) -> list[Bridge]:
        """The query's, at the target's positions."""
        return [Bridge(**one) for one in self._fields["bridges"]]

    def __repr__(self) -> str:
        first, last = self.range
        return f"<Hit of {self.query} in {self.id} {first}-{last}: E-value {self.e_value:g}>"


class ClassScore(NamedTuple):
    """How well a sequence fits one class."""

    name: str
    probability: float
    score: float


class Domain(NamedTuple):
    """A stretch of a sequence, with the name of its class and the nearest known member."""

    range: tuple[int, int]
    name: str
    probability: float
    nearest: str | None


class Classification(Result):
    """The classes of one sequence."""

    @property
    def name(self) -> str | None:
        """Its class, if that is likelier right than wrong."""
        return self._fields.get("class")

    @property
    def nearest(self) -> str | None:
        """The known member of the first class that it resembles most."""
        return self._fields.get("nearest")

    @property
    def none_probability(self) -> float:
        """The chance that it belongs to no class."""
        return float(self._fields["none_probability"])

    @property
    def ranking(self) -> list[ClassScore]:
        """The likeliest classes, in order."""
        each = self._fields["ranking"]
        return [ClassScore(one["class"], one["probability"], one["score"]) for one in each]

    @property
    def domains(self) -> list[Domain]:
        """Those that have a class, along the chain."""
        return [
            Domain(tuple(one["range"]), one["class"], one["probability"], one["nearest"])
            for one in self._fields["domains"]
        ]

    def __repr__(self) -> str:
        names = ", ".join(domain.name for domain in self.domains) or "no class"
        return f"<Classification of {self.id}: {names}>"
