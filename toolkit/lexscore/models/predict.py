"""A run from a model. No pair is ever dropped."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from typing import Any, Hashable, Mapping, Sequence, TypeVar

import numpy as np

from lexscore.models.interface import ROUTES, WHOLE_ROUTES, Model, PairScores, TermPair
from lexscore.models.terms import term_pairs
from lexscore.reports.shown import Shown
from lexscore_scorer.items import Array
from lexscore_scorer.problems import LexscoreError, some
from lexscore_scorer.reading.public import Public
from lexscore_scorer.reports.tables import Cell, Table

Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True, repr=False)
class Prediction(Shown):
    public: Public  # The lists that it answers.
    run: dict[str, Array]  # Ready for `score` and `rank`.
    routes: dict[str, list[str]]  # For each pair, how its harder term was found.
    notes: tuple[str, ...]
    signature: str = ""  # The name and revision of any pretrained model.

    @property
    def coverage(self) -> dict[str, Counter[str]]:
        return {code: Counter(routes) for code, routes in self.routes.items()}

    def covered(self, code: str) -> Array:
        """The pairs whose terms the model holds as they are, not only in parts."""
        return np.isin(self.routes[code], WHOLE_ROUTES)

    def rows(self) -> list[dict[str, Any]]:
        routes = [r for r in ROUTES if r != "subwords" or any(r in found for found in self.routes.values())]
        return [
            {"dataset": code, "pairs": len(self.run[code]), **{route: counts[route] for route in routes}}
            for code, counts in self.coverage.items()
        ]

    def blocks(self) -> list[Table | str]:
        rows = self.rows()
        cells: list[list[Cell]] = [list(row.values()) for row in rows]
        columns = list(map(str.capitalize, rows[0]))
        return [Table("Pairs by how their harder term was found", columns, cells), self.signature]

    def gist(self) -> list[str]:
        return [f"{code} {self.covered(code).mean():.0%} covered" for code in self.run]


def predict_run(model: Model, public: Public) -> Prediction:
    if any(dataset.metric.kind.labels for dataset in public.datasets.values()) and public.task.unit == "pair":
        raise LexscoreError(f"{public.task.name} is not a word-similarity task. Models score graded pairs.")
    known = sorted({language for dataset in public.datasets.values() for language in dataset.languages})
    if model.languages - set(known):
        strange = some(sorted(model.languages - set(known)))
        raise LexscoreError(f"{strange}: expected a language of the task: {', '.join(known)}.")
    scored = score_lists(model, lists_of(public))
    if not scored:
        raise LexscoreError("No dataset has vectors for all of its languages.")
    unknown = np.isnan(np.concatenate([own.values for own in scored.values()]))
    if unknown.all():
        raise LexscoreError(f"The model covers no pair. {model.advice()}".strip())
    notes = ["Unknown pairs got the midpoint of their dataset's scores."] if unknown.any() else []
    skipped = [code for code in public.datasets if code not in scored]
    if skipped:
        notes.append(f"Left out for lack of vectors in their languages: {', '.join(skipped)}.")
    run = {code: completed(own.values) for code, own in scored.items()}
    routes = {code: list(own.routes) for code, own in scored.items()}
    return Prediction(public, run, routes, tuple(notes), "|".join(f"model:{own}" for own in model.signatures))


def lists_of(public: Public) -> dict[str, list[TermPair]]:
    datasets = public.datasets
    if public.task.unit != "pair":
        other = "See lexscore change measure." if public.task.unit == "word" else "Models score graded pairs."
        raise LexscoreError(f"{public.task.name} is not a word-similarity task. {other}")
    unlisted = [
        dataset.list_file(public.split) for code, dataset in datasets.items() if code not in public.lists
    ]
    if unlisted:
        raise LexscoreError(f"The reference data lacks the pairs: {some(unlisted)}.")
    return {code: term_pairs(public.lists[code].ids, dataset.languages) for code, dataset in datasets.items()}


def score_lists(model: Model, lists: Mapping[Key, Sequence[TermPair]]) -> dict[Key, PairScores]:
    """Those lists whose languages the model serves, all in one call."""
    served = {
        key: pairs
        for key, pairs in lists.items()
        if not model.languages or {term.language for term in pairs[0]} <= model.languages
    }
    if not served:
        return {}
    values, routes = model.score([pair for pairs in served.values() for pair in pairs])
    ends = np.cumsum([len(pairs) for pairs in served.values()]).tolist()
    return {key: PairScores(values[a:b], routes[a:b]) for key, a, b in zip(served, [0, *ends], ends)}


def completed(scores: Array) -> Array:
    """Each dataset has its own midpoint, so that its score does not depend on what else is predicted."""
    known = scores[~np.isnan(scores)]
    return np.where(np.isnan(scores), known.min() / 2 + known.max() / 2 if len(known) else 0.0, scores)
