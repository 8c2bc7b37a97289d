"""A run of cosines. No pair is ever dropped."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Mapping

import numpy as np

from lexscore.models.lookup import ROUTES, WHOLE_ROUTES, Lexicon, Term, unit
from lexscore.plumbing.streams import holder
from lexscore.reports.shown import Shown
from lexscore_scorer.kinds import Array
from lexscore_scorer.problems import LexscoreError, some
from lexscore_scorer.reading.public import Public
from lexscore_scorer.reports.tables import Cell, Table

BY_LANGUAGE = (
    "Are they for its language? For keys like /c/it/casa, its code must name that, as simlex_it does."
)


@dataclass(frozen=True, repr=False)
class Prediction(Shown):
    run: dict[str, Array]  # Ready for `score` and `rank`.
    routes: dict[str, list[str]]  # For each pair, how its harder term was found.
    notes: tuple[str, ...]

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
        cells: list[list[Cell]] = [list(row.values()) for row in self.rows()]
        return [
            Table(
                "Pairs by how their harder term was found", list(map(str.capitalize, self.rows()[0])), cells
            )
        ]

    def gist(self) -> list[str]:
        return [f"{code} {self.covered(code).mean():.0%} covered" for code in self.run]


def predict_run(model: Any, public: Public, limit: int | None) -> Prediction:
    """`model` is one for all languages, or a mapping of languages to models."""
    models = model if is_by_name(model) else {"": model}
    pairs = _pairs(public, None if "" in models else set(models))
    terms = list(dict.fromkeys(term for listed in pairs.values() for pair in listed for term in pair))
    found = _look_up(models, terms, limit)

    units = {term: unit(vector) for term, (_, vector) in found.items() if vector is not None}
    if len({len(vector) for vector in units.values()}) > 1:
        raise LexscoreError("The vectors differ in their number of dimensions, so they are not in one space.")
    cosines = {
        code: np.array([units[a] @ units[b] if a in units and b in units else np.nan for a, b in listed])
        for code, listed in pairs.items()
    }
    everything = np.concatenate(list(cosines.values()))
    if np.isnan(everything).all():
        raise LexscoreError(f"The vectors cover no pair. {BY_LANGUAGE}")

    difficulty = {term: ROUTES.index(route) for term, (route, _) in found.items()}
    routes = {
        code: [ROUTES[max(difficulty[a], difficulty[b])] for a, b in listed] for code, listed in pairs.items()
    }
    notes = (
        ["Unknown pairs got the midpoint of their dataset's cosines."] if np.isnan(everything).any() else []
    )
    skipped = [code for code in public.datasets if code not in pairs]
    if skipped:
        notes.append(f"Left out for lack of vectors in their languages: {', '.join(skipped)}.")
    return Prediction({code: _completed(values) for code, values in cosines.items()}, routes, tuple(notes))


def is_by_name(given: Any) -> bool:
    """Whether this is a mapping of names to models, and not itself a mapping of words to vectors."""
    if not isinstance(given, Mapping):
        return False
    first = next(iter(given.values()), None)
    is_pair = isinstance(first, tuple) and len(first) == 2 and hasattr(first[0], "__len__")
    is_table = getattr(first, "ndim", 1) == 2 or hasattr(first, "index_to_key") or hasattr(first, "wv")
    return isinstance(first, (str, Path, Mapping)) or callable(first) or is_pair or is_table


def _completed(cosines: Array) -> Array:
    """Each dataset has its own midpoint, so that its score does not depend on what else is predicted."""
    known = cosines[~np.isnan(cosines)]
    midpoint = (known.min() + known.max()) / 2 if len(known) else 0.0
    # Rounding keeps the last bits from ranking pairs whose cosines are equal.
    return np.where(np.isnan(cosines), midpoint, cosines).round(10)


def _pairs(public: Public, languages: set[str] | None) -> dict[str, list[tuple[Term, Term]]]:
    datasets = public.datasets
    if public.task.item_width != 2 or any(d.metric.kind.classifies for d in datasets.values()):
        raise LexscoreError(f"{public.task.name} is not a word-similarity task. See lexscore change measure.")
    known = sorted({language for dataset in datasets.values() for language in dataset.languages})
    if languages and languages - set(known):
        raise LexscoreError(
            f"{some(sorted(languages - set(known)))}: expected a language of the task: {', '.join(known)}."
        )
    chosen = {code: d for code, d in datasets.items() if languages is None or set(d.languages) <= languages}
    unlisted = [d.list_file(public.split) for code, d in chosen.items() if code not in public.lists]
    if unlisted:
        raise LexscoreError(f"The reference data lacks the pairs: {some(unlisted)}.")
    if not chosen:
        raise LexscoreError("No dataset has vectors for all of its languages.")
    return {
        code: [((d.languages[0], pair[0]), (d.languages[-1], pair[1])) for pair in public.lists[code]]
        for code, d in chosen.items()
    }


def _look_up(
    models: Mapping[str, Any], terms: list[Term], limit: int | None
) -> dict[Term, tuple[str, Array | None]]:
    """Each file is read once, however many languages and datasets it serves."""
    shares: dict[object, tuple[Any, list[Term]]] = {}
    for term in terms:
        model = models[term[0] if term[0] in models else ""]
        shares.setdefault(str(model) if isinstance(model, (str, Path)) else id(model), (model, []))[1].append(
            term
        )
    for path in (key for key in shares if isinstance(key, str)):
        holder(Path(path)).stat()  # A mistyped last file should not wait for the others to be read.
    found = {}
    for model, own in shares.values():
        lexicon = Lexicon(model, own, limit)
        found.update({term: lexicon.find(term) for term in own})
    return found
