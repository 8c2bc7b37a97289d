"""Plain-language reasons why a valid answer may score less than its author expects."""

from __future__ import annotations

from typing import Mapping

import numpy as np

from lexscore.stats.kernel import Array
from lexscore.stats.metrics import Metric

LARGE_TIE = 0.2
LARGE_GAP = 0.1
MORE_THAN_NOISE = 0.3


def answer_hints(metric: Metric, answer: Array) -> list[str]:
    """From the answer alone, so safe in a blind phase."""
    values, counts = np.unique(metric.prepare(answer), return_counts=True)
    if metric.answers != "number":
        return ["Every item is given the same class."] if len(values) == 1 else []
    if len(values) == 1:
        return ["All scores are equal, so no correlation is defined and the score is 0."]
    if counts.max() >= max(LARGE_TIE * len(answer), 5):
        return [
            f"{counts.max() / len(answer):.0%} of the scores are exactly {values[counts.argmax()]:g}. "
            "Tied items cannot be ranked. If these are unknown words, cover more of them, and give "
            "the rest the midpoint of your scale."
        ]
    return []


def score_hints(statistics: Mapping[str, float]) -> list[str]:
    correlations = [statistics[name] for name in ("pearson", "spearman") if name in statistics]
    both = len(correlations) == 2
    if correlations and min(correlations) < 0:
        return [
            "A correlation is negative. Did you submit distances instead of similarities, or the "
            "reverse? Signs are never flipped"
            + (", and the score is 0 unless both correlations are positive." if both else ".")
        ]
    if both and statistics["spearman"] > max(statistics["pearson"] + LARGE_GAP, MORE_THAN_NOISE):
        return [
            "Pearson is far below Spearman: the order is better than the spacing, often because of "
            "a few extreme scores. The harmonic mean stays near the lower of the two, so evening "
            "out your scale may raise the score."
        ]
    return []
