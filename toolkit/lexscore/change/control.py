"""Control corpora: like the real one, but with no change over time."""

from __future__ import annotations

import bisect
import itertools
import random
from pathlib import Path
from typing import Sequence

from lexscore.change.corpus import MOST_NAMED_BINS, Corpus, Sentences
from lexscore_scorer.problems import LexscoreError, some

_BUFFERED_WORDS = 500_000


def bin_sizes(corpus: Corpus) -> list[int]:
    sizes = [0] * len(corpus.bins)
    for index, words in corpus.sentences("Counting"):
        sizes[index] += len(words)
    if len(sizes) < 2 or not all(sizes):
        raise LexscoreError("A control needs at least two time bins, each with some words.")
    return sizes


def deal(sentences: Sentences, sizes: Sequence[float], seed: int) -> Sentences:
    """Give each sentence to a random bin, so that the bins come to hold `sizes` words.

    Words are kept, not sentences: sentence length drifts over time, and a model's noise follows words.
    """
    chance = random.Random(seed)
    room = list(sizes)
    for _, words in sentences:
        bounds = list(itertools.accumulate(room))
        index = min(bisect.bisect(bounds, chance.random() * bounds[-1]), len(room) - 1)
        room[index] = max(0, room[index] - len(words))
        yield index, words


def write_control(corpus: Corpus, draft: Path, period: str | None, seed: int) -> list[int]:
    """Shuffle all bins, or deal out the sentences of one period. Returns the new bins' sizes."""
    labels = [each.label for each in corpus.bins]
    if period is not None and period not in labels:
        raise LexscoreError(f"There is no bin {period}. The bins are {some(labels, 30)}.")
    # The files must read back as the same bins in the same order.
    keeps_names = labels == sorted(set(labels)) and len(labels) <= MOST_NAMED_BINS
    names = labels if keeps_names else [f"bin{n}-{label}" for n, label in enumerate(labels, 1)]
    sizes = bin_sizes(corpus)
    source, share = corpus, 1.0
    if period is not None:
        source = Corpus([corpus.bins[labels.index(period)]])
        share = sizes[labels.index(period)] / sum(sizes)
    return write_bins(deal(source.sentences("Dealing"), [size * share for size in sizes], seed), draft, names)


def write_bins(sentences: Sentences, folder: Path, names: Sequence[str]) -> list[int]:
    """A file for each bin and a sentence on each line. Returns the words written to each."""
    folder.mkdir(exist_ok=True)
    sizes = [0] * len(names)
    pending: list[list[str]] = [[] for _ in names]

    def flush() -> None:
        for name, lines in zip(names, pending):
            with (folder / f"{name}.txt").open("ab") as file:
                file.write("".join(lines).encode())
            lines.clear()

    buffered = 0
    for index, words in sentences:
        pending[index].append(" ".join(words) + "\n")
        sizes[index] += len(words)
        buffered += len(words)
        if buffered > _BUFFERED_WORDS:
            flush()
            buffered = 0
    flush()
    return sizes
