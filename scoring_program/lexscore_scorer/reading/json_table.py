"""JSON and JSONL as a table: records in a list or on each line, a mapping of IDs, and pandas' other forms."""

from __future__ import annotations

import json
import re
from collections import Counter
from typing import Any, Iterator

from ..problems import quote, refuse
from .cells import Row

MAX_DEPTH = 20
MAX_CONTAINERS = 2_000_000  # Objects and lists. Each takes some thirty times its bytes in memory.

_START = re.compile(r'\s*((\[\s*)?\{\s*"|\[\s*\[\s*("|[^][,]+,))')
_FILLED = re.compile(r"\S")
_EXPECTED = 'expected records such as {"id": "7", "prediction": 0.5}'


class _Number(str):
    """As it is written: an ID may have more digits than a float."""


def is_json(text: str) -> bool:
    return bool(_START.match(text))


def json_rows(name: str, text: str, max_rows: int, max_values: int) -> list[Row]:
    """The fields' names as row 0, with `id` first. Then each record, numbered from 1."""
    if text.count(",") > max_values:
        refuse(name, f"over the limit of {max_values:,} values")
    values = list(json_values(name, text))
    if (len(values) == 1 and len(values[0]) > max_rows) or len(values) > max_rows:
        refuse(name, f"over the limit of {max_rows:,} records")
    _check_depth(name, values)
    records = values if len(values) > 1 else _records(name, values[0])
    if not all(isinstance(record, dict) for record in records):
        refuse(name, _EXPECTED)
    fields = sorted(dict.fromkeys(key for record in records for key in record), key=lambda key: key != "id")
    if len(fields) * len(records) > max_values:
        refuse(name, f"over the limit of {max_values:,} records times fields")
    return list(enumerate([fields, *([as_cell(record.get(key)) for key in fields] for record in records)]))


def json_values(name: str, text: str) -> Iterator[Any]:
    if text.count("{") + text.count("[") > MAX_CONTAINERS or "\\u0000" in text:
        refuse(name, f"over the limit of {MAX_CONTAINERS:,} objects and lists, or not text")

    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        content = dict(pairs)
        if len(content) < len(pairs):  # Python would keep the last one silently.
            refuse(
                name,
                "a key that is repeated",
                found=quote(Counter(key for key, _ in pairs).most_common(1)[0][0]),
            )
        return content

    decoder = json.JSONDecoder(object_pairs_hook=without_repeats, parse_int=_Number, parse_float=_Number)
    start = _FILLED.search(text)
    while start:
        try:
            value, end = decoder.raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            refuse(name, f"not valid JSON: {error.msg.lower()}", line=error.lineno)
        except RecursionError:
            refuse(name, f"nested over the limit of {MAX_DEPTH} deep")
        yield value
        start = _FILLED.search(text, end)


def as_cell(value: Any) -> str:
    return str(value) if isinstance(value, str) else "" if value is None else _as_json(value)


def _records(name: str, whole: Any) -> list[Any]:
    if isinstance(whole, list):  # Lists within it are rows without a header.
        return [
            {f"column {n}": cell for n, cell in enumerate(row, 1)} if isinstance(row, list) else row
            for row in whole
        ]
    if isinstance(whole.get("data"), list) and "schema" in whole:  # pandas' orient="table".
        return _without_row_numbers(name, whole["data"])
    if isinstance(whole.get("data"), list) and isinstance(whole.get("columns"), list):  # orient="split".
        return _with_keys(name, _split_records(name, whole))
    if _is_by_column(whole):
        keys = dict.fromkeys(key for column in whole.values() for key in column)
        return _with_keys(
            name, [(key, {field: column.get(key) for field, column in whole.items()}) for key in keys]
        )
    return _with_keys(
        name, [(key, value if isinstance(value, dict) else {"value": value}) for key, value in whole.items()]
    )


def _without_row_numbers(name: str, rows: list[Any]) -> list[Any]:
    numbered = [row for row in rows if isinstance(row, dict) and isinstance(row.get("index"), _Number)]
    index = [float(row.pop("index")) for row in numbered]
    if index != sorted(index) and all(len(row) == 1 for row in numbered):  # Nothing else tells the item.
        remedy = "Keep the order of the list, or write each item beside its value."
        refuse(name, "the index holds row numbers that are out of order", remedy)
    return rows


def _split_records(name: str, whole: dict[str, Any]) -> list[tuple[str, dict[str, Any]]]:
    columns, rows = list(map(as_cell, whole["columns"])), whole["data"]
    index = whole.get("index", list(range(len(rows))))
    are_rows = all(isinstance(row, list) and len(row) == len(columns) for row in rows)
    if not (
        are_rows and isinstance(index, list) and len(index) == len(rows) and len(set(columns)) == len(columns)
    ):
        refuse(name, _EXPECTED)
    return [(as_cell(key), dict(zip(columns, row))) for key, row in zip(index, rows)]


def _is_by_column(whole: dict[str, Any]) -> bool:
    """pandas' default: a mapping for each column, from the rows' numbers or, for a lone column, their IDs."""
    if not all(isinstance(column, dict) for column in whole.values()):
        return False
    return len(whole) == 1 or (
        not any(map(str.isdecimal, whole))
        and all(all(map(str.isdecimal, column)) for column in whole.values())
    )


def _with_keys(name: str, entries: list[tuple[str, dict[str, Any]]]) -> list[dict[str, Any]]:
    """A key is its record's ID. If the record states one too, they must agree, unless the keys count the
    rows.
    """
    field = next((field for _, record in entries for field in record if field.lower() == "id"), None)
    if field is None:
        return [{"id": key, **record} for key, record in entries]
    if any(key != str(number) for number, (key, _) in enumerate(entries)):
        for key, record in entries:
            if key != as_cell(record.get(field)):
                found = (
                    f"the key {quote(key)} for a record whose {field} is {quote(as_cell(record.get(field)))}"
                )
                remedy = 'Write a list of records, as pandas does with to_json(orient="records").'
                refuse(name, "expected one ID", remedy, found=found)
    return [record for _, record in entries]


def _check_depth(name: str, level: list[Any]) -> None:
    level = [value for value in level if isinstance(value, (dict, list))]
    for _ in range(MAX_DEPTH):
        inner = (child for value in level for child in (value.values() if isinstance(value, dict) else value))
        level = [child for child in inner if isinstance(child, (dict, list))]
    if level:
        refuse(name, f"nested over the limit of {MAX_DEPTH} deep")


def _as_json(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_as_json, value))}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_as_json(key)}: {_as_json(entry)}" for key, entry in value.items()) + "}"
    return value if isinstance(value, _Number) else json.dumps(value, ensure_ascii=False)
