"""Libraries that are loaded only when they are needed: optional ones, and the progress bar."""

from __future__ import annotations

import sys
from importlib import import_module
from typing import Any, Iterable, Iterator

from lexscore_scorer.problems import LexscoreError


def require(module: str, purpose: str) -> Any:
    try:
        return import_module(module)
    except ImportError:
        package = module.partition(".")[0].replace("_", "-")
        raise LexscoreError(f"{purpose} needs {package}. Install it with: pip install {package}") from None


def progress(
    description: str, unit: str, steps: Iterable[Any] | None = None, total: int | None = None
) -> Any:
    if not (sys.stderr and sys.stderr.isatty()):
        return _Silent(steps or ())  # tqdm's own `disable` costs 30 ms, a sixth of a `predict`.
    from tqdm import tqdm

    return tqdm(steps, description, total, leave=False, unit=unit, unit_scale=steps is None, delay=0.3)


class _Silent:
    n = 0

    def __init__(self, steps: Iterable[Any]) -> None:
        self.steps = steps

    def __iter__(self) -> Iterator[Any]:
        return iter(self.steps)

    def __enter__(self) -> _Silent:
        return self

    def __exit__(self, *details: object) -> None:
        pass

    def update(self, count: int) -> None:
        pass
