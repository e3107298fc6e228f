"""Builds the files of models/ that `search` embeds: its decoys, and its projections of embeddings."""

import gzip
import json
import random
from pathlib import Path

import numpy as np
from harness import ROOT, command_line, probe, write_fasta

DECOYS = 2000
WHITENING_DOMAINS = 1200
DIMENSIONS = 48
MODELS = ["esm2-8m", "esm2-35m"]


def domains(data: Path, count: int) -> list[str]:
    """A fixed choice of CATH's training domains."""
    allowed = set((data / "cath/train.txt").read_text().split())
    with gzip.open(data / "cath/domains.jsonl.gz", "rt") as file:
        every = [record["sequence"] for record in map(json.loads, file) if record["id"] in allowed]
    return random.Random(1).sample([one for one in every if 40 <= len(one) <= 400], count)


def projection(model: str, sequences: Path) -> bytes:
    """Whitens the principal components of residues' states. The last row takes off their mean."""
    path = sequences.with_name("states.f32")
    width = int(probe("residue_states", model, sequences, path).figure("width"))
    states = np.fromfile(path, np.float32).reshape(-1, width)
    variances, axes = np.linalg.eigh(np.cov(states, rowvar=False))
    weights = axes[:, -DIMENSIONS:] / np.sqrt(variances[-DIMENSIONS:])
    return np.vstack([weights, -states.mean(axis=0) @ weights]).astype("<f2").tobytes()


def main() -> None:
    options = command_line(__doc__, "search-models").parse_args()
    options.output.mkdir(parents=True, exist_ok=True)
    # Reading backward keeps a domain's patterns and ends its kinship.
    decoys = "".join(f"{residues[::-1]}\n" for residues in domains(options.data, DECOYS))
    (ROOT / "models/decoys.txt").write_text(decoys)
    sample = {
        str(n): residues for n, residues in enumerate(domains(options.data, WHITENING_DOMAINS))
    }
    sequences = write_fasta(options.output / "domains.fasta", sample)
    for model in MODELS:
        (ROOT / f"models/{model}.projection").write_bytes(projection(model, sequences))


if __name__ == "__main__":
    main()
