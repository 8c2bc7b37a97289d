"""What a task is, and how task.yaml states it. The built-in ones are the YAML files in this folder."""

from __future__ import annotations

import re
from collections import Counter
from functools import lru_cache
from pathlib import Path
from typing import Any, Callable, Mapping, NamedTuple, Sequence

import yaml

from ..items import EVERY_ITEM, LABEL, MAX_LABELS, MIN_ITEMS, Kind, label_kind
from ..metrics import METRICS, Metric
from ..own_metric import OWN_METRIC, Code, own_metric
from ..problems import BadReference, LexscoreError, quote
from ..reading.settings import Section, suggestion
from ..reading.sheet import MAX_LINES

BUILT_IN = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.yaml"))}
DEFAULT_TASK = "semeval2017"
SPLITS = ("test", "dev", "trial")  # The first that has data is the default.
ITEM_WIDTHS = {"pair": 2, "word": 1, "item": 1}
MAX_KEY = 36  # Both platforms cut a key of scores.txt there.
FindCode = Callable[[str], Code]  # From the name of a metric's file.


class Dataset(NamedTuple):
    code: str
    title: str
    subtask: int
    metric: Metric
    languages: tuple[str, ...]
    lines: Mapping[str, int]  # Of the public list, by split.
    scored: Mapping[str, int]  # How many of those have gold.
    answer_file: str
    gold_pattern: str

    def gold_file(self, split: str) -> str:
        return self.gold_pattern.replace("{split}", split)

    def list_file(self, split: str) -> str:
        return f"{self.code}.{split}.data.txt"

    def groups_file(self, split: str) -> str:
        return f"{self.code}.{split}.groups.txt"

    def ratings_file(self, split: str) -> str:
        return f"{self.code}.{split}.ratings.tsv"

    def key(self, statistic: str) -> str:
        return f"{self.code.replace('-', '_')}_{statistic}"


class Subtask(NamedTuple):
    number: int
    title: str
    metric: Metric
    best: int  # How many datasets make the global score. 0 if there is none.
    datasets: tuple[Dataset, ...]

    @property
    def name(self) -> str:
        return f"subtask{self.number}"

    @property
    def global_key(self) -> str:
        return f"{self.name}_global"

    @property
    def rank_key(self) -> str:
        return f"{self.name}_rank_key"

    @property
    def global_rule(self) -> str:
        count = len(self.datasets)
        if not self.best:
            return "not given: each dataset is ranked by itself"
        return f"the mean of {'all' if self.best == count else f'the best {self.best} of {count}'} datasets"

    @property
    def has_global(self) -> bool:
        """Whether a global score stands beside the datasets' own."""
        return self.best > 0 and len(self.datasets) > 1

    def in_split(self, split: str) -> Subtask:
        """With the datasets that have such data."""
        datasets = tuple(dataset for dataset in self.datasets if split in dataset.lines)
        return self._replace(datasets=datasets, best=min(self.best, len(datasets)))

    def counted(self, scores: Mapping[str, float]) -> list[str]:
        """The best datasets, which make the global score; none if too few were entered."""
        best = sorted(scores, key=lambda code: -self.metric.sign * scores[code])[: self.best]
        return best if len(best) == self.best else []

    def global_score(self, scores: Mapping[str, float]) -> float | None:
        counted = self.counted(scores)
        return sum(scores[code] for code in counted) / self.best if counted else None


class Task(NamedTuple):
    """The keys of task.yaml."""

    name: str
    title: str
    unit: str  # "pair", "word" or "item".
    id_columns: Sequence[str]  # What the one or two IDs of an item in context are called.
    subtasks: tuple[Subtask, ...]
    run_limit: int | None
    aligned: bool  # Line i is one concept pair in every language.
    groups: Mapping[str, int] | None  # How many each split has. Empty if none; None if not known.
    ignore_extra: bool
    stands_in_for: str
    revision: int  # How often the gold was corrected.
    part: str  # "live" or "final", if this is one part of the test items.
    needs: Sequence[str]  # Files that the toolkit keeps beside the gold, and must not do without.
    fingerprints: Mapping[str, Mapping[str, str]]  # Of the official gold, by split and dataset.
    definition: Mapping[str, Any]  # The YAML as it was read.
    code: Mapping[str, Code]  # The files of its own metrics.

    @property
    def datasets(self) -> dict[str, Dataset]:
        return {dataset.code: dataset for subtask in self.subtasks for dataset in subtask.datasets}

    @property
    def splits(self) -> list[str]:
        return [split for split in SPLITS if any(split in d.lines for d in self.datasets.values())]

    @property
    def item_width(self) -> int:
        return len(self.id_columns) if self.unit == "item" else ITEM_WIDTHS[self.unit]

    def code_files(self, folder: str = "") -> dict[str, bytes]:
        return {f"{folder}{name}": code.source for name, code in self.code.items()}


CODE = r"[a-z][a-z0-9_-]{0,26}"  # It starts a key of scores.txt.
_FILE = r"(\w[\w-]*/)*[\w{][\w.{}-]*"


