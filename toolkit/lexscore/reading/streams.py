"""Large files that may be gzipped: corpora and word vectors."""

from __future__ import annotations

import gzip
import io
import re
import zlib
from contextlib import contextmanager
from pathlib import Path
from typing import Callable, Iterator, cast

from lexscore_scorer.problems import LexscoreError, Problem
from lexscore_scorer.reading.archive import CLUTTER, other_archive

BUFFER_BYTES = 1 << 18


@contextmanager
def streamed(path: Path) -> Iterator[tuple[io.BufferedReader[io.FileIO], Callable[[], int]]]:
    """The unzipped bytes, and a function that tells how much of the file has been read."""
    with io.BufferedReader(io.FileIO(path), BUFFER_BYTES) as raw:
        stream = raw
        if other_archive(raw.peek(2)) == "gzip":
            stream = io.BufferedReader(cast("io.FileIO", gzip.GzipFile(fileobj=raw)), BUFFER_BYTES)
        try:
            yield stream, raw.tell if raw.seekable() else int
        except (EOFError, zlib.error, OSError):
            raise LexscoreError(Problem(str(path), "damaged or cut short", remedy="Get it again.")) from None


def children(folder: Path) -> list[Path]:
    """What a folder shows its user, with run2 before run10."""
    shown = (path for path in folder.iterdir() if not CLUTTER.search(path.name))
    return sorted(shown, key=lambda path: re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.name))
