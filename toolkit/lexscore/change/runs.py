"""From measured change to a run for a task."""

from __future__ import annotations

import re
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple, Sequence

import numpy as np

from lexscore.change.controls import LEVEL
from lexscore.change.measure import Change, Step
from lexscore.corpora.bins import Bin
from lexscore.kit.options import listed, named
from lexscore.plumbing.questions import Form, Question
from lexscore.plumbing.streams import streamed
from lexscore.stats import mean
from lexscore_scorer.items import CURVE, CURVE_LENGTH, Array, Kind
from lexscore_scorer.problems import LexscoreError, refuse
from lexscore_scorer.reading.archive import MAX_FILE_BYTES
from lexscore_scorer.reading.public import Public
from lexscore_scorer.reading.sheet import decode
from lexscore_scorer.tasks import Dataset


class Job(NamedTuple):
    """One corpus, and the datasets that it answers."""

    paths: Sequence[Path]
    words: Sequence[str] | None
    datasets: Sequence[Dataset] = ()
    is_shared: bool = False  # Whether several datasets of the task have these words.


def semeval_jobs(roots: Sequence[Path], public: Public, code: str | None) -> list[Job]:
    """One for each language's folder, or only that of the dataset named."""
    jobs = [_semeval_job(root, public) for root in roots]
    chosen = [job._replace(datasets=[d]) for job in jobs for d in job.datasets if d.code == code]
    if code and not chosen:
        raise LexscoreError(f"--dataset takes one of: {', '.join(d.code for j in jobs for d in j.datasets)}.")
    return chosen or jobs


def _semeval_job(root: Path, public: Public) -> Job:
    language = re.findall(
        r"(?<![a-z])(eng|ger|lat|swe)(?:lish|man|in|dish)?(?![a-z])", str(root.resolve()).lower()
    )
    datasets = [d for d in public.datasets.values() if language and d.title.lower().startswith(language[-1])]
    if not datasets:
        refuse(str(root), "its name tells no language of the task", "End it in eng, ger, lat or swe.")
    with streamed(root / "targets.txt") as (stream, _):
        return Job([root], decode("targets.txt", stream.read(MAX_FILE_BYTES)).split(), datasets)


def task_job(paths: Sequence[Path], public: Public, code: str | None) -> Job:
    """One corpus answers one list of words, in every dataset that has it, or in the one named."""
    lists = {name: sorted(public.lists[name]) for name in public.datasets if name in public.lists}
    if public.task.unit == "pair" or not lists:
        raise LexscoreError("Name a task of single words with --ref, or a list of words with --words.")
    first, *others = [lists.get(code)] if code else lists.values()
    if not first or any(words != first for words in others):
        raise LexscoreError(f"Say with --dataset which one this corpus is for: {', '.join(lists)}.")
    datasets = [public.datasets[name] for name in ([code] if code else lists)]
    return Job(paths, [word for word, *_ in first], datasets, list(lists.values()).count(first) > 1)


def choose_steps(periods: Any, bins: Sequence[Bin], job: Job) -> dict[str, Step]:
    """The bins that --periods names, if any: by dataset, or under an empty code for all."""
    entries, steps = named(periods), {}
    if entries and not entries[0][0]:
        entries = [("", listed(periods))]
    numbered = {str(number): label for number, (label, _) in enumerate(bins, 1)}
    explanation = f"The bins are {'; '.join(map(': '.join, numbered.items()))}."
    kind_of = {dataset.code: dataset.metric.kind for dataset in job.datasets}
    form = Form(["--periods", *(f"{code}=FROM,TO" for code in kind_of)], [explanation])
    usage = f"--periods takes two bins, as in 1 2, or CODE=1,2 for each dataset of the run. {explanation}"
    if entries and sorted(map(itemgetter(0), entries)) not in ([""], sorted(kind_of)):
        raise LexscoreError(usage)
    for code, given in entries:
        numbers = ",".join(map(str, listed(given))).split(",")
        if len(numbers) != 2 or len(numbered.keys() & numbers) != 2:
            raise LexscoreError(usage)
        steps[code] = int(numbers[0]) - 1, int(numbers[1]) - 1
    if CURVE in kind_of.values():
        if steps or len(bins) != CURVE_LENGTH + 1:
            raise LexscoreError(f"This task takes curves over {CURVE_LENGTH + 1} time bins. {explanation}")
    elif len(bins) > 2 and job.is_shared and not steps:
        raise Question(["Which two time bins does each dataset compare?"], form=form)
    # Labels and graded change may well be of the same two bins, but two lists of graded change are not.
    elif len(bins) > 2 and "" in steps and len(set(kind_of.values())) < len(kind_of):
        raise LexscoreError(f"Each dataset needs its own bins: {' '.join(form.options)}. {explanation}")
    return steps


def answer(change: Change, kind: Kind, is_plain: bool) -> Array:
    """A value for each of its words. No word is dropped. `is_plain` asks for distances in place of change."""
    values = (
        change.changed if kind.takes_labels else change.distance if kind.shape or is_plain else change.change
    )
    if np.isnan(values).all():
        raise LexscoreError(
            "No word has the figure that the run needs: see the notes above. For graded change alone, name "
            "its --dataset or --subtask. For plain distances, add --raw."
        )
    if kind.takes_labels:  # With several steps, each gets its share of the level.
        return 1.0 * ((values == 1) & (np.nan_to_num(change.p) * len(change.steps) <= LEVEL)).any(axis=1)
    means = mean(values, axis=1)
    known = values if kind.shape else means
    means = np.nan_to_num(means, nan=(np.nanmin(known) + np.nanmax(known)) / 2)
    # A gap in a curve gets the word's mean distance, so that it makes no peak.
    return (np.where(np.isnan(values), means[:, None], values) if kind.shape else means).round(10)
