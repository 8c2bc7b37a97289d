"""Transformers against the usual ways to run them. Run: python benchmarks/encoders.py"""

from __future__ import annotations

import shutil
import tempfile
import time
from pathlib import Path
from typing import Any, Callable, Sequence

import numpy as np
import timing
import torch
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.evaluation import EmbeddingSimilarityEvaluator

import lexscore
from lexscore.change.catalogue import ModelOptions
from lexscore.change.method import loaded
from lexscore.corpora.uses import Use
from lexscore.vectors.hub import AROUND, TargetEncoder

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
CONTEXTUAL = "hf:google-bert/bert-base-uncased"
WORDS = ["plane_nn", "graft_nn", "tree_nn", "stab_nn"]


def timed(name: str, call: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    result = call()
    seconds = time.perf_counter() - start
    print(f"{name}: {seconds:.2f} s", flush=True)
    return seconds, result


def similarity() -> None:
    model, ref = SentenceTransformer(ENCODER), timing.data() / "semeval2017" / "SemEval17-Task2"
    evaluators = []
    for path in sorted(ref.rglob("*.test.data.txt")):
        first, second = zip(*(line.split("\t") for line in path.read_text(encoding="utf-8").splitlines()))
        gold = np.loadtxt(next(ref.rglob(path.name.replace("data", "gold"))))
        evaluators.append(EmbeddingSimilarityEvaluator(list(first), list(second), gold.tolist()))
    model.encode(["warm"])
    ours, _ = timed("compare", lambda: lexscore.compare(model, ref))
    theirs, _ = timed("EmbeddingSimilarityEvaluator", lambda: [evaluate(model) for evaluate in evaluators])
    print(f"  evaluator / compare = {theirs / ours:.2f} (target: 4)")


def plain_loop(encoder: TargetEncoder, uses: Sequence[Use]) -> Any:
    vectors = []
    for batch in (uses[start : start + 32] for start in range(0, len(uses), 32)):
        texts = [use.text for use in batch]
        pieces = encoder.transformer.tokenizer(
            texts, padding=True, truncation=True, return_offsets_mapping=True, return_tensors="pt"
        )
        offsets = pieces.pop("offset_mapping")
        with torch.no_grad():
            states = encoder.transformer.model.transformers_model(**pieces).last_hidden_state.cpu()
        for use, own, spans in zip(batch, states, offsets):
            vectors.append(own[(spans[:, 0] < use.end) & (spans[:, 1] > use.start)].mean(dim=0).numpy())
    return np.array(vectors)


def window(use: Use) -> Use:
    cut = max(use.start - AROUND, 0)
    return use._replace(text=use.text[cut : use.end + AROUND], start=use.start - cut, end=use.end - cut)


def change(scratch: Path) -> None:
    shutil.unpack_archive(timing.data() / "change" / "dwug-en-uses.tar.xz", scratch, filter="data")
    folders = [next(scratch.rglob(word)) for word in WORDS]
    encoder, sample = loaded(ModelOptions(CONTEXTUAL)).model, []
    lexscore.measure_change(
        folders, model=lambda uses: sample.extend(uses) or np.ones((len(uses), 1)), raw=True
    )
    encoder(sample[:8])
    ours, vectors = timed(f"{len(sample)} uses", lambda: encoder(sample))
    whole, _ = timed("plain loop", lambda: plain_loop(encoder, sample))
    cut, expected = timed(
        "plain loop on the same windows", lambda: plain_loop(encoder, list(map(window, sample)))
    )
    print(
        f"  plain loop / lexscore = {whole / ours:.2f} (target: 2), and {cut / ours:.2f} on the same windows"
    )
    print(f"  the vectors differ by at most {np.abs(vectors - expected).max():.1e}")
    raw, _ = timed(
        "all but encoding, no controls",
        lambda: lexscore.measure_change(folders, model=lambda _: vectors, raw=True),
    )
    full, _ = timed("the same with 199", lambda: lexscore.measure_change(folders, model=lambda _: vectors))
    print(f"  the controls add {(full - raw) / (ours + raw):.1%} (target: under 5%)")


if __name__ == "__main__":
    similarity()
    with tempfile.TemporaryDirectory() as temporary:
        change(Path(temporary))
