"""The kinds of answer, and all that differs between them."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from .items import Array

CURVE_LENGTH = 6
MAX_LABELS = 25  # A confusion matrix has the square of this many cells.
EVERY_ITEM = "Every item needs a value."


def peak_labels(curves: Array) -> Array:
    """1 where the first of a curve's largest distances is at neither end."""
    peak = curves.argmax(axis=1)
    return np.where((peak > 0) & (peak < CURVE_LENGTH - 1), 1.0, 0.0)


class Kind(NamedTuple):
    description: str  # Of one item's answer.
    gap_remedy: str = EVERY_ITEM
    labels: range = range(0)  # What the gold can be, if it is a class.
    shape: tuple[int, ...] = ()  # Of one item's answer, if that is a curve.
    any_scale: bool = False  # Whether the answers' own scale makes no difference.

    @property
    def width(self) -> int:
        return self.shape[0] if self.shape else 1

    @property
    def takes_labels(self) -> bool:
        return bool(self.labels) and not self.shape

    @property
    def cell(self) -> str:
        return self.description if self.takes_labels else "a finite number"

    @property
    def gold(self) -> Kind:
        return label_kind(self.labels) if self.labels else Kind("a score")

    def accepts(self, values: Array) -> Array:
        return np.isin(values, self.labels) if self.takes_labels else np.isfinite(values)

    def prepare(self, answers: Array) -> Array:
        """What is compared with the gold."""
        return peak_labels(answers) if self.shape else answers


def label_kind(labels: range) -> Kind:
    low, high = labels[0], labels[-1]
    return Kind(
        f"{low} or {high}" if len(labels) == 2 else f"a whole number from {low} to {high}", labels=labels
    )


NUMBER = Kind("a score", "Give unknown words the midpoint of your scale.", any_scale=True)
ON_SCALE = Kind("a value on the scale of the gold")
LABEL = label_kind(range(2))
CURVE = Kind(f"{CURVE_LENGTH} distances", labels=LABEL.labels, shape=(CURVE_LENGTH,))
