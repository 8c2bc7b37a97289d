"""Progress bars: on stderr, only on a terminal, and only for steps that take a while."""

from __future__ import annotations

from typing import Any, Iterable

from tqdm import tqdm


def progress(
    description: str, unit: str, steps: Iterable[Any] | None = None, total: int | None = None
) -> tqdm[Any]:
    return tqdm(
        steps, description, total, leave=False, unit=unit, unit_scale=steps is None, disable=None, delay=0.3
    )
