"""A task and its reference data, in memory, from rated items."""

from __future__ import annotations

import hashlib
import math
import random
import re
from pathlib import Path
from typing import Any, Collection, Mapping, NamedTuple, Sequence

import numpy as np

from lexscore.tables.ratings import Ratings, id_names
from lexscore_scorer.items import MIN_ITEMS, Array, Gold, Item, Items
from lexscore_scorer.metrics import METRICS, Metric
from lexscore_scorer.own_metric import OWN_METRIC, Code
from lexscore_scorer.problems import BadReference, LexscoreError, quote, refuse, some
from lexscore_scorer.reading.archive import read_file
from lexscore_scorer.reading.gold import Reference
from lexscore_scorer.reading.public import Public
from lexscore_scorer.reading.settings import Section
from lexscore_scorer.tasks import Task, task_from

Splits = Mapping[str, Mapping[str, Ratings]]  # By split and dataset.


class SubtaskPlan(NamedTuple):
    title: str
    metric: str  # A built-in one, or FILE.py:NAME.
    codes: Sequence[str]
    best: int | None = None  # All, by default. With 0 there is no global score.
    also: Sequence[str] = ()
    lower_is_better: bool = False


class TaskPlan(NamedTuple):
    name: str
    title: str
    subtasks: Sequence[SubtaskPlan]
    splits: Splits
    languages: Mapping[str, Sequence[str]] = {}  # Of the cross-lingual datasets.
    fillers: Mapping[str, Sequence[Item]] = {}  # Unrated items for the test lists.
    settings: Mapping[str, Any] = {}  # Further keys of task.yaml.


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
    if len({len(ratings.items[0]) for ratings in datasets}) > 1:
        raise LexscoreError("Some tables have one column of IDs, and some have two. A task has one kind.")
    return units.pop()


def design(plan: TaskPlan) -> dict[str, Reference]:
    """Each split of the task."""
    group_numbers = {split: _group_numbers(datasets) for split, datasets in plan.splits.items()}
    code: dict[str, Code] = {}
    every = [ratings for datasets in plan.splits.values() for ratings in datasets.values()]
    counts = {split: len(numbers) for split, numbers in group_numbers.items() if numbers}
    definition = {
        "name": plan.name,
        "title": plan.title,
        "unit": unit_of(every),
        **(
            {"id_columns": id_names(every[0].reading)}
            if len(every[0].reading.key) == 2 and every[0].reading.by_id
            else {}
        ),
        "groups": counts or "none",
        **plan.settings,
        "subtasks": [_subtask(subtask, plan, code) for subtask in plan.subtasks],
    }
    try:
        task = task_from(Section(definition, "task.yaml", "", []), code.__getitem__)
    except BadReference as error:  # The user wrote no task.yaml.
        raise LexscoreError(
            *(re.sub(r"^task.yaml: subtasks(\[\d+\]\.)?:? ?", "", text) for text in error.problems)
        ) from None
    for datasets in plan.splits.values():
        for name, ratings in datasets.items():
            _check_gold(name, ratings, task.datasets[name].metric)
    return {split: _listed(task, split, plan, group_numbers[split]) for split in plan.splits}


def digest(items: Sequence[Item]) -> bytes:
    return hashlib.sha256("\n".join(map("\t".join, items)).encode()).digest()


def list_order(items: Items) -> Array:
    """By a hash of each item: the same items give the same list, and tell no more."""
    hashes = [digest([item]) for item in items]
    return np.array(sorted(range(len(items)), key=hashes.__getitem__))


def _subtask(subtask: SubtaskPlan, plan: TaskPlan, code: dict[str, Code]) -> dict[str, Any]:
    if (subtask.best or 0) > len(subtask.codes):
        raise LexscoreError(f"--best {subtask.best} is more than the number of tables, {len(subtask.codes)}.")
    metric, *also = names = [_metric_name(typed, code) for typed in (subtask.metric, *subtask.also)]
    stated: dict[str, Any] = {"title": subtask.title, "metric": metric}
    if also:
        stated["also"] = also
    if subtask.lower_is_better and not (metric in METRICS and METRICS[metric].lower_is_better):
        stated["lower_is_better"] = True
    scales = {tuple(plan.splits["test"][name].reading.scale) for name in subtask.codes}
    if any(METRICS[name].kind.takes_labels for name in names if name in METRICS) and scales != {()}:
        if len(scales) > 1:
            raise LexscoreError(
                f"The labels are those of --scale, so {some(subtask.codes)} need the same one."
            )
        [(low, high)] = scales
        stated["labels"] = [math.ceil(low), math.floor(high)]
    datasets = {name: _dataset(name, plan) for name in subtask.codes}
    best = len(datasets) if subtask.best is None or len(datasets) == 1 else subtask.best
    return {**stated, "best": best or "none", "datasets": datasets}


