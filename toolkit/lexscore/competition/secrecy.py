"""The one door for gold: all gold, ratings, groups and hashes that leave the organiser come from here."""

from __future__ import annotations

import copy
import hashlib
from datetime import datetime, timezone
from enum import Enum
from pathlib import Path
from string import Template
from typing import Any, Dict, Sequence

import numpy as np

from lexscore.competition.opening import Competition, Phase
from lexscore.competition.reference_files import data_files, gold_files, ratings_files
from lexscore.competition.stored import LIVE_FILE, Parts, live_file, text_files
from lexscore.kit.output import dump_yaml, tab_separated
from lexscore.reports.formats import markdown_text
from lexscore.tables import statistics
from lexscore.tables.spelling import identities
from lexscore_scorer.items import Item
from lexscore_scorer.problems import LexscoreError, some
from lexscore_scorer.reading.gold import Reference
from lexscore_scorer.tasks import BUILT_IN, SPLITS, Subtask, built_in_task

Files = Dict[str, bytes]
_REVISED = (
    "The gold was corrected, and this is revision {}. Where only an item's gold was corrected, its single "
    "ratings are left out.\n\n"
)


class Exposure(Enum):
    """How much of a phase's gold is given away."""

    NONE = "blind"
    HELD = "held"  # None, for as long as an earlier phase keeps the same gold secret.
    LIVE_PART = "live"
    SCORES = "scores"  # The platform holds the gold.
    ON_PAGE = "full"  # The detail page shows it too.
    PUBLIC = "public"  # So does the starting kit.


class Secrecy:
    """What is secret in a competition now. Faults in its settings are noted under their keys."""

    def __init__(self, competition: Competition) -> None:
        self.competition, phases = competition, competition.phases
        self.exposures = {phase.number: _as_stated(phase) for phase in phases}
        self.running = [phase for phase in phases if not phase.end or phase.end >= datetime.now(timezone.utc)]
        self.keepers = list(filter(self.hides_gold, self.running))
        self.is_old_gold = bool(phases) and was_published(competition.evaluation.gold.whole)
        for phase in phases:
            self._hold_back(phase)
            _complain_of_shared_items(phase, phases)

    @property
    def release_name(self) -> str:
        return f"{self.competition.task.name}-released.zip"

    def of(self, phase: Phase) -> Exposure:
        return self.exposures[phase.number]

    def hides_gold(self, phase: Phase) -> bool:
        return self.of(phase) in (Exposure.NONE, Exposure.HELD, Exposure.LIVE_PART)

    def is_blind(self, phase: Phase) -> bool:
        return self.of(phase) in (Exposure.NONE, Exposure.HELD)

    def is_secret(self, phase: Phase) -> bool:
        """Whether its final gold must stay with the organiser for now."""
        return any(_shares_gold(phase.gold.final, keeper) for keeper in self.keepers)

    def secrets(self) -> list[Reference]:
        """The gold that participants must not be able to predict from what they get.

        Development gold is free once its phase has ended. The evaluation's is once its release is offered
        too.
        """
        phases, evaluation = self.competition.phases, self.competition.evaluation
        free = [phase for phase in phases if phase.split == "dev" and phase not in self.running]
        if self.release_name in self.competition.offered and evaluation not in self.running:
            free += [phase for phase in phases if phase.gold is evaluation.gold and not self.is_secret(phase)]
        secret = [phase for phase in phases if self.of(phase) is not Exposure.PUBLIC and phase not in free]
        return list({id(phase.gold): phase.gold.whole for phase in secret}.values())

    def public_gold(self) -> list[bytes]:
        """The files that are meant to give gold away. Their items are others, whatever their IDs."""
        shown = [phase for phase in self.competition.phases if self.of(phase) is Exposure.PUBLIC]
        return [content for phase in shown for content in gold_files(phase.gold.final).values()]

    def for_platform(self, phase: Phase, subtask: Subtask) -> Files:
        """Reference data. Some servers let anyone download it, secret or not."""
        if self.is_blind(phase):
            return _reference_files(Reference(phase.public, {}).only(subtask.datasets), "blind")
        if self.of(phase) is Exposure.LIVE_PART:
            return _reference_files(_live_part(phase).only(subtask.datasets), "scores")
        return _reference_files(phase.gold.final.only(subtask.datasets), phase.feedback)

    def for_kit(self, phase: Phase, subtask: Subtask) -> Files:
        """The reference folder that participants get."""
        public = phase.public.only(subtask.datasets)
        public = public._replace(lists={code: public.lists[code] for code in public.datasets})
        reference = Reference(public, {})
        if self.of(phase) is Exposure.PUBLIC:
            reference = phase.gold.final.only(subtask.datasets)._replace(public=public)
        feedback = "blind" if self.hides_gold(phase) else phase.feedback
        return {**_reference_files(reference, feedback), **text_files(public), **public.task.code_files()}

    def for_rehearsal(self, subtask: Subtask) -> Files:
        """The final gold, for a dry run in a temporary folder."""
        return _reference_files(self.competition.evaluation.gold.final.only(subtask.datasets), "scores")

    def uploads(self, reveal: bool) -> dict[str, Files]:
        """The reference data that the platform may hold by now, by the names of its zips.

        To `reveal` is to ask only for that of blind and live phases.
        """
        uploads: dict[str, Files] = {}
        for phase in self.competition.phases:
            if reveal and not self.hides_gold(phase):
                continue
            if not self.is_secret(phase) or (reveal and was_published(phase.gold.whole)):
                showing = (
                    other
                    for other in self.competition.phases
                    if other.gold is phase.gold and not self.hides_gold(other)
                )
                reference, kind = phase.gold.final, "revealed"
                feedback = next((other.feedback for other in showing), "scores")
            elif self.of(phase) is Exposure.LIVE_PART:
                reference, kind, feedback = _live_part(phase), "live", "scores"
            else:
                continue
            for subtask in reference.public.subtasks:
                name = f"{reference.public.task.name}-{subtask.name}-{phase.split}-{kind}.zip"
                if name not in uploads:
                    uploads[name] = _reference_files(reference.only(subtask.datasets), feedback)
        return uploads

    def release(self) -> dict[str, Files]:
        """The whole dataset, for publishing. Gold that was published long ago is not the organiser's to
        release.
        """
        evaluation = self.competition.evaluation
        if self.is_old_gold:
            if not any(map(self.hides_gold, self.competition.phases)):
                raise LexscoreError("No phase is blind, so there is nothing to reveal.")
            return {}
        self._require_ended([*self.keepers, evaluation])
        splits = {phase.split: phase.gold for phase in self.competition.phases_on(evaluation.source)}
        described = statistics.read_statistics(evaluation.gold.folder)
        files = statistics.statistics_files(described) if described else {}
        return {self.release_name: _release_files(list(splits.values()), files)}

    def development_release(self) -> dict[str, Files]:
        phases = [phase for phase in self.competition.phases if phase.split == "dev"]
        if not phases:
            raise LexscoreError("No phase is on development data, so there is none to reveal.")
        self._require_ended(phases)
        return {f"{self.competition.task.name}-dev-released.zip": _release_files([phases[0].gold], {})}

    def _require_ended(self, phases: Sequence[Phase]) -> None:
        for phase in phases:
            if phase in self.running:
                when = f"ends on {phase.settings.content['end']} UTC" if phase.end else "has no end"
                why = f"the phase {phase.name} {when}, and its gold is secret until it has ended"
                remedy = f"If it is over, set its end in {self.competition.file.name}."
                raise LexscoreError(f"Nothing was built: {why}.", remedy)

    def _hold_back(self, phase: Phase) -> None:
        """Some servers ignore dates, so no phase shows scores on gold that another still hides."""
        for keeper in self.keepers:
            if self.is_blind(phase):
                return
            shown = _live_part(phase) if self.of(phase) is Exposure.LIVE_PART else phase.gold.final
            if not _shares_gold(shown, keeper):
                continue
            if phase.number > keeper.number:
                self.exposures[phase.number] = Exposure.HELD
            else:
                message = (
                    f"shows scores on the gold of {keeper.settings.path}, which is secret and has not ended"
                )
                phase.task_settings.complain(
                    "feedback", message, "Practise on trial data, or make this blind."
                )


