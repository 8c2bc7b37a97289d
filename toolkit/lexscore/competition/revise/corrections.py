"""Reading corrected tables, and finding their datasets, items and raters among the stored ones."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Any, Mapping, Sequence

import numpy as np

from lexscore.competition.revise.readings import ALL_GOLD, NONE, moved_columns, resolve_as_stored
from lexscore.competition.stored import Origin
from lexscore.plumbing.questions import Question
from lexscore.tables.columns import (
    is_named_as_gold,
    rater_series,
)
from lexscore.tables.datasets import TableFile, TableSource, read_tables, table_sources, with_codes
from lexscore.tables.grid import bytes_of
from lexscore.tables.ratings import Ratings
from lexscore.tables.reading import (
    OptionsAsTyped,
    Reading,
    TableOptions,
    options_of,
    unpadded,
)
from lexscore.tables.resolve import read_scale
from lexscore.tables.workbook import is_workbook
from lexscore_scorer.items import Gold, Items
from lexscore_scorer.metrics import spearman
from lexscore_scorer.problems import LexscoreError, abridged, plural, quote, refuse, some
from lexscore_scorer.reading.cells import SEPARATORS
from lexscore_scorer.reading.gold import Reference
from lexscore_scorer.reading.json_table import is_json
from lexscore_scorer.reading.sheet import MAX_LINE_LENGTH, decode, normalised, read_sheet
from lexscore_scorer.reading.values import PANDAS_NAMES, LineFormat, Values, match_rows, read_values

_LEAST_LIKENESS = 0.5  # Corrected values that agree less with the old ones are probably in another order.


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
    column = moved_columns([title], first.header).get(0)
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
    raise Question([found], [ALL_GOLD])


def rater_named(name: str, raters: Sequence[str]) -> int | None:
    if name in raters:
        return raters.index(name)
    alike = [column for column, rater in enumerate(raters) if unpadded(rater) == unpadded(name)]
    if len(alike) > 1:
        refuse("", f"The rater {quote(name)} may be any of {some([quote(raters[n]) for n in alike])}")
    return alike[0] if alike else None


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
    return TableFile(code, split, source, partial(resolve_as_stored, stored, filters_waived), sheet)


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
