"""`lexscore bundle`: check, build in memory, rehearse, and only then hand over the files."""

from __future__ import annotations

from typing import Iterator, Mapping

from lexscore.organise import kit, platforms, secrecy
from lexscore.organise.competition import Competition
from lexscore.organise.dry_run import Rehearsal
from lexscore.organise.reference_files import reference_files
from lexscore.output import zip_bytes
from lexscore.progress import progress
from lexscore_scorer.problems import LexscoreError
from lexscore_scorer.result import NO_GLOBAL_SCORE
from lexscore_scorer.tasks import Subtask


class Refused(LexscoreError):
    headline = "Nothing was built."


def build_bundles(competition: Competition) -> dict[str, bytes]:
    secrecy.check_blindness(competition)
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
    """The reference data of the blind phases, with scores switched on."""
    _require_no_problems(competition)
    blind = [phase.reference for phase in competition.phases if phase.feedback == "blind"]
    if not blind:
        raise Refused("No phase is blind, so there is nothing to reveal.")
    return {
        f"{reference.public.task.name}-{subtask.name}-{reference.public.split}-revealed.zip": zip_bytes(
            reference_files(*reference.only(subtask.datasets), "scores")
        )
        for reference in blind
        for subtask in reference.public.subtasks
    }


def _require_no_problems(competition: Competition) -> None:
    if competition.settings.problems:
        raise Refused(*dict.fromkeys(competition.settings.problems))


def _check_leaks(competition: Competition) -> None:
    finder = secrecy.LeakFinder(competition.phases)
    pages = {f"{page.name}.md": page.markdown.encode() for page in competition.pages}
    public = [(competition.settings, "pages", pages)]
    for phase in competition.phases:
        secrecy.check_order(phase)
        public.append((phase.task_settings, "scoring_program", phase.program))
        for subtask in competition.task.subtasks:
            public += [(phase.settings, key, files) for key, files in kit.downloads(phase, subtask).items()]
            if phase.feedback == "blind":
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
            **kit.downloads(phase, subtask),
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
        elif phase.feedback == "blind":
            if outcome.scores != {subtask.rank_key: NO_GLOBAL_SCORE}:
                yield f"{run}, the scoring_program wrote scores although the phase is blind."
        else:
            missing = [key for key in rehearsal.columns if key not in outcome.scores]
            if missing:
                yield f"{run}, the scoring_program did not write the columns {', '.join(missing)}."
