"""Large files that may be compressed, and the files of a folder."""

from __future__ import annotations

import io
import re
import zipfile
from contextlib import ExitStack, contextmanager
from importlib import import_module
from itertools import chain
from pathlib import Path
from typing import IO, Any, Callable, Iterator

from lexscore_scorer.problems import refuse, some
from lexscore_scorer.reading.archive import CLUTTER, ZIP_ERRORS, other_archive, walk
from lexscore_scorer.reading.names import may_be_answer

BUFFER_BYTES = 1 << 19
PACKINGS = {"gzip": "gzip", "bzip2": "bz2", "xz": "lzma"}  # Each with the module that reads it.


def holder(path: Path) -> Path:
    """The file on disk: the path itself, or the zip that it leads into."""
    return next(filter(Path.is_file, chain([path], path.parents)), path)


@contextmanager
def streamed(path: Path) -> Iterator[tuple[io.BufferedReader[Any], Callable[[], int]]]:
    """The unpacked bytes, and a function that tells how much of the file has been read."""
    faults: tuple[type[Exception], ...] = (*ZIP_ERRORS, OSError)
    with ExitStack() as stack:
        raw = stack.enter_context(io.BufferedReader(io.FileIO(holder(path))))
        stream: Any = raw
        try:
            if raw.peek(4).startswith(b"PK\3\4"):
                stream = io.BufferedReader(_zip_member(raw, path))
            packing = PACKINGS.get(other_archive(stream.peek(8)))
            if packing:
                module = _decompressor(packing, path)
                faults += (getattr(module, "LZMAError", OSError),)
                stream = io.BufferedReader(module.open(stream))
            yield stream, raw.tell if raw.seekable() else int
        except faults as error:
            if getattr(error, "errno", None):  # Not the archive's fault, but the disk's.
                raise
            refuse(str(path), "this archive is damaged or cut short", "Get it again.")


def _decompressor(module: str, path: Path) -> Any:
    try:
        return import_module(module)
    except ImportError:  # Python is often built without bz2 or lzma.
        refuse(str(path), f"this Python was built without {module}", "Unpack the file first.")


def _zip_member(raw: IO[bytes], path: Path) -> Any:
    archive, outer = zipfile.ZipFile(raw), holder(path)
    members = {m.filename: m for m in archive.infolist() if not m.is_dir() and not CLUTTER.search(m.filename)}
    names = [path.relative_to(outer).as_posix()] if outer != path else list(filter(may_be_answer, members))
    if len(names) != 1 or names[0] not in members:
        remedy = f"Name one, as in {outer}/{next(iter(members), 'FILE')}"
        refuse(str(outer), f"this archive holds {some(list(members))}", remedy)
    if members[names[0]].flag_bits & 1:
        refuse(str(outer), "this archive is encrypted", "Unpack it.")
    try:
        return archive.open(names[0])
    except RuntimeError as error:
        refuse(str(outer), f"this Python cannot unpack it ({error})", "Unpack it first.")


def files_in(path: Path) -> dict[Path, int]:
    """The files of a folder or a zip at any depth, or the file itself, each with its size."""
    if path.is_dir():
        return {file: file.stat().st_size for file in walk(path) if file.is_file()}
    outer = holder(path)
    if outer.suffix.lower() != ".zip":
        return {path: path.stat().st_size}
    try:
        with zipfile.ZipFile(outer) as archive:
            members = [m for m in archive.infolist() if not m.is_dir() and not CLUTTER.search(m.filename)]
    except ZIP_ERRORS:
        refuse(str(outer), "this archive is damaged or cut short", "Get it again.")
    sizes = {outer / m.filename: m.compress_size for m in members if not re.search(r"^/|\.\./", m.filename)}
    return {file: size for file, size in sizes.items() if path in (file, *file.parents)}


def natural(name: str) -> str:
    """Sorts run2 before run10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name)


def children(folder: Path) -> list[Path]:
    shown = (path for path in folder.iterdir() if not CLUTTER.search(path.name))
    return sorted(shown, key=lambda path: natural(path.name))
