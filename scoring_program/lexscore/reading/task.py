"""task.yaml, built in or the organiser's own. docs/tasks.md describes the format."""

from __future__ import annotations

import re
from collections import Counter
from functools import lru_cache

from lexscore import tasks
from lexscore.problems import BadReference, LexscoreError, quote
from lexscore.reading.settings import Section, read_settings
from lexscore.stats.metrics import METRICS, Metric
from lexscore.tasks import Dataset, Release, Subtask, Task

# A code starts a key of scores.txt, which both platforms cut at 36 characters.
CODE = r"[a-z][a-z0-9_-]{0,26}"
NAME = r"[a-z0-9][a-z0-9_-]{0,39}"
MIN_LINES = 3
_FILE = r"(\w[\w-]*/)*[\w{][\w.{}-]*"


@lru_cache(maxsize=None)
def built_in_task(name: str) -> Task:
    if name not in tasks.built_in_names():
        known = ", ".join(tasks.built_in_names())
        raise LexscoreError(f"{quote(name)} is not a built-in task. Use one of: {known}.")
    return read_task(f"{name}.yaml", (tasks.FOLDER / f"{name}.yaml").read_bytes())._replace(definition=None)


def read_task(file: str, data: bytes) -> Task:
    top = read_settings(file, data)
    top.allow(
        "name",
        "title",
        "unit",
        "subtasks",
        "run_limit",
        "aligned",
        "ignore_extra",
        "stands_in_for",
        "release",
    )
    name = top.text("name", pattern=NAME)
    task = Task(
        name=name,
        title=top.text("title", name),
        unit=top.choice("unit", tasks.ITEM_WIDTHS, "pair"),
        subtasks=tuple(_subtask(n, section) for n, section in enumerate(top.sections("subtasks"), 1)),
        run_limit=top.integer("run_limit") if "run_limit" in top else None,
        aligned=top.flag("aligned"),
        ignore_extra=top.flag("ignore_extra"),
        stands_in_for=top.choice("stands_in_for", tasks.built_in_names(), ""),
        release=_release(top.section("release")) if "release" in top else None,
        definition=top.content,
    )
    _check_together(task, top)
    if top.problems:
        raise BadReference(*top.problems)
    return task


def _subtask(number: int, section: Section) -> Subtask:
    section.allow("title", "metric", "best", "datasets")
    metric = METRICS[section.choice("metric", METRICS) or "spearman"]
    listed = section.section("datasets")
    datasets = tuple(_dataset(code, listed, number, metric) for code in listed.content)
    best = section.integer("best", len(datasets))
    if best > len(datasets) > 0:
        section.complain("best", f"{best} is more than the {len(datasets)} datasets")
    return Subtask(number, section.text("title", f"Subtask {number}"), metric, best, datasets)


def _dataset(code: str, listed: Section, subtask: int, metric: Metric) -> Dataset:
    if not re.fullmatch(CODE, code):
        listed.complain(code, "a code is a small letter, then up to 26 small letters, digits, - or _")
    section = listed.section(code)
    section.allow("title", "languages", "lines", "scored", "answer", "gold")
    lines = section.section("lines")
    lines.allow("trial", "test")
    counts = {split: lines.integer(split, least=MIN_LINES) for split in lines.content}
    scored = section.section("scored", optional=True)
    scored.allow(*counts)
    languages = section.texts("languages", [code])
    if len(languages) > 2:
        section.complain("languages", "expected one language, or one for each word of a pair")
    return Dataset(
        code=code,
        title=section.text("title", code),
        subtask=subtask,
        metric=metric,
        languages=tuple(languages),
        lines=counts,
        scored={split: scored.integer(split, count, MIN_LINES) for split, count in counts.items()},
        answer_file=section.text("answer", "", _FILE) or f"{code}.output.txt",
        gold_pattern=section.text("gold", "", _FILE) or f"{code}.{{split}}.gold.txt",
    )


def _release(section: Section) -> Release:
    section.allow("title", "url", "checksums", "fingerprints")
    checksums = section.section("checksums")
    splits = section.section("fingerprints")
    by_split = {split: splits.section(split) for split in splits.content}
    return Release(
        section.text("title"),
        section.text("url", ""),
        {name: tuple(checksums.text(name).split()) for name in checksums.content},
        {split: {code: codes.text(code) for code in codes.content} for split, codes in by_split.items()},
    )


def _check_together(task: Task, top: Section) -> None:
    datasets = [dataset for subtask in task.subtasks for dataset in subtask.datasets]
    for what, names in (
        ("code", [dataset.code.replace("-", "_") for dataset in datasets]),
        ("answer", ["/".join(dataset.answer_file.lower().split("/")[-2:]) for dataset in datasets]),
        ("gold", [d.gold_file(split).lower() for d in datasets for split in d.lines]),
    ):
        for name, count in Counter(names).items():
            if count > 1:
                top.complain("subtasks", f"the {what} {name} is used {count} times")
    if task.unit == "pair" and any(dataset.metric.answers == "curve" for dataset in datasets):
        top.complain("unit", "curves belong to single words", "Write unit: word.")
    if task.aligned:
        single = [dataset for dataset in datasets if len(dataset.languages) == 1]
        if task.unit != "pair" or len({(s, n) for d in single for s, n in d.lines.items()}) > len(
            task.splits
        ):
            top.complain("aligned", "needs single-language datasets of pairs with equal lines")
