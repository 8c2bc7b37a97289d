"""Permutation tests: a figure beside its controls.

A figure is computed for the genuine corpus, in row 0 of an array, and for each control in the rows below.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from lexscore.stats import mean
from lexscore_scorer.items import Array
from lexscore_scorer.kernel import ratio

LEVEL = 0.05
EXACT_CONTROLS = 19  # The fewest whose ranks can give p = 0.05.
_ROUNDING = 1e-6


class Tested(NamedTuple):
    """A figure beside its controls. What they cannot give is NaN."""

    value: float
    control: float  # Their mean,
    low: float  # and the middle 95% of them.
    high: float
    p: float


def corrected(distances: Array, noise: Array) -> Array:
    """The share of the room above the noise that a distance takes. 0 if the noise leaves no room."""
    return (distances - noise) / np.where(np.nan_to_num(noise) < 1 - _ROUNDING, 1 - noise, np.inf) + 0.0


def times_as_high(genuine: Array, controls: Array) -> Array:
    return (np.nan_to_num(controls - genuine, nan=-1) >= -_ROUNDING).sum(axis=0)


def p_values(values: Array) -> Array:
    """How often a control is as high as the genuine value. With few controls, by Student's t."""
    controls = values[1:]
    count = np.isfinite(controls).sum(axis=0)
    if len(controls) >= EXACT_CONTROLS:
        return np.where(
            np.isfinite(values[0]), (1 + times_as_high(values[0], controls)) / (1 + count), np.nan
        )
    if len(controls) < 2:
        return np.full(values.shape[1:], np.nan)
    from scipy.special import stdtr

    spread = np.sqrt(ratio(mean((controls - mean(controls)) ** 2) * (count + 1), count - 1))
    return stdtr(
        np.maximum(count - 1, 1), ratio(mean(controls) - values[0], np.where(spread < _ROUNDING, 0, spread))
    )


def word_p_values(distances: Array) -> Array:
    """A word's distances are skewed, since one document can hold many of its uses. Student's t needs logs."""
    return p_values(
        distances if len(distances) > EXACT_CONTROLS else np.log(np.maximum(distances, _ROUNDING))
    )


def tested(values: Array, statistic: Array | None = None) -> Tested:
    """The verdict comes from `statistic`, if that is not the figure that is shown."""
    controls = values[1:][np.isfinite(values[1:])]
    low, high = np.quantile(controls, [0.025, 0.975]) if len(controls) else (np.nan, np.nan)
    p = p_values(values if statistic is None else statistic)
    return Tested(*map(float, (values[0], mean(controls), low, high, p)))


def discoveries(p: Array) -> Array:
    """Benjamini and Hochberg: of those chosen, 5% are expected to be false."""
    ordered = np.sort(p[np.isfinite(p)])
    passing = ordered[ordered <= LEVEL * np.arange(1, len(ordered) + 1) / max(len(ordered), 1)]
    return np.nan_to_num(p, nan=1) <= (passing[-1] if len(passing) else -1)
