"""All that `predict` and `compare` know of a model: it is a System, which gives pairs a score and says how.

The two sides of a pair are words, sentences, or uses of a word in a sentence.
"""

from __future__ import annotations

import unicodedata
from abc import ABC, abstractmethod
from itertools import groupby
from typing import Any, Callable, Hashable, Iterable, Mapping, NamedTuple, Sequence, TypeVar

import numpy as np

from lexscore.stats import distinct
from lexscore.tables.spelling import fold
from lexscore.vectors import row_products, unit_rows
from lexscore_scorer.items import ON_SCALE, Array, Item, Kind
from lexscore_scorer.metrics import Metric
from lexscore_scorer.problems import LexscoreError

WHOLE_ROUTES = ("exact", "joined", "normalised")  # These count as covered.
ROUTES = (*WHOLE_ROUTES, "all words", "subwords", "some words", "unknown")  # From the best to the worst.
_SAME_VECTOR = 1e-5  # The same input gives vectors this far apart, in batches that are padded differently.
_SHARING_BY_CHANCE = 2  # So many unlike terms may be one word to a model, as `go` and `went` may.
_PAIRS_AT_ONCE = 2000

Key = TypeVar("Key", bound=Hashable)


class Term(NamedTuple):
    """One side of a pair."""

    language: str
    text: str  # As the benchmark has it.
    bare: str  # A use's target. A word loses a language prefix or a tag that all of its list carry.
    spans: tuple[tuple[int, int], ...] = ()  # Of a use's target, which may be split.
    is_sentence: bool = False  # Whether it is running text without a target.

    @property
    def start(self) -> int:
        return self.spans[0][0]

    @property
    def end(self) -> int:
        return self.spans[0][1]


class TermPair(NamedTuple):
    id: Item  # What an answer calls it.
    terms: tuple[Term, ...]  # Two, or none if the benchmark has no text for it.


class PairScores(NamedTuple):
    values: Array  # NaN where the route is "unknown".
    routes: Array  # How the harder term of each pair was found.


class System(ABC):
    languages: frozenset[str] = frozenset()  # Empty if it serves all.
    needs_text = True
    chooses_scale = False  # Whether its scores may be labels or ratings, as cosines never are.
    # These two are known once it has scored.
    settings: Mapping[str, str] = {}  # All that decides its scores.
    notes: Sequence[str] = ()

    @abstractmethod
    def score(self, pairs: Sequence[TermPair]) -> PairScores:
        """Is called once, with the pairs of all benchmarks."""

    def advice(self) -> str:
        """What may be wrong, if it covers nothing."""
        return ""

    def record(self, settings: Mapping[str, str]) -> None:
        """A setting has two values if the model is run in two ways, as on words and on uses."""
        earlier = {key: value for key, value in self.settings.items() if settings.get(key, value) != value}
        self.settings = {**self.settings, **settings, **{k: f"{v},{settings[k]}" for k, v in earlier.items()}}


def score_lists(system: System, lists: Mapping[Key, Sequence[TermPair]]) -> dict[Key, PairScores]:
    """Those lists whose languages the system serves, all in one call."""
    served = {
        key: pairs
        for key, pairs in lists.items()
        if not system.languages
        or {term.language for pair in pairs for term in pair.terms} <= system.languages
    }
    every = [pair for pairs in served.values() for pair in pairs]
    asked = [row for row, pair in enumerate(every) if pair.terms or not system.needs_text]
    values, routes = np.full(len(every), np.nan), np.full(len(every), "unknown", object)
    if asked:
        values[asked], routes[asked] = system.score([every[row] for row in asked])
    ends = np.cumsum([len(pairs) for pairs in served.values()]).tolist()
    return {key: PairScores(values[a:b], routes[a:b]) for key, a, b in zip(served, [0, *ends], ends)}


def completed(scores: Array, kind: Kind) -> Array:
    """Each dataset has its own midpoint, so that its score does not depend on what else is predicted."""
    known = scores[~np.isnan(scores)]
    filler = known.min() / 2 + known.max() / 2 if len(known) else 0.0
    if kind.takes_labels and len(known) and kind.accepts(known).all():
        filler = known[np.abs(known - filler).argmin()]
    return np.where(np.isnan(scores), filler, scores)


