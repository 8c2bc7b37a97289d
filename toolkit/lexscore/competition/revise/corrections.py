"""Reading corrected tables as `new` read the first ones, and finding their items in the public lists."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Any, Iterable, Mapping, NamedTuple, Sequence

import numpy as np

from lexscore.competition.stored import Origin, Origins
from lexscore.plumbing.questions import Choice, Form, Question
from lexscore.tables.columns import REMARK, columns_question, gold_form
from lexscore.tables.datasets import TableFile, TableSource, read_tables, table_sources, with_codes
from lexscore.tables.grid import Grid, bytes_of
from lexscore.tables.ratings import Ratings
from lexscore.tables.reading import (
    OptionsAsTyped,
    Reading,
    RowFilter,
    TableOptions,
    filtered,
    options_of,
    unpadded,
)
from lexscore.tables.resolve import Layout, completed, from_options, read_scale, resolve, row_filter
from lexscore.tables.workbook import is_workbook
from lexscore_scorer.items import Gold, Items
from lexscore_scorer.metrics import spearman
from lexscore_scorer.problems import LexscoreError, Problem, abridged, plural, quote, refuse, some
from lexscore_scorer.reading.cells import SEPARATORS
from lexscore_scorer.reading.gold import Reference
from lexscore_scorer.reading.json_table import is_json
from lexscore_scorer.reading.sheet import MAX_LINE_LENGTH, decode, normalised, read_sheet
from lexscore_scorer.reading.values import PANDAS_NAMES, LineFormat, Values, match_rows, read_values

_LEAST_LIKENESS = 0.5  # Corrected values that agree less with the old ones are probably in another order.
NONE = "none"  # In place of a stored option.


class Correction(NamedTuple):
    """One dataset's. The places of its gold are lines of the public list."""

    ratings: Ratings
    states_raters: bool = False  # Whether the user said anew which columns count.


def read_corrections(
    tables: Any, old: Reference, stored: Origins, typed: OptionsAsTyped
) -> dict[str, Correction]:
    """Each file is a table of ratings, or has one value for each line of the list."""
    split, origins, corrections = old.public.split, stored[old.public.split], {}
    paths = _by_code(table_sources(tables), old, origins)
    stated = {code: options_of(code, split, list(paths), typed) for code in paths}
    for code in (code for code in paths if code in old.gold):
        bare = _bare_values(
            paths[code], code, old, read_scale(code, stated[code].scale) or origins[code].scale
        )
        if bare:
            corrections[code] = Correction(bare)
    # `--drop none` says that a table needs none of the first one's filters.
    drops = [words[0] for words in typed.get("drop", ())]
    waivers = {code: {NONE, f"{code}={NONE}"}.intersection(drops) for code in paths}
    filters = [[text] for text in drops if not any(text in given for given in waivers.values())]
    files = [
        _table_file(code, split, paths[code], stored, bool(waivers[code]))
        for code in paths
        if code not in corrections
    ]
    for file, datasets in zip(files, read_tables(files, {**typed, "drop": filters})):
        for code, ratings in _wanted(file.code, datasets, old).items():
            corrections[code] = Correction(
                _matched(code, ratings, old, origins[code]), bool(stated[file.code].columns)
            )
    return corrections


def next_reading(stored: Reading | None, table: Ratings, is_whole: bool) -> Reading | None:
    """The next table will be like a whole one. From a few corrections, it only learns what does not count."""
    used = table.reading
    if is_whole and len(table.raters) > 1:
        return used
    if not stored:
        return None
    moved = _moved_columns(used.header, stored.header)
    drop = [
        *map(tuple, stored.drop),
        *((moved[column], value) for column, value in used.drop if column in moved),
    ]
    return stored._replace(drop=_once(drop), missing=_once([*stored.missing, *used.missing]))


def _once(entries: Iterable[Any]) -> list[Any]:
    return list(dict.fromkeys(entries))


