"""From the tables that a user names to their datasets: open, resolve, read, and raise any doubts."""

from __future__ import annotations

import csv
import os
import sys
from pathlib import Path
from typing import (
    Any,
    Callable,
    Collection,
    Dict,
    Mapping,
    NamedTuple,
    Optional,
    Sequence,
    Union,
)

import numpy as np

from lexscore.kit.options import named
from lexscore.plumbing.questions import Choice, Form, Question, together
from lexscore.tables.doubts import raise_doubts
from lexscore.tables.grid import Grid, SavedFrame, read_grid, stated_dialect
from lexscore.tables.ratings import Ratings, read_ratings
from lexscore.tables.reading import (
    FILTERS,
    OptionsAsTyped,
    Reading,
    TableOptions,
    filtered,
    matching,
    options_of,
)
from lexscore.tables.resolve import MAX_CODE, Layout, layout_of, resolve, row_filter, slug, with_companion
from lexscore_scorer.problems import LexscoreError, quote, some
from lexscore_scorer.reading.archive import File, within_limit
from lexscore_scorer.reading.numbers import is_number

TableSource = Union[Path, File]  # A File is in memory.
Resolver = Callable[[Grid, TableOptions, Optional[Layout]], Dict[str, Reading]]


class TableFile(NamedTuple):
    code: str
    split: str
    source: TableSource
    resolve: Resolver = resolve
    sheet: str = ""  # Unless an option names another.


def table_sources(given: Any) -> list[tuple[str, TableSource]]:
    """Paths or DataFrames, as `named` takes them."""
    sources: list[tuple[str, TableSource]] = []
    for number, (name, table) in enumerate(named([given] if hasattr(given, "to_frame") else given), 1):
        table = table.to_frame() if hasattr(table, "to_frame") else table  # A Series of gold, by word.
        if hasattr(table, "to_csv") and hasattr(table, "columns"):
            sources.append((name, in_memory(table, name or f"table{number}")))
        elif isinstance(table, (str, os.PathLike)):
            sources.append((name, Path(table).expanduser()))
        else:
            raise LexscoreError(f"A table is a path or a DataFrame, not {type(table).__name__}.")
    return sources


def with_codes(tables: Sequence[tuple[str, TableSource]]) -> dict[str, TableSource]:
    codes = [
        slug(code) or slug(Path(path.name).stem) or f"set{n}" for n, (code, path) in enumerate(tables, 1)
    ]
    if len(set(codes)) < len(codes):
        raise LexscoreError("Two tables would have the same code. Name them, as in en=a.csv de=b.csv.")
    return {code: path for code, (_, path) in zip(codes, tables)}


def in_memory(frame: Any, name: str) -> File:
    """A DataFrame as the file that it would save, with its index unless that only numbers the rows."""
    has_index = frame.index.dtype.kind not in "iu" or frame.index.name is not None
    titles = [*frame.columns, *(frame.index.names if has_index else ())]
    has_names = not all(isinstance(title, (int, np.integer)) for title in titles)
    with np.printoptions(threshold=sys.maxsize):  # A cell may hold an array of ratings.
        text = frame.to_csv(sep="\t", quoting=csv.QUOTE_ALL, index=has_index, header=has_names)
    # A number that is held as text may be the first row of a file that had no header.
    is_header = has_names and not any(isinstance(title, str) and is_number(title) for title in titles)
    return (SavedFrame if is_header else File)(name, name, within_limit(name, text.encode()))


def read_tables(files: Sequence[TableFile], typed: OptionsAsTyped) -> list[dict[str, Ratings]]:
    """Each table's datasets by code. The questions about all tables come together."""
    codes = list(dict.fromkeys(file.code for file in files))
    tables, questions, headers, opened = [], [], set(), 0
    matched: dict[str, bool] = {}
    stated = [options_of(file.code, file.split, codes, typed) for file in files]
    for file, options in zip(files, stated):
        options = options._replace(sheet=options.sheet or [file.sheet])
        try:
            grid, layout = _open(file.source, options)
            opened += 1
            headers.add(tuple(grid.header))
            grid = _with_idle_filters_noted(grid, options, matched)
            readings = file.resolve(grid, options, layout)
            sharers = [theirs for other, theirs in zip(files, stated) if other.source == file.source]
            tables.append(_read(_own_rows(grid, options, sharers), readings, file.code, layout))
        except Question as question:
            questions.append((question, file))
    # A misspelt value would leave the rejected raters in.
    idle = [quote(text) for text, has_matched in matched.items() if not has_matched]
    if idle and opened == len(files):
        raise LexscoreError(f"No row of any table has {some(idle)}. Correct the filter, or leave it out.")
    if questions:
        raise _one_question(questions, files, headers, typed)
    found = [(code, file.split) for file, table in zip(files, tables) for code in table]
    if len(set(found)) < len(found):
        raise LexscoreError(
            "Two datasets would have the same code. Give the tables short ones, as in en=a.csv."
        )
    return [_with_notes_under_its_code(table, file, files) for table, file in zip(tables, files)]


