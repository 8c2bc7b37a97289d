"""A task and its reference data, in memory, from rated items."""

from __future__ import annotations

import hashlib
import random
import re
from typing import Any, Collection, Mapping, NamedTuple, Sequence

import numpy as np

from lexscore.tables.ratings import Ratings
from lexscore_scorer.kinds import Array
from lexscore_scorer.metrics import METRICS
from lexscore_scorer.problems import LexscoreError
from lexscore_scorer.reading.gold import Gold, Reference
from lexscore_scorer.reading.public import Public
from lexscore_scorer.reading.settings import Section
from lexscore_scorer.reading.task import MIN_LINES, task_from
from lexscore_scorer.tasks import Item, Task

Splits = Mapping[str, Mapping[str, Ratings]]  # By split and dataset.


class SubtaskPlan(NamedTuple):
    title: str
    metric: str
    codes: Sequence[str]
    best: int | None = None  # All, by default.


class TaskPlan(NamedTuple):
    name: str
    title: str
    subtasks: Sequence[SubtaskPlan]
    splits: Splits
    languages: Mapping[str, Sequence[str]] = {}  # Of the cross-lingual datasets.
    fillers: Mapping[str, Sequence[Item]] = {}  # Unrated items for the test lists.
    settings: Mapping[str, Any] = {}  # Further keys of task.yaml.


class Listed(NamedTuple):
    """One split, in the order of its public lists."""

    reference: Reference
    sources: Mapping[str, Array]  # For each gold value, its item's index in the Ratings.


def languages_in(typed_codes: Collection[str]) -> dict[str, list[str]]:
    """A code that the user typed like en-de names two languages. A file's name, such as ws-sim, does not."""
    crossed = (code for code in typed_codes if re.fullmatch(r"[a-z]{2}-[a-z]{2}|[a-z]{3}-[a-z]{3}", code))
    return {code: code.split("-") for code in crossed}


def unit_of(datasets: Collection[Ratings]) -> str:
    units = {"item" if r.reading.by_id else "pair" if len(r.items[0]) == 2 else "word" for r in datasets}
    if len(units) > 1:
        raise LexscoreError(
            f"The tables hold {' and '.join(f'{u}s' for u in sorted(units))}. A task has one kind."
        )
    return units.pop()


def design(plan: TaskPlan) -> dict[str, Listed]:
    """Each split of the task."""
    group_numbers = {split: _group_numbers(datasets) for split, datasets in plan.splits.items()}
    counts = {split: len(numbers) for split, numbers in group_numbers.items() if numbers}
    definition = {
        "name": plan.name,
        "title": plan.title,
        "unit": unit_of([ratings for datasets in plan.splits.values() for ratings in datasets.values()]),
        "groups": counts or "none",
        **plan.settings,
        "subtasks": [_subtask(subtask, plan) for subtask in plan.subtasks],
    }
    task = task_from(Section(definition, "task.yaml", "", []))
    return {split: _listed(task, split, plan, group_numbers[split]) for split in plan.splits}


def digest(items: Sequence[Item]) -> bytes:
    return hashlib.sha256("\n".join(map("\t".join, items)).encode()).digest()


def _subtask(subtask: SubtaskPlan, plan: TaskPlan) -> dict[str, Any]:
    if (subtask.best or 0) > len(subtask.codes):
        raise LexscoreError(f"--best {subtask.best} is more than the number of tables, {len(subtask.codes)}.")
    datasets = {code: _dataset(code, subtask.metric, plan) for code in subtask.codes}
    best = subtask.best or len(datasets)
    return {"title": subtask.title, "metric": subtask.metric, "best": best, "datasets": datasets}


def _dataset(code: str, metric: str, plan: TaskPlan) -> dict[str, Any]:
    for datasets in plan.splits.values():
        _check_gold(code, datasets[code].gold, metric)
    lines = {split: len(datasets[code].items) for split, datasets in plan.splits.items()}
    dataset: dict[str, Any] = {"languages": list(plan.languages[code])} if code in plan.languages else {}
    dataset["lines"] = lines
    if plan.fillers.get(code):
        dataset["scored"] = {"test": lines["test"]}
        lines["test"] += len(plan.fillers[code])
    return dataset


def _check_gold(code: str, gold: Array, metric: str) -> None:
    if len(gold) < MIN_LINES:
        raise LexscoreError(f"{code}: expected at least {MIN_LINES} rows of words and ratings.")
    if gold.min() == gold.max():
        raise LexscoreError(f"{code}: the gold is constant, so nothing can be scored.")
    if not METRICS[metric].kind.gold.accepts(gold).all():
        raise LexscoreError(f"{code}: the metric {metric} needs one label, 0 or 1, for each row.")


def _group_numbers(datasets: Mapping[str, Ratings]) -> dict[str, int]:
    """In an order that tells nothing: a table's own may follow its gold."""
    names = sorted({group for ratings in datasets.values() for group in ratings.groups})
    if names:
        secret = digest(sorted(item for ratings in datasets.values() for item in ratings.items))
        random.Random(secret).shuffle(names)
    return {name: number for number, name in enumerate(names, 1)}


def _listed(task: Task, split: str, plan: TaskPlan, group_numbers: Mapping[str, int]) -> Listed:
    """Lists are sorted by a hash of each item: the same items give the same list, and tell no more."""
    lists: dict[str, Sequence[Item]] = {}
    golds, groups, sources = {}, {}, {}
    for code in task.datasets:
        ratings = plan.splits[split][code]
        items = [*ratings.items, *(plan.fillers.get(code, ()) if split == "test" else ())]
        hashes = [digest([item]) for item in items]
        order = np.array(sorted(range(len(items)), key=hashes.__getitem__))
        places = np.flatnonzero(order < len(ratings.items))
        lists[code], sources[code] = [items[index] for index in order], order[places]
        golds[code] = Gold(ratings.gold[sources[code]], places)
        if group_numbers:
            groups[code] = np.zeros(len(items), int)
            groups[code][places] = [group_numbers[ratings.groups[index]] for index in sources[code].tolist()]
    return Listed(Reference(Public(task, split, task.datasets, lists), golds, groups), sources)
