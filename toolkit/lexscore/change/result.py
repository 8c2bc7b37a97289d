"""Each word's distance, noise, change, p and label."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any, Sequence

import numpy as np

from lexscore.change.controls import corrected
from lexscore.reports.formats import without_empty_columns
from lexscore.reports.shown import Shown
from lexscore.stats import mean
from lexscore_scorer.items import Array
from lexscore_scorer.problems import plural
from lexscore_scorer.reports.tables import Table

_FIGURES = {
    **{"count": int, "distance": float, "noise": float, "change": float, "p": float, "changed": int},
    **{"count_before": int, "count_after": int},
}
_SHOWN_COLUMNS = (
    "word",
    "step",
    "count_before",
    "count_after",
    "distance",
    "noise",
    "change",
    "p",
    "changed",
)
_SHOWN_ROWS = 20


@dataclass(frozen=True, repr=False)
class Change(Shown):
    """The arrays are words by steps, and NaN where a figure is not known."""

    words: Sequence[str]
    steps: Sequence[str]
    count_before: Array
    count_after: Array
    distance: Array
    in_controls: Array  # The distances, with the controls as a first axis.
    p: Array
    changed: Array
    notes: Sequence[str]
    is_contextual: bool

    @property
    def count(self) -> Array:
        return np.minimum(self.count_before, self.count_after)

    @property
    def noise(self) -> Array:
        return mean(self.in_controls)

    @property
    def change(self) -> Array:
        return corrected(self.distance, self.noise)

    @property
    def graded(self) -> Array:
        """What a run holds. For contextual models, the field reports plain distances."""
        return mean(self.distance if self.is_contextual or not len(self.in_controls) else self.change, axis=1)

    def rows(self) -> list[dict[str, Any]]:
        figures = np.stack([getattr(self, name) for name in _FIGURES], -1).tolist()
        return [
            {"word": word, "step": step, **_named(values)}
            for word, by_step in zip(self.words, figures)
            for step, values in zip(self.steps, by_step)
        ]

    def table(self) -> Table:
        return Table("", ["word", "step", *_FIGURES], [list(row.values()) for row in self.rows()])

    def blocks(self) -> list[Table | str]:
        rows = self.rows()
        columns = [name for name in _SHOWN_COLUMNS if name != "step" or len(self.steps) > 1]
        table = Table(
            "Change of each word", columns, [[row[name] for name in columns] for row in rows[:_SHOWN_ROWS]]
        )
        more = f"And {plural(len(rows) - _SHOWN_ROWS, 'more row')}." if len(rows) > _SHOWN_ROWS else ""
        return [f"{', '.join(self.gist())}.", without_empty_columns(table), more]

    def gist(self) -> list[str]:
        changed = f"{int((self.changed == 1).any(axis=1).sum())} changed"
        labels = changed if np.isfinite(self.changed).any() else "no labels"
        return [plural(len(self.words), "word"), plural(len(self.steps), "step"), labels]


def _named(values: Sequence[float]) -> dict[str, Any]:
    return {
        name: kind(value) if math.isfinite(value) else None
        for (name, kind), value in zip(_FIGURES.items(), values)
    }
