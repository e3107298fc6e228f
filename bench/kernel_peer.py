"""The kernel from file to file with NumPy's BLAS (doubles) or SciPy's sparse product (triples).

Usage: kernel_peer.py FASTA T D OUTPUT.npy. It prints its time, which leaves out Python's start-up.
"""

import itertools
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse
from harness import read_fasta

LETTERS = b"ACDEFGHIKLMNPQRSTVWY"


def counts(sequences: list[str], t: int, d: int) -> Any:
    """A sparse row for each sequence. They are joined by unknown residues, and sampled at once."""
    table = np.full(256, 20, dtype=np.int32)
    table[list(LETTERS)] = range(20)
    spacer = "X" * (t * d)
    codes = table[np.frombuffer("".join(text + spacer for text in sequences).encode(), np.uint8)]
    owners = np.repeat(
        np.arange(len(sequences), dtype=np.int32), [len(text + spacer) for text in sequences]
    )
    count, rows, columns = len(codes) - len(spacer), [], []
    for pattern, gaps in enumerate(itertools.product(range(1, d + 1), repeat=t - 1)):
        words, is_known = np.full(count, pattern, dtype=np.int32), np.ones(count, dtype=bool)
        for offset in itertools.accumulate(gaps, initial=0):
            words = words * 20 + codes[offset : offset + count]
            is_known &= codes[offset : offset + count] < 20
        rows.append(owners[:count][is_known])
        columns.append(words[is_known])
    places = (np.concatenate(rows), np.concatenate(columns))
    shape = (len(sequences), d ** (t - 1) * 20**t)
    return scipy.sparse.coo_array((np.ones(len(places[0]), np.float32), places), shape=shape)


def main() -> None:
    start = time.perf_counter()
    t, d = int(sys.argv[2]), int(sys.argv[3])
    features = counts(list(read_fasta(Path(sys.argv[1])).values()), t, d)
    if t == 2:
        features = features.toarray()
        features /= np.linalg.norm(features, axis=1, keepdims=True).clip(min=1)
        gram = features @ features.T
    else:
        features = features.tocsr()
        gram = (features @ features.T).toarray()
        scales = gram.diagonal().clip(min=1) ** -0.5
        gram *= scales
        gram *= scales[:, None]
    np.save(sys.argv[4], gram)
    print(f"seconds={time.perf_counter() - start}")


if __name__ == "__main__":
    main()
