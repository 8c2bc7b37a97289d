"""What participants download in a phase: the public data and the starting kit."""

from __future__ import annotations

from pathlib import Path
from string import Template

import numpy as np

from lexscore.organise.competition import Phase
from lexscore.organise.program import checker_files
from lexscore.organise.reference_files import data_files, reference_files
from lexscore.packing import run_zip
from lexscore_scorer.kinds import Array
from lexscore_scorer.reading.names import SAMPLE
from lexscore_scorer.reading.public import Public
from lexscore_scorer.tasks import Subtask

TEMPLATES = Path(__file__).with_name("templates")


def publishes_gold(phase: Phase) -> bool:
    return phase.reference.public.split == "trial" and phase.feedback == "full"


def platform_reference(phase: Phase, subtask: Subtask) -> dict[str, bytes]:
    """Some Codabench servers let anyone download reference data, so a blind phase's holds no gold."""
    public, gold = phase.reference.only(subtask.datasets)
    return reference_files(public, {} if phase.feedback == "blind" else gold, phase.feedback)


def downloads(phase: Phase, subtask: Subtask) -> dict[str, dict[str, bytes]]:
    """The files of `starting_kit` and `public_data`."""
    public, gold = phase.reference.only(subtask.datasets)
    public = public._replace(lists={code: public.lists[code] for code in public.datasets})
    gold = gold if publishes_gold(phase) else {}
    kit = {
        "README.md": fill("kit.md", public, subtask).encode(),
        SAMPLE: run_zip(_sample(public), public),
        **{
            f"reference_data/{name}": data
            for name, data in reference_files(public, gold, phase.feedback).items()
        },
        **checker_files(),
    }
    return {
        "starting_kit": {**phase.additions["starting_kit"], **kit},
        "public_data": {**phase.additions["public_data"], **data_files(public, gold)},
    }


def fill(template: str, public: Public, subtask: Subtask, **more: str) -> str:
    """A Markdown template, filled in with what a task asks of its participants."""
    task, split, datasets = public.task, public.split, subtask.datasets
    # A list, because Codabench shows a table without space between its columns.
    files = (
        f"- `{d.answer_file}` answers `{d.list_file(split)}` ({d.lines[split]:,} lines)" for d in datasets
    )
    order = (
        "Line *i* answers pair *i* of the list." if task.item_width > 1 else "Lines may come in any order."
    )
    content = public.layout(datasets[0].code).line_format
    return Template((TEMPLATES / template).read_text(encoding="utf-8")).substitute(
        more,
        unit=task.unit,
        files="\n".join(files),
        line_format=f"Each line holds {content}, with tabs between columns. {order}",
        metric=subtask.metric.description,
        global_rule=subtask.global_rule,
    )


def _sample(public: Public) -> dict[str, Array]:
    random = np.random.RandomState(0)
    answers = {}
    for code, dataset in public.datasets.items():
        kind = dataset.metric.kind
        values = random.uniform(size=(dataset.lines[public.split], kind.width)).round(6)
        answers[code] = values if kind.accepts(values).all() else 0 * values
    return answers
