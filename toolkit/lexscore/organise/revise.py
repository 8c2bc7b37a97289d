"""`lexscore revise`: corrected gold under the same public lists, so that every run stays valid."""

from __future__ import annotations

from pathlib import Path
from typing import Iterator, Mapping, NamedTuple, Sequence

import numpy as np

from lexscore.asking import Choice, Question
from lexscore.organise import live
from lexscore.organise.bundle import Refused, open_competition, reference_zips
from lexscore.organise.competition import Competition
from lexscore.organise.facts import find_competition
from lexscore.organise.reference_files import data_files, dump_yaml, with_gold
from lexscore.output import Outputs, write_files
from lexscore.ratings import statistics
from lexscore.ratings.tables import NamedTable, Options, read_datasets, with_codes
from lexscore.ratings.values import Ratings
from lexscore_scorer.problems import LexscoreError, abridged, plural, quote, refuse, some
from lexscore_scorer.reading.archive import read_file
from lexscore_scorer.reading.folder import Folder
from lexscore_scorer.reading.gold import Gold, Reference, read_reference
from lexscore_scorer.reading.sheet import read_sheet
from lexscore_scorer.reading.task import MIN_LINES
from lexscore_scorer.reading.values import PANDAS_NAMES, Layout, Values, match_rows, read_values


class Request(NamedTuple):
    tables: Sequence[NamedTable]
    absent: str | None  # What becomes of items that a table lacks: "keep" or "withdraw".
    split: str
    out: Path | None


def revise(place: Path, request: Request, options: Options) -> list[str]:
    """Returns what was done, and what to do next."""
    source, competition = _locate(place, request.split)
    folder = Folder(source, split=request.split)
    folder.subtasks = list(folder.task.subtasks)
    old = read_reference(folder)
    tables = _read(request.tables, old, options)
    gold = {
        **old.gold,
        **{code: _corrected(code, ratings, old, request.absent) for code, ratings in tables.items()},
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
        outputs.inputs.append(source)
        # Zips with the old gold must not be uploaded by mistake.
        stale = outputs.recorded(out, f"{new.public.task.name}-subtask*.zip")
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


def _read(tables: Sequence[NamedTable], old: Reference, options: Options) -> dict[str, Ratings]:
    """Tables of ratings, or gold files of one value a line."""
    codes, public = list(old.gold), old.public
    if len(codes) == len(tables) == 1:
        tables = [(tables[0][0] or codes[0], tables[0][1])]
    by_file = {public.datasets[code].gold_file(public.split): code for code in codes}
    paths = with_codes([(code or by_file.get(path.name, ""), path) for code, path in tables])
    read = {}
    for code, path in paths.items():
        sheet = read_sheet(path.name, read_file(path), PANDAS_NAMES, separators="\t;,:| ", max_columns=10_000)
        if sheet.width == 1 and code in codes:
            given = read_values(sheet, Layout(public.task.unit, public.datasets[code].metric.kind.gold))
            items = list(public.lists.get(code, ()))
            if given.problems:
                raise LexscoreError(*given.problems)
            if len(given.values) != len(items):
                refuse(path.name, f"expected a value for each of the {len(items):,} lines of the public list")
            read[code] = Ratings(items, given.values[:, None], given.values, [])
    read.update(read_datasets({code: path for code, path in paths.items() if code not in read}, options))
    unknown = [code for code in read if code not in codes or code not in public.lists]
    if unknown:
        raise LexscoreError(
            f"{some(unknown)}: expected a dataset with a list, as in {codes[0]}=FILE. "
            f"There are {some(codes, 20)}."
        )
    return read


def _corrected(code: str, ratings: Ratings, old: Reference, absent: str | None) -> Gold:
    public, (values, places) = old.public, old.gold[code]
    kind = public.datasets[code].metric.kind.gold
    given = Values(code, [0] * len(ratings.items), ratings.items, ratings.gold, [], [])
    rows, problems = match_rows(given, Layout(public.task.unit, kind, public.lists[code]), whole=False)
    if problems:
        raise LexscoreError(
            *abridged(problems), "No item can be added or respelled, since runs answer the list as it is."
        )
    lacking = places[rows[places] < 0]
    if not absent and 2 * len(lacking) > len(places):
        raise Question(
            [f"{code}: the table lacks {len(lacking):,} of the {len(places):,} items that have gold."],
            [
                Choice("it holds only the corrections", ["--absent", "keep"]),
                Choice("those are withdrawn", ["--absent", "withdraw"]),
            ],
        )
    merged = np.full(len(rows), np.nan)
    if absent == "keep":
        merged[places] = values
    merged[rows >= 0] = ratings.gold[rows[rows >= 0]]
    gold = Gold(merged[np.isfinite(merged)], np.flatnonzero(np.isfinite(merged)))
    if len(gold.values) < MIN_LINES or not np.ptp(gold.values) or not kind.accepts(gold.values).all():
        refuse(code, f"expected at least {MIN_LINES} gold values that vary, each {kind.cell}")
    return gold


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
    if described and whole and public.split == "test":
        files.update(
            statistics.statistics_files(
                {**described, **{c: statistics.describe(r) for c, r in tables.items()}}
            )
        )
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
