"""Reading corrected tables as `new` read the first ones, and finding their items in the public lists."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Any, Iterable, Mapping, Sequence

import numpy as np

from lexscore.competition.stored import Origin
from lexscore.plumbing.questions import Choice, Form, Question
from lexscore.tables.columns import (
    REMARK,
    WHO_RATED,
    columns_named,
    columns_question,
    gold_form,
    is_named_as_gold,
    rater_series,
)
from lexscore.tables.datasets import TableFile, TableSource, read_tables, table_sources, with_codes
from lexscore.tables.grid import Grid, bytes_of
from lexscore.tables.ratings import Ratings
from lexscore.tables.reading import (
    OptionsAsTyped,
    Reading,
    RowFilter,
    TableOptions,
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
_ALL_GOLD = Choice("each value is its item's new gold", ["--rater", NONE])


def read_corrections(
    tables: Any, old: Reference, origins: Mapping[str, Origin], typed: OptionsAsTyped
) -> dict[str, Ratings]:
    """Each file is a table of ratings, or has one value for each line of the list.

    In the result, the places of the gold are lines of the public list.
    """
    paths, split, corrections = _by_code(table_sources(tables), old, origins), old.public.split, {}
    stated = {code: options_of(code, split, list(paths), typed) for code in paths}
    for code in (code for code in paths if code in old.gold):
        bare = _bare_values(
            paths[code], code, old, read_scale(code, stated[code].scale) or origins[code].scale
        )
        if bare:
            corrections[code] = bare
    # `--drop none` says that a table needs none of the first one's filters.
    drops = [words[0] for words in typed.get("drop", ())]
    waivers = {code: {NONE, f"{code}={NONE}"}.intersection(drops) for code in paths}
    filters = [[text] for text in drops if not any(text in given for given in waivers.values())]
    files = [
        _table_file(code, split, paths[code], origins, bool(waivers[code]))
        for code in paths
        if code not in corrections
    ]
    for file, datasets in zip(files, read_tables(files, {**typed, "drop": filters})):
        for code, ratings in _wanted(file.code, datasets, old).items():
            table = _matched(code, ratings, old, origins[code])
            corrections[code] = _as_rater_or_gold(code, table, origins[code], stated[file.code])
    return corrections


def _as_rater_or_gold(code: str, table: Ratings, origin: Origin, stated: TableOptions) -> Ratings:
    """A lone column of values is one rater's, or the gold. Its name must tell which."""
    first = origin.reading
    if table.gold.ratings is not None or not first:
        return table
    title = table.reading.header[table.reading.ratings[0]]
    if rater_named(title, origin.raters) is not None:
        return table._replace(gold=replace(table.gold, ratings=table.gold.values[:, None]))
    column = _moved_columns([title], first.header).get(0)
    if column is None:
        is_like_a_rater = any(
            len(origin.raters) in series for series in rater_series([*origin.raters, title])
        )
        is_gold = not title or (is_named_as_gold(title) and not is_like_a_rater)
    else:
        is_gold = column in (first.gold, first.stated_mean) or [column] == first.ratings
    if is_gold or NONE in stated.rater or (stated.columns and not origin.raters):
        return table
    found = (
        f"{code}: the column {quote(title)} is neither the gold nor a rater of the first table. "
        "For a new rater, give a row for each rating, with a column named rater."
    )
    raise Question([found], [_ALL_GOLD])


def next_reading(stored: Reading | None, old: Gold, table: Ratings, is_whole: bool) -> Reading | None:
    """The next table will be like a whole one. Whatever did not count in either must not count in that."""
    used = table.reading._replace(withdraw=None)
    if not is_whole:  # An item that was only withdrawn by its name is scored again when a table rates it.
        by_name = [(column, value) for column, value in table.reading.withdraw or () if column in used.key]
        used = used._replace(drop=[entry for entry in used.drop if entry not in by_name])
    replaces_stored = is_whole and len(table.raters) > 1
    if not stored:
        return used if replaces_stored else None
    if replaces_stored:
        # A filter whose column this table lacked is kept too, unless one on a new column took its place.
        known = _moved_columns(used.header, stored.header)
        is_replaced = any(column not in known for column, _ in (*used.keep, *used.drop))
        return _with_filters(used, stored, adds_columns=not is_replaced)
    reading = _with_filters(stored, used._replace(keep=()), adds_columns=True)
    reading = reading._replace(scale=stored.scale or used.scale)
    if _has_every_rating(table.gold, old):  # Only then does `none` last.
        return reading._replace(missing=used.missing, reverse=used.reverse)
    reverse = _once([*(stored.reverse or ()), *used.reverse]) if used.reverse else stored.reverse
    return reading._replace(missing=_once([*stored.missing, *used.missing]), reverse=reverse)


def _has_every_rating(new: Gold, old: Gold) -> bool:
    if new.ratings is None or old.ratings is None:
        return False
    has_as_many = np.isfinite(new.ratings).sum() >= np.isfinite(old.ratings).sum()
    return bool(has_as_many and np.isin(old.places, new.places).all())


def _with_filters(base: Reading, other: Reading, adds_columns: bool) -> Reading:
    """Those of the other reading too. `adds_columns`: also those on columns that `base` lacks."""
    known = _moved_columns(base.header, other.header).values()
    lacking = [other.header[column] for column, _ in (*other.keep, *other.drop) if column not in known]
    header = [*base.header, *_once(filter(None, lacking))] if adds_columns else list(base.header)
    moved = _moved_columns(other.header, header)
    keep, drop = (
        _once([*map(tuple, ours), *((moved[column], value) for column, value in theirs if column in moved)])
        for ours, theirs in ((base.keep, other.keep), (base.drop, other.drop))
    )
    return base._replace(header=header, keep=keep, drop=drop)


