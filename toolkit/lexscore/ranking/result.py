"""What `rank` finds. Every renderer reads this and nothing else."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Mapping

from lexscore.ranking.admission import LeftOut
from lexscore.stats.standings import Ranking
from lexscore_scorer.tasks import Subtask, Task


@dataclass(frozen=True, repr=False)
class RankResult:
    task: Task
    rankings: Mapping[str, Ranking]  # By dataset code, or such as "subtask1_global".
    left_out: tuple[LeftOut, ...]
    notes: tuple[str, ...]  # These may be published.
    reminders: tuple[str, ...]  # These are for the organiser alone.
    signature: str
    signature_before: str = ""

    @property
    def subtasks(self) -> list[Subtask]:
        return [subtask for subtask in self.task.subtasks if self.rankings_of(subtask)]

    @property
    def has_teams(self) -> bool:
        return any(standing.team for ranking in self.rankings.values() for standing in ranking.standings)

    def rankings_of(self, subtask: Subtask) -> dict[str, Ranking]:
        keys = [subtask.global_key, *(dataset.code for dataset in subtask.datasets)]
        return {key: self.rankings[key] for key in keys if key in self.rankings}

    def main_ranking(self, subtask: Subtask) -> Ranking | None:
        """That of the global score, or of the only dataset that was ranked."""
        rankings = self.rankings_of(subtask)
        return next(iter(rankings.values())) if subtask.global_key in rankings or len(rankings) == 1 else None
