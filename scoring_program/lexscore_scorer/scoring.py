"""From a checked run, with or without gold, to its result, with hints where it scores oddly."""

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
from .items import Array, Kind
from .metrics import LARGEST_SCORE, Metric
from .problems import Problem, Rejected
from .reading.gold import Reference
from .reading.public import Public
from .reading.run import Run, require_matched
from .result import Comparison, DatasetResult, RunResult, SubtaskResult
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


def check_run(public: Public, run: Run) -> RunResult:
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
    return RunResult(
        public.task, public.split, "blind", subtasks, run.notes, (), signature(public, RESAMPLES)
    )


def score_run(reference: Reference, run: Run, feedback: str, advance: Advance = None) -> RunResult:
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


LARGE_TIE = 0.2  # A share of equal scores that costs a visible part of Spearman's rho.
LARGE_GAP = 0.1  # Pearson's r and Spearman's rho are closer than this unless some scores are extreme.
NEAR_ZERO = 0.2  # Working systems score above this, and shuffled lines rarely do.
_WRONG_WAY_ROUND = {
    "pair": "Did you submit distances instead of similarities?",
    "word": "Is your scale the wrong way round? For semantic change, submit distances, not similarities.",
    "item": "Is your scale the wrong way round?",
}


def answer_hints(metric: Metric, unit: str, answer: Array) -> tuple[str, ...]:
    """From the answer alone, so safe in a blind phase."""
    values, counts = np.unique(metric.kind.prepare(answer), return_counts=True)
    if metric.kind.labels:
        return ("Every item is given the same class.",) if len(values) == 1 else ()
    if len(values) == 1 and metric.if_undefined == 0:
        return ("All scores are equal, so no correlation is defined and the score is 0.",)
    if len(values) == 1:
        return ("All answers are equal.",)
    if metric.kind.any_scale and counts.max() >= max(LARGE_TIE * len(answer), 5):
        tie = f"{counts.max() / len(answer):.0%} of the scores are exactly {values[counts.argmax()]:g}."
        advice = "" if unit == "item" else " If these are unknown words, cover more of them."
        return (f"{tie} Tied items cannot be ranked.{advice}",)
    return ()


def score_hints(
    kind: Kind, statistics: Mapping[str, float], unit: str, lines: int, by_position: bool
) -> tuple[str, ...]:
    """From the published statistics alone, so they tell no more of the gold."""
    found = [statistics[name] for name in ("pearson", "spearman") if name in statistics]
    if found and by_position and -max(NEAR_ZERO, 2 / lines**0.5) < min(found) <= max(found) < NEAR_ZERO:
        return ("The correlation is near zero. Are your lines in the order of the list?",)
    if not kind.any_scale and not kind.labels and statistics.get("r2", 0) < 0 < min(found, default=0):
        return ("The gold's mean would have smaller errors. Are your answers on the scale of the gold?",)
    if found and min(found) < 0:
        return (f"A correlation is negative. {_WRONG_WAY_ROUND[unit]}",)
    if kind.any_scale and len(found) == 2 and found[1] > max(found[0], NEAR_ZERO) + LARGE_GAP:
        return ("Pearson is far below Spearman, often for a few extreme scores. Try evening out your scale.",)
    return ()