def _by_code(
    tables: Sequence[tuple[str, TableSource]], old: Reference, origins: Mapping[str, Origin]
) -> dict[str, TableSource]:
    public, table_codes = old.public, {origin.table or code for code, origin in origins.items()}
    by_file = {dataset.gold_file(public.split): code for code, dataset in public.datasets.items()}
    only = next(iter(table_codes)) if len(table_codes) == len(tables) == 1 else ""
    paths = with_codes([(code or by_file.get(path.name, only), path) for code, path in tables])
    for code in paths:
        if code in origins and origins[code].crossed_from:
            languages = " and ".join(origins[code].crossed_from)
            raise LexscoreError(f"{code} is derived from {languages}. Correct those, and it follows.")
    return paths


def _table_file(
    code: str, split: str, source: TableSource, origins: Origins, filters_waived: bool
) -> TableFile:
    """A table is named by its own code, or by that of one of its datasets, as in words_graded=FILE."""
    stored = {
        name[len(code) :]: o.reading
        for name, o in origins[split].items()
        if o.reading and code in (name, o.table)
    }
    if not stored:
        return TableFile(code, split, source)
    first = next(iter(stored.values()))
    every = [origin.reading for by_code in origins.values() for origin in by_code.values() if origin.reading]
    resolve = partial(_resolve_as_stored, stored, filters_waived)
    sheet = first.sheet if is_workbook(bytes_of(source)) else ""
    return TableFile(code, split, source, resolve, sheet, partial(_without_other_tables, first, every))


def _without_other_tables(first: Reading, every: Sequence[Reading], grid: Grid) -> Grid:
    """A column by which tables are filtered in different ways tells them apart, as a language does.

    The other tables' rows must not pass for ratings that a filter withdraws.
    """

    def filters_on(reading: Reading, name: str) -> list[set[str]]:
        return [
            {value for c, value in side if reading.header[c] == name} for side in (reading.keep, reading.drop)
        ]

    moved, telling = _moved_columns(first.header, grid.header), set()
    for column in moved:
        ours, *theirs = (filters_on(reading, first.header[column]) for reading in (first, *every))
        if any(any(filters) and filters != ours for filters in theirs):
            telling.add(column)
    keep, drop = (
        [(moved[c], value) for c, value in side if c in telling] for side in (first.keep, first.drop)
    )
    return filtered(grid, Reading([], keep=keep, drop=drop))


def _resolve_as_stored(
    stored: Mapping[str, Reading],
    filters_waived: bool,
    grid: Grid,
    options: TableOptions,
    layout: Layout | None,
) -> dict[str, Reading]:
    """`stored` has a reading for each dataset of the table. Filters, missing codes and reversed raters add to
    it.
    """
    first = next(iter(stored.values()))
    moved = _moved_columns(first.header, grid.header)
    filled = [c for c in grid.columns if not (grid.is_empty(c) or REMARK.fullmatch(grid.header[c]))]
    has_text = bool(first.context) and set(first.context) <= set(moved)
    is_plain = not has_text and len(filled) == max(len(first.key), 1) + 1  # Each item, and one value.
    if not (is_plain or filters_waived):
        _require_filters(grid, first, moved, options)
    options = _with_stored_options(options, first, moved)
    if first.by_id and not options.id and (first.key or not has_text):
        options = options._replace(id=_ids_of_plain_table(grid, filled, is_plain))
    if not options.rater and (not is_plain or first.ratings[0] in moved):
        found = Problem(grid.name, "the first table had a column of raters, and this has none of that name")
        choices = [Choice("each value is its item's new gold", ["--rater", "none"])]
        raise Question([found], choices, Form(["--rater", "COLUMN"]))
    if options.columns or options.separate or is_plain:
        readings = resolve(grid, options, layout)
    else:
        readings = _moved_readings(stored, moved, grid, options, filled)
    if NONE in options.reverse or first.reverse is None:
        return readings
    return {end: _with_reversed(reading, first.reverse, grid) for end, reading in readings.items()}


