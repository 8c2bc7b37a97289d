"""Where the reference data is when the user does not say."""

from __future__ import annotations

from pathlib import Path

from lexscore_scorer.problems import LexscoreError
from lexscore_scorer.reading.folder import Folder
from lexscore_scorer.tasks import DEFAULT_TASK

HOME = Path("reference_data")


def locate(ref: str | Path | None, task: str | None) -> Path | None:
    """The folder that the user named, else installed data, else that of a kit or an own task."""
    installed = HOME / (task or DEFAULT_TASK)
    if ref is not None or installed.is_dir():
        return installed if ref is None else Path(ref)
    return HOME if (HOME / "task.yaml").exists() or (HOME / "phase.yaml").exists() else None


def open_folder(
    ref: str | Path | None,
    task: str | None,
    split: str | None,
    subtask: int | str | None,
    optional: bool = False,
    refusal: str = "",
) -> Folder:
    """If `optional`, missing data leaves a folder of names and counts alone."""
    folder = Folder(locate(ref, task), task, split, subtask, refusal=refusal)
    if not (folder.source or optional):
        name = folder.task.name
        raise LexscoreError(
            f"There is no reference data in {HOME / name}. Install it with `lexscore data {name}`, "
            "choose another task with --task, or name a folder with --ref."
        )
    return folder
