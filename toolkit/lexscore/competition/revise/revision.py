"""`lexscore revise`: corrected gold under the same public lists, so that every run stays valid."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Mapping, NamedTuple, Sequence

import numpy as np

from lexscore.competition import journal
from lexscore.competition.bundle.reveal import reference_zips, zips_with_gold
from lexscore.competition.locating import names_a_competition
from lexscore.competition.opening import Competition, competition_of, open_competition, with_checked_gold
from lexscore.competition.parts import Parts, read_parts, split_in_parts
from lexscore.competition.records import ORIGINS_FILE, read_origins
from lexscore.competition.reference_files import with_gold
from lexscore.competition.revise.corrections import read_corrections
from lexscore.competition.revise.folder import (
    earlier_folder,
    origins_of,
    ratings_after,
    revised_files,
    updated_origins,
)
from lexscore.competition.revise.new_gold import corrected_gold, differences, with_derived
from lexscore.competition.secrecy import Exposure, secrecy_now
from lexscore.kit.output import Outputs, write_files
from lexscore.kit.terminal import command_line
from lexscore.tables.datasets import NamedPath
from lexscore.tables.options import OptionsAsTyped
from lexscore_scorer.problems import LexscoreError, plural, refuse
from lexscore_scorer.reading.folder import Folder
from lexscore_scorer.reading.gold import read_groups


class ReviseOptions(NamedTuple):
    """Those of the command, but for the ones that say how a table is read."""

    tables: Sequence[NamedPath]
    absent: str | None  # What becomes of items that a table lacks: "keep" or "withdraw".
    changes: int  # How many values of a dataset may change without a question.
    split: str
    out: Path | None


def revise(place: Path, options: ReviseOptions, typed: OptionsAsTyped) -> list[str]:
    """Returns what was done, and what to do next."""
    source, competition = _locate(place, options.split)
    folder = Folder(source, split=options.split)
    folder.subtasks = list(folder.task.subtasks)
    old, stored = read_parts(folder, with_ratings=True).whole, read_origins(folder)
    origins = origins_of(source, old, stored)

    corrections = read_corrections(options.tables, old, origins, typed)
    groups = {}
    for code, dataset in old.public.datasets.items():
        rated = np.array([*old.gold[code].places, *origins[code].withdrawn], int)
        groups[code] = np.zeros(dataset.lines[options.split], int)
        groups[code][rated] = (
            read_groups(folder, dataset, options.split, rated) if old.gold[code].groups is not None else 0
        )
    gold, notes = with_derived(
        old, corrected_gold(old, corrections, options.absent, options.changes), origins, groups
    )
    for code in (code for code in gold if gold[code] is not old.gold[code]):
        kept = None if old.gold[code].groups is None else groups[code][gold[code].places]
        gold[code] = replace(
            gold[code], groups=kept, ratings=ratings_after(old, gold[code], code, corrections.get(code))
        )
    task = old.public.task
    needs = list(dict.fromkeys([*task.needs, ORIGINS_FILE]))
    new = with_gold(old, gold, revision=task.revision + 1, release=None, needs=needs)
    told = [note for correction in corrections.values() for note in correction.notes]
    changes = list(differences(old, new))
    if not changes:
        raise LexscoreError(*told, "The gold is as it was, so there is nothing to revise.")

    stored[options.split] = updated_origins(origins, old, new, corrections)
    files = revised_files(folder, old, new, corrections, stored)
    parts = split_in_parts(folder, new)
    uploads = _uploads(parts, source, competition) if competition else {}
    out = options.out or (competition.file.parent if competition else Path()) / "dist"
    next_steps = _commit(parts, files, {out / name: data for name, data in uploads.items()}, out)
    if not competition:
        next_steps.append("No competition names this folder, so nothing was built. Use `lexscore bundle`.")
    elif not uploads:
        next_steps.append("The platform holds none of this gold, so there is nothing to upload for now.")
    return [*told, *changes, *notes, *next_steps]


def _locate(place: Path, split: str) -> tuple[Path, Competition | None]:
    """The reference folder and, if it has one, its competition."""
    is_competition = names_a_competition(place)
    if not (is_competition or place.is_dir()):
        refuse(str(place), "expected a competition or a reference folder")
    journal.finish(place)
    found = open_competition(place) if is_competition else competition_of(place)
    if not found:
        return place, None
    competition = with_checked_gold(found)
    competition.require_no_problems()
    sources = {p.source.resolve(): p.source for p in competition.phases if p.split == split}
    if is_competition and len(sources) != 1:
        folders = plural(len(sources), "reference folder")
        raise LexscoreError(f"The phases have {folders} with {split} data. Name the one to revise.")
    return (sources.popitem()[1] if is_competition else place), competition


def _uploads(new: Parts, source: Path, competition: Competition) -> dict[str, bytes]:
    """The gold that the platform may hold by now, and no other."""
    secrecy = secrecy_now(competition)
    competition.require_no_problems()
    phases = [phase for phase in competition.phases_on(source) if phase.split == new.whole.public.split]
    if phases and not any(map(secrecy.is_secret, phases)):
        feedback = next((phase.feedback for phase in phases if not secrecy.hides_gold(phase)), "scores")
        return reference_zips(new.final, "revealed", feedback)
    is_live = any(secrecy.of(phase) is Exposure.LIVE_PART for phase in phases)
    return reference_zips(new.live, "live") if new.live and is_live else {}


def _commit(new: Parts, files: Mapping[str, bytes], uploads: Mapping[Path, bytes], out: Path) -> list[str]:
    """In an order that leaves a sound competition, wherever the process is killed."""
    source, public = new.folder.source or Path(), new.whole.public
    earlier = earlier_folder(source, public.task.revision)
    kept = {path.relative_to(source).as_posix(): path.read_bytes() for path in new.folder.paths}
    with Outputs(source) as outputs:
        if not _holds(earlier, kept):  # A revision that was cut short may have made the copy.
            write_files(outputs.folder(earlier), {**kept, ".gitignore": "*\n"})
        stale = zips_with_gold(outputs, out, public.task.name, public.split, with_bundles=True)
        outputs.unnamed(*dict.fromkeys([*stale, *uploads]))  # Old gold must not be uploaded by mistake.
    journal.replace_files(source, files)
    with Outputs(source) as outputs:
        outputs.unnamed(*uploads)
        for path, data in uploads.items():
            outputs.write(path, data)

    told = [
        f"The earlier gold is kept. To show what changed, add to rank: {command_line('--before', earlier)}"
    ]
    told += [f"Upload in place of the platform's reference data, and re-run: {path}" for path in uploads]
    if set(stale) - set(uploads):
        told.append(f"The older zips in {out} were removed. `lexscore bundle` builds them anew.")
    return told


def _holds(folder: Path, files: Mapping[str, bytes]) -> bool:
    return all((folder / name).is_file() and (folder / name).read_bytes() == files[name] for name in files)
