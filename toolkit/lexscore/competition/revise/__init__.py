"""`lexscore revise`: corrected gold under the same public lists, so that every run stays valid."""

from __future__ import annotations

import re
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Mapping, Sequence

import numpy as np

from lexscore.competition import journal
from lexscore.competition.bundle import built_earlier, bundle
from lexscore.competition.locating import names_a_competition
from lexscore.competition.opening import (
    Competition,
    competition_of,
    open_competition,
    with_checked_gold,
)
from lexscore.competition.reference_files import gold_files, list_files, ratings_files, with_gold
from lexscore.competition.revise.corrections import read_corrections
from lexscore.competition.revise.new_gold import (
    ask_about_changes,
    corrected,
    derived,
    differences,
    on_every_line,
)
from lexscore.competition.revise.readings import next_reading
from lexscore.competition.secrecy import Secrecy
from lexscore.competition.stored import (
    ORIGINS_FILE,
    Origin,
    Origins,
    origins_file,
    read_origins,
    read_parts,
    split_in_parts,
)
from lexscore.kit.options import PathLike, Several, takes
from lexscore.kit.output import Outputs, dump_yaml, write_files
from lexscore.kit.terminal import command_line
from lexscore.tables import statistics
from lexscore.tables.ratings import Ratings
from lexscore.tables.reading import OptionsAsTyped, Reading, TableOptions, options_from
from lexscore_scorer.items import MIN_ITEMS, Gold
from lexscore_scorer.problems import LexscoreError, plural, refuse, some
from lexscore_scorer.reading.folder import Folder
from lexscore_scorer.reading.gold import Reference, read_groups, read_reference
from lexscore_scorer.tasks import Dataset

if TYPE_CHECKING:
    from typing import Literal


@takes(TableOptions, without=["group_by", "context"])
def revise(
    folder: PathLike,
    tables: Several,
    *,
    absent: Literal["withdraw", "keep"] | None = None,
    changes: int = 0,
    split: Literal["test", "dev", "trial"] = "test",
    out: PathLike | None = None,
    **reading: Any,
) -> list[str]:
    """Correct gold or withdraw items. The public lists stay, so every run stays valid.

    Args:
        folder: A competition's folder, or a reference folder.
        tables: The corrected tables, each as CODE=FILE.
        absent: What becomes of the items and ratings that a table lacks.
        changes: Allow this many changed values in a dataset. By default a tenth of them.
        split: By default test.
        out: Where to build the zips anew. By default `dist`.

    Returns:
        What was changed, and what to do next, as lines of text.
    """
    source, competition = _locate(Path(folder), split)
    with journal.locked(source, *(phase.source for phase in (competition.phases if competition else ()))):
        journal.finish(source)
        if competition:  # A fault in it is found before the gold changes.
            Secrecy(with_checked_gold(competition))
            competition.require_no_problems()
        reference = Folder(source, split=split)
        reference.subtasks = list(reference.task.subtasks)
        files, told = _revised_files(reference, tables, options_from(reading), absent, changes)
        dist = Path(out or (competition.file.parent if competition else Path()) / "dist")
        earlier = _keep_earlier_gold(reference)
        told += _remove_stale_zips(reference, dist, competition)
        journal.replace_files(source, files)
        told.append(
            "The earlier gold is kept. To show what changed, add to rank: "
            f"{command_line('--before', earlier)}"
        )
        if not competition:
            return [*told, "No competition names this folder, so nothing was built. Use `lexscore bundle`."]
        try:
            built = bundle(competition.file, out=dist)
        except (LexscoreError, OSError) as error:
            finish = command_line("lexscore", "bundle", competition.file, *(["--out", out] if out else []))
            reasons = (
                error.problems
                if isinstance(error, LexscoreError)
                else [f"{error.filename}: {error.strerror}."]
            )
            raise LexscoreError(
                *told,
                "The gold has changed, but the zips were not built:",
                *reasons,
                f"Mend that, then run: {finish}",
            ) from None
    uploads = [path for path in built.paths if re.search(rf"-{split}-(live|revealed)\.zip$", path.name)]
    told += [f"Upload in place of the platform's reference data, and re-run: {path}" for path in uploads]
    if not uploads:
        told.append("The platform holds none of this gold, so there is nothing to upload for now.")
    return [*told, f"The bundles in {dist} were built anew."]


