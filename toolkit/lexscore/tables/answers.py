"""Answers held in Python: arrays, mappings, rows, and pandas objects. Keys decide wherever there are any."""

from __future__ import annotations

from pathlib import Path
from typing import Any, Mapping, Sequence

import numpy as np

from lexscore_scorer.problems import LexscoreError, Problem, Rejected, abridged, quote, refuse, some
from lexscore_scorer.reading.archive import File
from lexscore_scorer.reading.public import Public
from lexscore_scorer.reading.run import Answer, NotEntered, Run, checked_answer, read_run
from lexscore_scorer.reading.sheet import normalised
from lexscore_scorer.reading.values import LineFormat, Values


def load_run(source: Any, public: Public, dataset: str | None = None) -> Run:
    """A path, or a mapping of dataset codes to answers."""
    if isinstance(source, (str, Path, File)):
        return read_run(Path(source) if isinstance(source, str) else source, public, dataset)
    if dataset:
        source = {dataset: source}
    if not isinstance(source, Mapping):
        raise LexscoreError('A run is a path, or a mapping of dataset codes to answers: {"en": answers}.')
    answers, problems = {}, []
    for code, given in source.items():
        try:
            if code not in public.task.datasets:
                refuse(str(code), f"not a dataset of this task, expected one of {', '.join(public.datasets)}")
            if code in public.datasets:
                answers[code] = _answer(given, code, public)
        except LexscoreError as error:
            problems += error.details
    if problems:
        raise Rejected(*problems)
    if not answers:
        raise NotEntered(f"Expected scores for at least one of {', '.join(public.datasets)}.")
    return Run(answers)


def _answer(given: Any, code: str, public: Public) -> Answer:
    form, width = public.line_format(code), public.task.item_width
    keys, cells = _keys_and_cells(_by_id(given, code, form) if form.unit == "item" else given, code, width)
    if keys is None and form.unit != "pair" and code in public.unlisted:
        refuse(code, "its words have no fixed order, so give a mapping of words to values")
    try:
        values = np.where(np.ma.getmask(cells), np.nan, np.array(cells, float))
        values = values.reshape(len(values), *form.kind.shape)
    except (TypeError, ValueError, OverflowError):
        refuse(code, f"expected {form.kind.description} for each {form.unit}")
    items = None if keys is None else [_item(key, code, width) for key in keys]
    lines = np.arange(1, len(values) + 1)
    if items and form.items and form.ignore_extra:
        listed = set(form.items)
        kept = np.array([item in listed for item in items])
        items, lines, values = [item for item in items if item in listed], lines[kept], values[kept]
    faulty = np.flatnonzero(~form.kind.accepts(values).reshape(-1, form.kind.width).all(axis=1))
    problems = abridged(
        Problem(
            code,
            f"expected {form.kind.cell}",
            int(lines[n]),
            quote(str(values[n])),
            form.kind.gap_remedy,
        )
        for n in faulty
    )
    return checked_answer(Values(code, lines.tolist(), items, values, [], problems), code, public)


def _by_id(given: Any, code: str, form: LineFormat) -> Any:
    """IDs are often whole numbers, and then a pandas index holds them, not positions."""
    width = form.key_width
    if set(form.id_columns) <= set(getattr(given, "columns", ())):
        given = given.set_index(list(form.id_columns))
    if _has_only_row_numbers(given):
        counted = [(str(number),) for number in range(len(given))]
        if form.items and set(form.items) == set(counted) and list(form.items) != counted:
            remedy = 'Pass .rename_axis("id") if they are IDs, or .to_numpy() for the order of the list.'
            refuse(code, "the index counts from 0, and so do this task's IDs", remedy)
        return given.to_numpy()
    if hasattr(given, "itertuples"):
        given = list(given.itertuples(index=given.shape[1] == 1, name=None))
    rows = list(given.items()) if hasattr(given, "items") else given
    if not _are_rows(rows):
        return given
    flat = [(*row[0], *row[1:]) if isinstance(row[0], tuple) else row for row in rows]
    return [(*map(str, row[:width]), *row[width:]) for row in flat]


def _has_only_row_numbers(given: Any) -> bool:
    """Of one column, under the index that pandas gives by default."""
    if not (hasattr(given, "iloc") and given.shape[1:] in ((), (1,))):
        return False
    return given.index.name is None and list(given.index) == list(range(len(given)))


def _keys_and_cells(given: Any, code: str, width: int) -> tuple[Sequence[Any] | None, Any]:
    """The keys are None where answers go by position."""
    if isinstance(given, Mapping):
        return list(given), list(given.values())
    if hasattr(given, "to_numpy") and hasattr(given, "index"):
        return _from_pandas(given, code, width)
    rows = given.tolist() if isinstance(given, np.ndarray) and given.dtype.kind in "OUV" else given
    first_cell = rows[0][0] if _are_rows(rows) else None
    if isinstance(first_cell, str):  # Words, then values.
        return [tuple(row[:width]) for row in rows], [row[width:] for row in rows]
    if isinstance(first_cell, tuple):  # The items of a mapping.
        return [row[0] for row in rows], [row[1:] for row in rows]
    return None, given


def _are_rows(rows: Any) -> bool:
    return isinstance(rows, Sequence) and bool(rows) and all(isinstance(r, (tuple, list)) and r for r in rows)


def _from_pandas(given: Any, code: str, width: int) -> tuple[Sequence[Any] | None, Any]:
    numbered = given.index.dtype.kind in "iuf"
    if given.ndim == 2:
        scores = given.select_dtypes("number")
        words = [column for column in given.columns if numbered and column not in scores.columns]
        if len(words) not in (0, width) or (width > 1 and scores.shape[1] != 1):
            message = f"expected {width} columns of words and one of scores"
            refuse(code, message, "Select those.", found=some(list(map(str, given.columns)), 10))
        if words:
            return list(given[words].itertuples(index=False, name=None)), scores.to_numpy()
        given = scores
    if numbered and not given.index.is_monotonic_increasing:
        remedy = "Pass .sort_index() if the index is the list's order, or .to_numpy() if the rows are."
        refuse(code, "the index holds row numbers that are out of order", remedy)
    return None if numbered else list(given.index), given.to_numpy()


def _item(key: Any, code: str, width: int) -> tuple[str, ...]:
    words = key if isinstance(key, tuple) else (key,)
    if len(words) != width or not all(isinstance(word, str) for word in words):
        expected = "expected keys that are words" if width == 1 else "expected keys such as (word1, word2)"
        refuse(code, expected, found=quote(repr(key)))
    return tuple(normalised(word).strip() for word in words)
