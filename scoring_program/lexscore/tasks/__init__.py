"""What a task is. The built-in ones are the YAML files in this folder."""

from __future__ import annotations

from pathlib import Path
from typing import Any, Mapping, NamedTuple, Tuple

from lexscore.stats.metrics import Metric

FOLDER = Path(__file__).parent
DEFAULT_TASK = "semeval2017"

ITEM_WIDTHS = {"pair": 2, "word": 1}
Item = Tuple[str, ...]  # A pair of terms, or one word.


def built_in_names() -> list[str]:
    return sorted(path.stem for path in FOLDER.glob("*.yaml"))


class Dataset(NamedTuple):
    code: str
    title: str
    subtask: int
    metric: Metric
    languages: tuple[str, ...]
    lines: Mapping[str, int]  # By split.
    scored: Mapping[str, int]  # Fewer than the lines where the gold is hidden among fillers.
    answer_file: str
    gold_pattern: str

    def gold_file(self, split: str) -> str:
        return self.gold_pattern.replace("{split}", split)

    def items_file(self, split: str) -> str:
        return f"{self.code}.{split}.data.txt"

    def key(self, statistic: str) -> str:
        return f"{self.code.replace('-', '_')}_{statistic}"

    @property
    def keys(self) -> list[str]:
        return [self.key(statistic) for statistic in ("score", *self.metric.statistics)]


class Subtask(NamedTuple):
    number: int
    title: str
    metric: Metric
    best: int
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
        if self.best == len(self.datasets):
            return "the mean over all datasets"
        return f"the mean of the best {self.best} of {len(self.datasets)} datasets"


class Release(NamedTuple):
    """The official data of a built-in task."""

    title: str
    url: str
    checksums: Mapping[str, tuple[str, ...]]  # The SHA-256 of each form in which a file circulates.
    fingerprints: Mapping[str, Mapping[str, str]]  # Of the gold values, by split and dataset.


class Task(NamedTuple):
    name: str
    title: str
    unit: str  # "pair" or "word".
    subtasks: tuple[Subtask, ...]
    run_limit: int | None
    aligned: bool
    ignore_extra: bool
    stands_in_for: str
    release: Release | None
    definition: Mapping[str, Any] | None  # The content of task.yaml, unless built in.

    @property
    def datasets(self) -> dict[str, Dataset]:
        return {dataset.code: dataset for subtask in self.subtasks for dataset in subtask.datasets}

    @property
    def splits(self) -> list[str]:
        return sorted({split for dataset in self.datasets.values() for split in dataset.lines})
