"""task.yaml, built in or the organiser's own."""

from __future__ import annotations

import re
from collections import Counter
from functools import lru_cache

import yaml

from ..metrics import METRICS, Metric
from ..problems import BadReference, LexscoreError, quote
from ..tasks import BUILT_IN, ITEM_WIDTHS, SPLITS, Dataset, Subtask, Task
from .settings import Section, read_settings
from .sheet import MAX_LINES

CODE = r"[a-z][a-z0-9_-]{0,26}"  # It starts a key of scores.txt, which both platforms cut at 36.
MIN_LINES = 3
_FILE = r"(\w[\w-]*/)*[\w{][\w.{}-]*"


@lru_cache(maxsize=None)
def built_in_task(name: str) -> Task:
    if name not in BUILT_IN:
        raise LexscoreError(f"{quote(name)} is not a built-in task. Use one of: {', '.join(BUILT_IN)}.")
    # libyaml is ten times as fast, but deep nesting can crash it, so users' files are not given to it.
    content = yaml.load(BUILT_IN[name].read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    return task_from(Section(content, f"{name}.yaml", "", []))


def read_task(file: str, data: bytes) -> Task:
    return task_from(read_settings(file, data))


def task_from(top: Section) -> Task:
    top.allow(*set(Task._fields) - {"fingerprints", "definition"}, "release")
    name = top.text("name", pattern=r"[a-z0-9][a-z0-9_-]{0,39}")
    released = top.section("release", optional=True).section("fingerprints", optional=True)
    unit = top.choice("unit", ITEM_WIDTHS, "pair")
    task = Task(
        name=name,
        title=top.text("title", name),
        unit=unit,
        subtasks=tuple(_subtask(n, section, unit) for n, section in enumerate(top.sections("subtasks"), 1)),
        run_limit=top.integer("run_limit", 0) or None,
        aligned=top.flag("aligned"),
        groups=_group_counts(top),
        ignore_extra=top.flag("ignore_extra"),
        stands_in_for=top.choice("stands_in_for", BUILT_IN, ""),
        revision=top.integer("revision", 0),
        part=top.choice("part", ("live", "final"), ""),
        needs=top.get("needs", list, "a list of files", []),
        fingerprints={split: released.section(split).content for split in released.content},
        definition=top.content,
    )
    if not all(isinstance(name, str) for name in task.needs):
        top.complain("needs", "expected a list of files")
    _check_names(task, top)
    _check_unit(task, top)
    if top.problems:
        raise BadReference(*top.problems)
    return task


def _group_counts(top: Section) -> dict[str, int] | None:
    if "groups" not in top.content:
        return None
    if top.content["groups"] == "none":
        return {}
    counts = top.section("groups")
    counts.allow(*SPLITS)
    stated = {split: counts.integer(split) for split in counts.content}
    if any(count > MAX_LINES for count in stated.values()):
        top.complain("groups", f"over the limit of {MAX_LINES:,}")
    return stated


def _subtask(number: int, section: Section, unit: str) -> Subtask:
    section.allow("title", "metric", "best", "datasets")
    metric = METRICS[section.choice("metric", METRICS) or "spearman"]
    metric = metric.for_items() if unit == "item" else metric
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
    lines, scored = section.section("lines"), section.section("scored", optional=True)
    lines.allow(*SPLITS)
    counts = {split: lines.integer(split, least=MIN_LINES) for split in lines.content}
    scored.allow(*counts)
    languages = section.get("languages", list, "a list", [code])
    if len(languages) > 2 or not all(isinstance(language, str) for language in languages):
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


def _check_names(task: Task, top: Section) -> None:
    """No two datasets may share a key of scores.txt or a file."""
    datasets = [dataset for subtask in task.subtasks for dataset in subtask.datasets]
    names = [f"code {d.code.replace('-', '_')}" for d in datasets]
    names += [f"answer {'/'.join(d.answer_file.lower().split('/')[-2:])}" for d in datasets]
    names += [f"gold {d.gold_file(split).lower()}" for d in datasets for split in d.lines]
    for name, count in Counter(names).items():
        if count > 1:
            top.complain("subtasks", f"the {name} is used {count} times")


def _check_unit(task: Task, top: Section) -> None:
    datasets = task.datasets.values()
    if task.unit != "word" and any(dataset.metric.kind.shape for dataset in datasets):
        top.complain("unit", "curves belong to single words", "Write unit: word.")
    sizes = {size for d in datasets if len(d.languages) == 1 for size in d.lines.items()}
    if task.aligned and (task.item_width == 1 or len(sizes) > len(task.splits)):
        top.complain("aligned", "needs single-language datasets of pairs with equal lines")
