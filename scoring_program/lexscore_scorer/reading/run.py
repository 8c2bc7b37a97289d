"""A submission, checked against the public lists."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..items import Array
from ..problems import BadReference, LexscoreError, Problem, Rejected, plural, refuse, some
from .archive import ZIP_AGAIN, File, other_archive, unpack, within_limit
from .names import assign
from .public import Public
from .values import Values, match_rows, read_values


class Answer(NamedTuple):
    values: Array  # In the order of the public list.
    by_position: bool  # Whether the file had no words to check that order by.
    unmatched: bool = False  # Whether it had words, but there is no list to order them by.


class Run(NamedTuple):
    answers: dict[str, Answer]  # By dataset code.
    notes: tuple[str, ...] = ()


class NotEntered(Rejected):
    """No file answers a dataset of this phase."""


def read_run(source: Path | File, public: Public, dataset: str | None = None) -> Run:
    """`dataset` says which one a file of any name answers."""
    task = public.task
    if isinstance(source, Path) and not source.exists():
        raise LexscoreError(f"{source.name}: no such file or folder.")
    if dataset and dataset not in public.datasets:
        raise LexscoreError(f"There is no dataset {dataset}. Use one of: {', '.join(public.datasets)}.")
    try:
        files = unpack(source)
    except LexscoreError as error:
        raise Rejected(*error.details) from None
    lone = dataset or (next(iter(task.datasets)) if len(task.datasets) == 1 else "")
    chosen, notes, problems = assign(files, task, [dataset] if dataset else public.datasets, lone)
    if not chosen and not problems:
        raise NotEntered(_nothing_found(files, public))
    answers = {}
    for code, file in chosen.items():
        try:
            answers[code], forgiven = _read_answer(file, code, public)
            notes += forgiven
        except LexscoreError as error:
            problems += error.details
    if problems:
        raise Rejected(*problems)
    return Run(answers, tuple(notes))


def _read_answer(file: File, code: str, public: Public) -> tuple[Answer, list[str]]:
    if file.is_link:
        refuse(file.name, "this is a link", "Include the file itself.")
    form = public.line_format(code)
    sheet = form.read_sheet(file.name, within_limit(file.name, file.data))
    given = read_values(sheet, form)
    return checked_answer(given, code, public, " below the heading" if sheet.heading else ""), given.notes


def require_matched(run: Run, public: Public) -> Run:
    """Only `check` can do without a list to order keyed rows by."""
    lists = [public.datasets[c].list_file(public.split) for c, a in run.answers.items() if a.unmatched]
    if lists and public.task.unit != "pair":
        raise BadReference(f"The lists of {public.task.unit}s are missing: {some(lists)}.")
    if lists:
        message = f"Rows are keyed by words, and there is no pair list to match them with ({some(lists)})."
        raise Rejected(f"{message} Write one score per line, in the order of the task's pairs.")
    return run


def checked_answer(given: Values, code: str, public: Public, where: str = "") -> Answer:
    """Exactly one value for each item of the list, or an error."""
    form, problems = public.line_format(code), list(given.problems)
    found, expected = len(given.values), public.datasets[code].lines[public.split]
    if given.items is not None and form.items is not None:
        rows, unmatched = match_rows(given, form, whole=True)
        hint = _count_hint(found, code, public) if unmatched and found != expected else ""
        problems += unmatched
        if hint:
            problems.append(Problem(given.name, "", remedy=hint))
    elif found != expected and not (given.items and form.ignore_extra and found > expected):
        lines, remedy = plural(found, "line") + where, _count_remedy(given.values, code, public)
        problems.append(Problem(given.name, f"expected {expected:,}", found=lines, remedy=remedy))
    if problems:
        raise LexscoreError(*problems)
    if given.items is None or form.items is None:
        return Answer(given.values, by_position=given.items is None, unmatched=given.items is not None)
    return Answer(given.values[rows], by_position=False)


def _count_remedy(values: Array, code: str, public: Public) -> str:
    dataset, found = public.datasets[code], len(values)
    expected = dataset.lines[public.split]
    if found == expected + 1 and not values[0].any():
        return "If the 0 on line 1 is a pandas header, write the file with header=False."
    if np.isfinite(values).sum() == expected:
        return f"Exactly {expected:,} lines are scores: remove the other {found - expected:,}."
    gaps = dataset.metric.kind.gap_remedy if found < expected else ""
    rule = f"Line i scores {public.task.unit} i, and none may be left out. {gaps}"
    return _count_hint(found, code, public) or rule.strip()


def _count_hint(found: int, code: str, public: Public) -> str:
    task, lines = public.task, public.datasets[code].lines
    for split in (split for split in lines if lines[split] == found):
        return f"That many lines would answer the {split} data, but this is the {public.split} data."
    others = [other.code for other in task.datasets.values() if other.lines.get(public.split) == found]
    if task.stands_in_for and found > 2 * lines[public.split]:
        return f"This is only the demo data. For the official data, run: lexscore data {task.stands_in_for}"
    return f"That is the count of {some(others)}: is the file misnamed?" if others else ""


def _nothing_found(files: list[File], public: Public) -> Problem:
    names = some([dataset.answer_file for dataset in public.datasets.values()], limit=15)
    for file in (file for file in files if other_archive(file.data)):
        message = f"this is a {other_archive(file.data)} archive, expected a zip of {names}"
        return Problem(file.name, message, remedy=ZIP_AGAIN)
    found = some([file.name for file in files]) or "no files"
    return Problem("", f"expected at least one of {names} for the task {public.task.name}", found=found)
