"""Where the reference data is."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any, NamedTuple

from lexscore.kit.options import PathLike
from lexscore_scorer.problems import BadReference, LexscoreError
from lexscore_scorer.reading.folder import Folder
from lexscore_scorer.tasks import DEFAULT_TASK

HOME = Path("reference_data")


class Where(NamedTuple):
    """The options that choose reference data.

    Args:
        ref: The reference folder, a competition or a released zip. By default the kit's, or the installed
            task.
        task: A built-in task. By default the folder's own, or semeval2017.
        split: test, dev or trial. By default test, if it is there.
        subtask: Only this subtask, by its number.
    """

    ref: PathLike | None = None
    task: str | None = None
    split: str | None = None
    subtask: int | str | None = None

    def place(self) -> Path | None:
        """What the user named, else installed data, else that of a kit or an own task."""
        installed = HOME / (self.task or DEFAULT_TASK)
        if self.ref is not None:
            return as_path(self.ref, "ref is the path of a reference folder")
        if installed.is_dir():
            return installed
        return HOME if (HOME / "task.yaml").exists() or (HOME / "phase.yaml").exists() else None


def as_path(given: Any, expected: str) -> Path:
    if not isinstance(given, (str, os.PathLike)):
        raise LexscoreError(f"{expected}, not {type(given).__name__}.")
    return Path(given)


def open_plain_folder(where: Where, optional: bool = False, refusal: str = "") -> Folder:
    """If `optional`, missing data leaves a folder of names and counts alone."""
    place = where.place()
    if place and not place.exists():
        raise BadReference(f"{place}: no such reference folder. In a starting kit, leave out --ref.")
    folder = Folder(place, where.task, where.split, where.subtask, refusal=refusal)
    if not (place or optional):
        name = folder.task.name
        raise LexscoreError(
            f"There is no reference data in {HOME / name}. Install it with `lexscore data {name}`, "
            "choose another task with --task, or name a folder with --ref."
        )
    return folder
