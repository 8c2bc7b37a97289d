"""From a checked run, with or without gold, to its result."""

from __future__ import annotations

import hashlib
from dataclasses import replace
from typing import Mapping, NamedTuple, Sequence

import numpy as np

from . import VERSION
from .bootstrap import (
    RESAMPLES,
    SEED,
    Advance,
    Sample,
    caveats,
    clusters_of,
    estimate,
    resample_best_mean,
    resample_scores,
)
from .hints import answer_hints, score_hints
from .items import Array
from .metrics import LARGEST_SCORE
from .problems import Problem, Rejected
from .reading.gold import Reference
from .reading.public import Public
from .reading.run import Run, require_matched
from .result import Comparison, DatasetResult, Result, SubtaskResult
from .tasks import BUILT_IN, Subtask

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


def score_datasets(reference: Reference, run: Run) -> dict[str, Scored]:
    """Those that the run entered, without resamples."""
    scored, problems = {}, []
    for code, dataset in reference.public.datasets.items():
        if code in run.answers:
            metric, gold, system = dataset.metric, reference.gold[code], compared(reference, run, code)
            score = metric.score(gold, system)
            if np.isnan(score):  # No number can stand in for it: 0 may be the best score.
                message = f"{metric.name} is undefined for these answers, or beyond {LARGEST_SCORE:,.0f}"
                problems.append(
                    Problem(dataset.answer_file, message, remedy=f"The score is {metric.definition}.")
                )
            values = {
                name: score
                if other is metric and np.isnan(metric.if_undefined)
                else other.value(gold, system)
                for name, other in metric.statistics.items()
            }
            scored[code] = Scored(score, np.empty(0), {n: v for n, v in values.items() if not np.isnan(v)})
    if problems:
        raise Rejected(*problems)
    return scored


def add_resamples(
    reference: Reference,
    runs: Sequence[Run],
    scored: Sequence[dict[str, Scored]],
    count: int,
    advance: Advance,
) -> None:
    """To the scores of each run, all on the same draws."""
    samples, entrants = [], []
    for code, dataset in reference.public.datasets.items():
        entered = [number for number, scores in enumerate(scored) if code in scores]
        if entered:
            systems = [compared(reference, runs[number], code) for number in entered]
            values = [scored[number][code].score for number in entered]
            samples.append(
                Sample(dataset.metric, clusters_of(code, reference), reference.gold[code], systems, values)
            )
            entrants.append((code, entered))
    for (code, entered), resampled in zip(entrants, resample_scores(samples, count, advance)):
        for number, draws in zip(entered, resampled):
            scored[number][code] = scored[number][code]._replace(resampled=draws)


def score_global(subtask: Subtask, run: Mapping[str, Scored]) -> Scored | None:
    scores = {dataset.code: run[dataset.code].score for dataset in subtask.datasets if dataset.code in run}
    overall, sign = subtask.global_score(scores), subtask.metric.sign
    if overall is None:
        return None
    resampled = np.array([run[code].resampled for code in scores])
    return Scored(
        overall,
        sign * resample_best_mean(sign * np.array(list(scores.values())), sign * resampled, subtask.best),
    )


def check_run(public: Public, run: Run) -> Result:
    """What a blind phase shows: it cannot depend on the gold, because it is made without it."""
    subtasks = {}
    for subtask in public.subtasks:
        offered = [dataset for dataset in subtask.datasets if dataset.code in public.datasets]
        answers = [(d, run.answers[d.code].values) for d in offered if d.code in run.answers]
        entered = [
            DatasetResult(d, len(values), answer_hints(d.metric, public.task.unit, values))
            for d, values in answers
        ]
        absent = [dataset for dataset in offered if dataset.code not in run.answers]
        subtasks[subtask.number] = SubtaskResult(subtask, tuple(entered), tuple(absent))
    return Result(public.task, public.split, "blind", subtasks, run.notes, (), signature(public, RESAMPLES))


def score_run(reference: Reference, run: Run, feedback: str, advance: Advance = None) -> Result:
    """The checked result with scores added. Only with `full` feedback does it hold gold values."""
    scored = score_datasets(reference, require_matched(run, reference.public))
    try:
        add_resamples(reference, [run], [scored], RESAMPLES, advance)
        notes = caveats(reference, scored)
    except Exception as error:  # Too little memory or time must not cost a valid run its scores.
        notes = [f"The intervals could not be computed ({type(error).__name__}). The scores stand."]
    unit = reference.public.task.unit

    def with_score(entry: DatasetResult) -> DatasetResult:
        code, metric = entry.dataset.code, entry.dataset.metric
        gold, places, items = (
            reference.gold[code].values,
            reference.gold[code].places,
            reference.public.lists.get(code),
        )
        answer, system = run.answers[code], compared(reference, run, code)
        return replace(
            entry,
            hints=entry.hints
            + score_hints(metric.kind, scored[code].statistics, unit, len(gold), answer.by_position),
            score=estimate(scored[code].score, scored[code].resampled),
            statistics=scored[code].statistics,
            beside={name: function(gold, system) for name, function in metric.beside.items()},
            comparison=Comparison(gold, answer.values[places], items and items.take(places))
            if feedback == "full"
            else None,
        )

    def with_scores(part: SubtaskResult) -> SubtaskResult:
        overall = score_global(part.subtask, scored)
        scores = {entry.dataset.code: scored[entry.dataset.code].score for entry in part.entered}
        return replace(
            part,
            entered=tuple(map(with_score, part.entered)),
            global_score=estimate(overall.score, overall.resampled) if overall else None,
            counted=tuple(part.subtask.counted(scores)),
        )

    checked = check_run(reference.public, run)
    return replace(
        checked,
        feedback=feedback,
        subtasks={number: with_scores(part) for number, part in checked.subtasks.items()},
        caveats=tuple(notes),
        signature=checked.signature + gold_signature(reference, shows_gold=feedback == "full"),
    )


def signature(public: Public, resamples: int) -> str:
    task, split = public.task.name, public.split
    metrics = [metric for s in public.subtasks for metric in (s.metric, *s.metric.also) if metric.digest]
    code = "".join(dict.fromkeys(f"|metric:{metric.name}-{metric.digest}" for metric in metrics))
    return f"lexscore:{VERSION}|task:{task}|split:{split}{code}|resamples:{resamples}|seed:{SEED}"


def gold_signature(reference: Reference, shows_gold: bool) -> str:
    task, split = reference.public[:2]
    prints = {code: gold.fingerprint for code, gold in reference.gold.items()}
    official = prints.items() <= task.fingerprints.get(split, {}).items()
    bits = sum(len(gold.values) * np.log2(len(set(gold.values.tolist()))) for gold in reference.gold.values())
    digest = hashlib.sha256(" ".join(prints.values()).encode()).hexdigest()[:8]
    has_official_gold = bool(task.fingerprints or task.stands_in_for or task.name in BUILT_IN)
    fields = {
        "revision": task.revision,
        "part": task.part,
        "gold": digest if shows_gold or official or bits >= GUESSABLE_BITS else "withheld",
        "released": official and task.name not in BUILT_IN and "yes",  # By the task's own organisers.
        # Before its release, an organiser's own gold has nothing to be held against.
        "official": "yes" if official else has_official_gold and "no",
    }
    return "".join(f"|{name}:{value}" for name, value in fields.items() if value)