def _with_reversed(reading: Reading, stored: Sequence[str], grid: Grid) -> Reading:
    """Those raters too, as this table spells their names."""
    names = set(map(grid.title, reading.ratings) if reading.rater is None else grid.cells[reading.rater])
    respelled = set(map(unpadded, set(stored) - names))
    alike = sorted(name for name in names if unpadded(name) in respelled)
    return reading._replace(reverse=_once([*stored, *alike, *(reading.reverse or ())]))


def _ids_of_plain_table(grid: Grid, filled: Sequence[int], is_plain: bool) -> list[str]:
    if not is_plain:
        raise columns_question(grid, "the IDs of the first table are not here", ["--id", "COLUMN"])
    return [str(column + 1) for column in filled[:-1]]


def _require_filters(grid: Grid, first: Reading, moved: Mapping[int, int], options: TableOptions) -> None:
    lost = [
        f"{first.header[c] or c + 1}={value}" for c, value in (*first.keep, *first.drop) if c not in moved
    ]
    stated = {row_filter(grid, text)[0] for text in (*options.keep, *options.drop)}
    if lost and stated <= set(moved.values()):  # A filter on a new column stands for the lost one.
        found = Problem(
            grid.name, f"the first table was filtered by {some(lost)}, and this has no such column"
        )
        raise Question(
            [found],
            [Choice("all of these rows count", ["--drop", NONE])],
            Form(["--drop", "COLUMN=VALUE"]),
        )


def _moved_readings(
    stored: Mapping[str, Reading],
    moved: Mapping[int, int],
    grid: Grid,
    options: TableOptions,
    filled: Sequence[int],
) -> dict[str, Reading]:
    """Those whose columns are here, in their new places."""
    stated, first, readings = from_options(grid, options), next(iter(stored.values())), {}
    for end, reading in stored.items():
        words = [] if first.by_id else reading.key
        if {*words, reading.gold} <= {*moved, None} and set(reading.ratings) & set(moved):
            anew = stated._replace(
                key=stated.key or [moved[column] for column in words],
                ratings=[moved[column] for column in reading.ratings if column in moved],
                gold=None if reading.gold is None else moved[reading.gold],
                stated_mean=None if reading.stated_mean is None else moved.get(reading.stated_mean),
                skip_untranslated=reading.skip_untranslated,
                layout=reading.layout,
            )
            readings[end] = completed(grid, anew, options.reverse)
    # A new column may be a further rater, or the context under another name.
    added = set(filled) - {*moved.values(), *stated.used}
    lacks_text = len(stated.context) < len(first.context)
    if not readings or any(lacks_text or len(grid.numbers(column)) for column in added):
        names = some([name or "(no name)" for name in first.header], 20)
        raise columns_question(
            grid, f"its columns differ from those of the first table: {names}", gold_form(first)
        )
    return readings


def _moved_columns(first: Sequence[str], second: Sequence[str]) -> dict[int, int]:
    """Where each column of the first header stands in the second, whatever the case of its name."""
    before, now = ([name.casefold() for name in names] for names in (first, second))
    return {
        column: column if before == now else now.index(name)
        for column, name in enumerate(before)
        if before == now or (name and before.count(name) == now.count(name) == 1)
    }


def _with_stored_options(options: TableOptions, first: Reading, moved: Mapping[int, int]) -> TableOptions:
    def filters(stored: Sequence[RowFilter]) -> list[str]:
        return [f"{moved[column] + 1}={value}" for column, value in stored if column in moved]

    def positions(*columns: int | None) -> list[str]:
        return [str(moved[column] + 1) for column in columns if column is not None and column in moved]

    has_ids = first.by_id and len(positions(*first.key)) == len(first.key)
    return options._replace(
        missing=options.missing if NONE in options.missing else _once([*first.missing, *options.missing]),
        scale=options.scale or list(map(str, first.scale)),
        swapped=options.swapped or ([first.swapped] if first.swapped else []),
        keep=[*filters(first.keep), *options.keep],
        drop=[*filters(first.drop), *options.drop],
        rater=options.rater or positions(first.rater) or (["none"] if first.rater is None else []),
        id=options.id or (positions(*first.key) if has_ids else []),
        context=positions(*first.context),
    )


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


