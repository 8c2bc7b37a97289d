"""The command `new`."""

from __future__ import annotations

from pathlib import Path
from typing import Any, Sequence

from lexscore.competition.new import new as new_competition
from lexscore.kit.options import takes
from lexscore.kit.terminal import as_terminal, command_line, tell
from lexscore.tables import statistics


@takes(new_competition)
def new(**options: Any) -> None:
    """
    Examples:
        lexscore new my-task ratings.csv
        lexscore new my-task en=a.csv de=b.csv --group-by row --cross-lingual --scale 0 4
    """
    created, folder = new_competition(**options), Path(options["folder"])
    tell(_merged(created.notes))
    kept = f"More figures, with intervals, are in {folder / 'reference_data'}: see statistics.md."
    print(as_terminal([*statistics.on_one_screen(created.statistics, created.raters), kept]), end="")
    competition = folder / "competition.yaml"
    print(f"Set the dates in {competition}, then run: {command_line('lexscore', 'bundle', competition)}")


def _merged(notes: Sequence[str]) -> list[str]:
    """Each note starts with a table's name. What holds for several is said once."""
    tables: dict[str, list[str]] = {}
    for name, colon, text in (note.partition(": ") for note in notes):
        tables.setdefault(colon + text if text else name, []).append(name if text else "")
    return [", ".join(names) + text for text, names in tables.items()]
