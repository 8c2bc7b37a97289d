"""One run's result in every format, and as Python shows it."""

from __future__ import annotations

from typing import Any

from lexscore.kit.terminal import summary
from lexscore.reports.shown import Shown
from lexscore_scorer import result as scorer
from lexscore_scorer.reports.tables import Table


class Result(Shown, scorer.Result):
    """The scorer's result, with what a notebook and pandas need."""

    def rows(self) -> list[dict[str, Any]]:
        """One for each dataset and each global score."""
        rows = []
        for number, part in self.subtasks.items():
            entries = [(entry.dataset.code, entry.score, entry.statistics) for entry in part.entered]
            for code, score, statistics in [*entries, ("global", part.global_score, {})]:
                if score:
                    interval = dict(zip(("score", "low", "high"), score))
                    rows.append({"subtask": number, "dataset": code, **interval, **statistics})
        return rows

    def blocks(self) -> list[Table | str]:
        return summary(self)

    def gist(self) -> list[str]:
        overall = [(part.subtask.global_key, part.global_score) for part in self.subtasks.values()]
        scores = [*overall, *((code, entry.score) for code, entry in self.datasets.items())]
        return [f"{key} {score.value:.6f}" for key, score in scores if score]

    def content(self) -> dict[str, object]:
        subtasks = {
            part.subtask.name: {
                "global": part.global_score and part.global_score._asdict(),
                "counted": part.counted,
                "not_entered": [dataset.code for dataset in part.not_entered],
            }
            for part in self.subtasks.values()
        }
        datasets = {
            code: {
                "score": e.score and e.score._asdict(),
                **e.statistics,
                "beside": e.beside,
                "hints": e.hints,
            }
            for code, e in self.datasets.items()
        }
        return {
            "signature": self.signature,
            "scores": self.scores,
            "subtasks": subtasks,
            "datasets": datasets,
            "notes": [*self.notes, *self.caveats],
        }
