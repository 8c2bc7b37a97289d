"""Reference data as files. They hold only what they are given, so nothing else can slip in."""

from __future__ import annotations

from typing import Any, Mapping

import yaml

from lexscore.packing import tab_separated, value_lines
from lexscore_scorer.reading.gold import Gold
from lexscore_scorer.reading.public import Public
from lexscore_scorer.reading.task import built_in_task
from lexscore_scorer.tasks import BUILT_IN


def reference_files(public: Public, gold: Mapping[str, Gold], feedback: str) -> dict[str, bytes]:
    task = public.task
    phase: dict[str, object] = {"task": task.name, "split": public.split, "feedback": feedback}
    if len(public.subtasks) == 1:
        phase["subtask"] = public.subtasks[0].number
    files = {"phase.yaml": dump_yaml(phase)}
    if task.name not in BUILT_IN or task.definition != built_in_task(task.name).definition:
        # A release's hashes could give away a short gold.
        files["task.yaml"] = dump_yaml({k: v for k, v in task.definition.items() if k != "release" or gold})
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


def dump_yaml(content: Mapping[str, Any]) -> bytes:
    text: str = yaml.safe_dump(content, sort_keys=False, allow_unicode=True, width=110)
    return text.encode()