def rater_named(name: str, raters: Sequence[str]) -> int | None:
    if name in raters:
        return raters.index(name)
    alike = [column for column, rater in enumerate(raters) if unpadded(rater) == unpadded(name)]
    if len(alike) > 1:
        refuse("", f"The rater {quote(name)} may be any of {some([quote(raters[n]) for n in alike])}")
    return alike[0] if alike else None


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
    code: str, split: str, source: TableSource, origins: Mapping[str, Origin], filters_waived: bool
) -> TableFile:
    """A table is named by its own code, or by that of one of its datasets, as in words_graded=FILE."""
    stored = {
        name[len(code) :]: o.reading for name, o in origins.items() if o.reading and code in (name, o.table)
    }
    if not stored:
        return TableFile(code, split, source)
    sheet = next(iter(stored.values())).sheet if is_workbook(bytes_of(source)) else ""
    return TableFile(code, split, source, partial(_resolve_as_stored, stored, filters_waived), sheet)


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
    filled = _filled_columns(grid)
    has_text = bool(first.context) and set(first.context) <= set(moved)
    is_plain = not has_text and len(filled) == max(len(first.key), 1) + 1  # Each item, and one value.
    if not (is_plain or filters_waived):
        _require_filters(grid, first, moved, options)
    withdraw = [row_filter(grid, text) for text in options.drop]
    options = _with_stored_options(options, first, moved, grid)
    if is_plain:
        options = _with_plain_columns(options, first, moved, filled)
    elif first.by_id and not options.id and (first.key or not has_text):
        raise columns_question(grid, "the IDs of the first table are not here", ["--id", "COLUMN"])
    if not is_plain or first.ratings[0] in moved:
        _require_raters(grid, options)
    if options.columns or options.separate or is_plain:
        readings = resolve(grid, options, layout)
    else:
        readings = _moved_readings(stored, moved, grid, options, filled)
    # Without a header, a third column of gold is not the first table's "column 3".
    reverse = None if NONE in options.reverse or (is_plain and not moved) else first.reverse
    return {
        end: _with_reversed(reading._replace(withdraw=withdraw), reverse, grid)
        for end, reading in readings.items()
    }


def _filled_columns(grid: Grid) -> list[int]:
    return [c for c in grid.columns if not (grid.is_empty(c) or REMARK.fullmatch(grid.header[c]))]


def _with_reversed(reading: Reading, stored: Sequence[str] | None, grid: Grid) -> Reading:
    """Those raters too, as this table spells their names."""
    if stored is None:
        return reading
    names = set(map(grid.title, reading.ratings) if reading.rater is None else grid.cells[reading.rater])
    respelled = set(map(unpadded, set(stored) - names))
    alike = sorted(name for name in names if unpadded(name) in respelled)
    return reading._replace(reverse=_once([*stored, *alike, *(reading.reverse or ())]))


def _with_plain_columns(
    options: TableOptions, first: Reading, moved: Mapping[int, int], filled: Sequence[int]
) -> TableOptions:
    """Each item stands before its value, unless the header has the first table's names for it."""
    if first.by_id:
        return options._replace(id=options.id or [str(column + 1) for column in filled[:-1]])
    if options.columns or options.separate or not set(first.key) <= set(moved):
        return options
    words = [moved[column] for column in first.key]
    return options._replace(columns=[str(column + 1) for column in _once([*words, *filled])])


def _require_raters(grid: Grid, options: TableOptions) -> None:
    if not options.rater:
        found = Problem(grid.name, "the first table had a column of raters, and this has none of that name")
        raise Question([found], [_ALL_GOLD], Form(["--rater", "COLUMN"]))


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


def _with_stored_options(
    options: TableOptions, first: Reading, moved: Mapping[int, int], grid: Grid
) -> TableOptions:
    def filters(stored: Sequence[RowFilter]) -> list[str]:
        return [f"{moved[column] + 1}={value}" for column, value in stored if column in moved]

    def positions(*columns: int | None) -> list[str]:
        return [str(moved[column] + 1) for column in columns if column is not None and column in moved]

    has_ids = first.by_id and len(positions(*first.key)) == len(first.key)
    raters = [
        str(column + 1) for column in columns_named(grid.header, WHO_RATED) if column not in moved.values()
    ]
    return options._replace(
        missing=options.missing if NONE in options.missing else _once([*first.missing, *options.missing]),
        scale=options.scale or list(map(str, first.scale)),
        swapped=options.swapped or ([first.swapped] if first.swapped else []),
        keep=[*filters(first.keep), *options.keep],
        drop=[*filters(first.drop), *options.drop],
        rater=options.rater or positions(first.rater) or (raters or [NONE] if first.rater is None else []),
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
    left_out = {item for item, _, is_meant in ratings.dropped if not is_meant}.difference(ratings.items)
    still_out = [quote(*listed[line]) for line in origin.withdrawn if listed[line] in left_out]
    if still_out:
        notes.append(f"{code}: still withdrawn, since a filter leaves out their rows: {some(still_out)}.")
    ratings = ratings.take(rows[places[~is_filler]])
    shared = ratings.items.take(np.bincount(ratings.gold.places)[ratings.gold.places] > 1)
    if shared:
        refuse(
            code, f"{quote(*shared[0])} is rated more than once in the list", "Give it a row for each time."
        )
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
