"""A submission, checked against the public side of the reference. Gold is never consulted."""

from __future__ import annotations

from pathlib import Path
from typing import Any, Mapping, NamedTuple

import numpy as np

from lexscore.problems import LexscoreError, Problem, Rejected, Unreadable, plural, some
from lexscore.reading.archive import MAX_ANSWER_BYTES, MIB, File, unpack
from lexscore.reading.names import assign, nothing_found
from lexscore.reading.reference import Reference
from lexscore.reading.table import MAX_LINES
from lexscore.reading.task import built_in_task
from lexscore.reading.values import MIDPOINT, Layout, Table, match_items, missing_items, read_table
from lexscore.stats.kernel import Array
from lexscore.tasks import Dataset

FAR_TOO_MANY = 20_000  # With this many extra lines, a file is not worth parsing.


class Run(NamedTuple):
    answers: dict[str, Array]  # By dataset code, in the order of the public list.
    notes: tuple[str, ...] = ()
    unmatched: tuple[str, ...] = ()  # Datasets keyed by words that no public list could order.


class NotEntered(Rejected):
    """Nothing is wrong with the files, but none answers a dataset of this phase."""


def load_run(source: str | Path | File | Mapping[str, Any], reference: Reference) -> Run:
    if isinstance(source, Mapping):
        return _run_from_arrays(source, reference)
    if not isinstance(source, (str, Path, File)):
        raise LexscoreError(
            "A run is a path, or a mapping of dataset codes to arrays such as prediction.run."
        )
    return read_run(Path(source) if isinstance(source, str) else source, reference)


def read_run(source: Path | File, reference: Reference, skip: Path | None = None) -> Run:
    if isinstance(source, Path) and not source.exists():
        raise LexscoreError(f"{source.name}: no such file or folder.")
    try:
        files = unpack(source, skip=skip)
    except Unreadable as error:
        raise Rejected(error.problem) from None
    chosen, notes, problems = assign(files, reference.task)

    answers, unmatched = {}, []
    for code, dataset in reference.datasets.items():
        if code not in chosen:
            continue
        try:
            table = _read_answer(chosen[code], dataset, reference)
        except Unreadable as error:
            problems.append(error.problem)
            continue
        answers[code] = table.values
        notes += table.notes
        problems += table.problems
        if table.items is not None and code not in reference.items:
            unmatched.append(code)
    if problems:
        raise Rejected(*problems)
    if not answers:
        raise NotEntered(nothing_found(files, reference.task, reference.datasets.values()))

    elsewhere = [file.name for code, file in chosen.items() if code not in answers]
    if elsewhere:
        notes.append(f"Not among the datasets evaluated here, so not scored: {some(elsewhere, 15)}.")
    return Run(answers, tuple(notes), tuple(unmatched))


def _run_from_arrays(arrays: Mapping[str, Any], reference: Reference) -> Run:
    answers, problems = {}, []
    for code, given in arrays.items():
        if code not in reference.task.datasets:
            known = ", ".join(reference.datasets)
            problems.append(Problem(str(code), f"not a dataset of this task, expected one of {known}"))
        elif code in reference.datasets:
            try:
                answers[code] = _checked_array(given, reference.datasets[code], reference)
            except Unreadable as error:
                problems.append(error.problem)
    if problems:
        raise Rejected(*problems)
    if not answers:
        raise NotEntered(f"Expected scores for at least one of {', '.join(reference.datasets)}.")
    return Run(answers)


def answer_layout(dataset: Dataset, reference: Reference) -> Layout:
    task = reference.task
    return Layout(task.unit, dataset.metric.answers, reference.items.get(dataset.code), task.ignore_extra)


