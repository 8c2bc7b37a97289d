"""A corpus dealt anew, as files: one for each bin, with a sentence on each line."""

from __future__ import annotations

from pathlib import Path
from typing import Sequence

import numpy as np

from lexscore.change.controls import shuffled
from lexscore.corpora.corpus import Corpus
from lexscore.corpora.resolve import MOST_NAMED_BINS
from lexscore_scorer.kinds import Array
from lexscore_scorer.problems import LexscoreError, some


def write_bins(corpus: Corpus, deal: Array, draft: Path, names: Sequence[str]) -> list[int]:
    """Units that are dealt to -1 are left out. Returns the words written to each bin."""
    draft.mkdir(exist_ok=True)
    for number, text in corpus.texts(deal):
        with (draft / f"{names[number]}.txt").open("ab") as file:
            file.write(text.encode())
    return np.bincount(deal[deal >= 0], corpus.sizes[deal >= 0]).astype(int).tolist()


def write_control(corpus: Corpus, draft: Path, period: str | None, seed: int) -> list[int]:
    """Deals out all units, or those of one period."""
    labels = [each.label for each in corpus.bins]
    if len(labels) < 2 or period not in (None, *labels):
        raise LexscoreError(
            "A control needs two time bins or more, and --subsample one of them. There are: "
            f"{some(labels, 30)}."
        )
    used = np.ones(len(corpus.deal), bool) if period is None else corpus.deal == labels.index(period)
    deal = np.full(len(used), -1)
    deal[used] = shuffled(
        corpus.sizes[used], np.bincount(corpus.deal, corpus.sizes), np.random.RandomState(seed)
    )
    # The files must read back as the same bins in the same order.
    keeps_names = labels == sorted(set(labels)) and len(labels) <= MOST_NAMED_BINS
    return write_bins(
        corpus, deal, draft, labels if keeps_names else [f"bin{n + 1}" for n in range(len(labels))]
    )
