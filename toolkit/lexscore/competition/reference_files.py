"""Reference data as files. They hold only what they are given, so nothing else can slip in."""

from __future__ import annotations

import copy
from typing import Any, Mapping

import yaml

from lexscore.kit.packing import tab_separated, value_lines
from lexscore_scorer.reading.gold import Gold, Reference
from lexscore_scorer.reading.public import Public
from lexscore_scorer.reading.task import built_in_task, read_task
from lexscore_scorer.tasks import BUILT_IN


def reference_files(public: Public, gold: Mapping[str, Gold], feedback: str) -> dict[str, bytes]:
    task = public.task
    phase: dict[str, object] = {"task": task.name, "split": public.split, "feedback": feedback}
    if len(public.subtasks) == 1:
        phase["subtask"] = public.subtasks[0].number
    files = {"phase.yaml": dump_yaml(phase)}
    if task.name not in BUILT_IN or task.definition != built_in_task(task.name).definition:
        # A release's hashes could give away a short gold, and a platform has no use for the rest.
        left_out = ("revision",) if gold else ("revision", "release")
        files["task.yaml"] = dump_yaml({k: v for k, v in task.definition.items() if k not in left_out})
    return {**files, **data_files(public, gold)}


def data_files(public: Public, gold: Mapping[str, Gold]) -> dict[str, bytes]:
    datasets, split = public.task.datasets, public.split
    files = {datasets[code].list_file(split): tab_separated(items) for code, items in public.lists.items()}
    for code, (values, places) in gold.items():
        dataset = datasets[code]
        keyed = public.task.item_width == 1 or len(values) < dataset.lines[split]
        items = [public.lists[code][place] for place in places] if keyed else None
        files[dataset.gold_file(split)] = value_lines(values, items, dataset.metric.kind.gold)
    return files


def with_gold(reference: Reference, gold: Mapping[str, Gold], **changes: object) -> Reference:
    """The same lists with other gold, and a task.yaml that counts it."""
    public, definition = reference.public, copy.deepcopy({**reference.public.task.definition, **changes})
    definition.pop("release", None)
    for subtask in definition["subtasks"]:
        for code, dataset in subtask["datasets"].items():
            if code in gold:
                subtask["datasets"][code] = {
                    **dataset,
                    "scored": {**dataset.get("scored", {}), public.split: len(gold[code].values)},
                }
    task = read_task("task.yaml", dump_yaml(definition))
    return Reference(
        public._replace(task=task, datasets={c: task.datasets[c] for c in public.datasets}), dict(gold)
    )


def dump_yaml(content: Mapping[str, Any]) -> bytes:
    text: str = yaml.safe_dump(content, sort_keys=False, allow_unicode=True, width=110)
    return text.encode()
