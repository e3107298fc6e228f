"""ESM-2 in transformers on PyTorch: the peer for speed, and the oracle for the tests.

It needs `pip install torch transformers`.
"""

import argparse
import json
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
import transformers
from harness import read_fasta

REPOSITORIES = {
    "esm2-8m": "facebook/esm2_t6_8M_UR50D",
    "esm2-35m": "facebook/esm2_t12_35M_UR50D",
    "esm2-150m": "facebook/esm2_t30_150M_UR50D",
    "esm2-650m": "facebook/esm2_t33_650M_UR50D",
}
# Ubiquitin, with one unknown residue, and then protein G's B1 domain.
SEQUENCE = (
    "MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGGX"
    "MTYKLILNGKTLKGETTTEAVDAATAEKVFKQYANDNGVDGEWTYDDATKTFTVTE"
)
SAMPLES = 300


class Peer:
    def __init__(self, name: str, attention: str) -> None:
        transformers.logging.set_verbosity_error()
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(REPOSITORIES[name])
        self.model = transformers.EsmModel.from_pretrained(
            REPOSITORIES[name], attn_implementation=attention, add_pooling_layer=False
        ).eval()

    def tokens(self, residues: str) -> Any:
        return self.tokenizer(residues, return_tensors="pt")

    def forward(self, residues: str) -> Any:
        return self.model(**self.tokens(residues), output_attentions=True)


def time_forward(peer: Peer, fasta: Path) -> None:
    """In each mode, without the attention maps. Loading and a first pass are left out."""
    sequences = [peer.tokens(residues) for residues in read_fasta(fasta).values()]
    modes: dict[str, Callable[[], Any]] = {
        "float": lambda: peer.model,
        "int8": lambda: torch.ao.quantization.quantize_dynamic(peer.model, {torch.nn.Linear}),
        "bfloat16": lambda: peer.model.to(torch.bfloat16),
    }
    libraries: Any = torch.ops
    for mode, convert in modes.items():
        # Without its instructions, bfloat16 takes many times as long as floats.
        if mode == "bfloat16" and not libraries.mkldnn._is_mkldnn_bf16_supported():
            print(f"{mode}=inf")
            continue
        model = convert()
        model(**sequences[0])
        started = time.perf_counter()
        for tokens in sequences:
            model(**tokens)
        print(f"{mode}={time.perf_counter() - started}")


def print_reference(peer: Peer) -> None:
    """Evenly spaced numbers of the embeddings, and of the maps' upper triangles."""
    result = peer.forward(SEQUENCE)
    maps = torch.cat(result.attentions, dim=1)[0, :, 1:-1, 1:-1]
    rows, columns = torch.triu_indices(len(SEQUENCE), len(SEQUENCE), offset=1)
    roots = ((maps + maps.transpose(1, 2)) / 2).sqrt()[:, rows, columns]
    reference: dict[str, Any] = {"sequence": SEQUENCE}
    for name, values in [("embeddings", result.last_hidden_state[0, 1:-1]), ("maps", roots)]:
        step = values.numel() // SAMPLES
        chosen = [round(value, 6) for value in values.flatten()[::step].tolist()]
        reference[name] = {"step": step, "values": chosen}
    print(json.dumps(reference))


def write_contacts(peer: Peer, fasta: Path, folder: Path) -> None:
    """The model's own contact predictions, as RR files."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, residues in read_fasta(fasta).items():
        tokens = peer.tokens(residues)
        contacts = peer.model.predict_contacts(tokens["input_ids"], tokens["attention_mask"])[0]
        rows = (
            f"{i + 1} {j + 1} 0 8 {p:.4f}\n"
            for i, row in enumerate(contacts.tolist())
            for j, p in enumerate(row)
            if j >= i + 6 and p >= 0.005
        )
        (folder / f"{name}.rr").write_text(f"PFRMAT RR\n{residues}\n{''.join(rows)}END\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", choices=REPOSITORIES)
    parser.add_argument(
        "fasta", type=Path, nargs="?", help="time these; without, print a reference"
    )
    parser.add_argument("--contacts", type=Path, help="write their contact maps here instead")
    parser.add_argument("--threads", type=int, default=1)
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    # Only the slower attention gives its maps.
    peer = Peer(options.model, "sdpa" if options.fasta and not options.contacts else "eager")
    with torch.inference_mode():
        if options.fasta is None:
            print_reference(peer)
        elif options.contacts:
            write_contacts(peer, options.fasta, options.contacts)
        else:
            time_forward(peer, options.fasta)


if __name__ == "__main__":
    main()
