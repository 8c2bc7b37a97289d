"""One run's result in every format, and as Python shows it."""

from __future__ import annotations

from typing import Any

from lexscore.kit.terminal import summary
from lexscore.reports.data import as_csv, as_json
from lexscore.reports.formats import as_text
from lexscore.reports.shown import Shown
from lexscore_scorer import result as scorer
from lexscore_scorer.reports.tables import Cell, Table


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


def render(result: scorer.Result, form: str) -> str:
    if form == "json":
        return as_json(_json(result))
    return as_csv(_flat_table(Result(**vars(result)))) if form == "csv" else as_text(form, summary(result))


def _flat_table(result: Result) -> Table:
    statistics = list(
        dict.fromkeys(name for e in result.datasets.values() for name in e.dataset.metric.statistics)
    )
    keys = ["subtask", "dataset", "score", "low", "high", *statistics]
    rows: list[list[Cell]] = [[*map(row.get, keys), result.signature] for row in result.rows()]
    return Table("", [*map(str.title, keys), "Signature"], rows)


def _json(result: scorer.Result) -> dict[str, object]:
    subtasks = {
        part.subtask.name: {
            "global": part.global_score and part.global_score._asdict(),
            "counted": part.counted,
            "not_entered": [dataset.code for dataset in part.not_entered],
        }
        for part in result.subtasks.values()
    }
    datasets = {
        code: {"score": e.score and e.score._asdict(), **e.statistics, "beside": e.beside, "hints": e.hints}
        for code, e in result.datasets.items()
    }
    return {
        "signature": result.signature,
        "scores": result.scores,
        "subtasks": subtasks,
        "datasets": datasets,
        "notes": [*result.notes, *result.caveats],
    }
