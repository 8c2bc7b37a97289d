"""Transformers against the usual ways to run them. Run: python benchmarks/encoders.py [PART...]

The parts are words, pairs, bert and change. Times are those of the processor, summed over threads, so that
other work on the machine counts for little.
"""

from __future__ import annotations

import csv
import shutil
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import Any, Callable, Sequence

import numpy as np
import timing
import torch
from scipy.stats import spearmanr
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.evaluation import EmbeddingSimilarityEvaluator

import lexscore
from lexscore.vectors.hub import AROUND, TargetEncoder

MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
SMALL = "sentence-transformers/all-MiniLM-L6-v2"
BERT = "google-bert/bert-base-uncased"
WORDS = ["plane_nn", "graft_nn", "tree_nn", "stab_nn"]


def timed(name: str, call: Callable[[], Any]) -> tuple[float, Any]:
    start = time.process_time()
    result = call()
    seconds = time.process_time() - start
    print(f"{name}: {seconds:.2f} s", flush=True)
    return seconds, result


def words(scratch: Path) -> None:
    model, ref = SentenceTransformer(MULTILINGUAL), timing.data() / "semeval2017" / "SemEval17-Task2"
    evaluators = []
    for path in sorted(ref.rglob("*.test.data.txt")):
        first, second = zip(*(line.split("\t") for line in path.read_text(encoding="utf-8").splitlines()))
        gold = np.loadtxt(next(ref.rglob(path.name.replace("data", "gold"))))
        evaluators.append(
            EmbeddingSimilarityEvaluator(list(first), list(second), gold.tolist(), batch_size=128)
        )
    model.encode(["warm"])
    ours, _ = timed("compare", lambda: lexscore.compare(model, ref))
    theirs, _ = timed("the evaluator, batches of 128", lambda: [evaluate(model) for evaluate in evaluators])
    print(f"  evaluator / compare = {theirs / ours:.2f} (target: 7)")


def plain_loop(model: Any, uses: Sequence[tuple[str, int, int]], batch_size: int) -> Any:
    vectors = []
    for batch in (uses[start : start + batch_size] for start in range(0, len(uses), batch_size)):
        texts = [text for text, _, _ in batch]
        options = {"padding": True, "truncation": True, "max_length": 512, "return_tensors": "pt"}
        pieces = model.tokenizer(texts, return_offsets_mapping=True, **options)
        offsets = pieces.pop("offset_mapping")
        with torch.no_grad():
            states = model.transformers_model(**pieces.to(model.device)).last_hidden_state.cpu()
        for (_, start, end), state, spans in zip(batch, states, offsets):
            vectors.append(state[(spans[:, 0] < end) & (spans[:, 1] > start)].mean(dim=0).numpy())
    return np.array(vectors)


def window(text: str, start: int, end: int) -> tuple[str, int, int]:
    cut = max(start - AROUND, 0)
    return text[cut : end + AROUND], start - cut, end - cut


def comedi(scratch: Path) -> Path:
    shutil.unpack_archive(timing.data() / "tasks" / "comedi.tar.xz", scratch, filter="data")
    return scratch / "comedi" / "subtask1" / "test" / "english"


def pairs(scratch: Path) -> None:
    """The loop reads the same windows of text as lexscore, so both get the same score."""
    folder, model = comedi(scratch), SentenceTransformer(SMALL)
    with (folder / "uses.tsv").open(encoding="utf-8") as file:
        uses = {
            row["identifier"]: window(row["context"], *map(int, row["indices_target_token"].split(":")))
            for row in csv.DictReader(file, delimiter="\t")
        }
    with (folder / "labels.tsv").open(encoding="utf-8") as file:
        labels = list(csv.DictReader(file, delimiter="\t"))

    def loop(rows: Sequence[dict[str, str]], size: int) -> float:
        first, second = (plain_loop(model, [uses[row[f"identifier{n}"]] for row in rows], size) for n in "12")
        cosines = torch.cosine_similarity(torch.tensor(first), torch.tensor(second))
        return spearmanr([float(row["median_cleaned"]) for row in rows], cosines)[0]

    model.encode(["warm"])
    sizes = (1, 2, 4, 8, 16, 32, 128)
    costs = {
        n: timed(f"a tenth of the pairs, batches of {n}", partial(loop, labels[::10], n))[0] for n in sizes
    }
    best = min(costs, key=costs.__getitem__)
    ours, result = timed("compare", lambda: lexscore.compare(model, folder))
    theirs, expected = timed(f"plain loop, batches of {best}", lambda: loop(labels, best))
    print(f"  plain loop / compare = {theirs / ours:.2f} (target: 4)")
    print(f"  scores: {result.rows()[0]['score']:.4f} and {expected:.4f}")
    layers, _ = timed("compare, all 7 layers", lambda: lexscore.compare(model, folder, layer=range(7)))
    print(f"  7 layers / 1 layer = {layers / ours:.2f}")


def bert(scratch: Path) -> None:
    for row in lexscore.compare(f"hf:{BERT}", comedi(scratch), layer=[6, 12]).rows():
        print(f"{row['model']}: {row['score']:.3f}")


def change(scratch: Path) -> None:
    shutil.unpack_archive(timing.data() / "change" / "dwug-en-uses.tar.xz", scratch, filter="data")
    folders = [next(scratch.rglob(word)) for word in WORDS]
    model, sample = SentenceTransformer(BERT), []
    encoder = TargetEncoder(model)
    lexscore.measure_change(
        folders, model=lambda uses: sample.extend(uses) or np.ones((len(uses), 1)), raw=True
    )
    encoder(sample[:8])
    uses = [(use.text, use.start, use.end) for use in sample]
    ours, vectors = timed(f"{len(sample)} uses", lambda: encoder(sample))
    whole, _ = timed("plain loop", lambda: plain_loop(model, uses, 32))
    cut, expected = timed(
        "on the same windows", lambda: plain_loop(model, [window(*use) for use in uses], 32)
    )
    print(
        f"  plain loop / lexscore = {whole / ours:.2f} (target: 2), and {cut / ours:.2f} on the same windows"
    )
    print(f"  the vectors differ by at most {np.abs(vectors - expected).max():.1e}")
    measure = partial(lexscore.measure_change, folders, model=lambda _: vectors)
    raw, _ = timed("all but encoding, no controls", partial(measure, raw=True))
    full, _ = timed("the same with 199", measure)
    print(f"  the controls add {(full - raw) / (ours + raw):.1%} (target: under 5%)")


if __name__ == "__main__":
    for part in (words, pairs, bert, change):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            with tempfile.TemporaryDirectory() as temporary:
                part(Path(temporary))
