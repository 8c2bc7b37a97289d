"""Large files that may be compressed, and the files of a folder."""

from __future__ import annotations

import io
import re
import zipfile
from contextlib import ExitStack, contextmanager
from importlib import import_module
from pathlib import Path
from typing import IO, Any, Callable, Iterator

from lexscore_scorer.problems import refuse, some
from lexscore_scorer.reading.archive import CLUTTER, ZIP_ERRORS, other_archive
from lexscore_scorer.reading.names import may_be_answer

BUFFER_BYTES = 1 << 20
_MODULES = {"gzip": "gzip", "bzip2": "bz2", "xz": "lzma"}


def holder(path: Path) -> Path:
    """The file on disk: the path itself, or the zip that it leads into."""
    return next((parent for parent in path.parents if parent.is_file()), path)


@contextmanager
def streamed(path: Path) -> Iterator[tuple[io.BufferedReader[Any], Callable[[], int]]]:
    """The unpacked bytes, and a function that tells how much of the file has been read."""
    import lzma

    with ExitStack() as stack:
        raw = stack.enter_context(io.BufferedReader(io.FileIO(holder(path))))
        start = raw.peek(8)
        try:
            inner: Any = _zip_member(raw, path) if start.startswith(b"PK\3\4") else None
            if other_archive(start) in _MODULES:
                inner = import_module(_MODULES[other_archive(start)]).open(raw)
            yield io.BufferedReader(inner) if inner else raw, raw.tell if raw.seekable() else int
        except (*ZIP_ERRORS, OSError, lzma.LZMAError):
            refuse(str(path), "this archive is damaged or cut short", "Get it again.")


def _zip_member(raw: IO[bytes], path: Path) -> IO[bytes]:
    archive, outer = zipfile.ZipFile(raw), holder(path)
    members = {m.filename: m for m in archive.infolist() if not m.is_dir() and not CLUTTER.search(m.filename)}
    names = [path.relative_to(outer).as_posix()] if outer != path else list(filter(may_be_answer, members))
    if len(names) != 1 or names[0] not in members or members[names[0]].flag_bits & 1:
        remedy = f"Name one that is not encrypted, as in {outer}/{next(iter(members), 'FILE')}"
        refuse(str(outer), f"this archive holds {some(list(members))}", remedy)
    return archive.open(names[0])


def children(folder: Path) -> list[Path]:
    """What a folder shows its user, with run2 before run10."""
    shown = (path for path in folder.iterdir() if not CLUTTER.search(path.name))
    return sorted(shown, key=lambda path: re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.name))