def needs_scale(metric: Metric) -> bool:
    """Labels and errors mean nothing for scores on another scale than the gold's."""
    kind = metric.kind
    # Where lower is better in an organiser's own metric, it is taken for an error.
    is_error = kind.description == ON_SCALE.description or (metric.lower_is_better and bool(metric.digest))
    return bool(kind.labels) or is_error


def unscaled_notes(metrics: Iterable[Metric]) -> list[str]:
    """Nothing tells whether an organiser's own metric depends on the scale."""
    return [
        f"{metric.title} gets similarities as they are, which are not on the scale of the gold."
        for metric in metrics
        if metric.digest and not needs_scale(metric)
    ]


def require_fitting_answers(system: System, code: str, values: Array, metric: Metric) -> None:
    if needs_scale(metric) and not (system.chooses_scale and metric.kind.accepts(values).all()):
        wanted = metric.kind if metric.kind.labels else ON_SCALE
        raise LexscoreError(
            f"On {code}, the metric needs {wanted.description} for each pair. Use a correlation."
        )


class Found(NamedTuple):
    route: str
    vector: Array | None


UNKNOWN = Found("unknown", None)


class VectorSystem(System):
    """Gives each term a vector. A pair's score is the similarity of its two."""

    # In place of the cosine: a function of two matrices, by whether the terms are uses.
    similarity: Mapping[bool, Callable[[Array, Array], Any]] = {}

    @abstractmethod
    def find(self, terms: Sequence[Term]) -> Mapping[Term, Found]:
        """Is called once, so that a file is read once and a term encoded once."""

    def score(self, pairs: Sequence[TermPair]) -> PairScores:
        found = self.find(terms_of(pairs))
        values, difficulties = [], []
        for are_uses, group in groupby(pairs, lambda pair: bool(pair.terms[0].spans)):
            terms, rows = distinct([term for pair in group for term in pair.terms])
            vectors = _matrix([found[term].vector for term in terms])
            similarity = self.similarity.get(are_uses)
            if not similarity:
                vectors, similarity = unit_rows(vectors), row_products
            for part in np.array_split(rows.reshape(-1, 2), len(rows) // _PAIRS_AT_ONCE + 1):
                values.append(np.asarray(similarity(vectors[part[:, 0]], vectors[part[:, 1]])))
            difficulty = np.array([ROUTES.index(found[term].route) for term in terms])
            difficulties.append(difficulty[rows].reshape(-1, 2).max(axis=1))
        # Rounding keeps the last bits from ranking pairs whose cosines are equal.
        return PairScores(np.concatenate(values).round(10), np.array(ROUTES)[np.concatenate(difficulties)])


def terms_of(pairs: Sequence[TermPair]) -> list[Term]:
    return list(dict.fromkeys(term for pair in pairs for term in pair.terms))


def sharing_one_vector(vectors: Mapping[str, Array]) -> set[str]:
    """The terms that a model cannot tell apart, since it has one vector for all that it does not know."""
    texts = list(vectors)
    if len(texts) <= _SHARING_BY_CHANCE:
        return set()
    units = unit_rows(_matrix(list(vectors.values())))
    order = np.argsort(units @ np.random.default_rng(0).normal(size=units.shape[1:]))  # Equal ones meet.
    gaps = np.abs(np.diff(units[order], axis=0)).max(axis=1)
    runs = ([texts[row] for row in run] for run in np.split(order, np.flatnonzero(gaps > _SAME_VECTOR) + 1))
    return {text for run in runs if len(set(map(_initial, run))) > _SHARING_BY_CHANCE for text in run}


def _initial(text: str) -> str:
    """Spellings and inflections of one word share it."""
    return unicodedata.normalize("NFD", fold(text))[:1]


def _matrix(vectors: Sequence[Array | None]) -> Array:
    """NaN for a term without a vector."""
    sizes = {len(vector) for vector in vectors if vector is not None}
    if len(sizes) > 1:
        raise LexscoreError("The vectors differ in their number of dimensions, so they are not in one space.")
    absent = np.full(max(sizes, default=1), np.nan)
    return np.array([absent if vector is None else vector for vector in vectors], float)
