"""Published tables that are known by their exact header. They are listed in layouts.yaml."""

from __future__ import annotations

from functools import lru_cache
from pathlib import Path
from typing import Mapping, NamedTuple, Sequence

import numpy as np
import yaml

from lexscore.tables.grid import Grid, read_grid
from lexscore_scorer.problems import refuse


class Layout(NamedTuple):
    name: str
    header: str
    extra: Sequence[str] = ()
    columns: Sequence[str] = ()
    datasets: Mapping[str, Sequence[str]] = {}
    gold: str = ""
    rater: str = ""
    missing: Sequence[str] = ()
    scale: Sequence[float] = ()
    swapped: str = ""
    companion: str = ""


def layout_of(grid: Grid) -> Layout | None:
    for layout in _layouts():
        names = layout.header.split("|")
        if grid.header[: len(names)] == names and set(grid.header[len(names) :]) <= {"", *layout.extra}:
            return layout
    return None


def with_companion(grid: Grid, path: Path) -> Grid:
    """With the further columns of a file that has the same rows."""
    other = read_grid(path)
    if other.cells[0] != grid.cells[0]:
        refuse(path.name, f"its IDs are not those of {grid.name}, in the same order")
    new = [column for column, title in enumerate(other.header) if title not in grid.header]
    return grid._replace(
        header=grid.header + [other.header[column] for column in new],
        cells=grid.cells + [other.cells[column] for column in new],
        values=np.vstack([grid.values, other.values[new]]),
    )


@lru_cache(maxsize=None)
def _layouts() -> list[Layout]:
    return [
        Layout(**entry) for entry in yaml.safe_load(Path(__file__).with_name("layouts.yaml").read_bytes())
    ]
