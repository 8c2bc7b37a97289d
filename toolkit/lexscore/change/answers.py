"""From measured change to a run."""

from __future__ import annotations

import re
from pathlib import Path
from typing import NamedTuple, Sequence

import numpy as np

from lexscore.change.controls import LEVEL
from lexscore.change.result import Change
from lexscore.plumbing.streams import streamed
from lexscore.stats import mean
from lexscore_scorer.items import Array
from lexscore_scorer.kinds import CURVE, CURVE_LENGTH, NUMBER, Kind
from lexscore_scorer.metrics import spearman
from lexscore_scorer.problems import LexscoreError, refuse
from lexscore_scorer.reading.archive import MAX_FILE_BYTES
from lexscore_scorer.reading.gold import Reference
from lexscore_scorer.reading.public import Public
from lexscore_scorer.reading.sheet import decode
from lexscore_scorer.reports.tables import Table
from lexscore_scorer.tasks import Dataset

SEMEVAL = "semeval2020"


class Job(NamedTuple):
    """One corpus, and the datasets that it answers."""

    paths: Sequence[Path]
    words: Sequence[str] | None
    datasets: Sequence[Dataset] = ()

    def kinds(self, steps: int) -> list[Kind]:
        """Of the answers.

        Without a task, each word gets its change, or its curve if there are several steps.
        """
        return [dataset.metric.kind for dataset in self.datasets] or [NUMBER if steps == 1 else CURVE]


def semeval_job(root: Path, public: Public) -> Job:
    language = re.findall(
        r"(?<![a-z])(eng|ger|lat|swe)(?:lish|man|in|dish)?(?![a-z])", str(root.resolve()).lower()
    )
    datasets = [d for d in public.datasets.values() if language and d.title.lower().startswith(language[-1])]
    if not datasets:
        refuse(str(root), "its name tells no language of the task", "End it in eng, ger, lat or swe.")
    with streamed(root / "targets.txt") as (stream, _):
        words = decode("targets.txt", stream.read(MAX_FILE_BYTES)).split()
    return Job([root], words, datasets)


def task_job(paths: Sequence[Path], public: Public, code: str | None) -> Job:
    """One corpus answers one list of words, in every dataset that has it, or in the one named."""
    lists = {name: sorted(public.lists[name]) for name in public.datasets if name in public.lists}
    if public.task.unit == "pair" or not lists:
        raise LexscoreError("Name a task of single words with --ref, or a list of words with --words.")
    first = lists.get(code or next(iter(lists)))
    if not first or (not code and any(listed != first for listed in lists.values())):
        raise LexscoreError(f"Say with --dataset which one this corpus is for: {', '.join(lists)}.")
    return Job(
        paths,
        [word for (word,) in first],
        [public.datasets[name] for name in ([code] if code else lists)],
    )


def joined(jobs: Sequence[Job], changes: Sequence[Change]) -> Table:
    """The rows of several corpora end in their language."""
    table = changes[0].table()
    if len(jobs) == 1:
        return table
    rows = [
        [*row, job.datasets[0].title] for job, change in zip(jobs, changes) for row in change.table().rows
    ]
    return table._replace(columns=[*table.columns, "language"], rows=rows)


def answer(change: Change, kind: Kind) -> Array:
    """A value for each of its words. No word is dropped."""
    if kind.shape:
        return complete_curves(change.distance)
    if not kind.labels:
        graded = change.graded
        return np.nan_to_num(graded, nan=(np.nanmin(graded) + np.nanmax(graded)) / 2).round(10)
    if np.isnan(change.changed).all():
        raise LexscoreError(
            "No word has a label: see the note on controls above. For graded change alone, name its "
            "--dataset or --subtask."
        )
    # With several steps, each gets its share of the level.
    return 1.0 * ((change.changed == 1) & (np.nan_to_num(change.p, nan=1) * len(change.steps) <= LEVEL)).any(
        axis=1
    )


def require_bins(datasets: Sequence[Dataset], bins: int) -> None:
    if bins != CURVE_LENGTH + 1 and any(dataset.metric.kind is CURVE for dataset in datasets):
        raise LexscoreError(
            f"This task takes curves over {CURVE_LENGTH + 1} time bins, but there are {bins}."
        )


def complete_curves(curves: Array) -> Array:
    """A gap gets the word's mean distance, so it makes no peak. An unknown word gets the midpoint."""
    midpoint = (np.nanmin(curves) + np.nanmax(curves)) / 2
    return np.where(
        np.isnan(curves), np.nan_to_num(mean(curves, axis=1), nan=midpoint)[:, None], curves
    ).round(10)


def beside_control(change: Change, dataset: Dataset, reference: Reference) -> str:
    """How well a graded run agrees with its gold, and how well it does when time plays no part."""
    listed, own = reference.public.lists[dataset.code], reference.gold[dataset.code]
    gold = {listed[line][0]: value for line, value in zip(own.places, own.values)}
    rows = [row for row, word in enumerate(change.words) if word in gold]
    values = np.array([gold[change.words[row]] for row in rows])

    def agreement(distances: Array) -> float:
        scores = mean(distances, axis=1)[rows]
        return spearman(values[np.isfinite(scores)], scores[np.isfinite(scores)])

    in_controls = float(mean(np.array([agreement(own) for own in change.in_controls])))
    return (
        f"{dataset.title}, Spearman with the gold of {len(rows)} words: "
        f"{agreement(change.distance):.3f} for the distance, "
        f"{in_controls:.3f} with the periods shuffled, and {agreement(change.change):.3f} for the "
        "change beyond noise."
    )
