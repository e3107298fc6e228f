"""The sheets of one protein. Positions count from 1, and ranges include both ends."""

from __future__ import annotations

import html
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from . import _native
from ._json import Result

if TYPE_CHECKING:
    from numpy import float64
    from numpy.typing import NDArray

Orientation = Literal["antiparallel", "parallel"]


class Bridge(NamedTuple):
    """Two residues that face each other, with i < j."""

    i: int
    j: int
    orientation: Orientation
    probability: float | None = None


class StrandPair(NamedTuple):
    """Two strands that lie side by side, by their numbers from 1."""

    first: int
    second: int
    orientation: Orientation
    probability: float | None = None


class Sheet(NamedTuple):
    """From edge to edge. `order` numbers the protein's strands, and `topology` only its own."""

    order: list[int]
    columns: list[int]
    directions: str
    barrel: bool
    topology: str
    probability: float | None = None


class Template(NamedTuple):
    """A known structure that is aligned with a range of the sequence."""

    id: str
    range: tuple[int, int]
    identity: float
    e_value: float


class Record(Result):
    """The predicted or true sheets of one protein. A notebook shows its pictures."""

    @property
    def sequence(self) -> str:
        return str(self._fields["sequence"])

    @property
    def states(self) -> str | None:
        """H for helix, E for strand or C for neither, for each residue."""
        return self._fields.get("states")

    @property
    def residue_numbers(self) -> list[str] | None:
        """The numbers that a structure's file gives the residues."""
        return self._fields.get("residue_numbers")

    @property
    def strands(self) -> list[tuple[int, int]]:
        """The first and last residue of each."""
        return [(first, last) for first, last in self._fields["strands"]]

    @property
    def bridges(self) -> list[Bridge]:
        return [Bridge(**one) for one in self._fields["bridges"]]

    @property
    def strand_pairs(self) -> list[StrandPair]:
        return [StrandPair(**one) for one in self._fields.get("strand_pairs", [])]

    @property
    def sheets(self) -> list[Sheet]:
        return [Sheet(**one) for one in self._fields.get("sheets", [])]

    @property
    def motifs(self) -> list[str]:
        """Names such as `hairpin`, `greek-key` and `barrel-8`."""
        return list(self._fields.get("motifs", []))

    @property
    def templates(self) -> list[Template]:
        """Those that the model used, the best first."""
        each = self._fields.get("templates", [])
        return [Template(**one | {"range": tuple(one["range"])}) for one in each]

    @property
    def strand_probabilities(self) -> NDArray[float64]:
        """One for each residue. A structure has 1 or 0."""
        ranges = (range(first - 1, last) for first, last in self.strands)
        return self._by_residue("strand_probabilities", [at for one in ranges for at in one])

    @property
    def helix_probabilities(self) -> NDArray[float64]:
        """One for each residue. A structure has 1 or 0."""
        in_helices = [at for at, state in enumerate(self.states or "") if state == "H"]
        return self._by_residue("helix_probabilities", in_helices)

    @property
    def pair_probabilities(self) -> NDArray[float64]:
        """A symmetric matrix, indexed from 0, of the chance of a bridge. Below 0.03 it is 0."""
        matrix = _zeros(len(self.sequence), len(self.sequence))
        reported = [(i, j, 1.0 if p is None else p) for i, j, _, p in self.bridges]
        for i, j, probability in self._fields.get("pair_probabilities", []) + reported:
            matrix[i - 1, j - 1] = matrix[j - 1, i - 1] = probability
        return matrix

    def _by_residue(self, field: str, certain: list[int]) -> NDArray[float64]:
        values = _zeros(len(self.sequence))
        values[certain] = 1
        values[:] = self._fields.get(field, values)
        return values

    def format(self, name: str = "text") -> str:
        """The text of a file in one of the command's formats, such as `ss2`, `rr` or `pymol`."""
        return _native.render(self._line, name)

    def pictures(self, truth: Record | None = None) -> dict[str, str]:
        """The text of an SVG file for each kind. Given the truth, they mark what is wrong."""
        return dict(_native.pictures(self._line, truth.to_json() if truth else None))

    def __str__(self) -> str:
        return self.format()

    def __repr__(self) -> str:
        topologies = " ".join(sheet.topology for sheet in self.sheets) or "no sheet"
        return f"<Record {self.id}: {len(self.sequence)} residues, {topologies}>"

    def _repr_svg_(self) -> str:
        return next(iter(self.pictures().values()))

    def _repr_html_(self) -> str:
        shown = [svg for kind, svg in self.pictures().items() if kind != "map"]
        parts = [html.escape(repr(self)[1:-1]), *shown]
        return "".join(f'<div style="overflow-x: auto">{part}</div>' for part in parts)


def _zeros(*shape: int) -> NDArray[Any]:
    # NumPy takes longer to load than the command takes to predict a protein.
    import numpy

    return numpy.zeros(shape)