def _with_notes_under_its_code(
    table: dict[str, Ratings], file: TableFile, files: Sequence[TableFile]
) -> dict[str, Ratings]:
    """Notes start with their file's name. If it serves as several tables, they name the table."""
    if sum(other.source == file.source for other in files) == 1:
        return table
    name = f"{file.code}.{file.split}"
    return {
        code: ratings._replace(notes=[f"{name}: {note.partition(': ')[2]}" for note in ratings.notes])
        for code, ratings in table.items()
    }


def _one_question(
    questions: Sequence[tuple[Question, TableFile]],
    files: Sequence[TableFile],
    headers: Collection[tuple[str, ...]],
    typed: OptionsAsTyped,
) -> Question:
    """If all tables have one header and ask for the same new option, one answer serves them all."""
    [form, *others] = {tuple(question.form.options) for question, _ in questions}
    have_one_header = len(headers) == 1 and any(next(iter(headers)))
    if len(questions) == len(files) and have_one_header and form and not (others or typed.get(form[0][2:])):
        return questions[0][0]
    return together([_addressed(question, file, files, typed) for question, file in questions])


def _open(source: TableSource, options: TableOptions) -> tuple[Grid, Layout | None]:
    grid = read_grid(
        source, "".join(options.sheet), stated_dialect("".join(options.separator), "".join(options.quotes))
    )
    layout = layout_of(grid)
    if (
        layout
        and layout.companion
        and isinstance(source, Path)
        and source.with_name(layout.companion).is_file()
    ):
        grid = with_companion(grid, source.with_name(layout.companion))
    return grid, layout


def _read(
    grid: Grid, readings: Mapping[str, Reading], code: str, layout: Layout | None
) -> dict[str, Ratings]:
    notes = []
    if layout and layout.companion and "" not in readings:
        absent = [end for end, columns in layout.datasets.items() if not set(columns) <= set(grid.header)]
        if absent:
            notes.append(f"{grid.name}: {some(absent, 20)} need {layout.companion} beside it.")
    datasets = {}
    for ending, reading in readings.items():
        ratings = read_ratings(grid, reading)
        raise_doubts(filtered(grid, reading), ratings)
        datasets[code[: MAX_CODE - len(ending)] + ending] = ratings._replace(notes=[*ratings.notes, *notes])
    return datasets


def _with_idle_filters_noted(grid: Grid, options: TableOptions, matched: dict[str, bool]) -> Grid:
    """`matched` says of each filter whether it has met a row in any table."""
    notes = list(grid.notes)
    for text in (*options.keep, *options.drop):
        has_rows = bool(matching(grid, row_filter(grid, text)).any())
        matched[text] = matched.get(text, False) or has_rows
        if not has_rows:
            notes.append(f"no row has {quote(text)}")
    return grid._replace(notes=notes)


def _own_rows(grid: Grid, options: TableOptions, sharers: Sequence[TableOptions]) -> Grid:
    """Of a file that holds several tables: the rows that tell this one from the others, numbered anew."""
    keep, drop = (
        [
            row_filter(grid, text)
            for text in getattr(options, name)
            if not all(text in getattr(o, name) for o in sharers)
        ]
        for name in FILTERS
    )
    table = filtered(grid, Reading([], keep=keep, drop=drop))
    return table._replace(places=np.arange(len(table.lines)))


def _addressed(
    question: Question, file: TableFile, files: Sequence[TableFile], typed: OptionsAsTyped
) -> Question:
    """With options that hold for this table alone, and outrank those that were typed."""
    has_splits = len({other.split for other in files}) > 1
    target = f"{file.code}.{file.split}=" if has_splits else f"{file.code}="

    def for_this_table(options: Sequence[object]) -> list[str]:
        words = list(map(str, options))
        for place, word in enumerate(words[:-1]):
            name = word[2:] if word.startswith("--") else ""
            if name and (len(files) > 1 or (typed.get(name) and name not in FILTERS)):
                words[place + 1] = target + words[place + 1]
        return words

    choices = [Choice(meaning, for_this_table(options)) for meaning, options in question.choices]
    return Question(
        question.found, choices, Form(for_this_table(question.form.options), question.form.explanation)
    )
