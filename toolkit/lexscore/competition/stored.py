"""What the toolkit keeps beside the gold, and a platform never needs: origins, texts and the live part."""

from __future__ import annotations

import json
from dataclasses import replace
from pathlib import Path
from typing import Any, Dict, Iterable, Mapping, NamedTuple, NoReturn, Sequence

import numpy as np

from lexscore.competition.reference_files import with_gold
from lexscore.kit.output import tab_separated
from lexscore.tables.grid import open_sheet
from lexscore.tables.reading import Reading
from lexscore_scorer.items import MIN_ITEMS, Gold, Items
from lexscore_scorer.problems import refuse
from lexscore_scorer.reading.folder import Folder
from lexscore_scorer.reading.gold import Reference, read_reference
from lexscore_scorer.reading.public import Public

ORIGINS_FILE = "tables.json"


class Origin(NamedTuple):
    """Where one dataset of one split came from, so that a correction is read in the same way."""

    table: str = ""  # The code of its table, which may hold several datasets.
    reading: Reading | None = None
    crossed_from: Sequence[str] = ()  # The two languages that it is derived from.
    withdrawn: Sequence[int] = ()  # Places in the list that once had gold. Other unscored ones are fillers.
    raters: Sequence[str] = ()  # The names behind the columns of its single ratings.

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

    content = {
        split: {code: entry(origin) for code, origin in by_code.items()} for split, by_code in origins.items()
    }
    return json.dumps(content, indent=1).encode() + b"\n"


def read_origins(folder: Folder) -> Origins:
    path = kept_file(folder, ORIGINS_FILE)
    try:
        return {
            split: {code: _origin(entry) for code, entry in by_code.items()}
            for split, by_code in (json.loads(path.read_bytes()) if path else {}).items()
        }
    except (ValueError, TypeError, LookupError, AttributeError):
        _refuse_as_damaged(ORIGINS_FILE)


def _origin(entry: Mapping[str, Any]) -> Origin:
    reading = entry["reading"] and Reading(**entry["reading"])
    # Format 3 has no raters, so their names are known only where they are those of columns.
    columns = reading.ratings if reading and reading.rater is None and len(reading.ratings) > 1 else ()
    raters = [reading.header[column] or f"column {column + 1}" for column in columns]
    return Origin(**{"raters": raters, **entry, "reading": reading})


def texts_name(code: str, split: str) -> str:
    return f"{code}.{split}.items.jsonl"


def text_files(public: Public) -> dict[str, bytes]:
    files = {}
    for code, items in public.lists.items():
        if public.task.unit == "item" and items.fields:
            names = [*public.task.id_columns, *items.fields]
            records = (dict(zip(names, (*item, *text))) for item, text in zip(items, items.texts()))
            files[texts_name(code, public.split)] = json_lines(records)
    return files


def json_lines(records: Iterable[Mapping[str, object]]) -> bytes:
    """JSON alone holds any text exactly: quotes, tabs, line breaks and padding."""
    encode = json.JSONEncoder(ensure_ascii=False).encode
    lines = "".join(encode(record) + "\n" for record in records)
    for mark in "\x85\u2028\u2029":  # Many programs would end a line there.
        lines = lines.replace(mark, json.dumps(mark)[1:-1])
    return lines.encode(errors="backslashreplace")


def with_texts(public: Public, folder: Folder) -> Public:
    """Items in context get their fields."""
    lists = dict(public.lists)
    for code, items in public.lists.items():
        path = kept_file(folder, texts_name(code, public.split))
        if path:
            try:
                records = map(json.loads, path.read_bytes().splitlines())
                by_id = {tuple(map(record.pop, public.task.id_columns)): record for record in records}
                fields = {name: [str(by_id[item][name]) for item in items] for name in by_id[items[0]]}
                lists[code] = Items(items.ids, fields)
            except (ValueError, TypeError, KeyError, AttributeError):
                _refuse_as_damaged(path.name)
    return public._replace(lists=lists)


def _refuse_as_damaged(name: str) -> NoReturn:
    refuse(name, "this is not as lexscore wrote it", "Restore it.")


LIVE_FILE = "live.tsv"


class Parts(NamedTuple):
    folder: Folder
    whole: Reference
    final: Reference  # The whole, unless there is a live part.
    live: Reference | None = None


def read_parts(folder: Folder, with_ratings: bool = False, texts: bool = False) -> Parts:
    whole = read_reference(folder, with_ratings)
    return split_in_parts(folder, whole._replace(public=with_texts(whole.public, folder)) if texts else whole)


def split_in_parts(folder: Folder, whole: Reference) -> Parts:
    path = kept_file(folder, LIVE_FILE) if whole.public.split == "test" else None
    if not path:
        return Parts(folder, whole, whole)
    chosen = {(cells[0], tuple(cells[1:])) for _, cells in open_sheet(path, header="", separators="\t").rows}
    live, final = {}, {}
    for code, gold in whole.gold.items():
        is_live = np.array([(code, item) in chosen for item in whole.public.lists.get(code, ())], bool)
        is_live = is_live[gold.places] if len(is_live) else np.zeros(len(gold.places), bool)
        live[code], final[code] = gold.take(is_live), gold.take(~is_live)
        if not (live[code].can_be_scored and final[code].can_be_scored):
            refuse(LIVE_FILE, f"it leaves {code} with under {MIN_ITEMS} items, or constant gold, on one side")
    title, (live, count) = whole.public.task.title, _with_own_groups(live)
    groups = {"groups": {"test": count}} if count else {}
    return Parts(
        folder,
        whole,
        with_gold(whole, final, title=f"{title}, final part", part="final"),
        with_gold(whole, live, title=f"{title}, live part", part="live", release=None, **groups),
    )


def live_file(live: Reference) -> bytes:
    return tab_separated(sorted({(code, *item) for code in live.gold for item in live.scored(code)}))


def _with_own_groups(golds: Mapping[str, Gold]) -> tuple[dict[str, Gold], int]:
    """Numbered anew, and their count, so that neither tells of the other part's groups."""
    numbers: dict[int, int] = {}
    renumbered = dict(golds)
    for code, gold in golds.items():
        if gold.groups is not None:
            groups = [numbers.setdefault(group, len(numbers) + 1) for group in gold.groups.tolist()]
            renumbered[code] = replace(gold, groups=np.array(groups))
    return renumbered, len(numbers)
