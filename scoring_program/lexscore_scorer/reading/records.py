"""JSON and JSONL as a table: a list of records, a record on each line, or a mapping of IDs to records."""

from __future__ import annotations

import json
import re
from typing import Any, Iterator

from ..problems import quote, refuse
from .cells import Row

MAX_DEPTH = 20
MAX_CONTAINERS = 2_000_000  # Objects and lists. Each takes some thirty times its bytes in memory.
MAX_CELLS = 20_000_000
_START = re.compile(r'\s*(\[\s*)?\{\s*"')
_FILLED = re.compile(r"\S")


def is_json(text: str) -> bool:
    return bool(_START.match(text))


def json_rows(name: str, text: str) -> list[Row]:
    """The fields' names as row 0, with `id` first. Then each record, numbered from 1."""
    records = _records(list(_values(name, text)))
    if not all(isinstance(record, dict) for record in records):
        refuse(name, 'expected records such as {"id": "7", "prediction": 0.5}')
    _check_depth(name, records)
    fields = sorted(dict.fromkeys(key for record in records for key in record), key=lambda key: key != "id")
    if len(fields) * len(records) > MAX_CELLS:
        refuse(name, f"over the limit of {MAX_CELLS:,} records times fields")
    return list(enumerate([fields, *([_cell(record.get(key)) for key in fields] for record in records)]))


def _values(name: str, text: str) -> Iterator[Any]:
    if text.count("{") + text.count("[") > MAX_CONTAINERS or "\\u0000" in text:
        refuse(name, f"over the limit of {MAX_CONTAINERS:,} objects and lists, or not text")

    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        content: dict[str, Any] = {}
        for key, value in pairs:
            if key in content:  # Python would keep the last one silently.
                refuse(name, "a key that is repeated", found=quote(key))
            content[key] = value
        return content

    decoder = json.JSONDecoder(object_pairs_hook=without_repeats, parse_int=_whole_number)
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


def _whole_number(digits: str) -> int | str:
    return int(digits) if len(digits) < 100 else digits  # Converting very long ones takes quadratic time.


def _records(values: list[Any]) -> list[Any]:
    if len(values) > 1 or isinstance(values[0], list):
        return values if len(values) > 1 else values[0]
    entries = values[0].items()
    return [
        {**value, "id": key} if isinstance(value, dict) else {"id": key, "value": value}
        for key, value in entries
    ]


def _check_depth(name: str, level: list[Any]) -> None:
    for _ in range(MAX_DEPTH):
        inner = (child for value in level for child in (value.values() if isinstance(value, dict) else value))
        level = [child for child in inner if isinstance(child, (dict, list))]
    if level:
        refuse(name, f"nested over the limit of {MAX_DEPTH} deep")


def _cell(value: Any) -> str:
    return value if isinstance(value, str) else "" if value is None else json.dumps(value, ensure_ascii=False)
