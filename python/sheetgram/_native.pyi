from pathlib import Path as _Path
from typing import Any, TypeAlias, final

from numpy.typing import NDArray

from ._inputs import AnyPath

_Sequences: TypeAlias = str | list[tuple[str, str]] | _Path

VERSION: str

@final
class Predictor:
    def __new__(
        cls,
        model: AnyPath,
        precision: str,
        templates: list[AnyPath] | None,
        max_template_identity: float | None,
        min_probability: float,
        threads: int | None,
    ) -> Predictor: ...
    def predict(
        self,
        sequences: _Sequences,
        alignments: AnyPath | None,
        strands: AnyPath | None,
        contacts: AnyPath | None,
        skip_failures: bool,
    ) -> list[str]: ...

@final
class Classifier:
    def __new__(
        cls,
        path: AnyPath | None,
        model: AnyPath | None,
        unlabelled: AnyPath | None,
        threads: int | None,
    ) -> Classifier: ...
    @staticmethod
    def train(
        sequences: _Sequences,
        labels: list[tuple[str, str]] | AnyPath,
        model: AnyPath | None,
        unlabelled: AnyPath | None,
        threads: int | None,
    ) -> Classifier: ...
    def save(self, path: AnyPath) -> None: ...
    def classify(self, sequences: _Sequences, top: int, skip_failures: bool) -> list[str]: ...

def annotate(path: AnyPath, chain: str | None) -> list[str]: ...
def evaluate(predictions: list[str], truths: list[str]) -> str: ...
def kernel(
    sequences: _Sequences,
    references: _Sequences | None,
    shape: tuple[int, int, int],
    raw: bool,
    threads: int | None,
) -> NDArray[Any]: ...
def main(arguments: list[str]) -> int: ...
def page(lines: list[str]) -> str: ...
def pictures(json: str, truth: str | None) -> list[tuple[str, str]]: ...
def read_records(path: AnyPath) -> list[str]: ...
def render(json: str, format: str) -> str: ...
def search(
    queries: list[str] | _Sequences,
    database: _Sequences,
    alignments: AnyPath | None,
    model: AnyPath | None,
    max_e_value: float,
    threads: int | None,
) -> list[str]: ...
