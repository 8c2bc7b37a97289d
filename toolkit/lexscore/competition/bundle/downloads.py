"""What the platform and the participants get in a phase: reference data, public data and the starting kit."""

from __future__ import annotations

from pathlib import Path
from string import Template

import numpy as np

from lexscore.competition.bundle.contents import Contents
from lexscore.competition.bundle.pages import filled
from lexscore.competition.bundle.program import checker_files
from lexscore.competition.opening import Phase
from lexscore.competition.records import contexts_file, contexts_name
from lexscore.competition.reference_files import code_files, data_files, reference_files
from lexscore.kit.packing import run_zip
from lexscore.reports.formats import markdown_text
from lexscore_scorer.items import Array
from lexscore_scorer.reading.names import SAMPLE
from lexscore_scorer.reading.public import Public
from lexscore_scorer.tasks import Subtask

_WITH_GOLD = (
    "This kit has gold, so you can score a run yourself:\n\n"
    "    python -m lexscore score upload.zip --html scores.html"
)
_WITHOUT_GOLD = "This kit has no gold, so it can check a run but not score it."


def platform_reference(contents: Contents, phase: Phase, subtask: Subtask) -> dict[str, bytes]:
    reference, feedback = contents.secrecy.for_platform(phase)
    return reference_files(reference.only(subtask.datasets), feedback)


def downloads(contents: Contents, phase: Phase, subtask: Subtask) -> dict[str, dict[str, bytes]]:
    """The files of `starting_kit` and `public_data`."""
    whole, feedback = contents.secrecy.for_kit(phase)
    public = whole.public.only(subtask.datasets)
    public = public._replace(lists={code: public.lists[code] for code in public.datasets})
    reference = whole.only(subtask.datasets)._replace(public=public)
    texts = {
        contexts_name(code, phase.split): contexts_file(public.lists[code], contexts)
        for code, contexts in phase.gold.contexts().items()
        if code in public.datasets
    }
    readme = Template(Path(__file__).with_name("kit_readme.md").read_text(encoding="utf-8")).substitute(
        title=markdown_text(public.task.title),
        phase=markdown_text(phase.name),
        scoring=_WITH_GOLD if reference.gold else _WITHOUT_GOLD,
    )
    kit = {
        "README.md": filled(readme, contents, subtask, phase).encode(),
        SAMPLE: run_zip(_sample(public), public),
        **{
            f"reference_data/{name}": data
            for name, data in {
                **reference_files(reference, feedback),
                **texts,
                **code_files(public.task),
            }.items()
        },
        **checker_files(),
    }
    own = contents.additions[phase.number]
    return {
        "starting_kit": {**own["starting_kit"], **kit},
        "public_data": {**own["public_data"], **data_files(reference), **texts},
    }


def _sample(public: Public) -> dict[str, Array]:
    random = np.random.RandomState(0)
    answers = {}
    for code, dataset in public.datasets.items():
        kind = dataset.metric.kind
        values = random.uniform(size=(dataset.lines[public.split], kind.width)).round(6)
        answers[code] = kind.labels[0] + values // (1 / len(kind.labels)) if kind.takes_labels else values
    return answers
