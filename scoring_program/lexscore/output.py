"""Writing files so that an interrupted command leaves all of an output or none of it."""

from __future__ import annotations

import io
import os
import shutil
import zipfile
from contextlib import contextmanager
from pathlib import Path
from typing import Iterator, Mapping

from lexscore.problems import LexscoreError


@contextmanager
def _staged(target: Path) -> Iterator[Path]:
    target = target.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{target.name}.{os.getpid()}.part")
    try:
        yield draft
        draft.replace(target)
    finally:
        if draft.is_dir():
            shutil.rmtree(draft)
        elif draft.exists():
            draft.unlink()


def write_file(path: Path, content: str | bytes) -> None:
    data = content.encode() if isinstance(content, str) else content
    if path.exists() and not path.is_file():
        path.write_bytes(data)  # A device or a pipe must not be replaced.
        return
    with _staged(path) as draft:
        draft.write_bytes(data)


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    for name, data in files.items():
        write_file(folder / name, data)


def require_unused(path: Path) -> None:
    if path.resolve() == Path.cwd():
        raise LexscoreError(f"{path} is the working folder. Name a new folder to create.")
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise LexscoreError(f"{path} exists already and is never overwritten. Name a new folder.")


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """A draft folder that becomes `path` if the block ends well."""
    require_unused(path)
    with _staged(path) as draft:
        draft.mkdir()
        yield draft
        if path.exists():
            path.resolve().rmdir()


def zip_bytes(files: Mapping[str, bytes]) -> bytes:
    """A zip that depends on names, order and contents alone."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in files.items():
            member = zipfile.ZipInfo(name)
            member.create_system = 3
            member.external_attr = 0o100644 << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