def _locate(place: Path, split: str) -> tuple[Path, Competition | None]:
    """The reference folder and, if it has one, its competition."""
    if not names_a_competition(place):
        if not place.is_dir():
            refuse(str(place), "expected a competition or a reference folder")
        return place, competition_of(place)
    competition = open_competition(place)
    competition.require_no_problems()
    sources = {phase.source.resolve(): phase.source for phase in competition.phases if phase.split == split}
    if len(sources) != 1:
        folders = plural(len(sources), "reference folder")
        raise LexscoreError(f"The phases have {folders} with {split} data. Name the one to revise.")
    return sources.popitem()[1], competition


def _revised_files(
    folder: Folder, tables: Any, typed: OptionsAsTyped, absent: str | None, changes: int
) -> tuple[dict[str, bytes], list[str]]:
    """By their paths within the folder. Also what has changed."""
    old, stored = read_parts(folder, with_ratings=True, texts=True).whole, read_origins(folder)
    public, origins = old.public, _origins(folder, old, stored)
    before = {
        code: on_every_line(gold, public.datasets[code].lines[public.split])
        for code, gold in old.gold.items()
    }
    once_scored = {
        code: np.union1d(gold.places, origins[code].withdrawn).astype(int) for code, gold in old.gold.items()
    }
    new: dict[str, Ratings] = {}  # The datasets that are made anew.
    told: list[str] = []

    def take_in(code: str, gold: Gold, raters: Sequence[str] = ()) -> None:
        told.extend(differences(code, public.lists[code], before[code].values, gold.values))
        gold = _checked(gold.take(np.isfinite(gold.values)), public.datasets[code])
        gold = replace(gold, groups=read_groups(folder, public.datasets[code], public.split, gold.places))
        new[code] = Ratings(
            public.lists[code].take(gold.places), gold, raters, reading=origins[code].reading or Reading([])
        )
        origins[code] = origins[code]._replace(
            withdrawn=np.setdiff1d(once_scored[code], gold.places).tolist(), raters=raters
        )

    corrections = read_corrections(tables, old, origins, typed)
    for code, correction in corrections.items():
        gold, raters = corrected(
            code, public.lists[code], before[code], origins[code].raters, correction, absent
        )
        ask_about_changes(code, before[code], gold, correction, changes)
        added = raters[len(origins[code].raters) :] if origins[code].raters else []
        if added:
            told.append(f"{code}: new raters: {some(added)}.")
        take_in(code, gold, raters)
        reading = next_reading(origins[code].reading, old.gold[code], correction, absent != "keep")
        origins[code] = origins[code]._replace(reading=reading)
    notes = [note for correction in corrections.values() for note in correction.notes]
    if not told and all(_has_same_ratings(old.gold[code], ratings.gold) for code, ratings in new.items()):
        raise LexscoreError(*notes, "The gold is as it was, so there is nothing to revise.")
    for code, origin in origins.items():
        if set(origin.crossed_from) & set(corrections):
            first, second = (
                new.get(name) or Ratings(old.scored(name), old.gold[name]) for name in origin.crossed_from
            )
            gold, unlisted = derived(
                public.lists[code], once_scored[code], first, second, origins[origin.crossed_from[0]].scale
            )
            take_in(code, gold)
            if unlisted:
                told.append(f"{code}: {plural(unlisted, 'pair')} would now arise, but no list can grow.")
    return _files(folder, old, new, {**stored, public.split: origins}), [*notes, *told]


def _origins(folder: Folder, old: Reference, stored: Origins) -> dict[str, Origin]:
    """Those of this split. Formats 1 and 2 stored none, but their first gold tells what was withdrawn."""
    split, first = old.public.split, _earlier_folder(folder, 1)
    if split not in stored:
        once = (
            read_reference(Folder(first, split=split)).gold if folder.task.revision and first.is_dir() else {}
        )
        return {
            code: Origin(withdrawn=np.setdiff1d(once.get(code, gold).places, gold.places).tolist())
            for code, gold in old.gold.items()
        }
    return {code: stored[split].get(code, Origin()) for code in old.gold}