def was_published(reference: Reference) -> bool:
    """Whether this is demo data, or value for value the official gold of a built-in task."""
    task, split = reference.public[:2]
    official = built_in_task(task.name).fingerprints.get(split, {}) if task.name in BUILT_IN else {}
    prints = {code: gold.fingerprint for code, gold in reference.gold.items()}
    return bool(task.stands_in_for) or prints.items() <= official.items()


def _as_stated(phase: Phase) -> Exposure:
    is_public = phase.split == "trial" and phase.feedback == "full"
    return Exposure.PUBLIC if is_public else Exposure(phase.feedback)


def _live_part(phase: Phase) -> Reference:
    assert phase.gold.live  # A live phase without one is refused when it is opened.
    return phase.gold.live


def _shares_gold(shown: Reference, keeper: Phase) -> bool:
    """Whether it has items that the keeper hides, even as a copy in another folder."""
    hidden = keeper.gold.final
    if shown is hidden:
        return True
    if shown is keeper.gold.live or shown.public.split != keeper.split:
        return False
    same_values = {g.fingerprint for g in shown.gold.values()} & {g.fingerprint for g in hidden.gold.values()}
    return bool(same_values or _scored_items(shown).keys() & _scored_items(hidden).keys())


def _complain_of_shared_items(phase: Phase, phases: Sequence[Phase]) -> None:
    """Trial and development gold gets out, so no item of a more secret split may be among it."""
    more_secret = {
        id(other.gold): other for other in phases if SPLITS.index(other.split) < SPLITS.index(phase.split)
    }
    for other in more_secret.values():
        if not (was_published(phase.gold.whole) or was_published(other.gold.whole)):
            shown = _scored_items(phase.gold.whole)
            shared = sorted(" ".join(shown[key]) for key in _scored_items(other.gold.whole) if key in shown)
            if shared:
                message = (
                    f"{phase.split} gold is public, but these are {other.split} items too: {some(shared)}"
                )
                phase.task_settings.complain(
                    "reference_data", message, f"Take them out of the {phase.split} data."
                )