@lru_cache(maxsize=None)
def built_in_task(name: str) -> Task:
    if name not in BUILT_IN:
        raise LexscoreError(f"{quote(name)} is not a built-in task. Use one of: {', '.join(BUILT_IN)}.")
    # libyaml is ten times as fast, but deep nesting can crash it, so users' files are not given to it.
    content = yaml.load(BUILT_IN[name].read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    return task_from(Section(content, f"{name}.yaml", "", []))


def task_from(top: Section, find_code: FindCode | None = None) -> Task:
    code: dict[str, Code] = {}

    def metric_named(section: Section, key: str, name: object) -> Metric:
        named = re.fullmatch(OWN_METRIC, str(name), re.ASCII)
        if named and find_code:
            return own_metric(named[1], named[2], code.setdefault(named[1], find_code(named[1])))
        if str(name) not in METRICS and name:
            section.complain(
                key, f"unknown value {quote(str(name))}", suggestion(str(name), [*METRICS, "FILE.py:NAME"])
            )
        return METRICS.get(str(name), METRICS["spearman"])

    top.allow(*set(Task._fields) - {"fingerprints", "definition", "code"}, "release")
    name = top.text("name", pattern=r"[a-z0-9][a-z0-9_-]{0,39}")
    released = top.section("release", optional=True).section("fingerprints", optional=True)
    unit = top.choice("unit", ITEM_WIDTHS, "pair")
    task = Task(
        name=name,
        title=top.text("title", name),
        unit=unit,
        id_columns=tuple(map(str, top.get("id_columns", list, "one or two names", ["id"]))),
        subtasks=tuple(
            _subtask(number, section, _metric(section, unit, metric_named))
            for number, section in enumerate(top.sections("subtasks"), 1)
        ),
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
        code=code,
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


def _metric(section: Section, unit: str, metric_named: Callable[[Section, str, object], Metric]) -> Metric:
    """A subtask's, with the kind of answer that it and those reported beside it all take."""
    metric = metric_named(section, "metric", section.text("metric"))
    also = [
        metric_named(section, "also", name) for name in section.get("also", list, "a list of metrics", [])
    ]
    if "lower_is_better" in section.content and not metric.digest:
        section.complain("lower_is_better", f"{metric.name} has its own direction")
    names, kind = [metric.name, *(other.name for other in also)], _kind(section, [metric, *also])
    if len(set(names)) < len(names) or "score" in names[1:] or any(other.kind.shape for other in also):
        section.complain("also", "expected other metrics of the same answers, with names of their own")
    if unit == "item" and not kind.labels:
        # Items in context have a fixed scale, so errors mean something, and none is an unknown word.
        usual = ("pearson", "spearman", "mae", "mse", "r2")
        kind = kind._replace(gap_remedy=EVERY_ITEM)
        metric = metric._replace(reported=(*usual, *metric.statistics) if not metric.digest else usual)
    is_lower = metric.lower_is_better or section.flag("lower_is_better")
    return metric._replace(kind=kind, also=tuple(also), lower_is_better=is_lower)


def _kind(section: Section, metrics: Sequence[Metric]) -> Kind:
    """The narrowest that any of them takes."""
    kinds = [metric.kind for metric in metrics]
    if kinds[0].shape:
        return kinds[0]
    if "labels" not in section.content and not any(kind.labels for kind in kinds):
        return next((kind for kind in kinds if not kind.any_scale), kinds[0])
    labels = _labels(section)
    if METRICS["f1"] in metrics and labels != LABEL.labels:
        section.complain("metric", "f1 is for the labels 0 and 1", "Use macro_f1.")
    return label_kind(labels)


def _labels(section: Section) -> range:
    ends = section.get("labels", list, "the lowest and the highest label", [0, 1])
    if list(map(type, ends)) == [int, int] and 0 < ends[1] - ends[0] < MAX_LABELS:
        return range(ends[0], ends[1] + 1)
    section.complain(
        "labels", f"expected the lowest and the highest of 2 to {MAX_LABELS} whole numbers, as in [1, 4]"
    )
    return LABEL.labels


def _subtask(number: int, section: Section, metric: Metric) -> Subtask:
    section.allow("title", "metric", "also", "labels", "lower_is_better", "best", "datasets")
    listed = section.section("datasets")
    datasets = tuple(_dataset(code, listed, number, metric) for code in listed.content)
    best = 0 if section.content.get("best") == "none" else section.integer("best", len(datasets))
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
    counts = {split: lines.integer(split, least=MIN_ITEMS) for split in lines.content}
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
        scored={split: scored.integer(split, count, MIN_ITEMS) for split, count in counts.items()},
        answer_file=section.text("answer", "", _FILE) or f"{code}.output.txt",
        gold_pattern=section.text("gold", "", _FILE) or f"{code}.{{split}}.gold.txt",
    )


def _check_names(task: Task, top: Section) -> None:
    """No two datasets may share a key of scores.txt or a file."""
    datasets = [dataset for subtask in task.subtasks for dataset in subtask.datasets]
    names = [f"code {d.code.replace('-', '_')}" for d in datasets]
    names += [f"answer {'/'.join(d.answer_file.lower().split('/')[-2:])}" for d in datasets]
    names += [f"gold {d.gold_file(split).lower()}" for d in datasets for split in d.lines]
    keys = [d.key(name) for d in datasets for name in d.metric.statistics if name != "score"]
    for key in (key for key in keys if len(key) > MAX_KEY):
        top.complain(
            "subtasks",
            f"the key {key} is over {MAX_KEY} characters",
            "Shorten the code or the metric's name.",
        )
    for name, count in Counter(
        names + [f"key {key}" for key in keys if len(set(names)) == len(names)]
    ).items():
        if count > 1:
            top.complain("subtasks", f"the {name} is used {count} times")


def _check_unit(task: Task, top: Section) -> None:
    datasets = task.datasets.values()
    if task.unit != "word" and any(dataset.metric.kind.shape for dataset in datasets):
        top.complain("unit", "curves belong to single words", "Write unit: word.")
    if len(task.id_columns) > 2:
        top.complain("id_columns", "expected one or two names")
    sizes = {size for d in datasets if len(d.languages) == 1 for size in d.lines.items()}
    if task.aligned and (task.unit != "pair" or len(sizes) > len(task.splits)):
        top.complain("aligned", "needs single-language datasets of pairs with equal lines")
