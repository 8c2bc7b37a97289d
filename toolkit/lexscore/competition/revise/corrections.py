"""From corrected tables to new gold for the same public lists."""

from __future__ import annotations

from pathlib import Path
from typing import Collection, Sequence

import numpy as np

from lexscore.plumbing.questions import Choice, Question
from lexscore.tables.datasets import NamedPath, TableFile, read_tables, with_codes
from lexscore.tables.options import OptionsAsTyped
from lexscore.tables.ratings import Ratings
from lexscore.tables.spelling import identity
from lexscore_scorer.metrics import spearman
from lexscore_scorer.problems import LexscoreError, abridged, refuse, some
from lexscore_scorer.reading.archive import read_file
from lexscore_scorer.reading.gold import Gold, Reference
from lexscore_scorer.reading.sheet import read_sheet
from lexscore_scorer.reading.task import MIN_LINES
from lexscore_scorer.reading.values import PANDAS_NAMES, LineFormat, Values, match_rows, read_values
from lexscore_scorer.tasks import Item

_LEAST_LIKENESS = 0.5  # Corrected values that agree less with the old ones are probably in another order.


def read_corrections(
    tables: Sequence[NamedPath], old: Reference, options: OptionsAsTyped, left_out: Collection[Item]
) -> dict[str, Ratings]:
    """Tables of ratings, or gold files of one value a line."""
    codes, public = list(old.gold), old.public
    if len(codes) == len(tables) == 1:
        tables = [(tables[0][0] or codes[0], tables[0][1])]
    by_file = {public.datasets[code].gold_file(public.split): code for code in codes}
    paths = with_codes([(code or by_file.get(path.name, ""), path) for code, path in tables])
    bare = {code: _bare_values(path, code, old) for code, path in paths.items() if code in codes}
    read = {code: ratings for code, ratings in bare.items() if ratings}
    files = [TableFile(c, "test", path) for c, path in paths.items() if c not in read]
    for (code, *_), parts in zip(files, read_tables(files, options)):
        # A table of several datasets may be named by one of them, as in words_graded=FILE.
        own = [name for name in parts if code in codes and code.endswith(name[len(code) :])]
        read.update({code: parts[own[0]]} if own else parts)
    unknown = [code for code in read if code not in codes or code not in public.lists]
    if unknown:
        raise LexscoreError(
            f"{some(unknown)}: expected a dataset with a list, as in {codes[0]}=FILE. "
            f"There are {some(codes, 20)}."
        )
    return {code: _without(ratings, left_out, set(public.lists[code])) for code, ratings in read.items()}


def _bare_values(path: Path, code: str, old: Reference) -> Ratings | None:
    public, (values, places) = old.public, old.gold[code]
    sheet = read_sheet(path.name, read_file(path), PANDAS_NAMES, separators="\t;,:| ", max_columns=10_000)
    if sheet.width != 1:
        return None
    given = read_values(sheet, LineFormat(public.task.unit, public.datasets[code].metric.kind.gold))
    items = list(public.lists.get(code, ()))
    if given.problems:
        raise LexscoreError(*given.problems)
    if len(given.values) != len(items):
        refuse(path.name, f"expected a value for each of the {len(items):,} lines of the public list")
    if not spearman(values, given.values[places]) >= _LEAST_LIKENESS:
        message = "these values are so unlike the gold that they may not be in the order of the public list"
        refuse(path.name, message, "Give each beside its words.")
    return Ratings(items, given.values[:, None], given.values)


def _without(ratings: Ratings, left_out: Collection[Item], listed: Collection[Item]) -> Ratings:
    return ratings.only(
        np.array([item in listed or identity(item) not in left_out for item in ratings.items])
    )


def corrected(code: str, ratings: Ratings, old: Reference, absent: str | None) -> Gold:
    public, (values, places) = old.public, old.gold[code]
    kind = public.datasets[code].metric.kind.gold
    given = Values(code, [0] * len(ratings.items), ratings.items, ratings.gold, [], [])
    rows, problems = match_rows(given, LineFormat(public.task.unit, kind, public.lists[code]), whole=False)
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
