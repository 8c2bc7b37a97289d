"""From a checked run, with or without gold, to its result."""

from __future__ import annotations

import hashlib
from dataclasses import replace
from typing import Mapping, NamedTuple, Sequence

import numpy as np

from . import VERSION, metrics
from .hints import answer_hints, score_hints
from .intervals.bootstrap import (
    RESAMPLES,
    SEED,
    Advance,
    Sample,
    estimate,
    resample_best_mean,
    resample_scores,
)
from .intervals.clusters import caveats, clusters_of
from .kinds import Array
from .reading.gold import Reference
from .reading.public import Public
from .reading.run import Run, require_matched
from .result import Comparison, DatasetResult, Result, SubtaskResult
from .tasks import BUILT_IN, Subtask

LARGEST_STATISTIC = 1e9  # Codabench stores ten digits before the point. NaN is not below this either.
GUESSABLE_BITS = 128  # Gold with less information than this could be found by trying it against a hash.


class Scored(NamedTuple):
    """One run on one dataset, or its global score. `resampled` serves only intervals and tests."""

    score: float
    resampled: Array
    statistics: Mapping[str, float] = {}


def compared(reference: Reference, run: Run, code: str) -> Array:
    """The run's value for each gold value."""
    kind = reference.public.datasets[code].metric.kind
    return kind.prepare(run.answers[code].values[reference.gold[code].places])


def score_datasets(
    reference: Reference, runs: Sequence[Run], resamples: int, advance: Advance = None
) -> list[dict[str, Scored]]:
    """For each run, the datasets that it entered, all on the same resamples."""
    scored: list[dict[str, Scored]] = [{} for _ in runs]
    samples, entrants = [], []
    for code, dataset in reference.public.datasets.items():
        entered = [number for number, run in enumerate(runs) if code in run.answers]
        gold, systems = reference.gold[code].values, [compared(reference, runs[n], code) for n in entered]
        for number, system in zip(entered, systems):
            scored[number][code] = _plain_scores(dataset.metric, gold, system)
        if entered and resamples:
            samples.append(Sample(dataset.metric, clusters_of(code, reference), gold, systems))
            entrants.append((code, entered))
    if resamples:
        for (code, entered), resampled in zip(entrants, resample_scores(samples, resamples, advance)):
            for number, draws in zip(entered, resampled):
                scored[number][code] = scored[number][code]._replace(resampled=draws)
    return scored


def _plain_scores(metric: metrics.Metric, gold: Array, system: Array) -> Scored:
    statistics = {name: function(gold, system) for name, function in metric.statistics.items()}
    defined = {name: value for name, value in statistics.items() if abs(value) < LARGEST_STATISTIC}
    return Scored(metric.score(gold, system), np.empty(0), defined)


def score_global(subtask: Subtask, run: Mapping[str, Scored]) -> Scored | None:
    scores = {dataset.code: run[dataset.code].score for dataset in subtask.datasets if dataset.code in run}
    if len(scores) < subtask.best:
        return None
    resampled = np.array([run[code].resampled for code in scores])
    draws = resample_best_mean(np.array(list(scores.values())), resampled, subtask.best)
    return Scored(metrics.global_score(scores, subtask.best), draws)


def check_run(public: Public, run: Run) -> Result:
    """What a blind phase shows: it cannot depend on the gold, because it is made without it."""
    subtasks = {}
    for subtask in public.subtasks:
        offered = [dataset for dataset in subtask.datasets if dataset.code in public.datasets]
        answers = [(d, run.answers[d.code].values) for d in offered if d.code in run.answers]
        entered = [
            DatasetResult(d, len(values), answer_hints(d.metric.kind, public.task.unit, values))
            for d, values in answers
        ]
        absent = [dataset for dataset in offered if dataset.code not in run.answers]
        subtasks[subtask.number] = SubtaskResult(subtask, tuple(entered), tuple(absent))
    return Result(public.task, public.split, "blind", subtasks, run.notes, (), signature(public, RESAMPLES))


def score_run(reference: Reference, run: Run, feedback: str) -> Result:
    """The checked result with scores added. Only with `full` feedback does it hold gold values."""
    scored, notes = _scored_with_or_without_intervals(reference, require_matched(run, reference.public))
    unit = reference.public.task.unit

    def with_score(entry: DatasetResult) -> DatasetResult:
        code, metric = entry.dataset.code, entry.dataset.metric
        (gold, places), items = reference.gold[code], reference.public.lists.get(code)
        answer, system = run.answers[code], compared(reference, run, code)
        comparison = Comparison(gold, answer.values[places], items and [items[place] for place in places])
        return replace(
            entry,
            hints=entry.hints + score_hints(scored[code].statistics, unit, len(gold), answer.by_position),
            score=estimate(scored[code].score, scored[code].resampled),
            statistics=scored[code].statistics,
            beside={name: function(gold, system) for name, function in metric.beside.items()},
            comparison=comparison if feedback == "full" else None,
        )

    def with_scores(part: SubtaskResult) -> SubtaskResult:
        overall = score_global(part.subtask, scored)
        scores = {entry.dataset.code: scored[entry.dataset.code].score for entry in part.entered}
        return replace(
            part,
            entered=tuple(map(with_score, part.entered)),
            global_score=estimate(overall.score, overall.resampled) if overall else None,
            counted=tuple(metrics.best_datasets(scores, part.subtask.best)),
        )

    checked = check_run(reference.public, run)
    return replace(
        checked,
        feedback=feedback,
        subtasks={number: with_scores(part) for number, part in checked.subtasks.items()},
        caveats=tuple(notes),
        signature=checked.signature + gold_signature(reference, shows_gold=feedback == "full"),
    )


def _scored_with_or_without_intervals(reference: Reference, run: Run) -> tuple[dict[str, Scored], list[str]]:
    """A fault in the intervals, such as too little memory, must not cost a valid run its scores."""
    try:
        [scored] = score_datasets(reference, [run], RESAMPLES)
        return scored, caveats(reference, scored)
    except Exception as error:
        [scored] = score_datasets(reference, [run], resamples=0)
        return scored, [f"The intervals could not be computed ({type(error).__name__}). The scores stand."]


def signature(public: Public, resamples: int) -> str:
    task, split = public.task.name, public.split
    return f"lexscore:{VERSION}|task:{task}|split:{split}|resamples:{resamples}|seed:{SEED}"


def gold_signature(reference: Reference, shows_gold: bool) -> str:
    task, split = reference.public[:2]
    prints = {code: gold.fingerprint for code, gold in reference.gold.items()}
    official = prints.items() <= task.fingerprints.get(split, {}).items()
    bits = sum(len(values) * np.log2(len(set(values.tolist()))) for values, _ in reference.gold.values())
    digest = hashlib.sha256(" ".join(prints.values()).encode()).hexdigest()[:8]
    fields = {
        "revision": task.revision,
        "part": task.part,
        "gold": digest if shows_gold or official or bits >= GUESSABLE_BITS else "withheld",
        "released": official and task.name not in BUILT_IN and "yes",  # By the task's own organisers.
        "official": "yes" if official else "no",
    }
    return "".join(f"|{name}:{value}" for name, value in fields.items() if value)