def _scored_items(reference: Reference) -> dict[Item, Item]:
    """Each under what makes it the same item as another."""
    scored = map(reference.scored, reference.gold)
    return {key: item for items in scored for key, item in zip(identities(items), items)}


def _reference_files(reference: Reference, feedback: str) -> Files:
    public, task = reference.public, reference.public.task
    phase: dict[str, object] = {"task": task.name, "split": public.split, "feedback": feedback}
    if len(public.subtasks) == 1:
        phase["subtask"] = public.subtasks[0].number
    files = {"phase.yaml": dump_yaml(phase)}
    if task.name not in BUILT_IN or task.definition != built_in_task(task.name).definition:
        files["task.yaml"] = dump_yaml(_definition([reference], left_out=["revision"]))
    asking = reference.only(dataset for dataset in public.datasets.values() if dataset.metric.needs_ratings)
    return {**files, **data_files(reference), **ratings_files(asking)}


def _definition(references: Sequence[Reference], left_out: Sequence[str] = ()) -> dict[str, Any]:
    """task.yaml, with counts and hashes of this gold alone. A hash could give away a short gold."""
    task = references[0].public.task
    sent = {reference.public.split: reference.gold for reference in references if reference.gold}
    definition = {
        k: v for k, v in copy.deepcopy(task.definition).items() if k not in ("needs", "release", *left_out)
    }
    if task.groups:
        definition["groups"] = {
            split: count for split, count in task.groups.items() if split in sent
        } or "none"
    for subtask in definition["subtasks"]:
        for code, dataset in subtask["datasets"].items():
            scored = {
                split: n for split, n in dataset.get("scored", {}).items() if code in sent.get(split, ())
            }
            subtask["datasets"][code] = {k: v for k, v in {**dataset, "scored": scored}.items() if v}
    prints = {
        split: {c: p for c, p in task.fingerprints.get(split, {}).items() if c in sent[split]}
        for split in sent
    }
    if prints and all(prints.values()):
        definition["release"] = {"fingerprints": prints}
    return definition


def _release_files(splits: Sequence[Parts], files: Files) -> Files:
    """Written from parsed data, so that no rater's name or stray file of the organiser's can slip in."""
    task, definition = splits[0].whole.public.task, _definition([parts.whole for parts in splits])
    prints = {}
    for parts in splits:
        whole = parts.whole
        prints[whole.public.split] = {code: gold.fingerprint for code, gold in parts.final.gold.items()}
        files.update(
            {**data_files(whole), **ratings_files(whole), **text_files(whole.public), **_tables(parts)}
        )
        if parts.live:
            files[LIVE_FILE], definition["needs"] = live_file(parts.live), [LIVE_FILE]
    files["task.yaml"] = dump_yaml({**definition, "release": {"fingerprints": prints}})
    readme = Template(Path(__file__).with_name("release_readme.md").read_text(encoding="utf-8"))
    revision = _REVISED.format(task.revision) if task.revision else ""
    files["README.md"] = readme.substitute(title=markdown_text(task.title), revision=revision).encode()
    files = dict(sorted({**files, **task.code_files()}.items()))
    sums = "".join(f"{hashlib.sha256(data).hexdigest()}  {name}\n" for name, data in files.items())
    return {**files, "SHA256SUMS": sums.encode()}


def _tables(parts: Parts) -> Files:
    """For people to read."""
    public, files = parts.whole.public, {}
    for code, gold in parts.whole.gold.items():
        items, stem = parts.whole.scored(code), f"tables/{code}.{public.split}"
        keys = public.task.id_columns if public.task.unit == "item" else list(items.fields)
        columns = {"gold": gold.values}
        if parts.live:
            columns["part"] = np.where(np.isin(gold.places, parts.live.gold[code].places), "live", "final")
        if gold.groups is not None:
            columns["group"] = gold.groups
        rows = (
            [*item, *cells] for item, *cells in zip(items, *(column.tolist() for column in columns.values()))
        )
        files[f"{stem}.tsv"] = tab_separated([[*keys, *columns], *rows])
        if gold.ratings is not None:
            cells = np.nonzero(np.isfinite(gold.ratings))
            single = zip(cells[0].tolist(), (cells[1] + 1).tolist(), gold.ratings[cells].tolist())
            rows = ([*items[row], rater, value] for row, rater, value in single)
            files[f"{stem}.ratings.tsv"] = tab_separated([[*keys, "rater", "rating"], *rows])
    return files
