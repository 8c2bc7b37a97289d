"""A task and its reference, in memory, from items and their gold."""

from __future__ import annotations

import hashlib
import re
from typing import Any, Collection, Mapping, NamedTuple, Sequence

import numpy as np

from lexscore.competition.reference_files import dump_yaml
from lexscore_scorer.kinds import LABEL, Array
from lexscore_scorer.metrics import METRICS
from lexscore_scorer.problems import LexscoreError
from lexscore_scorer.reading.gold import Gold, Reference
from lexscore_scorer.reading.public import Public
from lexscore_scorer.reading.task import MIN_LINES, read_task
from lexscore_scorer.tasks import Item, Task


class Material(NamedTuple):
    """One dataset of one split, in any order."""

    items: Sequence[Item]
    gold: Array
    fillers: Sequence[Item] = ()


Splits = Mapping[str, Mapping[str, Material]]


def metric_for(material: Material, default: str) -> str:
    return "accuracy" if LABEL.accepts(material.gold).all() else default


def design_task(
    name: str,
    title: str,
    splits: Splits,
    metrics: Mapping[str, str],
    best: int | None = None,
    typed: Collection[str] = (),
) -> Task:
    """A subtask for each metric. A code that the user `typed` like en-de names two languages."""
    widths = {len(material.items[0]) for given in splits.values() for material in given.values()}
    if len(widths) > 1:
        raise LexscoreError("Some tables hold pairs and others single words. A task has one kind.")
    groups: dict[str, dict[str, Any]] = {}
    for code, test in splits["test"].items():
        for given in splits.values():
            _check_gold(code, given[code].gold, metrics[code])
        lines = {split: len(given[code].items) + len(given[code].fillers) for split, given in splits.items()}
        crossed = code in typed and re.fullmatch(r"[a-z]{2}-[a-z]{2}|[a-z]{3}-[a-z]{3}", code)
        groups.setdefault(metrics[code], {})[code] = {
            **({"languages": code.split("-")} if crossed else {}),
            "lines": lines,
            **({"scored": {"test": len(test.items)}} if test.fillers else {}),
        }
    if best and best > min(map(len, groups.values())):
        raise LexscoreError(
            f"--best {best} is more than the number of tables, {min(map(len, groups.values()))}."
        )
    subtasks = [
        {
            "title": title if len(groups) == 1 else f"By {metric}",
            "metric": metric,
            "best": best or len(group),
            "datasets": group,
        }
        for metric, group in groups.items()
    ]
    definition = {
        "name": name,
        "title": title,
        "unit": "pair" if widths == {2} else "word",
        "subtasks": subtasks,
    }
    return read_task("task.yaml", dump_yaml(definition))


def design_reference(task: Task, split: str, given: Mapping[str, Material]) -> Reference:
    """Lists are sorted by a hash of each item: the same items give the same list, and no more."""
    lists, golds = {}, {}
    for code in task.datasets:
        items, gold, fillers = given[code]
        listed = [*items, *fillers]
        order = np.array(sorted(range(len(listed)), key=lambda index: digest([listed[index]])))
        places = np.flatnonzero(order < len(items))
        lists[code], golds[code] = [listed[index] for index in order], Gold(gold[order[places]], places)
    return Reference(Public(task, split, task.datasets, dict(lists)), golds)


def digest(items: Sequence[Item]) -> bytes:
    return hashlib.sha256("\n".join(map("\t".join, items)).encode()).digest()


def _check_gold(code: str, gold: Array, metric: str) -> None:
    if len(gold) < MIN_LINES:
        raise LexscoreError(f"{code}: expected at least {MIN_LINES} rows of words and ratings.")
    if gold.min() == gold.max():
        raise LexscoreError(f"{code}: the gold is constant, so nothing can be scored.")
    if not METRICS[metric].kind.gold.accepts(gold).all():
        raise LexscoreError(f"{code}: the metric {metric} needs one label, 0 or 1, for each row.")
