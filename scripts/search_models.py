"""Builds the files of models/ that `search` has built in: decoys, and projections of embeddings."""

import gzip
import json
import random
from pathlib import Path

import numpy as np
from harness import ROOT, command_line, probe, write_fasta
from numpy.typing import NDArray

DECOYS = 2000
WHITENING_DOMAINS = 1200
EMBEDDED_DECOYS = 128
DIMENSIONS = 48
INT8_LENGTH = 200
MODELS = ["esm2-8m", "esm2-35m"]


def domains(data: Path, count: int) -> list[str]:
    """A fixed choice of CATH's training domains."""
    allowed = set((data / "cath/train.txt").read_text().split())
    with gzip.open(data / "cath/domains.jsonl.gz", "rt") as file:
        every = [record["sequence"] for record in map(json.loads, file) if record["id"] in allowed]
    return random.Random(1).sample([one for one in every if 40 <= len(one) <= 400], count)


def states(model: str, sequences: list[str], folder: Path) -> NDArray[np.float32]:
    path = write_fasta(folder / "domains.fasta", {str(n): one for n, one in enumerate(sequences)})
    width = int(probe("residue_states", model, path, folder / "states.f32").figure("width"))
    return np.fromfile(folder / "states.f32", np.float32).reshape(-1, width)


def projection(rows: NDArray[np.float32]) -> NDArray[np.float16]:
    """Whitens the principal components of residues' states. The last row takes off their mean."""
    variances, axes = np.linalg.eigh(np.cov(rows, rowvar=False))
    weights = axes[:, -DIMENSIONS:] / np.sqrt(variances[-DIMENSIONS:])
    return np.vstack([weights, -rows.mean(axis=0) @ weights]).astype(np.float16)


def embeddings(rows: NDArray[np.float32], weights: NDArray[np.float16]) -> bytes:
    projected = rows @ weights[:-1].astype(np.float32) + weights[-1]
    scaled = INT8_LENGTH * projected / np.linalg.norm(projected, axis=1, keepdims=True)
    return bytes(scaled.round().clip(-127, 127).astype(np.int8))


def main() -> None:
    options = command_line(__doc__, "search-models").parse_args()
    options.output.mkdir(parents=True, exist_ok=True)
    decoys = domains(options.data, DECOYS)
    # Reading backward keeps a domain's patterns and ends its kinship.
    (ROOT / "models/decoys.txt").write_text("".join(f"{residues[::-1]}\n" for residues in decoys))
    for model in MODELS:
        weights = projection(
            states(model, domains(options.data, WHITENING_DOMAINS), options.output)
        )
        (ROOT / f"models/{model}.projection").write_bytes(weights.tobytes())
        # To a language model a reversed domain is no protein, so it reads its decoys forward.
        rows = states(model, decoys[:EMBEDDED_DECOYS], options.output)
        (ROOT / f"models/{model}.decoys").write_bytes(embeddings(rows, weights))


if __name__ == "__main__":
    main()
