"""The checks that nothing which participants can see gives secret gold away."""

from __future__ import annotations

from typing import Mapping, Sequence

from lexscore.competition.bundle.contents import Contents
from lexscore.competition.bundle.leaks import LeakFinder
from lexscore.competition.opening import Phase
from lexscore.competition.order import follows_gold, ids_follow_gold
from lexscore.competition.secrecy import Exposure, Secrecy, was_published
from lexscore_scorer.problems import some
from lexscore_scorer.tasks import SPLITS


def check_gold_stays_secret(
    contents: Contents, subtasks: Sequence[Sequence[Mapping[str, Mapping[str, bytes]]]]
) -> None:
    """`subtasks` has the files of each subtask's phases. Problems are noted under their keys."""
    secrecy, phases = contents.secrecy, contents.competition.phases
    not_public = [phase for phase in phases if secrecy.of(phase) is not Exposure.PUBLIC]
    for phase in not_public:
        _check_order(phase)
    for phase in phases:
        _check_overlap(phase, phases, secrecy)

    finder = LeakFinder(list({id(phase.gold): phase.gold for phase in not_public}.values()))
    for leak in finder.find({f"{page.name}.md": page.markdown.encode() for page in contents.pages}):
        contents.competition.settings.complain("pages", leak)
    for own in subtasks:
        for phase, files in zip(phases, own):
            _search(finder, phase, files, has_gold=bool(secrecy.for_platform(phase)[0].gold))


def _search(
    finder: LeakFinder, phase: Phase, files: Mapping[str, Mapping[str, bytes]], has_gold: bool
) -> None:
    for key in files:
        section = phase.task_settings if key in ("scoring_program", "reference_data") else phase.settings
        for leak in [] if key == "reference_data" and has_gold else finder.find(files[key]):
            section.complain(key, leak)


def _check_order(phase: Phase) -> None:
    public, golds = phase.gold.whole
    for code, gold in golds.items():
        values, places = gold.values, gold.places
        if follows_gold(places, values):
            message = f"the public list of {code} follows the order of its gold"
            phase.task_settings.complain("reference_data", message, "Shuffle both, as `lexscore new` does.")
        if public.task.unit == "item" and ids_follow_gold([public.lists[code][p] for p in places], values):
            message = f"the IDs of {code} follow the order of its gold"
            phase.task_settings.complain("reference_data", message, "Number the items at random.")


def _check_overlap(phase: Phase, phases: Sequence[Phase], secrecy: Secrecy) -> None:
    """Trial and development gold is not secret, so no item of a more secret split may be among it."""
    more_secret = [other for other in phases if SPLITS.index(other.split) < SPLITS.index(phase.split)]
    if not more_secret or secrecy.hides_gold(phase) or was_published(phase.gold.whole):
        return
    shown = phase.gold.identities(phase.gold.whole)
    for other in {id(other.gold): other for other in more_secret}.values():
        shared = sorted(
            " ".join(shown[key]) for key in other.gold.identities(other.gold.whole) if key in shown
        )
        if shared and not was_published(other.gold.whole):
            message = f"{phase.split} gold is public, but these are {other.split} items too: {some(shared)}"
            phase.task_settings.complain(
                "reference_data", message, f"Take them out of the {phase.split} data."
            )
