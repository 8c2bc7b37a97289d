"""From --ref to gold, wherever it points: a reference folder, a competition, or a released zip."""

from __future__ import annotations

import atexit
import shutil
import tempfile
from pathlib import Path, PurePosixPath

from lexscore.competition import journal
from lexscore.competition.opening import (
    FILE,
    LOST_LIVE_PART,
    Phase,
    competition_of,
    open_competition,
)
from lexscore.competition.stored import Parts, read_parts
from lexscore.kit.locating import Where, open_plain_folder
from lexscore.kit.output import write_files
from lexscore_scorer.problems import LexscoreError, plural, refuse
from lexscore_scorer.reading.archive import unpack
from lexscore_scorer.reading.folder import Folder
from lexscore_scorer.reading.gold import Reference


def locate(where: Where) -> Path | None:
    """The reference folder or zip. For a competition, it is that of the split's first phase."""
    place = where.place()
    if not (place and names_a_competition(place)):
        return place
    competition = open_competition(place)
    competition.require_no_problems()
    return next((p for p in competition.phases if p.split == where.split), competition.evaluation).source


def names_a_competition(place: Path) -> bool:
    return (place / FILE).is_file() or (place.suffix.lower() in (".yaml", ".yml") and place.is_file())


def open_folder(where: Where, optional: bool = False) -> Folder:
    source = locate(where)
    refusal = "" if where.ref is not None else f"If you trust it, name its folder: --ref {source}"
    if source and source.suffix.lower() == ".zip" and source.is_file():
        refusal = (
            f"No code runs from a zip. Unpack {source.name}, read that file, and give the folder to --ref."
        )
        source = _unpacked(source)
    if source:
        journal.finish(source)
    return open_plain_folder(where._replace(ref=source), optional, refusal)


def open_gold(folder: Folder, with_ratings: bool = False) -> tuple[Parts, Phase | None]:
    """The gold, and the first phase that is scored on it, if a competition names the folder."""
    parts = read_parts(folder, with_ratings)
    competition = competition_of(folder.source) if folder.source else None
    if not (competition and folder.source):
        return parts, None
    competition.require_no_problems()
    phases = [
        phase for phase in competition.phases_on(folder.source) if phase.split == parts.whole.public.split
    ]
    if not parts.live and any(phase.feedback == "live" for phase in phases):
        refuse(FILE, f"a phase is live, but {LOST_LIVE_PART[0]}", LOST_LIVE_PART[1])
    return parts, next(iter(phases), None)


def part_to_score(folder: Folder, part: str | None) -> tuple[Reference, list[str]]:
    """The final part unless another is named, and a note that says which."""
    # Only a task of one's own can be live, so the built-in ones spare the search for a competition.
    parts = open_gold(folder)[0] if folder.find("task.yaml") else read_parts(folder)
    if not parts.live:
        if part == "live":
            raise LexscoreError("This data has no live part.")
        return parts.whole, []
    chosen = {"live": parts.live, "all": parts.whole}.get(part or "final", parts.final)
    count, total = (
        sum(len(gold.values) for gold in counted.gold.values()) for counted in (chosen, parts.whole)
    )
    which = "the live and the final part together" if part == "all" else f"the {part or 'final'} part"
    return chosen, [
        f"Scored on {which}: {count:,} of {plural(total, 'item')}. The final part decides the ranking."
    ]


def _unpacked(archive: Path) -> Path:
    folder = Path(tempfile.mkdtemp(prefix="lexscore-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    for file in unpack(archive):
        name = PurePosixPath(file.name[len(archive.name) + 1 :])
        if not (file.is_link or name.is_absolute() or ".." in name.parts or ":" in str(name)):
            write_files(folder / "reference_data" / archive.stem, {str(name): file.data})
    return folder / "reference_data" / archive.stem