def _metric_name(typed: str, code: dict[str, Code]) -> str:
    """As task.yaml has it. The file of an own metric is added to `code`."""
    if typed in METRICS:
        return typed
    file, _, function = typed.rpartition(":")
    path = Path(file).expanduser()
    if not re.fullmatch(OWN_METRIC, f"{path.name}:{function}", re.ASCII):
        choices = f"one of {', '.join(METRICS)}; or FILE.py:NAME, in letters, digits and _"
        raise LexscoreError(f"{quote(typed)} is no metric. Give {choices}.")
    found = Code(read_file(path), str(path))
    if code.setdefault(path.name, found).source != found.source:
        raise LexscoreError(f"Two metrics have different files named {path.name}. Rename one.")
    return f"{path.name}:{function}"


def _dataset(code: str, plan: TaskPlan) -> dict[str, Any]:
    lines = {split: len(datasets[code].items) for split, datasets in plan.splits.items() if code in datasets}
    if min(lines.values()) < MIN_ITEMS:
        raise LexscoreError(f"{code}: expected at least {MIN_ITEMS} rows of words and ratings.")
    dataset: dict[str, Any] = {"languages": list(plan.languages[code])} if code in plan.languages else {}
    dataset["lines"] = lines
    if plan.fillers.get(code):
        dataset["scored"] = {"test": lines["test"]}
        lines["test"] += len(plan.fillers[code])
    return dataset


def _check_gold(code: str, ratings: Ratings, metric: Metric) -> None:
    gold, kind = ratings.gold.values, metric.kind.gold
    if gold.min() == gold.max():
        raise LexscoreError(f"{code}: the gold is constant, so nothing can be scored.")
    if not kind.accepts(gold).all():
        found = f"{gold[~kind.accepts(gold)][0]:g}"
        remedy = (
            "State the lowest and the highest label with --scale."
            if (gold % 1 == 0).all()
            else "A mean of ratings is no label."
        )
        refuse(code, f"but the metric needs one label, {kind.cell}, for each row", remedy, found=found)
    if metric.needs_ratings and _single_ratings(ratings.gold) is None:
        refuse(
            code,
            "the metric takes the single ratings, but this has only its gold",
            "Name them with --columns.",
        )


def _group_numbers(datasets: Mapping[str, Ratings]) -> dict[str, int]:
    """In an order that tells nothing: a table's own may follow its gold."""
    names = sorted({group for ratings in datasets.values() for group in ratings.groups})
    if names:
        secret = digest(sorted(item for ratings in datasets.values() for item in ratings.items))
        random.Random(secret).shuffle(names)
    return {name: number for number, name in enumerate(names, 1)}


def _listed(task: Task, split: str, plan: TaskPlan, group_numbers: Mapping[str, int]) -> Reference:
    lists, golds = {}, {}
    for code, ratings in plan.splits[split].items():
        fillers = plan.fillers.get(code, ()) if split == "test" else ()
        items = Items.of_words([*ratings.items, *fillers]) if fillers else ratings.items
        order = list_order(items)
        places = np.flatnonzero(order < len(ratings.items))
        gold = ratings.gold.take(order[places])
        groups = np.array([group_numbers[name] for name in gold.groups]) if gold.groups is not None else None
        lists[code], golds[code] = items.take(order), Gold(gold.values, places, groups, _single_ratings(gold))
    codes = [code for code in task.datasets if code in golds]
    public = Public(task, split, {code: task.datasets[code] for code in codes}, lists)
    return Reference(public, {code: golds[code] for code in codes})


def _single_ratings(gold: Gold) -> Array | None:
    return gold.ratings if gold.ratings is not None and gold.ratings.shape[1] > 1 else None