def _checked(gold: Gold, dataset: Dataset) -> Gold:
    kind = dataset.metric.kind.gold
    if not (gold.can_be_scored and kind.accepts(gold.values).all()):
        refuse(dataset.code, f"expected at least {MIN_ITEMS} gold values that vary, each {kind.cell}")
    if dataset.metric.needs_ratings and (gold.ratings is None or np.isnan(gold.ratings).all(axis=1).any()):
        refuse(
            dataset.code,
            "the task's metric takes the single ratings",
            "Correct those, and not the gold alone.",
        )
    return gold


def _has_same_ratings(old: Gold, new: Gold) -> bool:
    """Whoever gave them."""
    if old.ratings is None or new.ratings is None:
        return True
    before, after = (np.sort(ratings, axis=1) for ratings in (old.ratings, new.ratings))
    return np.array_equal(before[np.isfinite(before)], after[np.isfinite(after)])


def _files(folder: Folder, old: Reference, new: Mapping[str, Ratings], origins: Origins) -> dict[str, bytes]:
    """Each is replaced where it stands. Groups stay, since a withdrawn item may be scored again."""
    task, golds = old.public.task, {**old.gold, **{code: ratings.gold for code, ratings in new.items()}}
    needs = list(dict.fromkeys([*task.needs, ORIGINS_FILE]))
    whole = with_gold(old, golds, revision=task.revision + 1, release=None, needs=needs)
    split_in_parts(folder, whole)  # Refuses gold that would leave a part without enough items.
    part = whole.only(whole.public.datasets[code] for code in new)
    files = {name: data for name, data in list_files(part).items() if not folder.find(name)}
    files.update({**gold_files(part), **ratings_files(part), ORIGINS_FILE: origins_file(origins)})
    files["task.yaml"] = dump_yaml(whole.public.task.definition)
    described = statistics.read_statistics(folder) if old.public.split == "test" else {}
    if described:
        described.update(
            {code: statistics.described_anew(described[code], new[code]) for code in new if code in described}
        )
        files.update({**statistics.statistics_files(described), **statistics.raters_files(new)})
    source = folder.source or Path()
    # In an unpacked release, `tables` has files for people under some of the same names.
    places = {
        name: [path for path in folder.find(name) if path.parent != source / "tables"] for name in files
    }
    return {
        path.relative_to(source).as_posix(): files[name]
        for name in files
        for path in places[name] or [source / name]
    }


def _earlier_folder(folder: Folder, revision: int) -> Path:
    """Where the gold from before that revision is kept."""
    source = (folder.source or Path()).resolve()
    path = source.with_name(f"{source.name}.before-revision-{revision}")
    return path.relative_to(Path.cwd()) if Path.cwd() in path.parents else path


def _keep_earlier_gold(folder: Folder) -> Path:
    source, earlier = folder.source or Path(), _earlier_folder(folder, folder.task.revision + 1)
    kept = {path.relative_to(source).as_posix(): path.read_bytes() for path in folder.paths}
    # A revision that was cut short may have made the copy.
    if not all((earlier / name).is_file() and (earlier / name).read_bytes() == kept[name] for name in kept):
        with Outputs(source) as outputs:
            write_files(outputs.folder(earlier), {**kept, ".gitignore": "*\n"})
    return earlier


def _remove_stale_zips(folder: Folder, dist: Path, competition: Competition | None) -> list[str]:
    """So that they are not uploaded by mistake. Returns what the organiser must do about released ones."""
    told = []
    with Outputs() as outputs:
        outputs.unnamed(*built_earlier(outputs, dist, folder.task.name, "subtask*"))
        releases = {"released": "--reveal"}
        if folder.split == "dev":
            releases["dev-released"] = "--reveal-dev"
        for ending, option in releases.items():
            name, paths = (
                f"{folder.task.name}-{ending}.zip",
                built_earlier(outputs, dist, folder.task.name, ending),
            )
            if competition and name in competition.offered:  # The bundles need it.
                told.append(
                    f"The phases offer {name} with the earlier gold. Build it anew, "
                    f"and then the bundles: lexscore bundle {option}"
                )
            elif paths:
                outputs.unnamed(*paths)
                told.append(
                    f"{paths[0]} held the earlier gold. Publish it anew from: lexscore bundle {option}"
                )
    return told
