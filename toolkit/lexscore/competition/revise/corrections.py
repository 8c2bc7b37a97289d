"""From corrected tables to a value for some lines of the public lists."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import Mapping, NamedTuple, Sequence

import numpy as np

from lexscore.competition.records import Origin
from lexscore.competition.revise.stored_reading import resolve_as_stored
from lexscore.tables.datasets import NamedPath, TableFile, read_tables, with_codes
from lexscore.tables.grid import SEPARATORS
from lexscore.tables.options import OptionsAsTyped, options_of
from lexscore.tables.ratings import Ratings, plain_ratings
from lexscore.tables.reading import Reading
from lexscore.tables.resolve import read_scale
from lexscore.tables.workbook import is_workbook
from lexscore_scorer.items import Array
from lexscore_scorer.metrics import spearman
from lexscore_scorer.problems import LexscoreError, abridged, plural, refuse, some
from lexscore_scorer.reading.archive import read_file
from lexscore_scorer.reading.gold import Reference
from lexscore_scorer.reading.sheet import MAX_LINE_LENGTH, read_sheet
from lexscore_scorer.reading.values import PANDAS_NAMES, LineFormat, Values, match_rows, read_values

_LEAST_LIKENESS = 0.5  # Corrected values that agree less with the old ones are probably in another order.


class Correction(NamedTuple):
    ratings: Ratings
    rows: Array  # For each line of the public list, its row in the ratings, or -1.
    notes: Sequence[str] = ()

    @property
    def places(self) -> Array:
        return np.flatnonzero(self.rows >= 0)


def read_corrections(
    tables: Sequence[NamedPath], old: Reference, origins: Mapping[str, Origin], typed: OptionsAsTyped
) -> dict[str, Correction]:
    """Each file is a table of ratings, or has one value for each line of the list."""
    paths, corrections = _by_code(tables, old, origins), {}
    for code in (code for code in paths if code in old.gold):
        values = _bare_values(paths[code], code, old)
        if values is not None:
            stated = options_of(code, old.public.split, list(paths), typed).scale
            corrections[code] = _by_line(values, code, old, read_scale(code, stated) or origins[code].scale)
    files = [_table_file(code, path, old, origins) for code, path in paths.items() if code not in corrections]
    for file, datasets in zip(files, read_tables(files, typed)):
        for code, ratings in _wanted(file.code, datasets, old).items():
            corrections[code] = _matched(code, ratings, old, origins[code])
    return corrections


def _by_code(tables: Sequence[NamedPath], old: Reference, origins: Mapping[str, Origin]) -> dict[str, Path]:
    public, table_codes = old.public, {origin.table or code for code, origin in origins.items()}
    by_file = {dataset.gold_file(public.split): code for code, dataset in public.datasets.items()}
    only = next(iter(table_codes)) if len(table_codes) == len(tables) == 1 else ""
    paths = with_codes([(code or by_file.get(path.name, only), path) for code, path in tables])
    for code in paths:
        if code in origins and origins[code].crossed_from:
            languages = " and ".join(origins[code].crossed_from)
            raise LexscoreError(f"{code} is derived from {languages}. Correct those, and it follows.")
    return paths


def _table_file(code: str, path: Path, old: Reference, origins: Mapping[str, Origin]) -> TableFile:
    """A table is named by its own code, or by that of one of its datasets, as in words_graded=FILE."""
    stored = {
        name[len(code) :]: origin.reading
        for name, origin in origins.items()
        if origin.reading and code in (name, origin.table)
    }
    file = TableFile(code, old.public.split, path)
    if not stored:
        return file
    sheet = next(iter(stored.values())).sheet if is_workbook(read_file(path)) else ""
    return file._replace(resolve=partial(resolve_as_stored, stored), sheet=sheet)


def _wanted(code: str, datasets: Mapping[str, Ratings], old: Reference) -> dict[str, Ratings]:
    named = [
        ratings for name, ratings in datasets.items() if code in old.gold and code.endswith(name[len(code) :])
    ]
    wanted = {code: named[0]} if named else dict(datasets)
    unknown = [name for name in wanted if name not in old.gold or name not in old.public.lists]
    if unknown:
        codes = list(old.gold)
        raise LexscoreError(
            f"{some(unknown)}: expected a dataset with a list, as in {codes[0]}=FILE. "
            f"There are {some(codes, 20)}."
        )
    return wanted


def _bare_values(path: Path, code: str, old: Reference) -> Array | None:
    public, data = old.public, read_file(path)
    if is_workbook(data):
        return None
    sheet = read_sheet(
        path.name, data, PANDAS_NAMES, True, SEPARATORS, MAX_LINE_LENGTH, public.task.unit == "item"
    )
    if sheet.width != 1:
        return None
    given = read_values(sheet, LineFormat("pair", public.datasets[code].metric.kind.gold))
    if given.problems:
        raise LexscoreError(*given.problems)
    lines = len(public.lists.get(code, ()))
    if len(given.values) != lines:
        refuse(path.name, f"expected a value for each of the {lines:,} lines of the public list")
    if not spearman(old.gold[code].values, given.values[old.gold[code].places]) >= _LEAST_LIKENESS:
        message = "these values are so unlike the gold that they may not be in the order of the public list"
        refuse(path.name, message, "Give each beside its words.")
    return given.values


def _by_line(values: Array, code: str, old: Reference, scale: Sequence[float]) -> Correction:
    """Such a file must have a value on every line, so those for unscored lines say nothing."""
    places, rows = old.gold[code].places, np.full(len(values), -1)
    rows[places] = places
    for place in places[values[places] != values[places].clip(*scale)] if scale else []:
        refuse(
            code, f"outside the scale of {scale[0]:g} to {scale[1]:g}", "", place + 1, f"{values[place]:g}"
        )
    unscored = len(values) - len(places)
    notes = [f"{code}: the values for {plural(unscored, 'unscored line')} were not used."] if unscored else []
    ratings = plain_ratings(old.public.lists[code].ids, values)._replace(reading=Reading([], scale=scale))
    return Correction(ratings, rows, notes)


def _matched(code: str, ratings: Ratings, old: Reference, origin: Origin) -> Correction:
    public, notes = old.public, list(ratings.notes)
    if public.split != "test":  # `new` left out those that are tested.
        listed = set(public.lists[code])
        is_listed = np.array([item in listed for item in ratings.items])
        ratings, unlisted = ratings.only(is_listed), int((~is_listed).sum())
        notes += (
            [f"{code}: {plural(unlisted, 'item')} not in the public list were not used."] if unlisted else []
        )
    given = Values(code, [0] * len(ratings.items), ratings.items, ratings.gold, [], [])
    rows, problems = match_rows(given, public.line_format(code), whole=False)
    if problems:
        remedy = "No item can be added or respelled, since runs answer the list as it is."
        raise LexscoreError(*abridged(problems), remedy)
    is_filler = ~np.isin(np.arange(len(rows)), [*old.gold[code].places, *origin.withdrawn])
    fillers = int((rows[is_filler] >= 0).sum())
    notes += [f"{code}: {plural(fillers, 'filler')} in the table stay unscored."] if fillers else []
    return Correction(ratings, np.where(is_filler, -1, rows), notes)
