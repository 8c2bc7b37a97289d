"""What is secret now. Every file that leaves the organiser's machine gets its gold from here."""

from __future__ import annotations

from datetime import datetime, timezone
from enum import Enum
from typing import Mapping, NamedTuple, Sequence

from lexscore.competition.opening import Competition, Phase
from lexscore_scorer.reading.gold import Reference
from lexscore_scorer.tasks import BUILT_IN, built_in_task


class Exposure(Enum):
    """How much of a phase's gold is given away."""

    NONE = "blind"
    HELD = "held"  # None, for as long as an earlier phase keeps the same gold secret.
    LIVE_PART = "live"
    SCORES = "scores"  # The platform holds the gold.
    ON_PAGE = "full"  # The detail page shows it too.
    PUBLIC = "public"  # So does the starting kit.


_HIDING = (Exposure.NONE, Exposure.HELD, Exposure.LIVE_PART)


class Secrecy(NamedTuple):
    exposures: Mapping[int, Exposure]  # By the phase's number.
    awaited: Sequence[Phase]  # Those that must end before any gold is revealed.
    is_old_gold: bool  # Whether the test gold was published long ago.

    def of(self, phase: Phase) -> Exposure:
        return self.exposures[phase.number]

    def hides_gold(self, phase: Phase) -> bool:
        return self.of(phase) in _HIDING

    def is_secret(self, phase: Phase) -> bool:
        """Whether its final gold must stay with the organiser for now."""
        return self.of(phase) is Exposure.HELD or (self.hides_gold(phase) and phase in self.awaited)

    def for_platform(self, phase: Phase) -> tuple[Reference, str]:
        """Reference data and its feedback. Some servers let anyone download it, secret or not."""
        if self.of(phase) is Exposure.LIVE_PART and phase.gold.live:
            return phase.gold.live, "scores"
        if self.hides_gold(phase):
            return phase.gold.final._replace(gold={}), "blind"
        return phase.gold.final, phase.feedback

    def for_kit(self, phase: Phase) -> tuple[Reference, str]:
        if self.of(phase) is Exposure.PUBLIC:
            return phase.gold.final, phase.feedback
        return phase.gold.final._replace(gold={}), "blind" if self.hides_gold(phase) else phase.feedback


def secrecy_now(competition: Competition) -> Secrecy:
    now, phases = datetime.now(timezone.utc), competition.phases
    exposures = {phase.number: _as_stated(phase) for phase in phases}
    running = [phase for phase in phases if not phase.end or phase.end >= now]
    keepers = [phase for phase in running if exposures[phase.number] in _HIDING]
    for keeper in keepers:
        _hold_back(phases, exposures, keeper)
    awaited = [phase for phase in running if phase in keepers or phase is competition.evaluation]
    return Secrecy(exposures, awaited, bool(phases) and was_published(competition.evaluation.gold.whole))


def _hold_back(phases: Sequence[Phase], exposures: dict[int, Exposure], keeper: Phase) -> None:
    """Dates protect nothing on some servers, so no phase shows scores on gold that another still hides."""
    for phase in (phase for phase in phases if _gives_away(phase, exposures[phase.number], keeper)):
        if phase.number > keeper.number:
            exposures[phase.number] = Exposure.HELD
        else:
            message = f"shows scores on the gold of {keeper.settings.path}, which is secret and has not ended"
            phase.task_settings.complain("feedback", message, "Practise on trial data, or make this blind.")


def was_published(reference: Reference) -> bool:
    """Whether this is demo data, or value for value the official gold of a built-in task."""
    task, split = reference.public[:2]
    official = built_in_task(task.name).fingerprints.get(split, {}) if task.name in BUILT_IN else {}
    prints = {code: gold.fingerprint for code, gold in reference.gold.items()}
    return bool(task.stands_in_for) or prints.items() <= official.items()


def _as_stated(phase: Phase) -> Exposure:
    is_public = phase.split == "trial" and phase.feedback == "full"
    return Exposure.PUBLIC if is_public else Exposure(phase.feedback)


def _gives_away(phase: Phase, exposure: Exposure, keeper: Phase) -> bool:
    """Whether the phase shows scores on items that the keeper hides, even from a copy of its folder."""
    if phase.split != keeper.split or exposure in (Exposure.NONE, Exposure.HELD):
        return False
    if phase.gold is keeper.gold:
        return exposure is not Exposure.LIVE_PART
    shown = phase.gold.live if exposure is Exposure.LIVE_PART and phase.gold.live else phase.gold.final
    hidden = keeper.gold.final
    same_values = {g.fingerprint for g in shown.gold.values()} & {g.fingerprint for g in hidden.gold.values()}
    return bool(same_values or phase.gold.identities(shown).keys() & keeper.gold.identities(hidden).keys())
