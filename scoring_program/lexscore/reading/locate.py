"""Where the reference data is when the user does not say."""

from __future__ import annotations

from pathlib import Path

from lexscore.problems import LexscoreError
from lexscore.reading.reference import Reference, read_reference
from lexscore.tasks import DEFAULT_TASK

HOME = Path("reference_data")


def find_reference(
    ref: str | Path | None,
    task: str | None,
    split: str | None,
    subtask: int | str | None,
    need_gold: bool = True,
    optional: bool = False,
) -> Reference:
    """If `optional`, missing data leaves a reference of names and counts alone."""
    if ref is not None:
        if not Path(ref).exists():
            raise LexscoreError(f"{ref}: no such reference folder.")
        return read_reference(Path(ref), task, split, subtask, need_gold)
    installed = HOME / (task or DEFAULT_TASK)
    if installed.is_dir():
        return read_reference(installed, task, split, subtask, need_gold)
    if (HOME / "task.yaml").exists() or (HOME / "phase.yaml").exists():  # A kit, or an own task.
        return read_reference(HOME, task, split, subtask, need_gold)
    bare = read_reference(None, task, split, subtask)
    if not optional:
        raise LexscoreError(
            f"There is no reference data in {installed}. Install it with `lexscore data {bare.task.name}`, "
            "choose another task with --task, or name a folder with --ref."
        )
    return bare
