"""Cutting a row of whole things into bins of given sizes."""

from __future__ import annotations

import numpy as np

from lexscore_scorer.kinds import Array


def cut_in_order(sizes: Array, shares: Array) -> Array:
    """For each row of `sizes`, the bin of each thing. Every row has the same total.

    Each bin gets its share of the total as nearly as whole things allow, and at least one thing if it has a
    share at all.
    """
    (rows, things), filled = sizes.shape, np.flatnonzero(shares)
    ends = sizes.cumsum(axis=None)  # Through all rows, so that one search serves them all.
    total, row_starts = ends[things - 1], np.arange(rows)[:, None]
    wanted = total * (row_starts + shares[filled].cumsum()[:-1] / shares.sum())
    edges = np.searchsorted(ends - sizes.ravel() / 2, wanted) - things * row_starts
    # One large thing must not leave its neighbours' bins empty.
    earlier = np.arange(1, len(filled))
    edges = np.maximum.accumulate((edges - earlier).clip(0, things - len(filled)), axis=1) + earlier
    lengths = np.diff(edges, prepend=0, append=things, axis=1)
    return np.repeat(np.tile(filled, rows), lengths.ravel()).reshape(rows, things)
