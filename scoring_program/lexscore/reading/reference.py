"""A reference folder: the task, the phase, and each dataset's public list and gold."""

from __future__ import annotations

import hashlib
import re
from pathlib import Path
from typing import NamedTuple, Sequence

import numpy as np

from lexscore.problems import BadReference, LexscoreError, Problem, Unreadable, plural, some
from lexscore.reading.archive import MAX_ANSWER_BYTES, MIB, walk
from lexscore.reading.names import has_name
from lexscore.reading.settings import Section, read_settings
from lexscore.reading.task import built_in_task, read_task
from lexscore.reading.values import MIDPOINT, Layout, match_items, read_items, read_table
from lexscore.stats.kernel import Array
from lexscore.tasks import DEFAULT_TASK, ITEM_WIDTHS, Dataset, Item, Subtask, Task, built_in_names

FEEDBACK = ("blind", "scores", "full")


class Gold(NamedTuple):
    values: Array
    places: Array  # Where each value's item stands in the public list, ascending.

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256((self.values + 0.0).astype("<f8").tobytes()).hexdigest()[:16]


class Reference(NamedTuple):
    task: Task
    split: str
    feedback: str
    datasets: dict[str, Dataset]  # Those that this phase scores.
    items: dict[str, Sequence[Item]]  # May include other subtasks', which tell the source rows.
    gold: dict[str, Gold]
    unlisted: set[str]  # Datasets whose items are known from their gold alone.

    @property
    def subtasks(self) -> list[Subtask]:
        numbers = {dataset.subtask for dataset in self.datasets.values()}
        return [subtask for subtask in self.task.subtasks if subtask.number in numbers]

    def only(self, subtask: Subtask) -> Reference:
        datasets = {code: d for code, d in self.datasets.items() if d.subtask == subtask.number}
        return self._replace(datasets=datasets, gold={c: g for c, g in self.gold.items() if c in datasets})


def read_reference(
    source: Path | None,
    task: str | None = None,
    split: str | None = None,
    subtask: int | str | None = None,
    need_gold: bool | None = True,
) -> Reference:
    """Arguments outrank phase.yaml. With no source, there are only names and counts.

    If `need_gold` is None, gold is needed unless the phase is blind.
    """
    if source and not source.exists():
        raise BadReference(f"{source.name}: no such folder.")
    folder = _Folder(source)
    try:
        phase = folder.phase()
        own = folder.settings_file("task")
        definition = read_task(own.name, _read(own)) if own else None
    except Unreadable as error:
        raise BadReference(error.problem) from None
    phase.allow("task", "split", "subtask", "feedback")
    named = phase.choice("task", [definition.name] if definition else built_in_names(), "")
    if definition and task and task != definition.name:
        raise LexscoreError(f"The reference data is for the task {definition.name}, not {task}.")
    chosen = definition or built_in_task(task or named or DEFAULT_TASK)
    phase_split = phase.choice("split", chosen.splits, "")
    feedback = phase.choice("feedback", FEEDBACK, "scores")
    if "subtask" in phase and not _subtasks(chosen, phase.content["subtask"]):
        phase.complain("subtask", f"expected a number from 1 to {len(chosen.subtasks)}")
    if phase.problems:
        raise BadReference(*phase.problems)

    need_gold = feedback != "blind" if need_gold is None else need_gold
    subtask = phase.content.get("subtask") if subtask is None else subtask
    subtasks = chosen.subtasks if subtask is None else _subtasks(chosen, subtask)
    if not subtasks:
        raise LexscoreError(f"{chosen.name} has no subtask {subtask}; it has {len(chosen.subtasks)}.")
    if split and split not in chosen.splits:
        raise LexscoreError(f"{chosen.name} has no split {split}; it has {', '.join(chosen.splits)}.")
    split = split or phase_split or folder.default_split(chosen, need_gold)
    datasets = {d.code: d for subtask in subtasks for d in subtask.datasets if split in d.lines}
    reference = Reference(chosen, split, feedback, datasets, {}, {}, set())
    return _with_data(reference, folder, need_gold) if source else reference


def _read_gold(
    name: str, data: bytes, count: int, lines: int, layout: Layout
) -> tuple[Gold, Sequence[Item] | None]:
    """The gold, and the public list: the layout's, or else the gold's own items if it has any."""
    table = read_table(name, data, layout)
    problems = table.problems
    places = np.arange(len(table.values))
    if table.items is not None:
        places, unmatched = match_items(table, layout)
        problems += unmatched
    if not problems and len(places) != count:
        problems.append(Problem(name, f"{plural(len(places), 'gold value')}, but the task has {count:,}"))
    if not problems and count != lines and (table.items is None or layout.items is None or count > lines):
        problems.append(Problem(name, "gold among fillers needs its words on each line, and a longer list"))
    if problems:
        # Participants see this message: it says where the fault is, and nothing of what is there.
        raise BadReference(*(p._replace(found="", remedy=p.remedy.replace(MIDPOINT, "")) for p in problems))
    if table.items is not None and layout.items is None and layout.unit == "word":
        # Answers to words are never positional, so the gold's order need not become public.
        return _read_gold(name, data, count, lines, layout._replace(items=sorted(table.items)))
    order = np.argsort(places)
    return Gold(table.values[order], places[order]), layout.items or table.items


