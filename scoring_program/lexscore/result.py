"""The one result of scoring a run. Every renderer reads this and nothing else."""

from __future__ import annotations

from typing import Mapping, NamedTuple, Sequence

from lexscore.stats.kernel import Array
from lexscore.stats.resampling import Estimate
from lexscore.tasks import Dataset, Item, Subtask, Task

NO_GLOBAL_SCORE = -2.0  # Below every real score, so that such runs sort last on both platforms.
DECIMALS = 6


class Comparison(NamedTuple):
    """The scored lines beside their gold. Only `full` feedback has one."""

    gold: Array
    system: Array
    items: Sequence[Item] | None


class DatasetResult(NamedTuple):
    dataset: Dataset
    lines: int
    hints: tuple[str, ...]
    score: Estimate | None = None  # None when blind.
    statistics: Mapping[str, float] = {}  # Those that are defined, such as "pearson".
    beside: Mapping[str, float] = {}
    comparison: Comparison | None = None


class SubtaskResult(NamedTuple):
    subtask: Subtask
    entered: tuple[DatasetResult, ...]
    not_entered: tuple[Dataset, ...]
    global_score: Estimate | None = None
    counted: tuple[str, ...] = ()  # The codes of the datasets that make the global score.

    @property
    def still_needed(self) -> int:
        return max(0, self.subtask.best - len(self.entered))


class Result(NamedTuple):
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
        """The content of scores.txt."""
        scores = {}
        for part in self.subtasks.values():
            if part.global_score:
                scores[part.subtask.global_key] = part.global_score.value
            scores[part.subtask.rank_key] = scores.get(part.subtask.global_key, NO_GLOBAL_SCORE)
        for entry in self.datasets.values():
            if entry.score:
                for name, value in {"score": entry.score.value, **entry.statistics}.items():
                    scores[entry.dataset.key(name)] = value
        return scores
