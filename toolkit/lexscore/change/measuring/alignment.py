"""Rotating one space onto another. Rows are words, of length 1, or 0 where a space lacks one."""

from __future__ import annotations

from typing import Any, Sequence

import numpy as np

from lexscore_scorer.items import Array
from lexscore_scorer.kernel import ratio

_EM_ROUNDS = 50


def unit_rows(matrix: Any) -> Any:
    """Of a dense or a sparse matrix."""
    scale = np.nan_to_num(ratio(np.ones(1), np.sqrt(row_products(matrix, matrix))))[:, None]
    return matrix * scale if isinstance(matrix, np.ndarray) else matrix.multiply(scale).tocsr()


def row_products(first: Any, second: Any) -> Array:
    return np.asarray(
        (first * second if isinstance(first, np.ndarray) else first.multiply(second)).sum(axis=1)
    ).ravel()


def rotation(source: Array, target: Array) -> Array:
    """Orthogonal Procrustes. Rows that either side lacks have no weight."""
    left, _, right = np.linalg.svd(source.T @ target)
    return left @ right


def chained_rotations(spaces: Sequence[Array]) -> list[Array]:
    """Those that turn each space onto the one before, after that has been turned."""
    turns = [np.eye(spaces[0].shape[1])]
    for before, space in zip(spaces, spaces[1:]):
        turns.append(rotation(space, before @ turns[-1]))
    return turns


def noise_aware_rotation(source: Array, target: Array) -> tuple[Array, Array]:
    """After Lubin, Goldberger and Goldberg (2019). Also returns each pair's chance of being aligned.

    By EM: a target lies around its rotated source or, if the pair is noise, around the mean of such targets.
    The source is shrunk by the mean cosine. Without that, nearly every pair of a small corpus is noise.
    """
    aligned, dimensions = np.full(len(source), 0.5), source.shape[1]
    for _ in range(_EM_ROUNDS):
        turn = rotation(source * aligned[:, None], target)
        centre = np.average(target, axis=0, weights=1 - aligned)
        turned, likelihoods = source @ turn, []
        shrunk = turned * np.average(row_products(turned, target), weights=aligned)
        for weights, expected in ((aligned, shrunk), (1 - aligned, centre)):
            errors = ((target - expected) ** 2).sum(axis=1)
            variance = max(np.average(errors, weights=weights) / dimensions, 1e-12)
            likelihoods.append(
                np.log(weights.mean()) - dimensions / 2 * np.log(variance) - errors / (2 * variance)
            )
        before, aligned = aligned, 1 / (1 + np.exp(np.clip(likelihoods[1] - likelihoods[0], -25, 25)))
        if np.abs(aligned - before).max() < 0.01:
            break
    return turn, aligned
