"""The benchmarks of `compare --on`: tables, and the final gold of tasks and competitions."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any, Sequence

from lexscore.competition.locating import names_a_competition, open_folder, part_to_score
from lexscore.models.benchmarks import Suite, table_suite
from lexscore.tables.datasets import TableSource, in_memory
from lexscore.tables.options import OptionsAsTyped
from lexscore.tables.task import SubtaskPlan
from lexscore_scorer.problems import LexscoreError
from lexscore_scorer.reading.folder import Folder
from lexscore_scorer.tasks import BUILT_IN


def open_suites(
    on: Sequence[tuple[str, Any]], typed: OptionsAsTyped, scoring: SubtaskPlan, by: str | None
) -> list[Suite]:
    """The tables first, then each task."""
    tables: list[tuple[str, TableSource]] = []
    suites = []
    for number, (name, given) in enumerate(on, 1):
        if hasattr(given, "to_csv") and hasattr(given, "columns"):
            tables.append((name, in_memory(given, name or f"table{number}")))
        elif not isinstance(given, (str, os.PathLike)):
            raise LexscoreError(
                f"{type(given).__name__} is no benchmark. A benchmark is the path of a table of rated pairs, "
                f"a DataFrame of such a table, a reference folder, or a task: {', '.join(BUILT_IN)}."
            )
        elif _is_task(Path(given).expanduser()):
            reference, notes = part_to_score(_folder(Path(given).expanduser()), None)
            suites.append(Suite(name or reference.public.task.name, reference, notes=notes))
        else:
            tables.append((name, Path(given).expanduser()))
    if by and not tables:
        raise LexscoreError("--by names a column of a table, and a task has none.")
    if not tables and (scoring.metric != "spearman" or scoring.also):
        raise LexscoreError("--metric and --also are for tables. A task is scored by its own metric.")
    return [table_suite(tables, typed, scoring, by), *suites] if tables else suites


def _is_task(path: Path) -> bool:
    is_installed = str(path) in BUILT_IN and not path.exists()
    return is_installed or path.is_dir() or path.suffix.lower() == ".zip" or names_a_competition(path)


def _folder(path: Path) -> Folder:
    return open_folder(path) if path.exists() or str(path) not in BUILT_IN else open_folder(None, str(path))
