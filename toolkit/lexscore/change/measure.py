"""`change measure`: a run of curves, or of graded change, for a list of words."""

from __future__ import annotations

from typing import Sequence

import numpy as np

from lexscore.change.spaces import Spaces
from lexscore_scorer.kinds import CURVE_LENGTH, LABEL, Array
from lexscore_scorer.problems import LexscoreError, some
from lexscore_scorer.reading.public import Public
from lexscore_scorer.tasks import Dataset


def target_dataset(public: Public, code: str | None, bins: int) -> Dataset:
    """One corpus answers one dataset. Binary labels would need a threshold, which is the user's."""
    fitting = {c: d for c, d in public.datasets.items() if d.metric.kind is not LABEL and c in public.lists}
    if public.task.unit != "word" or not fitting:
        raise LexscoreError(
            "Name a task of curves or graded change with --ref, or a list of words with --words."
        )
    if code not in fitting and (code or len(fitting) > 1):
        raise LexscoreError(f"Say with --dataset which one this corpus is for: {', '.join(fitting)}.")
    dataset = fitting[code or next(iter(fitting))]
    if dataset.metric.kind.shape and bins != CURVE_LENGTH + 1:
        raise LexscoreError(
            f"This task takes curves over {CURVE_LENGTH + 1} time bins, but there are {bins}."
        )
    return dataset


def complete_curves(spaces: Spaces, words: Sequence[str]) -> tuple[Array, list[str]]:
    """No word is dropped. A gap gets the mean of the word's other distances, so it makes no peak."""
    curves = spaces.curves(words)
    gaps = np.isnan(curves)
    if gaps.all():
        raise LexscoreError("None of the words occurs in two consecutive time bins.")
    unknown = gaps.all(axis=1)
    curves[unknown] = (np.nanmin(curves) + np.nanmax(curves)) / 2
    curves = np.where(np.isnan(curves), np.nanmean(curves, axis=1, keepdims=True), curves)
    notes = [
        f"{remark}: {some([word for word, applies in zip(words, which) if applies], 10)}."
        for remark, which in (
            ("Missing from some bins, where they got their own mean distance", gaps.any(axis=1) & ~unknown),
            ("Never in two consecutive bins, so given the midpoint of the run", unknown),
        )
        if which.any()
    ]
    return curves.round(10), notes
