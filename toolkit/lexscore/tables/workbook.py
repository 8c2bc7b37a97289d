"""The sheets of an .xlsx workbook as rows of text. A cell is what its user sees, or else it is a flaw."""

from __future__ import annotations

import io
import re
import warnings
from typing import Any, Iterator, NamedTuple

from lexscore.plumbing.questions import Choice, Question
from lexscore_scorer.problems import LexscoreError, Problem, clip, plural, quote, refuse, some
from lexscore_scorer.reading.archive import File, unpack, within_limit
from lexscore_scorer.reading.cells import Row
from lexscore_scorer.reading.sheet import MAX_CELLS, MAX_LINES

MAX_ROWS = 1_048_576  # Excel's own.
ERROR, DATE, LONG_NUMBER, MERGED = (
    "an error",
    "a date",
    "a number too long to keep all its digits",
    "merged with its neighbour",
)
_CONTROL_CHARACTER = re.compile(r"_x(00[01][0-9A-F])_(?<!_x0000_)")
_EXACT_NUMBERS = 1e15


class Worksheet(NamedTuple):
    rows: list[Row]
    flaws: dict[tuple[int, int], str]  # By row and column. They matter only in columns that are read.
    notes: list[str]


def is_workbook(data: bytes) -> bool:
    return data.startswith(b"PK\3\4")


def address(line: int, column: int) -> str:
    from openpyxl.utils import get_column_letter

    return f"{get_column_letter(column + 1)}{line or ''}"


def read_one_sheet(name: str, data: bytes, wanted: str) -> Worksheet:
    sheets = read_sheets(name, data, wanted)
    if len(sheets) > 1:
        choices = [Choice(f"it is {quote(title)}", ["--sheet", title]) for title in sheets]
        raise Question([Problem(name, "several sheets are filled, and one must be chosen")], choices)
    return next(iter(sheets.values()), Worksheet([], {}, []))


def read_sheets(name: str, data: bytes, wanted: str = "", with_hidden: bool = False) -> dict[str, Worksheet]:
    """The wanted sheet, or all that hold anything."""
    import openpyxl

    parts = unpack(File(f"{name}.zip", name, data))
    for part in parts:  # openpyxl sets no limit on what a zip inflates to.
        within_limit(part.name, part.data)
    settings = b"".join(part.data for part in parts if part.name.endswith("xl/workbook.xml"))
    if b"purl.oclc.org/ooxml" in settings:
        refuse(
            name,
            "this is a Strict Open XML workbook",
            "Save it as a plain Excel Workbook (.xlsx), or as CSV.",
        )
    # Programs that cannot calculate ask Excel to do so, and store a 0 for each formula meanwhile.
    has_placeholders = bool(re.search(rb'fullCalcOnLoad="(1|true)"', settings))
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # About styles and extensions, which are not read.
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, keep_links=False)
            chosen = [sheet for sheet in book.worksheets if wanted.casefold() in ("", sheet.title.casefold())]
            if not chosen:
                refuse(name, f"no sheet is named {quote(wanted)}", f"It has: {some(book.sheetnames, 20)}.")
            shown = [sheet for sheet in chosen if wanted or with_hidden or sheet.sheet_state == "visible"]
            sheets = {sheet.title: _read(name, sheet, has_placeholders) for sheet in shown}
    except LexscoreError:
        raise
    except Exception as error:  # openpyxl raises whatever it meets in a damaged file.
        refuse(name, f"this is no readable .xlsx workbook ({clip(str(error))})", "Save it as .xlsx or CSV.")
    return {title: sheet for title, sheet in sheets.items() if sheet.rows}


