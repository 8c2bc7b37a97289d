"""A corpus dealt anew, as files: one for each bin, with a sentence on each line, as it was written."""

from __future__ import annotations

from pathlib import Path
from typing import Sequence

import numpy as np

from lexscore.corpora.corpus import Corpus
from lexscore.corpora.dates import MOST_NAMED_BINS
from lexscore.stats.cutting import cut_in_order
from lexscore_scorer.items import Array
from lexscore_scorer.problems import LexscoreError, some

_SENTENCES_AT_ONCE = 50_000


def write_bins(corpus: Corpus, dealt: Array, draft: Path, names: Sequence[str]) -> list[int]:
    """Units that are dealt to -1 are left out. Returns the words written to each bin."""
    draft.mkdir(exist_ok=True)
    bin_of_sentence = dealt[corpus.units.at(corpus.sentence_ends - 1)]
    for number, name in enumerate(names):
        own = np.flatnonzero(bin_of_sentence == number)
        with (draft / f"{name}.txt").open("wb") as file:
            for start in range(0, len(own), _SENTENCES_AT_ONCE):
                sentences = corpus.texts.sentences(own[start : start + _SENTENCES_AT_ONCE])
                file.write("\n".join([*sentences, ""]).encode(errors="replace"))
    return np.bincount(dealt[dealt >= 0], corpus.units.sizes[dealt >= 0]).astype(int).tolist()


def write_control(corpus: Corpus, draft: Path, period: str | None, seed: int) -> list[int]:
    """Deals out all units, or those of one period."""
    labels, units = [each.label for each in corpus.bins], corpus.units
    if period not in (None, *labels):
        raise LexscoreError(f"--subsample takes one of the time bins: {some(labels, 30)}.")
    used = (
        np.arange(len(units.bins)) if period is None else np.flatnonzero(units.bins == labels.index(period))
    )
    if len(used) < len(labels):
        raise LexscoreError(f"There is too little text to deal into {len(labels)} bins.")
    order, dealt = np.random.RandomState(seed % 2**32).permutation(used), np.full(len(units.bins), -1)
    dealt[order] = cut_in_order(units.sizes[order][None], corpus.bin_sizes)[0]
    # The files must read back as the same bins in the same order.
    keeps_names = labels == sorted(set(labels)) and len(labels) <= MOST_NAMED_BINS
    return write_bins(
        corpus, dealt, draft, labels if keeps_names else [f"bin{n + 1}" for n in range(len(labels))]
    )
