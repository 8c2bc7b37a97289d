"""Models that give each term a vector. A pair's score is the cosine of its two."""

from __future__ import annotations

import unicodedata
from abc import ABC, abstractmethod
from typing import Mapping, NamedTuple, Sequence

import numpy as np

from lexscore.models.interface import ROUTES, Model, PairScores, Term, TermPair
from lexscore.tables.spelling import fold
from lexscore_scorer.items import Array
from lexscore_scorer.problems import LexscoreError

_SAME_VECTOR = 1e-5  # The same input gives vectors this far apart, in batches that are padded differently.
_SHARING_BY_CHANCE = 2  # So many unlike terms may be one word to a model, as `go` and `went` may.
_PAIRS_AT_ONCE = 2000


class Found(NamedTuple):
    route: str
    vector: Array | None


class Space(ABC):
    signature = ""

    @abstractmethod
    def find(self, terms: Sequence[Term]) -> dict[Term, Found]:
        """Is called once, so that a file is read once and a term encoded once."""

    def advice(self) -> str:
        return ""


class Cosines(Model):
    def __init__(self, spaces: Mapping[str, Space]) -> None:
        """`spaces` has one for each language, or one for all under the empty name."""
        self.spaces, self.languages = spaces, frozenset(filter(None, spaces))

    def score(self, pairs: Sequence[TermPair]) -> PairScores:
        row_of: dict[Term, int] = {}
        first, second = np.reshape(
            [row_of.setdefault(term, len(row_of)) for pair in pairs for term in pair], (-1, 2)
        ).T
        found = self._find(list(row_of))
        units = _unit_rows([found[term].vector for term in row_of])
        parts = np.array_split(np.arange(len(pairs)), len(pairs) // _PAIRS_AT_ONCE + 1)
        cosines = np.concatenate(
            [np.einsum("ij,ij->i", units[first[part]], units[second[part]]) for part in parts]
        )
        difficulty = np.array([ROUTES.index(found[term].route) for term in row_of])
        routes = [ROUTES[n] for n in np.maximum(difficulty[first], difficulty[second]).tolist()]
        self.signatures = list(
            dict.fromkeys(space.signature for space in self.spaces.values() if space.signature)
        )
        # Rounding keeps the last bits from ranking pairs whose cosines are equal.
        return PairScores(cosines.round(10), routes)

    def advice(self) -> str:
        return next(iter(self.spaces.values())).advice()

    def _find(self, terms: Sequence[Term]) -> dict[Term, Found]:
        shares: dict[Space, list[Term]] = {}
        for term in terms:
            shares.setdefault(self.spaces.get(term.language) or next(iter(self.spaces.values())), []).append(
                term
            )
        return {term: found for space, own in shares.items() for term, found in space.find(own).items()}


def sharing_one_vector(vectors: Mapping[str, Array]) -> set[str]:
    """The terms that a model cannot tell apart, since it has one vector for all that it does not know."""
    texts = list(vectors)
    if len(texts) <= _SHARING_BY_CHANCE:
        return set()
    units = _unit_rows(list(vectors.values()))
    order = np.argsort(units @ np.random.default_rng(0).normal(size=units.shape[1:]))  # Equal ones meet.
    gaps = np.abs(np.diff(units[order], axis=0)).max(axis=1)
    runs = ([texts[row] for row in run] for run in np.split(order, np.flatnonzero(gaps > _SAME_VECTOR) + 1))
    return {text for run in runs if len(set(map(_initial, run))) > _SHARING_BY_CHANCE for text in run}


def _initial(text: str) -> str:
    """Spellings and inflections of one word share it."""
    return unicodedata.normalize("NFD", fold(text))[:1]


def _unit_rows(vectors: Sequence[Array | None]) -> Array:
    """NaN for a term without a vector."""
    sizes = {len(vector) for vector in vectors if vector is not None}
    if len(sizes) > 1:
        raise LexscoreError("The vectors differ in their number of dimensions, so they are not in one space.")
    absent = np.full(max(sizes, default=1), np.nan)
    rows = np.array([absent if vector is None else vector for vector in vectors], float)
    rows /= np.abs(rows).max(axis=1, keepdims=True)  # Keeps the squares finite.
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)
