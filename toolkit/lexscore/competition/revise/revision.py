"""`lexscore revise`: corrected gold under the same public lists, so that every run stays valid."""

from __future__ import annotations

from pathlib import Path
from typing import Iterator, Mapping, NamedTuple, Sequence

from lexscore.competition import live
from lexscore.competition.bundle.build import Refused, open_competition, reference_zips
from lexscore.competition.bundle.pages import find_competition
from lexscore.competition.opening import Competition
from lexscore.competition.reference_files import data_files, dump_yaml, with_gold
from lexscore.competition.revise.corrections import corrected, read_corrections
from lexscore.kit.output import Outputs, write_files
from lexscore.tables import statistics
from lexscore.tables.datasets import NamedPath
from lexscore.tables.options import OptionsAsTyped
from lexscore.tables.ratings import Ratings
from lexscore.tables.spelling import identity
from lexscore_scorer.problems import LexscoreError, plural, quote, some
from lexscore_scorer.reading.folder import Folder
from lexscore_scorer.reading.gold import Gold, Reference, read_reference
from lexscore_scorer.reading.public import read_public
from lexscore_scorer.tasks import Item


class Request(NamedTuple):
    tables: Sequence[NamedPath]
    absent: str | None  # What becomes of items that a table lacks: "keep" or "withdraw".
    split: str
    out: Path | None


def revise(place: Path, request: Request, options: OptionsAsTyped) -> list[str]:
    """Returns what was done, and what to do next."""
    source, competition = _locate(place, request.split)
    folder = Folder(source, split=request.split)
    folder.subtasks = list(folder.task.subtasks)
    old = read_reference(folder)
    tables = read_corrections(request.tables, old, options, _tested(source, request.split))
    gold = {
        **old.gold,
        **{code: corrected(code, ratings, old, request.absent) for code, ratings in tables.items()},
    }
    lines = [note for ratings in tables.values() for note in ratings.notes]
    changes = list(_changes(old, gold))
    if not changes:
        raise LexscoreError(*lines, "The gold is as it was, so there is nothing to revise.")
    new = with_gold(old, gold, revision=old.public.task.revision + 1)

    earlier = source.resolve().with_name(
        f"{source.resolve().name}.before-revision-{new.public.task.revision}"
    )
    earlier = earlier.relative_to(Path.cwd()) if Path.cwd() in earlier.parents else earlier
    out = request.out or (competition.folder if competition else Path()) / "dist"
    uploads = _uploads(new, source, competition)
    with Outputs(*(path for _, path in request.tables)) as outputs:
        kept = {path.relative_to(source).as_posix(): path.read_bytes() for path in folder.paths}
        write_files(outputs.folder(earlier), {**kept, ".gitignore": "*\n"})
        for path, content in _files(folder, new, tables, whole=request.absent != "keep").items():
            outputs.named(path, path.suffix.lower())
            outputs.write(path, content)
        outputs.earlier.clear()  # If this fails, the gold is simply unchanged.
        outputs.inputs.append(source)
        # Zips with the old gold must not be uploaded by mistake.
        endings = ("coda*", f"{request.split}-*")
        stale = [
            p for end in endings for p in outputs.recorded(out, f"{new.public.task.name}-subtask*-{end}.zip")
        ]
        outputs.unnamed(*dict.fromkeys([*stale, *(out / name for name in uploads)]))
        for name, data in uploads.items():
            outputs.write(out / name, data)

    lines += [
        *changes,
        f"The earlier gold is in {earlier}. To show what changed, add --before {earlier} to rank.",
    ]
    lines += [
        f"Upload in place of the platform's reference data, and re-run: {out / name}" for name in uploads
    ]
    if not uploads:
        lines.append(
            "The platform holds none of this gold, so there is nothing to upload until `bundle --reveal`."
        )
    if any(path.name not in uploads for path in stale):
        lines.append(f"The older zips in {out} were removed. `lexscore bundle` builds them anew.")
    return lines


def _locate(place: Path, split: str) -> tuple[Path, Competition | None]:
    """The reference folder and, if it has one, its competition."""
    is_competition = place.is_file() or (place / "competition.yaml").is_file()
    found = None if is_competition else find_competition(place)
    if not (is_competition or found):
        return place, None
    competition = open_competition(found[0] if found else place)
    if competition.settings.problems:
        raise Refused(*competition.settings.problems)
    sources = (
        [place]
        if found
        else list(
            {
                p.source.resolve(): p.source for p in competition.phases if p.reference.public.split == split
            }.values()
        )
    )
    if len(sources) != 1:
        raise LexscoreError(
            f"The phases have {plural(len(sources), 'reference folder')} with {split} data. "
            "Name the one to revise."
        )
    return sources[0], competition


def _tested(source: Path, split: str) -> set[Item]:
    """The items that `new` leaves out of trial data."""
    if split != "trial" or not any(source.rglob("*.test.data.txt")):
        return set()
    return {
        identity(item) for items in read_public(Folder(source, split="test")).lists.values() for item in items
    }


def _changes(old: Reference, gold: Mapping[str, Gold]) -> Iterator[str]:
    for code in gold:
        before, after = (
            dict(zip(side.places.tolist(), side.values.tolist())) for side in (old.gold[code], gold[code])
        )
        kinds = {
            "changed": [place for place in before if after.get(place, before[place]) != before[place]],
            "withdrawn": [place for place in before if place not in after],
            "scored anew": [place for place in after if place not in before],
        }
        for kind, places in kinds.items():
            if places:
                items = some([quote(*old.public.lists[code][place]) for place in places])
                yield f"{code}: {plural(len(places), 'item')} {kind}: {items}."


def _files(folder: Folder, new: Reference, tables: Mapping[str, Ratings], whole: bool) -> dict[Path, bytes]:
    """What changes in the reference folder, each file where it stands."""
    public, source = new.public, folder.source or Path()
    lists = {code: public.lists[code] for code in public.lists if code in tables}
    files = data_files(public._replace(lists=lists), {code: new.gold[code] for code in tables})
    files = {
        name: data for name, data in files.items() if not (name.endswith(".data.txt") and folder.find(name))
    }
    files["task.yaml"] = dump_yaml(public.task.definition)
    described = statistics.read_statistics(source)
    if described and public.split == "test":
        for code, ratings in tables.items():
            gold, places = new.gold[code]
            if code in described and not (whole and ratings.ratings.shape[1] > 1):
                bare = Ratings([public.lists[code][place] for place in places], gold[:, None], gold, [])
                described[code] = statistics.with_other_gold(described[code], bare)
            elif whole:
                described[code] = statistics.describe(ratings)
        files.update(statistics.statistics_files(described))
    return {path: data for name, data in files.items() for path in folder.find(name) or [source / name]}


def _uploads(new: Reference, source: Path, competition: Competition | None) -> dict[str, bytes]:
    """The gold that a platform holds by now, and no other."""
    live_part, final = live.parts(new, source)
    if not competition:
        return reference_zips(live_part, "live") if live_part else reference_zips(final, "revealed")
    phases = [
        p
        for p in competition.phases
        if p.source.resolve() == source.resolve() and p.reference.public.split == new.public.split
    ]
    if any(phase.is_secret for phase in phases):
        return reference_zips(live_part, "live") if live_part else {}
    feedback = next((phase.feedback for phase in phases if not phase.hides_gold), "scores")
    return reference_zips(final, "revealed", feedback)
