"""A run of cosines. No pair is ever dropped."""

from __future__ import annotations

from collections import Counter
from pathlib import Path
from typing import Any, Callable, List, Mapping, NamedTuple, Union

import numpy as np

from lexscore.vectors.lookup import ROUTES, Lexicon, Term, is_usable, unit
from lexscore_scorer.kinds import Array
from lexscore_scorer.problems import LexscoreError, some
from lexscore_scorer.reading.public import Public
from lexscore_scorer.reports.tables import Cell, Table

Encoder = Callable[[List[str]], Any]
Vectors = Union[str, Path, Mapping[str, Union[str, Path]], Encoder]


class Prediction(NamedTuple):
    run: dict[str, Array]  # Ready for `score` and `rank`.
    coverage: dict[str, Counter[str]]  # For each dataset, its pairs by the route of their harder term.
    notes: tuple[str, ...]


def predict_run(vectors: Vectors, public: Public, limit: int | None) -> Prediction:
    if isinstance(vectors, (str, Path)):
        vectors = {"": vectors}
    pairs = _pairs(public, None if callable(vectors) or "" in vectors else set(vectors))
    terms = list(dict.fromkeys(term for listed in pairs.values() for pair in listed for term in pair))
    found = _encode(vectors, terms) if callable(vectors) else _look_up(vectors, terms, limit)

    units = {term: unit(vector) for term, (_, vector) in found.items() if vector is not None}
    if len({len(vector) for vector in units.values()}) > 1:
        raise LexscoreError("The vectors differ in their number of dimensions, so they are not in one space.")
    cosines = {
        code: np.array([units[a] @ units[b] if a in units and b in units else np.nan for a, b in listed])
        for code, listed in pairs.items()
    }
    everything = np.concatenate(list(cosines.values()))
    if np.isnan(everything).all():
        raise LexscoreError("The vectors cover no pair of this task. Are they for its languages?")

    difficulty = {term: ROUTES.index(route) for term, (route, _) in found.items()}
    coverage = {
        code: Counter(ROUTES[max(difficulty[a], difficulty[b])] for a, b in listed)
        for code, listed in pairs.items()
    }
    notes = (
        ["Unknown pairs got the midpoint of their dataset's cosines."] if np.isnan(everything).any() else []
    )
    skipped = [code for code in public.datasets if code not in pairs]
    if skipped:
        notes.append(f"Left out for lack of vectors in their languages: {', '.join(skipped)}.")
    return Prediction({code: _completed(values) for code, values in cosines.items()}, coverage, tuple(notes))


def _completed(cosines: Array) -> Array:
    """Each dataset has its own midpoint, so that its score does not depend on what else is predicted."""
    known = cosines[~np.isnan(cosines)]
    midpoint = (known.min() + known.max()) / 2 if len(known) else 0.0
    # Rounding keeps the last bits from ranking pairs whose cosines are equal.
    return np.where(np.isnan(cosines), midpoint, cosines).round(10)


def coverage_table(prediction: Prediction) -> Table:
    rows: list[list[Cell]] = [
        [code, sum(counts.values()), *(counts[route] for route in ROUTES)]
        for code, counts in prediction.coverage.items()
    ]
    return Table(
        "Pairs by how their harder term was found", ["Dataset", "Pairs", *map(str.capitalize, ROUTES)], rows
    )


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
    files: Mapping[str, str | Path], terms: list[Term], limit: int | None
) -> dict[Term, tuple[str, Array | None]]:
    by_file: dict[Path, list[Term]] = {}
    for term in terms:
        by_file.setdefault(Path(files.get(term[0]) or files[""]), []).append(term)
    for path in by_file:
        path.stat()  # A mistyped last file should not wait for the others to be read.
    found = {}
    for path, own in by_file.items():
        lexicon = Lexicon(path, own, limit)
        found.update({term: lexicon.find(term) for term in own})
    return found


def _encode(encoder: Encoder, terms: list[Term]) -> dict[Term, tuple[str, Array | None]]:
    texts = list(dict.fromkeys(text for _, text in terms))
    rows = [np.zeros(1) if row is None else np.asarray(row, float) for row in encoder(texts)]
    if len(rows) != len(texts) or any(row.ndim != 1 for row in rows):
        raise LexscoreError(
            "The function must take a list of terms and return one vector, or None, for each."
        )
    vectors = {text: row for text, row in zip(texts, rows) if is_usable(row)}
    return {term: ("exact" if term[1] in vectors else "unknown", vectors.get(term[1])) for term in terms}
