"""Single vectors."""

from __future__ import annotations

import numpy as np

from lexscore_scorer.items import Array


def is_usable(vector: Array) -> bool:
    return bool(np.isfinite(vector).all() and vector.any())


def unit(vector: Array) -> Array:
    scaled = vector.astype(float) / np.abs(vector).max()
    return scaled / np.linalg.norm(scaled)
