"""Answers and reference data in the plain official form, which every reader takes."""

from __future__ import annotations

import csv
import io
from typing import Iterable, Mapping, Sequence

from lexscore.output import zip_bytes
from lexscore.reading.reference import Reference
from lexscore.reading.settings import dump_yaml
from lexscore.stats.kernel import Array
from lexscore.tasks import Item


def run_zip(answers: Mapping[str, Array], reference: Reference) -> bytes:
    files = {}
    for code, values in answers.items():
        dataset = reference.datasets[code]
        words = reference.items[code] if reference.task.unit == "word" else None
        files[dataset.answer_file] = value_lines(values, words, dataset.metric.answers)
    return zip_bytes(files)


def reference_files(reference: Reference) -> dict[str, bytes]:
    """Only what the Reference holds: no other file of the organiser's folder can slip in."""
    task, split = reference.task, reference.split
    phase: dict[str, object] = {"task": task.name, "split": split, "feedback": reference.feedback}
    if len(reference.subtasks) == 1:
        phase["subtask"] = reference.subtasks[0].number
    files = {"phase.yaml": dump_yaml(phase)}
    if task.definition:
        # A release's hashes could give away a short gold.
        files["task.yaml"] = dump_yaml(
            {k: v for k, v in task.definition.items() if k != "release" or reference.gold}
        )
    return {**files, **data_files(reference)}


def data_files(reference: Reference) -> dict[str, bytes]:
    datasets, split = reference.task.datasets, reference.split
    files = {datasets[code].items_file(split): _tsv(items) for code, items in reference.items.items()}
    for code, gold in reference.gold.items():
        dataset = datasets[code]
        keyed = reference.task.unit == "word" or len(gold.values) < dataset.lines[split]
        items = [reference.items[code][place] for place in gold.places] if keyed else None
        files[dataset.gold_file(split)] = value_lines(gold.values, items, dataset.metric.gold)
    return files


def value_lines(values: Array, items: Sequence[Item] | None, kind: str) -> bytes:
    rows = values.astype(int if kind == "label" else float).reshape(len(values), -1).tolist()
    return _tsv([*item, *row] for item, row in zip(items or [()] * len(rows), rows))


def _tsv(rows: Iterable[Sequence[object]]) -> bytes:
    buffer = io.StringIO()
    csv.writer(buffer, delimiter="\t", lineterminator="\n").writerows(rows)
    return buffer.getvalue().encode()
