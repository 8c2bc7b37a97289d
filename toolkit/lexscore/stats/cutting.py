"""Cutting a row of whole things into bins of given sizes."""

from __future__ import annotations

import numpy as np

from lexscore_scorer.items import Array


def cut_in_order(sizes: Array, shares: Array) -> Array:
    """For each row of `sizes`, the bin of each thing. `shares` are the bins', for all rows or for each.

    Each bin gets its share of the row's total as nearly as whole things allow, and at least one thing if it
    has a share at all. A thing of size 0 is in bin 0.
    """
    shares, is_thing = np.atleast_2d(shares), sizes > 0
    flat, totals, things = sizes[is_thing], sizes.sum(axis=1)[:, None], is_thing.sum(axis=1)[:, None]
    # The rows are laid end to end, so that one search serves them all.
    wanted = totals * shares.cumsum(axis=1)[:, :-1] / np.maximum(shares.sum(axis=1), 1e-9)[:, None]
    edges = np.searchsorted(flat.cumsum() - flat / 2, wanted + totals.cumsum(axis=0) - totals)
    edges -= things.cumsum(axis=0) - things
    # One large thing must not leave its neighbours' bins empty.
    filled = (shares > 0).cumsum(axis=1)
    spare = (edges - filled[:, :-1]).clip(0, things - filled[:, -1:])
    lengths = np.diff(np.maximum.accumulate(spare, axis=1) + filled[:, :-1], prepend=0, append=things, axis=1)
    bins = np.zeros(sizes.shape, np.int32)
    bins[is_thing] = np.repeat(np.tile(np.arange(shares.shape[1]), len(sizes)), lengths.ravel())
    return bins
