"""Scores, checks and ranks submissions to lexical semantics shared tasks."""

from lexscore.api import predict, rank, score
from lexscore.problems import BadReference, LexscoreError, Rejected
from lexscore.result import Result
from lexscore.stats.resampling import Estimate
from lexscore.version import VERSION as __version__

__all__ = [
    "BadReference",
    "Estimate",
    "LexscoreError",
    "Rejected",
    "Result",
    "__version__",
    "predict",
    "rank",
    "score",
]
