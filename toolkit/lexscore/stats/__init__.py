"""Statistics that a platform does not need: arrays in, numbers out."""

from __future__ import annotations

from typing import Iterable, TypeVar

import numpy as np

from lexscore_scorer.items import Array
from lexscore_scorer.kernel import ratio

Entry = TypeVar("Entry")


def distinct(items: Iterable[Entry]) -> tuple[list[Entry], Array]:
    """Each item once, in the order of first appearance, and every item's row among those."""
    row_of: dict[Entry, int] = {}
    rows = np.array([row_of.setdefault(item, len(row_of)) for item in items], int)
    return list(row_of), rows


def mean(values: Array, axis: int = 0) -> Array:
    """Of those that are defined."""
    return ratio(np.nansum(values, axis), np.isfinite(values).sum(axis))


def row_means(values: Array) -> Array:
    """Of the values that are not NaN. Rounded, so that equal means tie whatever the order of their terms."""
    return mean(values, axis=1).round(10)


def edges_in_order(sizes: Array, shares: Array) -> Array:
    """Where each bin but the first starts, along the last axis.

    Each bin gets its share of the total as nearly as whole things allow, and at least one thing.
    """
    ends, inner = sizes.cumsum(axis=-1), np.arange(1, shares.shape[-1])
    reached = shares.cumsum(axis=-1)
    wanted = ends[..., -1:] * reached[..., :-1] / np.maximum(reached[..., -1:], 1e-9)
    edges = ((ends - sizes / 2)[..., None, :] < wanted[..., None]).sum(axis=-1)
    # One large thing must not leave its neighbours' bins empty.
    return np.maximum.accumulate((edges - inner).clip(0, sizes.shape[-1] - shares.shape[-1]), axis=-1) + inner


def cut_in_order(sizes: Array, shares: Array) -> Array:
    """The bin of each thing of one row."""
    return np.searchsorted(edges_in_order(sizes, shares), np.arange(len(sizes)), "right")
