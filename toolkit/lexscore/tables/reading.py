"""How a table is read: what the user states, and the `Reading` that a competition stores.

`resolve` makes the second from the first, and `ratings` only follows it.
"""

from __future__ import annotations

import random
import re
from itertools import zip_longest
from typing import Any, Collection, Mapping, NamedTuple, Sequence, Tuple

import numpy as np

from lexscore.kit.options import Ends, Word, Words, listed
from lexscore.tables.grid import Grid
from lexscore_scorer.items import Array
from lexscore_scorer.problems import LexscoreError, refuse, some
from lexscore_scorer.reading.numbers import NUMPY_TYPE, numbers
from lexscore_scorer.tasks import SPLITS

FILTERS = ("keep", "drop")
SPLITS_OF_TABLES = (*SPLITS, "train")
BY_ROW, NO_GROUPS = "row", "none"
# For each field of TableOptions, the words after each time that its option was given.
OptionsAsTyped = Mapping[str, Sequence[Sequence[str]]]


class TableOptions(NamedTuple):
    """The options that hold for one table. Each is a list of words, and empty if it was not given.

    Args:
        columns: The words, then the gold or the raters to average, by name or by position from 1, as in
            1 2 4-13. Like each option below it holds for every table, or for one if it starts with that
            table's code, as in en=1 2 3. In Python, each is a value, a list, or a mapping of codes to those.
        separate: The words, then columns that are each the gold of a dataset.
        rater: The column that says who rated, in a table with a row for each rating.
        missing: Codes for no rating.
        scale: The lowest and the highest rating or label.
        reverse: Raters who used the scale in reverse, or none.
        swapped: same or different: whether, with a row for each rating, a pair in the other order is the same
            item.
        sheet: The sheet of a workbook.
        separator: tab, semicolon, comma, colon, bar or space, where the file leaves a doubt.
        quotes: csv, none or backslash: how cells are quoted, where the file leaves a doubt.
        keep: Read only rows with this value, as COLUMN=VALUE. Repeatable.
        drop: Leave out rows with this value, as COLUMN=VALUE. Repeatable.
        group_by: A column that tells which items go together, such as translations; or row, or none.
        id: For items in context: the one or two columns that answers are keyed by. By default, new IDs.
        context: The columns of text that participants get for each item.
    """

    columns: Words = ()
    separate: Words = ()
    rater: Word = ()
    missing: Words = ()
    scale: Ends = ()
    reverse: Words = ()
    swapped: Word = ()
    sheet: Word = ()
    separator: Word = ()
    quotes: Word = ()
    keep: Word = ()
    drop: Word = ()
    group_by: Word = ()
    id: Words = ()
    context: Words = ()


def options_from(keywords: Mapping[str, Any]) -> OptionsAsTyped:
    """From Python, where an option is a value, a list, or a mapping of codes to those."""
    typed: dict[str, list[list[str]]] = {}
    for name, given in keywords.items():
        # A list of lists is what the command line gives.
        if isinstance(given, list) and given and all(isinstance(words, list) for words in given):
            typed[name] = [list(map(str, words)) for words in given]
            continue
        for code, value in given.items() if isinstance(given, Mapping) else [("", given)]:
            prefix = f"{code}=" if code else ""
            words = [str(word) for word in listed(value)]
            groups = [[word] for word in words] if name in (*FILTERS, "metric") else [words]
            if words:
                typed.setdefault(name, []).extend([prefix + first, *rest] for first, *rest in groups)
    return typed


def options_of(code: str, split: str, codes: Sequence[str], typed: OptionsAsTyped) -> TableOptions:
    """An option holds for all tables, for each in turn if it is repeated, or for those that it names.

    It names them by `en=`, `trial=` or `en.trial=`, and the narrowest wins. Filters add up.
    """
    splits = [name for name in SPLITS_OF_TABLES if name not in codes]
    targets = {*codes, *splits, *(f"{c}.{s}" for c in codes for s in SPLITS_OF_TABLES)}
    widest_first = ["", *([split] if split in splits else []), code, f"{code}.{split}"]
    fields = {}
    for name, groups in typed.items():
        by_target = _by_target(name, groups, targets)
        if name not in FILTERS:
            by_target[""] = _in_turn(name, by_target.get("", []), code, codes)
        chosen = [words for target in widest_first for words in by_target.get(target, [])]
        if chosen:
            fields[name] = [words[0] for words in chosen] if name in FILTERS else chosen[-1]
    return TableOptions(**fields)


def for_target(
    option: str, groups: Sequence[Sequence[str]], target: str, targets: Sequence[str]
) -> list[str]:
    """The words of an option that holds for all targets, for each in turn, or for the one that it names."""
    by_target = _by_target(option, groups, targets)
    chosen = by_target.get(target) or _in_turn(option, by_target.get("", []), target, targets)
    return chosen[-1] if chosen else []


def _by_target(
    name: str, groups: Sequence[Sequence[str]], targets: Collection[str]
) -> dict[str, list[list[str]]]:
    by_target: dict[str, list[list[str]]] = {}
    for first, *rest in groups:
        target, equals, value = first.partition("=")
        if not (equals and target in targets and ("=" in value or name not in FILTERS)):
            target, value = "", first
        by_target.setdefault(target, []).append([value, *rest])
    return by_target


