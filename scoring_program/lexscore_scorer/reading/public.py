"""The public side of a reference: all that checking a run, and a blind phase, can know."""

from __future__ import annotations

from typing import Iterable, NamedTuple

from ..items import Item, Items
from ..problems import BadReference, LexscoreError, Problem, abridged, plural, quote, refuse
from ..tasks import Dataset, Subtask, Task
from .cells import UNSTATED, Dialect
from .folder import Folder, read_copies
from .numbers import is_number
from .sheet import read_sheet
from .values import PANDAS_NAMES, LineFormat


class Public(NamedTuple):
    task: Task
    split: str
    datasets: dict[str, Dataset]  # Those of this phase.
    lists: dict[str, Items]  # May include other subtasks', which tell the source rows.
    unlisted: frozenset[str] = frozenset()  # Datasets without a list file.

    @property
    def subtasks(self) -> list[Subtask]:
        return [
            s.in_split(self.split)
            for s in self.task.subtasks
            if any(d.code in self.datasets for d in s.datasets)
        ]

    def only(self, datasets: Iterable[Dataset]) -> Public:
        return self._replace(datasets={d.code: d for d in datasets if d.code in self.datasets})

    def line_format(self, code: str) -> LineFormat:
        kind, ids = self.datasets[code].metric.kind, self.lists[code].ids if code in self.lists else None
        return LineFormat(self.task.unit, kind, ids, self.task.ignore_extra, self.task.id_columns)


def read_public(folder: Folder, split: str = "") -> Public:
    task = folder.task
    split = split or folder.split or next((s for s in task.splits if _present(folder, s)), task.splits[0])
    public = Public(task, split, _present(folder, split) if folder.source else folder.datasets(split), {})
    if not public.datasets:
        dataset = next(iter(folder.datasets(split).values() or task.datasets.values()))
        names = f"{dataset.list_file(split)} or {dataset.gold_file(split)}"
        raise BadReference(f"No {split} data of the task {task.name} is there, such as {names}.")
    unlisted = (code for code, d in public.datasets.items() if not folder.find(d.list_file(split)))
    return public._replace(lists=_read_lists(folder, public), unlisted=frozenset(unlisted))


def _present(folder: Folder, split: str) -> dict[str, Dataset]:
    offered = folder.datasets(split).items()
    return {c: d for c, d in offered if folder.find(d.list_file(split)) or folder.gold_files(d, split)}


def _read_lists(folder: Folder, public: Public) -> dict[str, Items]:
    lists = {}
    problems = []
    for code, dataset in public.task.datasets.items():
        tells_rows = public.task.aligned and len(dataset.languages) == 1 and public.split in dataset.lines
        try:
            if code in public.datasets or tells_rows:
                lists[code] = _read_list(folder, dataset, public)
        except LexscoreError as error:
            problems += [problem._replace(found="") for problem in error.details]
    if problems:
        raise BadReference(*problems)
    as_items = Items if public.task.unit == "item" else Items.of_words
    return {code: as_items(ids) for code, ids in lists.items() if ids}


def read_items(name: str, data: bytes, width: int, are_ids: bool = False) -> list[Item]:
    """A pair or a word on each line, perhaps after an ID."""
    names = r"(id\|)?\W*(word|term).?1\|\2.?2"
    separators = "\t;, " if width > 1 else "\t;,"
    sheet = read_sheet(name, data, names, False, separators, stated=Dialect("\t") if are_ids else UNSTATED)
    rows, columns = sheet.rows, sheet.width
    if not (columns == width + 1 and rows and rows[-1][1][0].isdecimal()):
        columns = width
    faulty = [(line, cells) for line, cells in rows if len(cells) != columns or "" in cells]
    if faulty:
        expected = f"expected {plural(width, 'word')}"
        raise LexscoreError(*abridged(Problem(name, expected, line, quote(*cells)) for line, cells in faulty))
    return [tuple(cells[-width:]) for _, cells in rows]


def _read_list(folder: Folder, dataset: Dataset, public: Public) -> list[Item]:
    paths, count = folder.find(dataset.list_file(public.split)), dataset.lines[public.split]
    if not paths:
        items = _words_of_gold_table(folder, dataset, public) if dataset.code in public.datasets else []
        return items if len(items) == count else []
    items = read_items(paths[0].name, read_copies(paths), public.task.item_width, public.task.unit == "item")
    if len(items) != count:
        refuse(paths[0].name, f"{plural(len(items), 'line')}, but the task has {count:,}")
    return items


def _words_of_gold_table(folder: Folder, dataset: Dataset, public: Public) -> list[Item]:
    """Some tasks have no list file, only a table of words and gold. Its words are then the list.

    A faulty table gives no list: checking must neither fail on gold nor take a stray value for a word.
    """
    try:
        sheet = read_sheet("", read_copies(folder.gold_files(dataset, public.split)), PANDAS_NAMES)
    except LexscoreError:
        return []
    form = LineFormat(public.task.unit, dataset.metric.kind.gold, id_columns=public.task.id_columns)
    items = [form.item_of(cells, sheet.width) for _, cells in sheet.rows if len(cells) == sheet.width > 1]
    values = [word for item in items for word in item if is_number(word)]
    if not all(items) or 10 * len(values) > len(items) or not all(map(str.isdigit, values)):
        return []
    # Answers to words are never positional, so the table's order need not become public.
    return sorted(items) if public.task.unit != "pair" else items
