"""What the toolkit keeps beside the gold, and a platform never needs: origins, ratings and contexts."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Dict, Mapping, NamedTuple, NoReturn, Sequence

from lexscore.tables.ratings import Context
from lexscore.tables.reading import Reading
from lexscore_scorer.items import Items
from lexscore_scorer.problems import refuse
from lexscore_scorer.reading.folder import Folder

ORIGINS_FILE = "tables.json"


class Origin(NamedTuple):
    """Where one dataset of one split came from, so that a correction is read in the same way."""

    table: str = ""  # The code of its table, which may hold several datasets.
    reading: Reading | None = None
    crossed_from: Sequence[str] = ()  # The two languages that it is derived from.
    withdrawn: Sequence[int] = ()  # Places in the list that once had gold. Other unscored ones are fillers.

    @property
    def scale(self) -> Sequence[float]:
        return self.reading.scale if self.reading else ()


Origins = Dict[str, Dict[str, Origin]]  # By split and dataset.


def kept_file(folder: Folder, name: str) -> Path | None:
    """None if the task never had it. A file that task.yaml needs is never done without."""
    found = folder.find(name)
    if not found and name in folder.task.needs:
        refuse(name, "this file of the reference folder is lost", "Restore it: task.yaml needs it.")
    if len(found) > 1:
        refuse(name, "several files have this name", "Keep one.")
    return found[0] if found else None


def origins_file(origins: Origins) -> bytes:
    def entry(origin: Origin) -> dict[str, object]:
        return {**origin._asdict(), "reading": origin.reading and origin.reading._asdict()}

    content = {split: {code: entry(origin) for code, origin in own.items()} for split, own in origins.items()}
    return json.dumps(content, indent=1).encode() + b"\n"


def read_origins(folder: Folder) -> Origins:
    path = kept_file(folder, ORIGINS_FILE)
    try:
        return {
            split: {
                code: Origin(**{**entry, "reading": entry["reading"] and Reading(**entry["reading"])})
                for code, entry in own.items()
            }
            for split, own in (json.loads(path.read_bytes()) if path else {}).items()
        }
    except (ValueError, TypeError, KeyError, AttributeError):
        _refuse_as_damaged(ORIGINS_FILE)


def contexts_name(code: str, split: str) -> str:
    return f"{code}.{split}.items.jsonl"


def contexts_file(items: Items, contexts: Sequence[Context]) -> bytes:
    """JSON, because it alone holds any text exactly: quotes, tabs, line breaks and padding."""
    records = ({"id": item[0], **context} for item, context in zip(items, contexts))
    lines = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
    for mark in "\x85\u2028\u2029":  # Many programs would end a line there.
        lines = lines.replace(mark, json.dumps(mark)[1:-1])
    return lines.encode(errors="backslashreplace")


def read_contexts(folder: Folder, split: str, lists: Mapping[str, Items]) -> dict[str, list[Context]]:
    """Of the datasets that have them, in the order of the list."""
    contexts = {}
    for code, items in lists.items():
        path = kept_file(folder, contexts_name(code, split))
        if path:
            try:
                by_id = {
                    record.pop("id"): record for record in map(json.loads, path.read_bytes().splitlines())
                }
                contexts[code] = [{name: str(text) for name, text in by_id[key].items()} for (key,) in items]
            except (ValueError, TypeError, KeyError, AttributeError):
                _refuse_as_damaged(path.name)
    return contexts


def _refuse_as_damaged(name: str) -> NoReturn:
    refuse(name, "this is not as lexscore wrote it", "Restore it.")
