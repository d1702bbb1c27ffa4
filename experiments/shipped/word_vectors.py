"""Fixed vectors for the corpus's commonest words, which let the scoring network generalise."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import polars as pl
import torch
from numpy.typing import NDArray

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
WORDS = 26_000
WIDTH = 96  # kept from each of the encoder's input and output


def word_vectors(corpus: Path, cache: Path) -> tuple[list[str], NDArray[np.float32]]:
    if not cache.exists():
        texts = pl.concat(pl.read_ndjson(path) for path in sorted(corpus.glob("wikipedia-*.jsonl.gz")))[
            "text"
        ]
        tokens = texts.gather_every(2).str.to_lowercase().str.extract_all(r"'s\b|\p{L}+|[^\s\w]").explode()
        counts = tokens.drop_nulls().value_counts().sort("count", "text", descending=True)
        words = counts["text"].head(WORDS).to_list()
        cache.parent.mkdir(parents=True, exist_ok=True)
        np.savez(cache, words=words, vectors=_encode(words))
    with np.load(cache) as stored:
        return stored["words"].tolist(), stored["vectors"]


@torch.no_grad()
def _encode(words: list[str]) -> NDArray[np.float32]:
    from transformers import AutoModel, AutoTokenizer

    tokenizer, encoder = AutoTokenizer.from_pretrained(ENCODER), AutoModel.from_pretrained(ENCODER)
    inputs, outputs = [], []
    for start in range(0, len(words), 500):
        batch = tokenizer(words[start : start + 500], padding=True, return_tensors="pt")
        present = batch["attention_mask"][..., None]
        pieces = present * ~torch.isin(batch["input_ids"], torch.tensor(tokenizer.all_special_ids))[..., None]
        inputs.append((encoder.get_input_embeddings()(batch["input_ids"]) * pieces).sum(1))
        outputs.append((encoder(**batch).last_hidden_state * present).sum(1))
    return torch.cat([_principal_components(torch.cat(part)) for part in (inputs, outputs)], dim=1).numpy()


def _principal_components(vectors: torch.Tensor) -> torch.Tensor:
    vectors = torch.nn.functional.normalize(vectors)
    directions, strengths, _ = torch.linalg.svd(vectors - vectors.mean(0), full_matrices=False)
    reduced = directions[:, :WIDTH] * strengths[:WIDTH].sqrt()
    return reduced / reduced.std()