def _parser(sheet: Any) -> Any:
    """openpyxl's public readers either keep every cell as an object, or tell nothing of hidden and merged
    ones.
    """
    from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

    class Parser(WorkSheetParser):  # type: ignore[misc]
        def parse_cell(self, element: Any) -> dict[str, Any]:
            cell = super().parse_cell(element)
            cell["is_formula"] = element.find(FORMULA_TAG) is not None
            return cell

    book = sheet.parent
    formats = {"date_formats": book._date_formats, "timedelta_formats": book._timedelta_formats}
    return Parser(sheet._get_source(), sheet._shared_strings, data_only=True, epoch=book.epoch, **formats)


def _read(name: str, sheet: Any, has_placeholders: bool) -> Worksheet:
    parser, size = _parser(sheet), 0
    rows: dict[int, list[str]] = {}
    flaws = {}
    for line, cells in parser.parse():
        texts = {}
        for cell in cells:
            value, column = cell["value"], cell["column"] - 1
            is_unsaved = (value is None and cell["data_type"] == "n") or (has_placeholders and value == 0)
            if cell["is_formula"] and is_unsaved:
                remedy = "Open the workbook, let it calculate, and save it again."
                refuse(name, f"the formula in {address(line, column)} has no saved value", remedy, line)
            if value is not None:
                texts[column], flaw = _as_text(value)
                if flaw or cell["data_type"] == "e":
                    flaws[line, column] = flaw or ERROR
        if texts:
            size += max(texts) + 1
            if size > MAX_CELLS or len(rows) > MAX_LINES:
                refuse(name, f"over the limit of {MAX_LINES:,} rows or {MAX_CELLS:,} cells")
            rows[line] = [texts.get(column, "") for column in range(max(texts) + 1)]
    _spread_merged_cells(name, parser.merged_cells.mergeCell if parser.merged_cells else (), rows, flaws)
    return Worksheet(sorted(rows.items()), flaws, list(_hidden(parser, rows)))


def _as_text(value: object) -> tuple[str, str]:
    """Also what is wrong with it, if it is taken as text."""
    if isinstance(value, str):
        return _CONTROL_CHARACTER.sub(
            lambda code: chr(int(code[1], 16)), value
        ) if "_x" in value else value, ""
    if isinstance(value, bool):
        return str(value).lower(), ""
    if isinstance(value, (int, float)):
        return str(int(value) if value % 1 == 0 else value), LONG_NUMBER if abs(
            value
        ) >= _EXACT_NUMBERS else ""
    return str(value), DATE


def _spread_merged_cells(
    name: str, ranges: Any, rows: dict[int, list[str]], flaws: dict[tuple[int, int], str]
) -> None:
    """A value holds for each row that it spans. Across columns it may be a title, so that is only a flaw."""
    if sum(merged.size["rows"] * merged.size["columns"] for merged in ranges) > 2 * MAX_ROWS:
        refuse(name, f"over the limit of {2 * MAX_ROWS:,} merged cells")
    for merged in ranges:
        first, top = merged.min_col - 1, merged.min_row
        text = "".join(rows.get(top, [])[first : first + 1])
        for line in filter(rows.__contains__, range(top, merged.max_row + 1)):
            rows[line] += [""] * (first + 1 - len(rows[line]))
            rows[line][first] = text
            if (top, first) in flaws:
                flaws[line, first] = flaws[top, first]
            flaws.update({(line, column): MERGED for column in range(first + 1, merged.max_col)})


def _hidden(parser: Any, rows: dict[int, list[str]]) -> Iterator[str]:
    def is_hidden(attributes: dict[str, str]) -> bool:
        return attributes.get("hidden") in ("1", "true")

    lines = [line for line, about in parser.row_dimensions.items() if is_hidden(about) and int(line) in rows]
    width = max(map(len, rows.values()), default=0)
    columns = [
        address(0, column)
        for about in filter(is_hidden, parser.column_dimensions.values())
        for column in range(int(about["min"]) - 1, min(int(about["max"]), width))
    ]
    for what, names in (("row", lines), ("column", columns)):
        if names:
            yield f"{plural(len(names), f'hidden {what}')}, read like any other: {some(names, 20)}"
