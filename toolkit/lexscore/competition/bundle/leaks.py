"""The search for secret gold in whatever participants can download, within archives too."""

from __future__ import annotations

import gzip
import io
import zipfile
from typing import IO, Any, Iterator, Mapping, Sequence

from lexscore.competition.bundle.leaks_in_tables import TableSearch, tables_in
from lexscore.competition.bundle.leaks_in_text import TextSearch
from lexscore.competition.bundle.program import built_in, checker_files
from lexscore.competition.parts import Parts
from lexscore.competition.reference_files import list_files
from lexscore_scorer.reading.archive import MAX_DEPTH, MAX_FILE_BYTES, ZIP_ERRORS, other_archive


class LeakFinder:
    def __init__(self, secrets: Sequence[Parts]) -> None:
        self.text, self.tables = TextSearch(), []
        self.clean = {*checker_files().values(), *built_in().values()}  # Contents that need no search.
        for parts in secrets:
            self.clean.update(list_files(parts.whole).values())
            for code in parts.whole.gold:
                name = f"{parts.whole.public.split} gold of {code}"
                self.text.add(name, parts.whole, code)
                self.tables.append(TableSearch(name, parts, code))

    def find(self, files: Mapping[str, bytes], depth: int = 0) -> Iterator[str]:
        for name, data in files.items():
            if data in self.clean:
                continue
            try:
                found = list(self._in_file(name, data, depth))
            except (*ZIP_ERRORS, OSError, RuntimeError):
                found = [f"{name} cannot be opened to prove that it holds no gold"]
            if not found:
                self.clean.add(data)
            yield from found

    def _in_file(self, name: str, data: bytes, depth: int) -> Iterator[str]:
        if data.startswith(b"PK") and depth <= MAX_DEPTH:
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                for member in archive.namelist():
                    yield from self.find({f"{name}/{member}": archive.read(member)}, depth + 1)
                secret = self._in_tables(name, data) if "xl/workbook.xml" in archive.namelist() else ""
        elif other_archive(data) not in ("", "gzip", "tar") or data.startswith(b"PK"):
            yield f"{name} is an archive that cannot be searched for gold; use zip or gzip"
            return
        else:
            secret = self._in_text(data) or self._in_tables(name, _opened(data).read(MAX_FILE_BYTES))
        if secret:
            yield f"{name} holds the secret {secret}"

    def _in_text(self, data: bytes) -> str:
        encoding = "utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8"
        marks = ".," if b"," in data or other_archive(data) else "."
        found = (self.text.find(io.TextIOWrapper(_opened(data), encoding, "ignore"), mark) for mark in marks)
        return next(filter(None, found), "")

    def _in_tables(self, name: str, data: bytes) -> str:
        found = (search.find(rows) for rows in tables_in(name, data) for search in self.tables)
        return next((f"{secret}, or the ratings behind it" for secret in found if secret), "")


def _opened(data: bytes) -> IO[bytes]:
    stream: Any = (
        gzip.GzipFile(fileobj=io.BytesIO(data)) if other_archive(data) == "gzip" else io.BytesIO(data)
    )
    return stream
