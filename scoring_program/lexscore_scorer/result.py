"""The one result of checking or scoring a run. Every renderer reads this and nothing else."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Mapping, NamedTuple

from .bootstrap import Estimate
from .items import Array, Items
from .tasks import Dataset, Subtask, Task

DECIMALS = 6


def fixed(value: float, decimals: int = DECIMALS) -> str:
    return f"{round(value, decimals) + 0.0:.{decimals}f}"  # Adding 0.0 turns -0.0 into 0.0.


class Comparison(NamedTuple):
    """The scored lines beside their gold."""

    gold: Array
    system: Array
    items: Items | None


@dataclass(frozen=True)
class DatasetResult:
    dataset: Dataset = field(repr=False)
    lines: int
    hints: tuple[str, ...] = field(repr=False)
    score: Estimate | None = None  # None when blind.
    statistics: Mapping[str, float] = field(default_factory=dict)  # Those that are defined.
    beside: Mapping[str, float] = field(default_factory=dict, repr=False)
    comparison: Comparison | None = field(default=None, repr=False)  # Only with `full` feedback.


@dataclass(frozen=True)
class SubtaskResult:
    subtask: Subtask = field(repr=False)
    entered: tuple[DatasetResult, ...] = field(repr=False)
    not_entered: tuple[Dataset, ...] = field(repr=False)
    global_score: Estimate | None = None
    counted: tuple[str, ...] = ()  # The codes of the datasets that make the global score.

    @property
    def rank_key(self) -> float:
        """What a leaderboard sorts by. Without global scores, that puts each dataset's runs together."""
        metric, scored = self.subtask.metric, [entry.dataset.code for entry in self.entered if entry.score]
        if self.subtask.best or not scored:
            return self.global_score.value if self.global_score else metric.no_score
        codes = [dataset.code for dataset in self.subtask.datasets]
        return float(codes[:: -metric.sign].index(scored[0]) + 1)


@dataclass(frozen=True, repr=False)
class RunResult:
    task: Task
    split: str
    feedback: str
    subtasks: Mapping[int, SubtaskResult]
    notes: tuple[str, ...]  # What was forgiven or passed over.
    caveats: tuple[str, ...]  # About the intervals.
    signature: str

    @property
    def datasets(self) -> dict[str, DatasetResult]:
        return {entry.dataset.code: entry for part in self.subtasks.values() for entry in part.entered}

    @property
    def scores(self) -> dict[str, float]:
        scores = {}
        for part in self.subtasks.values():
            if part.global_score:
                scores[part.subtask.global_key] = part.global_score.value
            scores[part.subtask.rank_key] = part.rank_key
        for entry in self.datasets.values():
            values = {"score": entry.score.value, **entry.statistics} if entry.score else {}
            scores.update({entry.dataset.key(name): value for name, value in values.items()})
        return scores

    @property
    def scores_txt(self) -> str:
        # Only this form is read alike by Codabench's YAML parser and CodaLab's split at the colon.
        return "".join(f"{key}: {fixed(value)}\n" for key, value in self.scores.items())
