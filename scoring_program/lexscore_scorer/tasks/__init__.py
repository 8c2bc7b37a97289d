"""What a task is. The built-in ones are the YAML files in this folder."""

from __future__ import annotations

from pathlib import Path
from typing import Any, Mapping, NamedTuple, Sequence, Tuple

from ..metrics import Metric

BUILT_IN = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.yaml"))}
DEFAULT_TASK = "semeval2017"
SPLITS = ("test", "dev", "trial")  # The first that has data is the default.
ITEM_WIDTHS = {"pair": 2, "word": 1, "item": 1}
Item = Tuple[str, ...]  # A pair of terms, one word, or the ID of an item in context.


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

    def key(self, statistic: str) -> str:
        return f"{self.code.replace('-', '_')}_{statistic}"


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
        count = len(self.datasets)
        return f"the mean of {'all' if self.best == count else f'the best {self.best} of {count}'} datasets"


class Task(NamedTuple):
    """The keys of task.yaml."""

    name: str
    title: str
    unit: str  # "pair", "word" or "item".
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

    @property
    def datasets(self) -> dict[str, Dataset]:
        return {dataset.code: dataset for subtask in self.subtasks for dataset in subtask.datasets}

    @property
    def splits(self) -> list[str]:
        return [split for split in SPLITS if any(split in d.lines for d in self.datasets.values())]

    @property
    def item_width(self) -> int:
        return ITEM_WIDTHS[self.unit]
