"""Heavy libraries that only one command needs."""

from __future__ import annotations

from importlib import import_module
from typing import Any

from lexscore_scorer.problems import LexscoreError


def require(module: str, purpose: str) -> Any:
    try:
        return import_module(module)
    except ImportError:
        package = module.partition(".")[0].replace("_", "-")
        raise LexscoreError(f"{purpose} needs {package}. Install it with: pip install {package}") from None
