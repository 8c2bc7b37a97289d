"""What participants download in a phase: the public data and the starting kit."""

from __future__ import annotations

from pathlib import Path
from string import Template

import numpy as np

from lexscore.organise.competition import Phase
from lexscore.organise.program import package_files
from lexscore.reading.names import SAMPLE
from lexscore.reading.reference import Reference
from lexscore.reading.run import answer_layout
from lexscore.stats.kernel import Array
from lexscore.tasks import Subtask
from lexscore.writing import data_files, reference_files, run_zip

TEMPLATES = Path(__file__).with_name("templates")


def publishes_gold(reference: Reference) -> bool:
    return reference.split == "trial" and reference.feedback == "full"


def platform_reference(phase: Phase, subtask: Subtask) -> dict[str, bytes]:
    """Codabench lets anyone download a task's reference data, so a blind phase's holds no gold."""
    reference = phase.reference.only(subtask)
    return reference_files(reference._replace(gold={}) if reference.feedback == "blind" else reference)


def downloads(phase: Phase, subtask: Subtask) -> dict[str, dict[str, bytes]]:
    """The files of `starting_kit` and `public_data`, made from a reference without secret gold."""
    reference = phase.reference.only(subtask)
    public = reference._replace(
        items={code: reference.items[code] for code in reference.datasets},
        gold=reference.gold if publishes_gold(reference) else {},
    )
    kit = {
        "README.md": fill("kit.md", public, subtask).encode(),
        SAMPLE: run_zip(_sample(public), public),
        **{f"reference_data/{name}": data for name, data in reference_files(public).items()},
        **package_files(),
    }
    return {
        "starting_kit": {**phase.additions["starting_kit"], **kit},
        "public_data": {**phase.additions["public_data"], **data_files(public)},
    }


def fill(template: str, reference: Reference, subtask: Subtask, **more: str) -> str:
    """A Markdown template, filled in with what a task asks of its participants."""
    task, datasets = reference.task, subtask.datasets
    # A list, because Codabench shows a table without space between its columns.
    files = (
        f"- `{d.answer_file}` answers `{d.items_file(reference.split)}` ({d.lines[reference.split]:,} lines)"
        for d in datasets
    )
    order = (
        "Line *i* answers pair *i* of the list." if task.unit == "pair" else "Lines may come in any order."
    )
    content = answer_layout(datasets[0], reference).line_format
    return Template((TEMPLATES / template).read_text(encoding="utf-8")).substitute(
        more,
        unit=task.unit,
        files="\n".join(files),
        line_format=f"Each line holds {content}, with tabs between columns. {order}",
        metric=subtask.metric.description,
        global_rule=subtask.global_rule,
    )


def _sample(reference: Reference) -> dict[str, Array]:
    random = np.random.RandomState(0)
    answers = {}
    for code, dataset in reference.datasets.items():
        layout = answer_layout(dataset, reference)
        shape = (dataset.lines[reference.split], layout.value_width)
        answers[code] = np.zeros(shape) if layout.kind == "label" else random.uniform(size=shape).round(6)
    return answers