def _in_turn(name: str, groups: list[list[str]], code: str, codes: Sequence[str]) -> list[list[str]]:
    if len(groups) <= 1:
        return groups
    if len(groups) != len(codes):
        option = f"--{name.replace('_', '-')}"
        raise LexscoreError(
            f"Give {option} once, once for each of {some(codes)}, or after a name, "
            f"as in {option} {codes[0]}=..."
        )
    return [groups[codes.index(code)]]


MAX_RATINGS = 20_000_000  # Items times raters.
RowFilter = Tuple[int, str]  # A column, and a value in it.


class Reading(NamedTuple):
    """For one dataset. Columns count from 0."""

    header: Sequence[str]  # The one that these columns refer to.
    key: Sequence[int] = ()  # The one or two words of an item, or its IDs.
    by_id: bool = False  # Without a key, IDs are made from the context.
    ratings: Sequence[int] = ()  # Their mean is the gold,
    gold: int | None = None  # unless a published score stands in for it.
    stated_mean: int | None = None  # Only compared with the gold.
    rater: int | None = None  # In a table with a row for each rating.
    group: int | None = None
    context: Sequence[int] = ()
    sheet: str = ""
    keep: Sequence[RowFilter] = ()
    drop: Sequence[RowFilter] = ()
    missing: Sequence[str] = ()
    scale: Sequence[float] = ()  # The lowest and the highest rating, if they were stated.
    reverse: Sequence[str] | None = None  # Raters by name. None if nothing was stated.
    swapped: str = ""  # "same" or "different", if it was stated.
    skip_untranslated: bool = False  # Whether a row without its words is left out, and not a fault.
    layout: str = ""  # The name of the known layout, if it is one.
    in_lists: bool = False  # Whether the one column of ratings has a list of them in each cell.
    separator: str = ""
    quotes: str = ""
    withdraw: Sequence[RowFilter] | None = None  # In a correction: those of `drop` that were stated for it.

    @property
    def used(self) -> list[int]:
        """Every column that is read."""
        filters = (column for column, _ in (*self.keep, *self.drop))
        roles = (*self.key, *self.context, *self.ratings, self.gold, self.rater, self.group, *filters)
        return sorted({column for column in roles if column is not None})


def filtered(grid: Grid, reading: Reading) -> Grid:
    """A row stays if it has a kept value in each column of `keep`, and no value of `drop`."""
    rows = np.ones(len(grid.lines), bool)
    for column in {column for column, _ in reading.keep}:
        rows &= np.any([matching(grid, entry) for entry in reading.keep if entry[0] == column], axis=0)
    for entry in reading.drop:
        rows &= ~matching(grid, entry)
    return grid.only(rows)


def matching(grid: Grid, entry: RowFilter) -> Array:
    column, value = entry
    spellings = {cell for cell in set(grid.cells[column]) if as_name(cell) == as_name(value)}
    return np.fromiter(map(spellings.__contains__, grid.cells[column]), bool, len(grid.lines))


def as_name(cell: str) -> str:
    """Without its case, and without the .0 that pandas gives whole numbers. It never becomes a float."""
    return cell[:-2] if cell.endswith((".0", ",0")) and cell[:-2].lstrip("-").isdigit() else cell.casefold()


def unpadded(cell: str) -> str:
    """For names in two files: a spreadsheet takes the zeros off 001."""
    return re.sub(r"(?<![\d.,])0+(?=\d)", "", as_name(cell))


def rating_values(grid: Grid, columns: Sequence[int], reading: Reading) -> Array:
    """Rows by columns, with NaN for the codes that mean no rating."""
    values = grid.values[list(columns)].T
    return np.where(np.isin(values, numbers(reading.missing)), np.nan, values)


def with_ratings_as_numbers(grid: Grid, reading: Reading) -> tuple[Grid, Sequence[int]]:
    """The grid, and its columns of single ratings. Lists are spread over new columns."""
    if not reading.in_lists:
        return grid.with_labels_as_digits(reading.ratings), reading.ratings
    lists = list(map(_listed_ratings, grid.cells[reading.ratings[0]]))
    width = max(map(len, lists), default=0) or 1
    if width * len(lists) > MAX_RATINGS:
        refuse(grid.name, f"over the limit of {MAX_RATINGS:,} items times raters")
    # A place in a list is no rater. If sorted lists kept their order, the first "rater" would be the
    # strictest.
    chance = random.Random(0)
    for ratings in lists:
        chance.shuffle(ratings)
    spread = list(zip_longest(*lists, fillvalue="")) or [("",) * len(lists)]
    added = range(len(grid.header), len(grid.header) + width)
    return grid.with_columns([grid.header[reading.ratings[0]]] * width, spread), added


def _listed_ratings(cell: str) -> list[str]:
    # Its commas may be decimal marks, or numpy has left out its middle. It is then reported as no rating.
    if (re.search(r"\d,\d", cell) and re.search(r";|,\s|\d\s+\d", cell)) or re.search(
        r"\d\W+\.{3}\W+\d", cell
    ):
        return [cell]
    return re.findall(r"""[^][(),;\s'"]+""", re.sub(NUMPY_TYPE, "", cell))
