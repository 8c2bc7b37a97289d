"""What participants download in a phase: the public data and the starting kit."""

from __future__ import annotations

import numpy as np

from lexscore.competition.bundle.pages import TEMPLATES, fill
from lexscore.competition.bundle.program import checker_files
from lexscore.competition.opening import Competition, Phase
from lexscore.competition.reference_files import data_files, reference_files
from lexscore.kit.packing import run_zip
from lexscore_scorer.kinds import Array
from lexscore_scorer.reading.names import SAMPLE
from lexscore_scorer.reading.public import Public
from lexscore_scorer.tasks import Subtask


def publishes_gold(phase: Phase) -> bool:
    return phase.reference.public.split == "trial" and phase.feedback == "full"


def platform_reference(phase: Phase, subtask: Subtask) -> dict[str, bytes]:
    """Some Codabench servers let anyone download reference data, so it holds no gold that is hidden."""
    if phase.live and phase.feedback == "live":
        return reference_files(*phase.live.only(subtask.datasets), "scores")
    public, gold = phase.reference.only(subtask.datasets)
    return (
        reference_files(public, {}, "blind")
        if phase.hides_gold
        else reference_files(public, gold, phase.feedback)
    )


def downloads(competition: Competition, phase: Phase, subtask: Subtask) -> dict[str, dict[str, bytes]]:
    """The files of `starting_kit` and `public_data`."""
    public, gold = phase.reference.only(subtask.datasets)
    public = public._replace(lists={code: public.lists[code] for code in public.datasets})
    gold = gold if publishes_gold(phase) else {}
    readme = (TEMPLATES / "kit.md").read_text(encoding="utf-8")
    own = reference_files(public, gold, "blind" if phase.hides_gold else phase.feedback)
    kit = {
        "README.md": fill(readme, competition.facts(subtask, phase)).encode(),
        SAMPLE: run_zip(_sample(public), public),
        **{f"reference_data/{name}": data for name, data in own.items()},
        **checker_files(),
    }
    return {
        "starting_kit": {**phase.additions["starting_kit"], **kit},
        "public_data": {**phase.additions["public_data"], **data_files(public, gold)},
    }


def _sample(public: Public) -> dict[str, Array]:
    random = np.random.RandomState(0)
    answers = {}
    for code, dataset in public.datasets.items():
        kind = dataset.metric.kind
        values = random.uniform(size=(dataset.lines[public.split], kind.width)).round(6)
        answers[code] = values if kind.accepts(values).all() else 0 * values
    return answers