def _read_answer(file: File, dataset: Dataset, reference: Reference) -> Table:
    if file.is_link:
        raise Unreadable(Problem(file.name, "this is a link", remedy="Include the file itself."))
    if len(file.data) > MAX_ANSWER_BYTES:
        raise Unreadable(Problem(file.name, f"over the limit of {MAX_ANSWER_BYTES // MIB} MiB for an answer"))
    layout = answer_layout(dataset, reference)
    count, found = dataset.lines[reference.split], file.data.rstrip().count(b"\n") + 1
    if count + FAR_TOO_MANY < found <= MAX_LINES and not layout.ignore_extra:
        raise Unreadable(Problem(file.name, f"expected {count:,}", found=plural(found, "line")))
    table = read_table(file.name, file.data, layout)
    if table.problems and not table.lines:
        return table

    if table.items is not None:
        places, problems = match_items(table, layout)
        table.problems.extend(problems)
        if layout.items is not None:
            missing = missing_items(file.name, places, layout)
            hint = _count_hint(len(places), dataset, reference) if len(places) != count else ""
            table.problems.extend(problem._replace(remedy=hint or problem.remedy) for problem in missing)
            return table._replace(values=table.values[np.argsort(places)])
        if layout.ignore_extra and len(places) > count:
            return table
    if len(table.lines) != count:
        table.problems.append(_count_problem(table, dataset, reference))
    return table


def _count_problem(table: Table, dataset: Dataset, reference: Reference) -> Problem:
    found, expected = len(table.lines), dataset.lines[reference.split]
    numbers = int(np.isfinite(table.values).sum())
    if found == expected + 1 and table.values.ndim == 1 and table.values[0] == 0:
        remedy = "If the 0 on line 1 is a pandas header, write the file with header=False."
    elif numbers == expected:
        remedy = f"Exactly {expected:,} lines are scores: remove the other {found - expected:,}."
    else:
        remedy = _count_hint(found, dataset, reference) or (
            f"Line i scores {reference.task.unit} i, and none may be left out."
            + (f" {MIDPOINT}" if found < expected and dataset.metric.answers == "number" else "")
        )
    lines = plural(found, "line") + (" below the heading" if table.header else "")
    return Problem(table.name, f"expected {expected:,}", found=lines, remedy=remedy)


def _count_hint(found: int, dataset: Dataset, reference: Reference) -> str:
    task = reference.task
    if task.stands_in_for:
        official = built_in_task(task.stands_in_for).datasets.get(dataset.code)
        if official and found in official.lines.values():
            return (
                "That is the official count, but this reference is only the demo data. "
                f"Install the official data with: lexscore data {task.stands_in_for}"
            )
    for split, count in dataset.lines.items():
        if count == found:
            return f"That is the count of the {split} data; expected here is the {reference.split} data."
    others = [code for code, other in task.datasets.items() if other.lines.get(reference.split) == found]
    return f"That is the count of {some(others)}: is the file misnamed?" if others else ""


def _checked_array(given: Any, dataset: Dataset, reference: Reference) -> Array:
    layout = answer_layout(dataset, reference)
    count = dataset.lines[reference.split]
    shape = (count, layout.value_width) if layout.kind == "curve" else (count,)
    if layout.unit == "word" and isinstance(given, Mapping):
        words = [item[0] for item in layout.items or ()]
        mismatched = sorted(map(str, set(words) ^ set(given)))
        if mismatched:
            raise Unreadable(Problem(dataset.code, f"missing or unknown words: {some(mismatched)}"))
        given = [given[word] for word in words]
    elif layout.unit == "word" and dataset.code in reference.unlisted:
        raise Unreadable(
            Problem(dataset.code, "its words have no fixed order, so give a mapping of words to values")
        )
    try:
        values = np.array(given, float)
    except (TypeError, ValueError):
        raise Unreadable(Problem(dataset.code, "expected an array of numbers")) from None
    if values.shape != shape:
        hint = _count_hint(len(values), dataset, reference) if values.ndim == 1 else ""
        raise Unreadable(
            Problem(dataset.code, f"expected {shape}", found=f"shape {values.shape}", remedy=hint)
        )
    if not np.isfinite(values).all():
        line = int(np.argwhere(~np.isfinite(values))[0, 0]) + 1
        raise Unreadable(Problem(dataset.code, "expected a finite number", line, remedy=MIDPOINT))
    if layout.kind == "label" and not np.isin(values, (0, 1)).all():
        raise Unreadable(Problem(dataset.code, "expected only 0 and 1"))
    return values
