"""Changing several files of a reference folder as one step, whenever the process is killed.

The new files are written aside, and one rename commits them. Whoever opens the folder next moves any
that are left into place.
"""

from __future__ import annotations

import shutil
from pathlib import Path
from typing import Mapping

from lexscore.kit.output import write_files

_DRAFT, _COMMITTED = ".revision.part", ".revision"


def replace_files(folder: Path, files: Mapping[str, bytes]) -> None:
    shutil.rmtree(folder / _DRAFT, ignore_errors=True)
    write_files(folder / _DRAFT, files)
    (folder / _DRAFT).replace(folder / _COMMITTED)
    finish(folder)


def finish(folder: Path) -> None:
    for committed in sorted(folder.rglob(_COMMITTED)) if folder.is_dir() else []:
        for path in sorted(filter(Path.is_file, committed.rglob("*"))):
            target = committed.parent / path.relative_to(committed)
            target.parent.mkdir(parents=True, exist_ok=True)
            path.replace(target)
        shutil.rmtree(committed)
