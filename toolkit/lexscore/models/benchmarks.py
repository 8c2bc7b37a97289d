"""What models are compared on: tables of rated pairs, their subsets, and whole tasks."""

from __future__ import annotations

from typing import Mapping, NamedTuple, Sequence

import numpy as np

from lexscore.plumbing.streams import natural
from lexscore.tables.datasets import TableFile, TableSource, read_tables, with_codes
from lexscore.tables.grid import Grid
from lexscore.tables.options import OptionsAsTyped, TableOptions
from lexscore.tables.ratings import Ratings
from lexscore.tables.reading import Reading
from lexscore.tables.resolve import Layout, resolve
from lexscore.tables.task import SubtaskPlan, TaskPlan, design, languages_in, list_order, unit_of
from lexscore_scorer.items import Array
from lexscore_scorer.problems import LexscoreError, quote
from lexscore_scorer.reading.gold import Reference

MOST_SUBSETS = 30  # Of one table. A column with more values is no part of speech, relation or band.


class Suite(NamedTuple):
    """Benchmarks that are resampled together: all the tables, or one task."""

    name: str  # Empty for the tables.
    reference: Reference
    subsets: Mapping[str, Mapping[str, Array]] = {}  # By dataset and value of --by: a mask of its gold.
    notes: Sequence[str] = ()

    def title(self, key: str) -> str:
        """Of a dataset, or of a global score such as "subtask1_global"."""
        if self.name and len(self.reference.public.task.datasets) == 1:
            return self.name
        return f"{self.name} {key.replace('_global', ' global')}" if self.name else key


def table_suite(
    tables: Sequence[tuple[str, TableSource]], typed: OptionsAsTyped, scoring: SubtaskPlan, by: str | None
) -> Suite:
    files = [TableFile(code, "test", source, _resolve_by) for code, source in with_codes(tables).items()]
    read = read_tables(files, {**typed, "group_by": [[by]]} if by else typed)
    rated = {code: ratings for table in read for code, ratings in table.items()}
    if unit_of(rated.values()) != "pair":
        raise LexscoreError("Models are compared on tables of pairs, but these hold single words.")
    if by and not any(ratings.groups for ratings in rated.values()):
        raise LexscoreError(f"No table has a column {quote(by)}.")
    # The column of --by tells which pairs to report apart, and not which to resample together.
    plain = {code: ratings.with_groups(None) for code, ratings in rated.items()}
    subtasks = [scoring._replace(codes=list(rated))]
    [reference] = design(
        TaskPlan("comparison", "Comparison", subtasks, {"test": plain}, languages_in(dict(tables)))
    ).values()
    subsets = {code: _subsets(code, ratings) for code, ratings in rated.items() if ratings.groups}
    return Suite("", reference, subsets, [note for ratings in rated.values() for note in ratings.notes])


def _resolve_by(grid: Grid, options: TableOptions, layout: Layout | None) -> dict[str, Reading]:
    """A table that lacks the column of --by is scored whole."""
    by = "".join(options.group_by).casefold()
    has_column = by in map(str.casefold, grid.header) or (by.isdecimal() and 0 < int(by) <= len(grid.header))
    return resolve(grid, options if has_column else options._replace(group_by=()), layout)


def _subsets(code: str, ratings: Ratings) -> dict[str, Array]:
    values = np.array(ratings.groups)[list_order(ratings.items)]
    distinct = sorted(set(ratings.groups), key=natural)
    if len(distinct) > MOST_SUBSETS:
        raise LexscoreError(
            f"{code}: the column of --by has {len(distinct):,} values, over the limit of {MOST_SUBSETS}. "
            "Add a column that puts them into bands."
        )
    return {value: values == value for value in distinct}
