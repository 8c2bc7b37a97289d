"""Plain-language reasons why a valid answer may score less than its author expects."""

from __future__ import annotations

from typing import Mapping

import numpy as np

from .items import Array
from .kinds import Kind
from .metrics import Metric

LARGE_TIE = 0.2  # A share of equal scores that costs a visible part of Spearman's rho.
LARGE_GAP = 0.1  # Pearson's r and Spearman's rho are closer than this unless some scores are extreme.
NEAR_ZERO = 0.2  # Working systems score above this, and shuffled lines rarely do.
_WRONG_WAY_ROUND = {
    "pair": "Did you submit distances instead of similarities?",
    "word": "Is your scale the wrong way round? For semantic change, submit distances, not similarities.",
    "item": "Is your scale the wrong way round?",
}


def answer_hints(metric: Metric, unit: str, answer: Array) -> tuple[str, ...]:
    """From the answer alone, so safe in a blind phase."""
    values, counts = np.unique(metric.kind.prepare(answer), return_counts=True)
    if metric.kind.labels:
        return ("Every item is given the same class.",) if len(values) == 1 else ()
    if len(values) == 1 and metric.if_undefined == 0:
        return ("All scores are equal, so no correlation is defined and the score is 0.",)
    if len(values) == 1:
        return ("All answers are equal.",)
    if metric.kind.any_scale and counts.max() >= max(LARGE_TIE * len(answer), 5):
        tie = f"{counts.max() / len(answer):.0%} of the scores are exactly {values[counts.argmax()]:g}."
        advice = "" if unit == "item" else " If these are unknown words, cover more of them."
        return (f"{tie} Tied items cannot be ranked.{advice}",)
    return ()


def score_hints(
    kind: Kind, statistics: Mapping[str, float], unit: str, lines: int, by_position: bool
) -> tuple[str, ...]:
    """From the published statistics alone, so they tell no more of the gold."""
    found = [statistics[name] for name in ("pearson", "spearman") if name in statistics]
    if found and by_position and -max(NEAR_ZERO, 2 / lines**0.5) < min(found) <= max(found) < NEAR_ZERO:
        return ("The correlation is near zero. Are your lines in the order of the list?",)
    if not kind.any_scale and not kind.labels and statistics.get("r2", 0) < 0 < min(found, default=0):
        return ("The gold's mean would have smaller errors. Are your answers on the scale of the gold?",)
    if found and min(found) < 0:
        return (f"A correlation is negative. {_WRONG_WAY_ROUND[unit]}",)
    if kind.any_scale and len(found) == 2 and found[1] > max(found[0], NEAR_ZERO) + LARGE_GAP:
        return ("Pearson is far below Spearman, often for a few extreme scores. Try evening out your scale.",)
    return ()
