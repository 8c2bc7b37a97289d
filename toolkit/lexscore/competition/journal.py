"""Changing a reference folder: one command at a time, and several files as one step.

The new files are written aside, and one rename commits them. If the process is killed after that, whoever
opens the folder next moves the rest into place.
"""

from __future__ import annotations

import os
import shutil
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, Iterator, Mapping

from lexscore.kit.output import write_files
from lexscore.kit.terminal import tell

LOCK = ".lock"
_DRAFT, _COMMITTED = ".revision.part", ".revision"


@contextmanager
def locked(*folders: Path) -> Iterator[None]:
    """Waits for any other command. The system frees the lock when its process dies."""
    with ExitStack() as stack:
        # Nothing can change in a folder that cannot be written. One order keeps two commands from a deadlock.
        for folder in sorted(
            {path.resolve() for path in folders if path.is_dir() and os.access(path, os.W_OK)}
        ):
            try:
                stack.enter_context(_lock(folder).acquire(timeout=0))
            except TimeoutError:
                tell([f"Waiting for another command that is using {folder}."])
                stack.enter_context(_lock(folder))
        yield


def replace_files(folder: Path, files: Mapping[str, bytes]) -> None:
    shutil.rmtree(folder / _DRAFT, ignore_errors=True)
    write_files(folder / _DRAFT, files)
    (folder / _DRAFT).replace(folder / _COMMITTED)
    finish(folder)


def finish(folder: Path) -> None:
    for committed in sorted(folder.rglob(_COMMITTED)):
        with locked(committed.parent):
            for path in sorted(filter(Path.is_file, committed.rglob("*"))):
                target = committed.parent / path.relative_to(committed)
                target.parent.mkdir(parents=True, exist_ok=True)
                path.replace(target)
            shutil.rmtree(committed, ignore_errors=True)


@lru_cache(maxsize=None)
def _lock(folder: Path) -> Any:
    """One for each folder, so that a command which holds it can take it again."""
    from filelock import FileLock

    return FileLock(folder / LOCK)
