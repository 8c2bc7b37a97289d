"""The kinds of answer, and all that differs between them."""

from __future__ import annotations

from typing import Callable, NamedTuple

import numpy as np

Array = np.ndarray
CURVE_LENGTH = 6


def peak_labels(curves: Array) -> Array:
    """1 where the first of a curve's largest distances is at neither end."""
    peak = curves.argmax(axis=1)
    return np.where((peak > 0) & (peak < CURVE_LENGTH - 1), 1.0, 0.0)


class Kind(NamedTuple):
    description: str  # Of one item's answer.
    cell: str = "a finite number"
    gap_remedy: str = "Every item needs a value."
    shape: tuple[int, ...] = ()
    accepts: Callable[[Array], Array] = np.isfinite
    prepare: Callable[[Array], Array] = np.asarray  # From answers to what is compared with the gold.
    classifies: bool = False

    @property
    def width(self) -> int:
        return self.shape[0] if self.shape else 1

    @property
    def gold(self) -> Kind:
        return LABEL if self.classifies else Kind("a score")


NUMBER = Kind("a score", gap_remedy="Give unknown words the midpoint of your scale.")
LABEL = Kind("0 or 1", "0 or 1", accepts=lambda values: np.isin(values, (0, 1)), classifies=True)
CURVE = Kind(f"{CURVE_LENGTH} distances", shape=(CURVE_LENGTH,), prepare=peak_labels, classifies=True)
