"""Scores, checks and ranks submissions to lexical semantics shared tasks."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from lexscore_scorer import VERSION as __version__
from lexscore_scorer.problems import BadReference, LexscoreError, Rejected

if TYPE_CHECKING:
    from lexscore.api.change import measure_change as measure_change
    from lexscore.api.change import report_change as report_change
    from lexscore.api.models import compare as compare
    from lexscore.api.models import predict as predict
    from lexscore.api.runs import Result as Result
    from lexscore.api.runs import rank as rank
    from lexscore.api.runs import score as score
    from lexscore.competition.bundle import bundle as bundle
    from lexscore.competition.new import new as new
    from lexscore.competition.revise import revise as revise
    from lexscore.models.systems import PairScorer as PairScorer
    from lexscore.models.systems import UseEncoder as UseEncoder
    from lexscore_scorer.bootstrap import Estimate as Estimate

_HOMES = {
    "score": "api.runs",
    "rank": "api.runs",
    "Result": "api.runs",
    "Estimate": "stats.standings",
    "new": "competition.new",
    "bundle": "competition.bundle",
    "revise": "competition.revise",
    "compare": "api.models",
    "predict": "api.models",
    "PairScorer": "models.systems",
    "UseEncoder": "models.systems",
    "measure_change": "api.change",
    "report_change": "api.change",
}
__all__ = ["BadReference", "LexscoreError", "Rejected", "__version__", *_HOMES]


def __getattr__(name: str) -> Any:
    """numpy is loaded on first use, so that the command can set it up first."""
    if name not in _HOMES:
        raise AttributeError(f"module 'lexscore' has no attribute {name!r}")
    return getattr(import_module(f"lexscore.{_HOMES[name]}"), name)


def __dir__() -> "list[str]":
    return __all__
