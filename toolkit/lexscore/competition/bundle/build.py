"""`lexscore bundle`: check, build in memory, rehearse, and only then hand over the files."""

from __future__ import annotations

from typing import Iterator, Mapping

from lexscore.competition.bundle import platforms
from lexscore.competition.bundle.contents import Contents
from lexscore.competition.bundle.downloads import downloads, platform_reference
from lexscore.competition.bundle.dry_run import Rehearsal
from lexscore.competition.bundle.gold_checks import check_gold_stays_secret
from lexscore.competition.opening import Refused
from lexscore.competition.reference_files import reference_files
from lexscore.competition.secrecy import Exposure
from lexscore.kit.output import zip_bytes
from lexscore.plumbing.progress import progress
from lexscore_scorer.parallel import in_parallel
from lexscore_scorer.tasks import Subtask

DOWNLOADABLE = (
    "The test gold is in these files. Codabench before April 2026 lets anyone download reference data."
)
_EXPOSURE_NOTES = {
    Exposure.LIVE_PART: "carries the gold of the live part alone",
    Exposure.HELD: "is built blind, since the evaluation on its gold has not ended",
}
PhaseFiles = Mapping[str, Mapping[str, bytes]]  # By the key of competition.yaml that names their zip.


def build_bundles(contents: Contents) -> dict[str, bytes]:
    competition = contents.competition
    task = competition.task
    files = {subtask.number: _phase_files(contents, subtask) for subtask in task.subtasks}
    check_gold_stays_secret(contents, list(files.values()))
    competition.require_no_problems()

    built = {"scoring_program.zip": zip_bytes(contents.programs[0])}
    faults: list[str] = []
    for subtask in progress("Building and rehearsing", "subtask", task.subtasks):
        inner, names = _inner_zips(files[subtask.number])
        for platform, describe in platforms.FORMATS.items():
            name = f"{task.name}-{subtask.name}-{platform}.zip"
            built[name] = zip_bytes({**describe(contents, subtask, names), **dict([contents.logo]), **inner})
            faults += [
                f"{name}: {fault}" for fault in _rehearse(Rehearsal(built[name], platform), contents, subtask)
            ]
        if task.code:
            faults += _rehearse_revealed(Rehearsal(built[name], platform), contents, subtask)
    if faults:
        raise Refused(*faults)
    return built


def advice(contents: Contents) -> Iterator[str]:
    """What the organiser must know about the bundles."""
    secrecy, phases = contents.secrecy, contents.competition.phases
    has_blind = any(secrecy.for_platform(phase)[1] == "blind" for phase in phases)
    shows_gold = any(phase.split == "test" and not secrecy.hides_gold(phase) for phase in phases)
    yield "Every bundle passed its dry run." + (
        " Blind phases carry no gold." if has_blind and not shows_gold else ""
    )
    official = contents.competition.task.stands_in_for
    if official:
        yield f"Built from the demo data, whose gold is public. For the real data: lexscore data {official}"
    if contents.is_rehearsal:
        yield "This is a rehearsal: the task's gold was published long ago, so no phase can keep it secret."
    for phase in phases:
        if secrecy.of(phase) in _EXPOSURE_NOTES:
            yield f"{phase.name} {_EXPOSURE_NOTES[secrecy.of(phase)]}."
    if any(map(secrecy.is_secret, phases)):
        yield (
            "After the deadline, run this again with --reveal, "
            "and upload that reference data in place of the old."
        )
    if shows_gold:
        yield DOWNLOADABLE


def _phase_files(contents: Contents, subtask: Subtask) -> list[PhaseFiles]:
    return [
        {
            "scoring_program": contents.programs[phase.number],
            "reference_data": platform_reference(contents, phase, subtask),
            **downloads(contents, phase, subtask),
        }
        for phase in contents.competition.phases
    ]


def _inner_zips(phases: list[PhaseFiles]) -> tuple[dict[str, bytes], platforms.InnerZips]:
    """The zips by name, each content once, and for each phase the names of its own."""
    name_of: dict[tuple[tuple[str, bytes], ...], str] = {}
    names = [
        {key: name_of.setdefault(tuple(files.items()), f"{key}_{index}.zip") for key, files in own.items()}
        for index, own in enumerate(phases)
    ]
    return dict(zip(name_of.values(), in_parallel(zip_bytes, map(dict, name_of)))), names


def _rehearse(rehearsal: Rehearsal, contents: Contents, subtask: Subtask) -> Iterator[str]:
    phases = contents.competition.phases
    for phase, outcome in zip(phases, in_parallel(rehearsal.submit, range(len(phases)))):
        run = f"in the dry run of {phase.settings.path}"
        if outcome.status or not outcome.scores or not outcome.page:
            last_words = " ".join(outcome.stderr.splitlines()[-3:])
            yield f"{run}, the scoring_program gave no readable scores or no page. {last_words}"
        elif contents.secrecy.for_platform(phase)[1] == "blind":
            if outcome.scores != {subtask.rank_key: subtask.metric.no_score}:
                yield f"{run}, the scoring_program wrote scores although the phase is blind."
        else:
            missing = [key for key in rehearsal.columns if key not in outcome.scores]
            if missing:
                yield f"{run}, the scoring_program did not write the columns {', '.join(missing)}."


def _rehearse_revealed(rehearsal: Rehearsal, contents: Contents, subtask: Subtask) -> Iterator[str]:
    """No blind phase calls an own metric, so its first call would come after the deadline."""
    for index, phase in enumerate(contents.competition.phases):
        if phase is contents.competition.evaluation and contents.secrecy.hides_gold(phase):
            revealed = reference_files(phase.gold.final.only(subtask.datasets), "scores")
            outcome = rehearsal.submit(index, reference=zip_bytes(revealed))
            if outcome.status:
                said = " ".join(outcome.stderr.split())
                yield f"In the dry run on the final gold, the metric gave no score. {said}"
