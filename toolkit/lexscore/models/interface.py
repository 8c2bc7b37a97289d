"""All that `predict` and `compare` know of a model: it gives pairs of terms a score, and says how."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import NamedTuple, Sequence, Tuple

from lexscore_scorer.items import Array

WHOLE_ROUTES = ("exact", "joined", "normalised")  # These count as covered.
ROUTES = (*WHOLE_ROUTES, "all words", "subwords", "some words", "unknown")  # From the best to the worst.


class Term(NamedTuple):
    language: str
    text: str  # As the list has it.
    bare: str  # Without a language prefix or a part-of-speech tag that all terms of its list carry.


TermPair = Tuple[Term, Term]


class PairScores(NamedTuple):
    values: Array  # NaN where the route is "unknown".
    routes: Sequence[str]  # How the harder term of each pair was found.


class Model(ABC):
    languages: frozenset[str] = frozenset()  # Empty if it serves all.
    signatures: Sequence[str] = ()  # The name and revision of each pretrained model, once it has scored.

    @abstractmethod
    def score(self, pairs: Sequence[TermPair]) -> PairScores:
        """Is called once, with the pairs of all benchmarks."""

    def advice(self) -> str:
        """What may be wrong, if it covers nothing."""
        return ""


def harder(first: str, second: str) -> str:
    return max(first, second, key=ROUTES.index)
