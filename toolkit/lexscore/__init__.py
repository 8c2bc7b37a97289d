"""Scores, checks and ranks submissions to lexical semantics shared tasks."""

from lexscore.api import compare, measure_change, predict, rank, score
from lexscore.reports.scores import Result
from lexscore_scorer import VERSION as __version__
from lexscore_scorer.intervals.bootstrap import Estimate
from lexscore_scorer.problems import BadReference, LexscoreError, Rejected

__all__ = [
    "BadReference",
    "Estimate",
    "LexscoreError",
    "Rejected",
    "Result",
    "__version__",
    "compare",
    "measure_change",
    "predict",
    "rank",
    "score",
]
