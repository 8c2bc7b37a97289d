"""Reference data as files. They hold only what they are given, so nothing else can slip in."""

from __future__ import annotations

import copy
import math
from typing import Any, Mapping

import numpy as np

from lexscore.kit.output import tab_separated, value_lines
from lexscore_scorer.items import Gold
from lexscore_scorer.reading.gold import Reference
from lexscore_scorer.reading.settings import Section
from lexscore_scorer.tasks import task_from


def data_files(reference: Reference) -> dict[str, bytes]:
    return {**list_files(reference), **gold_files(reference), **group_files(reference)}


def list_files(reference: Reference) -> dict[str, bytes]:
    task, split, _, lists, _ = reference.public
    datasets = task.datasets
    return {datasets[code].list_file(split): tab_separated(items) for code, items in lists.items()}


def gold_files(reference: Reference) -> dict[str, bytes]:
    public, files = reference.public, {}
    for code, gold in reference.gold.items():
        dataset = public.datasets[code]
        keyed = public.task.unit != "pair" or len(gold.values) < dataset.lines[public.split]
        items = reference.scored(code).ids if keyed else None
        files[dataset.gold_file(public.split)] = value_lines(gold.values, items, dataset.metric.kind.gold)
    return files


def group_files(reference: Reference) -> dict[str, bytes]:
    """A group tells that a line is no filler, so a line has its group only where it has its gold."""
    public, files = reference.public, {}
    for code, gold in reference.gold.items():
        if gold.groups is not None:
            groups = np.zeros((public.datasets[code].lines[public.split], 1), int)
            groups[gold.places, 0] = gold.groups
            files[public.datasets[code].groups_file(public.split)] = tab_separated(groups.tolist())
    return files


def ratings_files(reference: Reference) -> dict[str, bytes]:
    """A row is a line's number in the list, and a cell for each rater. Raters lose their names."""
    public, files = reference.public, {}
    for code, gold in reference.gold.items():
        if gold.ratings is not None:
            levels, level_of = np.unique(
                np.where(np.isnan(gold.ratings), np.inf, gold.ratings), return_inverse=True
            )
            texts = np.array(
                [repr(level) if math.isfinite(level) else "" for level in levels.tolist()], object
            )
            rows = zip(gold.places.tolist(), texts[level_of.reshape(gold.ratings.shape)].tolist())
            lines = (f"{place + 1}\t" + "\t".join(cells) + "\n" for place, cells in rows)
            files[public.datasets[code].ratings_file(public.split)] = "".join(lines).encode()
    return files


def with_gold(reference: Reference, gold: Mapping[str, Gold], **changes: object) -> Reference:
    """The same lists with other gold, and a task.yaml that counts it. A change to None removes a key."""
    public = reference.public
    changed = {**copy.deepcopy(public.task.definition), **changes}
    definition: dict[str, Any] = {key: value for key, value in changed.items() if value is not None}
    for subtask in definition["subtasks"]:
        for code in set(subtask["datasets"]) & set(gold):
            dataset = subtask["datasets"][code]
            scored = {**dataset.get("scored", {}), public.split: len(gold[code].values)}
            subtask["datasets"][code] = {**dataset, "scored": scored}
    task = task_from(Section(definition, "task.yaml", "", []), public.task.code.__getitem__)
    datasets = {code: dataset for code, dataset in task.datasets.items() if code in public.datasets}
    return reference._replace(public=public._replace(task=task, datasets=datasets), gold=dict(gold))
