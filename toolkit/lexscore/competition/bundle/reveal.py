"""`bundle --reveal`: reference data that shows scores, and the release of the whole dataset."""

from __future__ import annotations

from pathlib import Path
from typing import Iterator

from lexscore.competition.bundle.build import DOWNLOADABLE
from lexscore.competition.bundle.contents import Contents
from lexscore.competition.bundle.release import release_files
from lexscore.competition.reference_files import reference_files
from lexscore.competition.secrecy import Exposure
from lexscore.kit.output import Outputs, zip_bytes
from lexscore_scorer.problems import LexscoreError
from lexscore_scorer.reading.gold import Reference


def build_revealed(contents: Contents) -> dict[str, bytes]:
    competition, secrecy = contents.competition, contents.secrecy
    for phase in [] if secrecy.is_old_gold else secrecy.awaited:
        when = f"ends on {phase.settings.content['end']} UTC" if phase.end else "has no end"
        raise LexscoreError(
            f"Nothing was built: the phase {phase.name} {when}, and its gold is secret until it has ended.",
            f"If it is over, set its end in {competition.file.name}.",
        )
    files = {}
    for phase in filter(secrecy.hides_gold, competition.phases):
        files.update(reference_zips(phase.gold.final, "revealed"))
    if not secrecy.is_old_gold:  # That is not the organiser's to release.
        files[f"{competition.task.name}-released.zip"] = zip_bytes(release_files(competition))
    if not files:
        raise LexscoreError("No phase is blind, so there is nothing to reveal.")
    return files


def advice(contents: Contents) -> Iterator[str]:
    secrecy = contents.secrecy
    if secrecy.awaited:
        yield "The evaluation has not ended. Do not upload these files before its deadline."
    if Exposure.LIVE_PART in secrecy.exposures.values():
        yield "A re-run leaves the live rows on the board beside the final ones: remove them from it."
    if not secrecy.is_old_gold:
        yield "The released zip is for publishing: anyone can score against it with --ref."
    yield DOWNLOADABLE


def reference_zips(reference: Reference, kind: str, feedback: str = "scores") -> dict[str, bytes]:
    """Reference data to upload by itself, for each subtask."""
    public, zips = reference.public, {}
    for subtask in public.subtasks:
        files = reference_files(reference.only(subtask.datasets), feedback)
        zips[f"{public.task.name}-{subtask.name}-{public.split}-{kind}.zip"] = zip_bytes(files)
    return zips


def zips_with_gold(outputs: Outputs, folder: Path, task: str, split: str, with_bundles: bool) -> list[Path]:
    """Those that lexscore built earlier: with the split's final gold or, `with_bundles`, any of its gold."""
    endings = [f"subtask*-{split}-*", "subtask*-coda*"] if with_bundles else [f"subtask*-{split}-revealed"]
    return [path for end in (*endings, "released") for path in outputs.recorded(folder, f"{task}-{end}.zip")]
