"""Scores, checks and ranks submissions to lexical semantics shared tasks."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from lexscore_scorer import VERSION as __version__
from lexscore_scorer.problems import BadReference, LexscoreError, Rejected

if TYPE_CHECKING:
    from lexscore.api import Estimate, Result, compare, measure_change, predict, rank, score
    from lexscore.models.pair_scorers import PairScorer

__all__ = [
    "BadReference",
    "Estimate",
    "LexscoreError",
    "PairScorer",
    "Rejected",
    "Result",
    "__version__",
    "compare",
    "measure_change",
    "predict",
    "rank",
    "score",
]


def __getattr__(name: str) -> Any:
    """numpy is loaded on first use, so that the command can set it up first."""
    if name not in __all__:
        raise AttributeError(f"module 'lexscore' has no attribute {name!r}")
    return getattr(
        import_module("lexscore.models.pair_scorers" if name == "PairScorer" else "lexscore.api"), name
    )


def __dir__() -> "list[str]":
    return __all__
