"""`lexscore bundle`: check, build in memory, rehearse, and only then hand over the files."""

from __future__ import annotations

from pathlib import Path
from typing import Iterator, Mapping

from lexscore.competition import secrecy
from lexscore.competition.bundle import downloads as kit
from lexscore.competition.bundle import platforms
from lexscore.competition.bundle.dry_run import Rehearsal
from lexscore.competition.bundle.leaks import LeakFinder
from lexscore.competition.opening import Competition, read_competition
from lexscore.competition.reference_files import reference_files
from lexscore.kit.output import zip_bytes
from lexscore.plumbing.progress import progress
from lexscore_scorer.problems import LexscoreError
from lexscore_scorer.reading.gold import Reference
from lexscore_scorer.result import NO_GLOBAL_SCORE
from lexscore_scorer.tasks import Subtask


class Refused(LexscoreError):
    headline = "Nothing was built."


def open_competition(path: Path) -> Competition:
    return secrecy.with_later_phases_held(
        read_competition(path / "competition.yaml" if path.is_dir() else path)
    )


def build_bundles(competition: Competition) -> dict[str, bytes]:
    secrecy.check_trial(competition)
    _check_leaks(competition)
    _require_no_problems(competition)

    built = {"scoring_program.zip": zip_bytes(competition.phases[0].program)}
    faults: list[str] = []
    for subtask in progress("Building and rehearsing", "subtask", competition.task.subtasks):
        inner, names = _inner_zips(competition, subtask)
        for platform, describe in platforms.FORMATS.items():
            name = f"{competition.task.name}-{subtask.name}-{platform}.zip"
            built[name] = zip_bytes(
                {**describe(competition, subtask, names), **dict([competition.logo]), **inner}
            )
            rehearsal = Rehearsal(built[name], platform)
            faults += [f"{name}: {fault}" for fault in _rehearse(rehearsal, competition, subtask)]
    if faults:
        raise Refused(*faults)
    return built


def build_revealed(competition: Competition) -> dict[str, bytes]:
    """The reference data of the phases that hide their gold, with scores switched on."""
    _require_no_problems(competition)
    hidden = [phase.reference for phase in competition.phases if phase.hides_gold]
    if not hidden:
        raise Refused("No phase is blind, so there is nothing to reveal.")
    return {
        name: data for reference in hidden for name, data in reference_zips(reference, "revealed").items()
    }


def reference_zips(reference: Reference, kind: str, feedback: str = "scores") -> dict[str, bytes]:
    """Reference data to upload by itself, for each subtask."""
    public = reference.public
    return {
        f"{public.task.name}-{subtask.name}-{public.split}-{kind}.zip": zip_bytes(
            reference_files(*reference.only(subtask.datasets), feedback)
        )
        for subtask in public.subtasks
    }


def advice(competition: Competition, revealing: bool) -> list[str]:
    """What the organiser must know about what was built."""
    phases, official = competition.phases, competition.task.stands_in_for
    running = [phase for phase in phases if phase.is_secret]
    blind = " Blind phases carry no gold." * any(phase.is_blind for phase in phases)
    lines = [] if revealing else [f"Every bundle passed its dry run.{blind}"]
    if official:
        lines.append(
            f"Built from the demo data, whose gold is public. For the real data: lexscore data {official}"
        )
    if competition.is_rehearsal:
        lines.append(
            "This is a rehearsal: the task's gold was published long ago, so no phase can keep it secret."
        )
    if revealing and running:
        lines.append("The evaluation has not ended. Do not upload these files before its deadline.")
    if revealing and any(phase.feedback == "live" for phase in phases):
        lines.append("A re-run leaves the live rows on the board beside the final ones: remove them from it.")
    if not revealing:
        lines += [
            f"{p.settings.content['name']} carries the gold of the live part alone."
            for p in phases
            if p.feedback == "live"
        ]
        lines += [
            f"{p.settings.content['name']} is built blind, since the evaluation on its gold has not ended."
            for p in phases
            if p.feedback == "held"
        ]
    if running and not revealing:
        lines.append(
            "After the deadline, run this again with --reveal, "
            "and upload that reference data in place of the old."
        )
    if revealing or any(not p.hides_gold and p.reference.public.split == "test" for p in phases):
        lines.append(
            "The test gold is in these files. "
            "Codabench before April 2026 lets anyone download reference data."
        )
    return lines


def _require_no_problems(competition: Competition) -> None:
    if competition.settings.problems:
        raise Refused(*dict.fromkeys(competition.settings.problems))


def _check_leaks(competition: Competition) -> None:
    finder = LeakFinder(competition.phases)
    pages = {f"{page.name}.md": page.markdown.encode() for page in competition.pages}
    public = [(competition.settings, "pages", pages)]
    # Kits state the phases' facts, so they cannot be made while those are faulty.
    for phase in [] if competition.settings.problems else competition.phases:
        secrecy.check_order(phase)
        public.append((phase.task_settings, "scoring_program", phase.program))
        for subtask in competition.task.subtasks:
            public += [
                (phase.settings, key, files)
                for key, files in kit.downloads(competition, phase, subtask).items()
            ]
            if phase.is_blind:
                public.append((phase.task_settings, "reference_data", kit.platform_reference(phase, subtask)))
    for section, key, files in public:
        for leak in finder.find(files):
            section.complain(key, leak)


def _inner_zips(
    competition: Competition, subtask: Subtask
) -> tuple[Mapping[str, bytes], platforms.InnerZips]:
    """The zips by name, each content once, and for each phase the names of its own."""
    name_of: dict[bytes, str] = {}
    names = []
    for index, phase in enumerate(competition.phases):
        parts = {
            "scoring_program": phase.program,
            "reference_data": kit.platform_reference(phase, subtask),
            **kit.downloads(competition, phase, subtask),
        }
        names.append(
            {key: name_of.setdefault(zip_bytes(files), f"{key}_{index}.zip") for key, files in parts.items()}
        )
    return {name: data for data, name in name_of.items()}, names


def _rehearse(rehearsal: Rehearsal, competition: Competition, subtask: Subtask) -> Iterator[str]:
    for index, phase in enumerate(competition.phases):
        outcome = rehearsal.submit(index)
        run = f"in the dry run of {phase.settings.path}"
        if outcome.status or not outcome.scores or not outcome.page:
            last_words = " ".join(outcome.stderr.splitlines()[-3:])
            yield f"{run}, the scoring_program gave no readable scores or no page. {last_words}"
        elif phase.is_blind:
            if outcome.scores != {subtask.rank_key: NO_GLOBAL_SCORE}:
                yield f"{run}, the scoring_program wrote scores although the phase is blind."
        else:
            missing = [key for key in rehearsal.columns if key not in outcome.scores]
            if missing:
                yield f"{run}, the scoring_program did not write the columns {', '.join(missing)}."