def _bare_values(source: TableSource, code: str, old: Reference, scale: Sequence[float]) -> Ratings | None:
    """Such a file must have a value on every line, so those for unscored lines say nothing."""
    public, gold, name, data = old.public, old.gold[code], source.name, bytes_of(source)
    if is_workbook(data) or is_json(decode(name, data)):
        return None
    sheet = read_sheet(
        name,
        data,
        PANDAS_NAMES,
        True,
        "".join(SEPARATORS.values()),
        MAX_LINE_LENGTH,
        public.task.unit == "item",
    )
    if sheet.width != 1:
        return None
    given = read_values(sheet, LineFormat("pair", public.datasets[code].metric.kind.gold))
    if given.problems:
        raise LexscoreError(*given.problems)
    lines = len(public.lists.get(code, ()))
    if len(given.values) != lines:
        refuse(name, f"expected a value for each of the {lines:,} lines of the public list")
    values = given.values[gold.places]
    if not spearman(gold.values, values) >= _LEAST_LIKENESS:
        message = "these values are so unlike the gold that they may not be in the order of the public list"
        refuse(name, message, "Give each beside its words.")
    if scale and (values != values.clip(*scale)).any():
        place = gold.places[np.argmax(values != values.clip(*scale))]
        refuse(
            code,
            f"outside the scale of {scale[0]:g} to {scale[1]:g}",
            "",
            place + 1,
            f"{given.values[place]:g}",
        )
    unused = []
    if lines > len(values):
        unused.append(f"{code}: the values for {plural(lines - len(values), 'unscored line')} were not used.")
    return Ratings(
        old.scored(code),
        Gold(values, gold.places),
        reading=Reading([], scale=scale),
        notes=unused,
    )


def _matched(code: str, ratings: Ratings, old: Reference, origin: Origin) -> Ratings:
    listed, notes = old.public.lists[code], list(ratings.notes)
    known = set(listed)
    if ratings.reading.swapped == "same":  # The table's first row for a pair may now be the other way round.
        ratings = ratings._replace(
            items=replace(
                ratings.items, ids=[item if item in known else item[::-1] for item in ratings.items]
            )
        )
    # `new` left out those that are tested. In a table that lacks an item, they may be misspellings.
    if old.public.split != "test" and set(old.scored(code)) <= set(ratings.items):
        is_listed = np.array([item in known for item in ratings.items])
        ratings = ratings.take(is_listed)
        if not is_listed.all():
            notes.append(
                f"{code}: not used, since the public list lacks them: "
                f"{plural(int((~is_listed).sum()), 'item')}."
            )
    given = Values(code, [0] * len(ratings.items), ratings.items.ids, ratings.gold.values, [], [])
    rows, problems = match_rows(given, old.public.line_format(code), whole=False)
    if problems:
        raise LexscoreError(
            *abridged(problems), "No item can be added or respelled, since runs answer the list as it is."
        )
    places = np.flatnonzero(rows >= 0)
    is_filler = ~np.isin(places, [*old.gold[code].places, *origin.withdrawn])
    if is_filler.any():
        notes.append(f"{code}: {plural(int(is_filler.sum()), 'filler')} in the table stay unscored.")
    ratings = ratings.take(rows[places[~is_filler]])
    if ratings.reading.by_id:
        _require_same_text(code, ratings.items, listed.take(places[~is_filler]))
    return ratings._replace(gold=replace(ratings.gold, places=places[~is_filler]), notes=notes)


def _require_same_text(code: str, given: Items, listed: Items) -> None:
    stored = {name.casefold(): cells for name, cells in listed.fields.items()}
    changed = {
        quote(*item)
        for name, cells in given.fields.items()
        for item, text, earlier in zip(given, cells, stored.get(name.casefold(), cells))
        if text != earlier and normalised(text).split() != normalised(earlier).split()
    }
    if changed:
        remedy = (
            "Runs answer the text as it was published. Give the IDs their old text, or leave the text out."
        )
        refuse(code, f"{len(changed):,} of these IDs now have other text: {some(sorted(changed))}", remedy)
