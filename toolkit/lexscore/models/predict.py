"""A run from a model. No pair is ever dropped."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from typing import Any, Mapping

import numpy as np

from lexscore.models import (
    ROUTES,
    WHOLE_ROUTES,
    PairScores,
    System,
    completed,
    needs_scale,
    require_fitting_answers,
    score_lists,
    unscaled_notes,
)
from lexscore.models.benchmarks import Lists, Suite
from lexscore.reports.shown import Shown
from lexscore.vectors.hub import signature_of
from lexscore_scorer.items import Array
from lexscore_scorer.metrics import spearman
from lexscore_scorer.problems import LexscoreError, some
from lexscore_scorer.reading.public import Public
from lexscore_scorer.reports.html import Cell, Table


@dataclass(frozen=True, repr=False)
class Prediction(Shown):
    public: Public  # The lists that it answers.
    run: dict[str, Array]  # Ready for `score` and `rank`.
    routes: dict[str, list[str]]  # For each pair, how its harder term was found.
    notes: tuple[str, ...]
    signature: str = ""  # All that decides a pretrained model's scores.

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


def predict_run(system: System, public: Public, lists: Lists, tuning: Suite | None) -> Prediction:
    """`tuning` is another split, which a task of labels or ratings needs to put similarities on its scale."""
    _require_known_languages(system, public)
    asked = {(public.split, code): pairs for code, pairs in lists.pairs.items()}
    if tuning:
        asked.update({(tuning.name, code): pairs for code, pairs in tuning.lists.pairs.items()})
    scored = score_lists(system, asked)
    answers = {code: scores for (split, code), scores in scored.items() if split == public.split}
    if not answers:
        raise LexscoreError("No dataset has vectors for all of its languages.")
    unknown = np.isnan(np.concatenate([scores.values for scores in answers.values()]))
    if unknown.all():
        raise LexscoreError(f"The model covers no pair. {system.advice()}".strip())
    notes = [*lists.notes, *system.notes]
    if unknown.any():
        notes.append("Unknown pairs got the midpoint of their dataset's scores.")
    skipped = [code for code in public.datasets if code not in answers]
    if skipped:
        notes.append(f"Left out for lack of vectors in their languages: {', '.join(skipped)}.")
    if not system.chooses_scale:
        notes += unscaled_notes(dataset.metric for dataset in public.datasets.values())
    run, settings = {}, {**system.settings, **lists.settings}
    for code, scores in answers.items():
        metric = public.datasets[code].metric
        run[code] = completed(scores.values, metric.kind)
        if system.chooses_scale or not needs_scale(metric):
            require_fitting_answers(system, code, run[code], metric)
        elif tuning:
            run[code], note = _on_scale(code, run[code], tuning, scored)
            notes.append(note)
            settings["scale"] = tuning.name
    routes = {code: scores.routes.tolist() for code, scores in answers.items()}
    return Prediction(public, run, routes, tuple(dict.fromkeys(notes)), signature_of(settings))


def _require_known_languages(system: System, public: Public) -> None:
    known = sorted({language for dataset in public.datasets.values() for language in dataset.languages})
    strange = sorted(system.languages - set(known))
    if strange:
        raise LexscoreError(f"{some(strange)}: expected a language of the task: {', '.join(known)}.")


def _on_scale(
    code: str, scores: Array, tuning: Suite, scored: Mapping[tuple[str, str], PairScores]
) -> tuple[Array, str]:
    """A score gets the gold value of the same rank in the other split. No threshold is searched for.

    A dataset without such gold takes that of its subtask's other datasets.
    """
    golds, datasets = tuning.reference.gold, tuning.reference.public.task.datasets
    alike = [c for c in golds if (tuning.name, c) in scored and datasets[c].subtask == datasets[code].subtask]
    sources = [code] if code in alike else alike
    examples = np.concatenate([[], *(scored[tuning.name, c].values[golds[c].places] for c in sources)])
    gold = np.concatenate([[], *(golds[c].values for c in sources)])
    examples, gold = examples[np.isfinite(examples)], gold[np.isfinite(examples)]
    rho = spearman(gold, examples) if len(gold) else np.nan
    if np.isnan(rho):
        raise LexscoreError(
            f"{code}: the model tells no {tuning.name} items apart, so it cannot learn the scale."
        )
    ordered = np.sort(gold) if rho >= 0 else np.sort(gold)[::-1]  # A high label may mean "different".
    places = sum(np.searchsorted(np.sort(examples), scores, side) for side in ("left", "right")) // 2
    note = f"{code}: the scores were put on the scale of the {tuning.name} gold of {', '.join(sources)}."
    return ordered[np.minimum(places, len(gold) - 1)], note
