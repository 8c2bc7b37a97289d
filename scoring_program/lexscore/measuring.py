"""Scores and resamples for any number of runs: the step that scoring and ranking share."""

from __future__ import annotations

import hashlib
from typing import Callable, Mapping, NamedTuple, Sequence

import numpy as np

from lexscore.problems import BadReference
from lexscore.reading.reference import Reference
from lexscore.stats import resampling
from lexscore.stats.kernel import Array
from lexscore.stats.resampling import Rows, Sample
from lexscore.tasks import Dataset, Subtask
from lexscore.version import VERSION

SMALL_DATASET = 100
GUESSABLE_GOLD = 128  # Fewer binary labels than this could be found by trying them against a hash.


class Measured(NamedTuple):
    """One run on one dataset, or its global score."""

    score: float
    resampled: Array
    statistics: Mapping[str, float] = {}
    correct: Array | None = None  # Which labels are right, where the gold is labels.


def measure(
    reference: Reference,
    runs: Sequence[Mapping[str, Array]],
    resamples: int,
    advance: Callable[[int], object] = int,
) -> list[dict[str, Measured]]:
    """For each run, the datasets that it entered, all on the same resamples."""
    require_varied_gold(reference)
    entrants = {code: [i for i, run in enumerate(runs) if code in run] for code in reference.datasets}
    samples = {}
    for code, dataset in reference.datasets.items():
        if entrants[code]:
            gold = reference.gold[code]
            systems = [runs[index][code][gold.places] for index in entrants[code]]
            samples[code] = Sample(dataset.metric, source_rows(dataset, reference), gold.values, systems)

    measured: list[dict[str, Measured]] = [{} for _ in runs]
    resampled = resampling.resample_scores(list(samples.values()), resamples, advance)
    for (code, sample), scores in zip(samples.items(), resampled):
        point = resampling.point_statistics(sample.metric, sample.gold, sample.systems)
        for row, index in enumerate(entrants[code]):
            defined = {name: float(v[row]) for name, v in point.items() if np.isfinite(v[row])}
            is_labels = sample.metric.gold == "label"
            correct = sample.metric.prepare(sample.systems[row]) == sample.gold if is_labels else None
            measured[index][code] = Measured(defined.pop("score"), scores[row], defined, correct)
    return measured


def measure_global(subtask: Subtask, run: Mapping[str, Measured]) -> Measured | None:
    entered = [run[dataset.code] for dataset in subtask.datasets if dataset.code in run]
    if len(entered) < subtask.best:
        return None
    scores = np.array([entry.score for entry in entered])
    resampled = np.array([entry.resampled for entry in entered])
    return Measured(
        float(resampling.best_mean(scores, subtask.best)),
        resampling.resample_best_mean(scores, resampled, subtask.best),
    )


def require_varied_gold(reference: Reference) -> None:
    constant = [code for code, gold in reference.gold.items() if gold.values.min() == gold.values.max()]
    if constant:
        names = (reference.datasets[code].gold_file(reference.split) for code in constant)
        raise BadReference(*(f"{name}: the gold is constant, so nothing can be scored." for name in names))


def source_rows(dataset: Dataset, reference: Reference) -> Rows:
    """The unit to resample. Lines that stem from one concept pair are not independent."""
    places = reference.gold[dataset.code].places
    task, items = reference.task, reference.items
    if task.aligned and len(dataset.languages) == 1:
        return Rows("", dataset.lines[reference.split], places)
    if task.aligned and all(code in items for code in (dataset.code, *dataset.languages)):
        row_of = {}
        for row, (first, second) in enumerate(zip(*(items[code] for code in dataset.languages))):
            row_of[first[0], second[1]] = row_of[first[1], second[0]] = row
        rows = np.array([row_of.get((pair[0], pair[1]), -1) for pair in items[dataset.code]])
        if rows.min() >= 0:
            return Rows("", len(items[dataset.languages[0]]), rows[places])
    return Rows(dataset.code, len(places), np.arange(len(places)))


def interval_caveats(reference: Reference, codes: Sequence[str]) -> tuple[str, ...]:
    rows = {code: source_rows(reference.datasets[code], reference) for code in codes}
    by_line = [code for code in codes if reference.task.aligned and rows[code].pool]
    caveats = []
    if by_line:
        caveats.append(
            f"The pair files do not tell the source rows of {', '.join(by_line)}, so lines were "
            "resampled instead. Those intervals, and above all the global one, are too narrow."
        )
    if any(entry.size < SMALL_DATASET for entry in rows.values()):
        caveats.append(f"With fewer than {SMALL_DATASET} rows, intervals are approximate.")
    return tuple(caveats)


def signature_of(reference: Reference, resamples: int, feedback: str) -> str:
    task = reference.task
    parts = [f"lexscore:{VERSION}", f"task:{task.name}", f"split:{reference.split}"]
    parts += [f"resamples:{resamples}", f"seed:{resampling.SEED}"]
    if feedback != "blind":
        prints = {code: gold.fingerprint for code, gold in reference.gold.items()}
        released = task.release.fingerprints.get(reference.split, {}) if task.release else {}
        official = prints.items() <= released.items()
        guessable = sum(len(gold.values) for gold in reference.gold.values()) < GUESSABLE_GOLD
        digest = hashlib.sha256(" ".join(prints.values()).encode()).hexdigest()[:8]
        parts.append(
            "gold:withheld" if guessable and feedback != "full" and not official else f"gold:{digest}"
        )
        parts.append(f"official:{'yes' if official else 'no'}")
    return "|".join(parts)
