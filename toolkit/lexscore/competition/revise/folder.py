"""The files of a reference folder that a revision changes."""

from __future__ import annotations

from pathlib import Path
from typing import Mapping

import numpy as np

from lexscore.competition import records
from lexscore.competition.records import Origin, Origins
from lexscore.competition.reference_files import dump_yaml, gold_files, list_files, ratings_files
from lexscore.competition.revise.corrections import Correction
from lexscore.competition.revise.new_gold import by_line
from lexscore.tables import statistics
from lexscore.tables.ratings import plain_ratings
from lexscore_scorer.items import Array, Gold
from lexscore_scorer.reading.folder import Folder
from lexscore_scorer.reading.gold import Reference, read_reference


def earlier_folder(source: Path, revision: int) -> Path:
    """Where the gold from before that revision is kept."""
    path = source.resolve().with_name(f"{source.resolve().name}.before-revision-{revision}")
    return path.relative_to(Path.cwd()) if Path.cwd() in path.parents else path


def origins_of(source: Path, old: Reference, stored: Origins) -> dict[str, Origin]:
    """Those of this split. Formats 1 and 2 stored none, but their first gold tells what was withdrawn."""
    split, first = old.public.split, earlier_folder(source, 1)
    if split in stored:
        return {code: stored[split].get(code, Origin()) for code in old.gold}
    once = (
        read_reference(Folder(first, split=split)).gold if old.public.task.revision and first.is_dir() else {}
    )
    withdrawn = {
        code: np.setdiff1d(once.get(code, gold).places, gold.places) for code, gold in old.gold.items()
    }
    return {code: Origin(withdrawn=places.tolist()) for code, places in withdrawn.items()}


def updated_origins(
    origins: Mapping[str, Origin], old: Reference, new: Reference, corrections: Mapping[str, Correction]
) -> dict[str, Origin]:
    updated = {}
    for code, origin in origins.items():
        withdrawn = np.setdiff1d([*origin.withdrawn, *old.gold[code].places], new.gold[code].places)
        updated[code] = origin._replace(withdrawn=withdrawn.tolist())
        if code in corrections and _replaces_ratings(corrections[code], new, code):
            updated[code] = updated[code]._replace(reading=corrections[code].ratings.reading)
    return updated


def revised_files(
    folder: Folder, old: Reference, new: Reference, corrections: Mapping[str, Correction], origins: Origins
) -> dict[str, bytes]:
    """By their path within the folder: each file is replaced where it stands."""
    changed = [code for code in new.gold if new.gold[code] is not old.gold[code]]
    part = new.only(new.public.datasets[code] for code in changed)
    files = {
        **{name: data for name, data in list_files(part).items() if not folder.find(name)},
        **gold_files(part),
        **ratings_files(part),
        **(_statistics_files(folder, part, corrections) if new.public.split == "test" else {}),
        records.ORIGINS_FILE: records.origins_file(origins),
        "task.yaml": dump_yaml(new.public.task.definition),
    }
    source = folder.source or Path()
    places = {name: folder.find(name) or [source / name] for name in files}
    return {
        path.relative_to(source).as_posix(): data for name, data in files.items() for path in places[name]
    }


def _replaces_ratings(correction: Correction, new: Reference, code: str) -> bool:
    """Whether it has the raters' ratings behind all of the new gold."""
    return len(correction.ratings.raters) > 1 and len(correction.places) == len(new.gold[code].places)


def ratings_after(old: Reference, gold: Gold, code: str, correction: Correction | None) -> Array | None:
    """Ratings that no longer give the gold are dropped."""
    if correction and len(correction.ratings.raters) > 1 and len(correction.places) == len(gold.places):
        return correction.ratings.ratings[correction.rows[correction.places]]
    earlier = old.gold[code]
    if earlier.ratings is None:
        return None
    ratings = np.full((len(old.public.lists[code]), earlier.ratings.shape[1]), np.nan)
    ratings[earlier.places] = earlier.ratings
    return np.where((by_line(old, code)[gold.places] == gold.values)[:, None], ratings[gold.places], np.nan)


def _statistics_files(
    folder: Folder, new: Reference, corrections: Mapping[str, Correction]
) -> dict[str, bytes]:
    described, rated = statistics.read_statistics(folder), {}
    for code in set(described) & set(new.gold):
        correction, values, places = corrections.get(code), new.gold[code].values, new.gold[code].places
        if correction and _replaces_ratings(correction, new, code):
            rated[code] = correction.ratings.only(
                np.isin(np.arange(len(correction.ratings.gold)), correction.rows)
            )
            described[code] = statistics.describe(rated[code])
        else:
            items = [new.public.lists[code][place] for place in places]
            described[code] = statistics.with_other_gold(described[code], plain_ratings(items, values))
    return {**statistics.statistics_files(described), **statistics.raters_files(rated)} if described else {}