class _Folder:
    def __init__(self, source: Path | None) -> None:
        self.lone = source if source and source.is_file() else None
        self.paths = list(walk(source)) if source else []

    def find(self, official: str) -> Path | None:
        matches = [path for path in self.paths if has_name(path.as_posix().lower(), official.lower())]
        if len(matches) > 1 and len({_read(path) for path in matches}) > 1:
            raise Unreadable(Problem(official, "different files have this name", remedy="Keep one."))
        return matches[0] if matches else None

    def settings_file(self, stem: str) -> Path | None:
        for path in self.paths:
            # Passing over a misnamed phase.yaml would unblind the phase.
            name = path.name.lower()
            if name != f"{stem}.yaml" and re.match(rf"{stem}.*\.ya?ml(\.txt)?$|{stem}(\.txt)?$", name):
                raise Unreadable(Problem(path.name, "misnamed", remedy=f"Name it {stem}.yaml, or remove it."))
        return self.find(f"{stem}.yaml")

    def phase(self) -> Section:
        path = self.settings_file("phase")
        return read_settings("phase.yaml", _read(path) if path else b"{}")

    def gold(self, task: Task, dataset: Dataset, split: str) -> Path | None:
        named = self.find(dataset.gold_file(split))
        if named or len(task.datasets) > 1:
            return named
        # A lone table of any name holds both pairs and gold, so it stands without other data files.
        others = [path for path in self.paths if not re.search(r"(?i)\.(yaml|md)$|^readme", path.name)]
        alone = len(others) == 1 and not others[0].name.endswith((".data.txt", ".gold.txt"))
        return self.lone or (others[0] if alone else None)

    def default_split(self, task: Task, need_gold: bool) -> str:
        paths = [path.as_posix().lower() for path in self.paths]
        for split in task.splits:  # "test" sorts before "trial".
            names = [dataset.gold_file(split) for dataset in task.datasets.values()]
            if not need_gold:
                names += [dataset.items_file(split) for dataset in task.datasets.values()]
            if any(has_name(path, name.lower()) for path in paths for name in names):
                return split
        return task.splits[0]


def _with_data(reference: Reference, folder: _Folder, need_gold: bool) -> Reference:
    task, split = reference.task, reference.split
    problems: list[Problem | str] = []
    for code, dataset in task.datasets.items():
        tells_rows = task.aligned and len(dataset.languages) == 1 and split in dataset.lines
        try:
            if code in reference.datasets or tells_rows:
                _add_dataset(reference, dataset, folder)
        except Unreadable as error:
            problems.append(error.problem._replace(found=""))
        except BadReference as error:
            problems += error.problems
    if problems:
        raise BadReference(*problems)

    present = reference.gold if need_gold else {**reference.gold, **reference.items}
    datasets = {code: dataset for code, dataset in reference.datasets.items() if code in present}
    if not datasets:
        names = [
            d.gold_file(split) if need_gold else d.items_file(split) for d in reference.datasets.values()
        ]
        absent = f"No {split} {'gold' if need_gold else 'data'} of the task {task.name} is there"
        kit = " A starting kit without gold can only check a run." if reference.items else ""
        raise BadReference(f"{absent}: expected {some(names, 3)}.{kit}")
    return reference._replace(datasets=datasets)


def _add_dataset(reference: Reference, dataset: Dataset, folder: _Folder) -> None:
    task, split, code = reference.task, reference.split, dataset.code
    count = dataset.lines[split]
    listed = folder.find(dataset.items_file(split))
    if listed:
        items, problems = read_items(listed.name, _read(listed), ITEM_WIDTHS[task.unit])
        if len(items) != count:
            problems.append(Problem(listed.name, f"{plural(len(items), 'line')}, but the task has {count:,}"))
        if problems:
            raise BadReference(*(problem._replace(found="") for problem in problems))
        reference.items[code] = items

    path = folder.gold(task, dataset, split) if code in reference.datasets else None
    if path:
        layout = Layout(task.unit, dataset.metric.gold, reference.items.get(code))
        name = dataset.gold_file(split) if "/" in dataset.gold_pattern else path.name
        reference.gold[code], public = _read_gold(name, _read(path), dataset.scored[split], count, layout)
        if public and not listed:
            reference.items[code] = public
            reference.unlisted.add(code)


def _subtasks(task: Task, wanted: object) -> tuple[Subtask, ...]:
    named = str(wanted) if isinstance(wanted, (int, str)) else ""
    return tuple(subtask for subtask in task.subtasks if named in (subtask.name, str(subtask.number)))


def _read(path: Path) -> bytes:
    if not path.is_file() or path.stat().st_size > MAX_ANSWER_BYTES:
        raise Unreadable(Problem(path.name, f"expected a file of at most {MAX_ANSWER_BYTES // MIB} MiB"))
    return path.read_bytes()
