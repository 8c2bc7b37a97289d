"""One sheet of an .xlsx workbook as rows of text, within the limits of any other table."""

from __future__ import annotations

import io
import warnings
from typing import Any, Iterator

from lexscore.plumbing.questions import Choice, Question
from lexscore_scorer.problems import LexscoreError, Problem, clip, quote, refuse, some
from lexscore_scorer.reading.archive import File, unpack, within_limit
from lexscore_scorer.reading.cells import Row
from lexscore_scorer.reading.sheet import MAX_LINES

MAX_CELLS = 20_000_000  # One stray cell in a far corner would otherwise stand for billions of empty ones.
_FORMULA, _NUMBER = "f", "n"


def is_workbook(data: bytes) -> bool:
    return data.startswith(b"PK\3\4")


def read_sheets(name: str, data: bytes, wanted: str = "") -> dict[str, list[Row]]:
    """The wanted sheet, or all that hold anything. Formulas give their saved values."""
    for part in unpack(File(f"{name}.zip", name, data)):  # openpyxl sets no limit on what a zip inflates to.
        within_limit(part.name, part.data)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # About styles and extensions, which are not read.
            sheets = {title: _rows(name, data, sheet) for title, sheet in _chosen(name, data, wanted).items()}
    except LexscoreError:
        raise
    except Exception as error:  # openpyxl raises whatever it meets in a damaged file.
        refuse(name, f"this is no readable .xlsx workbook ({clip(str(error))})", "Save it as .xlsx or CSV.")
    return {title: rows for title, rows in sheets.items() if rows}


def read_one_sheet(name: str, data: bytes, wanted: str) -> list[Row]:
    sheets = read_sheets(name, data, wanted)
    if len(sheets) > 1:
        choices = [Choice(f"it is {quote(title)}", ["--sheet", title]) for title in sheets]
        raise Question([Problem(name, "several sheets are filled, and one must be chosen")], choices)
    return next(iter(sheets.values()), [])


def _opened(data: bytes, data_only: bool) -> Any:
    import openpyxl

    return openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=data_only, keep_links=False)


def _chosen(name: str, data: bytes, wanted: str) -> dict[str, Any]:
    sheets = {sheet.title: sheet for sheet in _opened(data, data_only=False).worksheets}
    chosen = {title: sheet for title, sheet in sheets.items() if wanted.casefold() in ("", title.casefold())}
    if not chosen:
        refuse(name, f"no sheet is named {quote(wanted)}", f"It has: {some(list(sheets), 20)}.")
    return chosen


def _rows(name: str, data: bytes, sheet: Any) -> list[Row]:
    rows = dict(_filled_rows(name, sheet))
    formulas = [
        (n, at) for n, row in rows.items() for at, cell in enumerate(row) if cell.data_type == _FORMULA
    ]
    if formulas:
        rows = dict(_filled_rows(name, _opened(data, data_only=True)[sheet.title]))
    for line, column in formulas:
        saved = rows.get(line, ())[column : column + 1]
        if saved and saved[0].value is None and saved[0].data_type == _NUMBER:
            refuse(name, "a formula has no saved value", "Open the workbook, and save it again.", line)
    return [(line, [_text(cell.value) for cell in row]) for line, row in rows.items()]


def _filled_rows(name: str, sheet: Any) -> Iterator[tuple[int, Any]]:
    sheet.reset_dimensions()  # Some programs state a wrong size, and rows past it would be lost.
    cells = 0
    for line, row in enumerate(sheet.iter_rows(), 1):
        cells += len(row)
        if cells > MAX_CELLS or (line > MAX_LINES and row):
            refuse(name, f"over the limit of {MAX_LINES:,} rows or {MAX_CELLS:,} cells")
        if any(cell.value is not None for cell in row):
            yield line, row


def _text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
