"""The checks that keep gold secret."""

from __future__ import annotations

import numpy as np

from lexscore.competition.bundle.downloads import publishes_gold
from lexscore.competition.opening import Competition, Phase
from lexscore.tables.spelling import identity
from lexscore_scorer.metrics import spearman
from lexscore_scorer.problems import some
from lexscore_scorer.reading.gold import Reference
from lexscore_scorer.tasks import BUILT_IN, Item


def with_later_phases_held(competition: Competition) -> Competition:
    """Dates protect nothing on some servers, so no phase shows scores on gold that another still hides."""
    phases = list(competition.phases)
    for place, hiding in enumerate(competition.phases):
        secret = _gold_ids(hiding.reference) if hiding.is_secret else set()
        for index, other in enumerate(competition.phases):
            same_data = other.reference.public.split == hiding.reference.public.split
            if other.hides_gold or not same_data or not secret & _gold_ids(other.reference):
                continue
            if index > place:
                phases[index] = other._replace(feedback="held")
            else:
                message = (
                    f"shows scores on the gold of {hiding.settings.path}, which is secret and has not ended"
                )
                other.task_settings.complain(
                    "feedback", message, "Practise on trial data, or make this blind."
                )
    return competition._replace(phases=phases)


def check_trial(competition: Competition) -> None:
    """Trial gold is public, so no dataset's test items may be among it. Built-in data is public anyway."""
    tests = [phase.reference for phase in competition.phases if phase.reference.public.split == "test"]
    secret = {key for reference in tests for key in _items(reference)}
    for phase in competition.phases if competition.task.name not in BUILT_IN else []:
        if phase.reference.public.split == "trial" and not phase.hides_gold:
            shared = some(
                sorted(" ".join(item) for key, item in _items(phase.reference).items() if key in secret)
            )
            if shared:
                message = f"trial gold is public, but these are test items too: {shared}"
                phase.task_settings.complain("reference_data", message, "Take them out of the trial data.")


def check_order(phase: Phase) -> None:
    """A list that is sorted by its gold gives the gold away."""
    for code, gold in phase.reference.gold.items():
        count = len(gold.values)
        rho = spearman(gold.values, gold.places * 1.0)
        if count >= 10 and abs(rho) > np.clip(4 / count**0.5, 0.5, 0.95) and not publishes_gold(phase):
            message = f"the public list of {code} follows the order of its gold"
            phase.task_settings.complain("reference_data", message, "Shuffle both, as `lexscore new` does.")


def _items(reference: Reference) -> dict[Item, Item]:
    """Those that have gold, by their identity."""
    items = (
        reference.public.lists[code][place] for code, gold in reference.gold.items() for place in gold.places
    )
    return {identity(item): item for item in items}


def _gold_ids(reference: Reference) -> set[object]:
    return {*_items(reference), *(gold.fingerprint for gold in reference.gold.values())}
