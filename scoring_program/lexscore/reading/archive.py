"""The files in a zip or a folder, read into memory within fixed limits. Nothing is extracted."""

from __future__ import annotations

import io
import os
import re
import stat
import zipfile
import zlib
from pathlib import Path
from typing import IO, Callable, Iterator, NamedTuple, NoReturn

from lexscore.problems import Problem, Unreadable

MIB = 1 << 20
MAX_MEMBERS = 10_000
MAX_DEPTH = 2
MAX_ANSWER_BYTES = 64 * MIB
MAX_TOTAL_BYTES = 256 * MIB
ZIP_AGAIN = "Make a plain .zip: python -m zipfile -c run.zip YOUR_FILES"

ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, OverflowError, NotImplementedError)
_CLUTTER = {".ds_store", "thumbs.db", "desktop.ini", "metadata"}
_CLUTTER_FOLDERS = {"__macosx", ".ipynb_checkpoints"}
_OTHER_ARCHIVES = (
    (0, b"Rar!", "rar"),
    (0, b"7z\xbc\xaf", "7z"),
    (0, b"\x1f\x8b", "gzip"),
    (0, b"\xfd7zXZ", "xz"),
    (0, b"BZh", "bzip2"),
    (257, b"ustar", "tar"),
)


class File(NamedTuple):
    name: str  # The path within the submission, for messages.
    path: str  # The same under the name of the folder that holds it, for matching.
    data: bytes
    is_link: bool = False


def unpack(source: Path | File, wanted: Callable[[str], bool] = bool, skip: Path | None = None) -> list[File]:
    """Every wanted file of a folder, a zip or a single file, with inner zips opened."""
    unpacker = _Unpacker(wanted)
    if isinstance(source, File):
        unpacker.add(source.name, source.path, io.BytesIO(source.data), depth=0)
    elif source.is_dir():
        for path in walk(source):
            if not skip or path.resolve() != skip.resolve():
                unpacker.add_path(path, path.relative_to(source).as_posix(), source)
    else:
        with source.open("rb") as stream:
            unpacker.add(source.name, f"{source.resolve().parent.name}/{source.name}", stream, depth=0)
    return unpacker.files


def walk(folder: Path) -> Iterator[Path]:
    """Files at any depth in a fixed order, without clutter, and without following linked folders."""
    for parent, folders, names in os.walk(folder):
        folders.sort()
        paths = (Path(parent, name) for name in sorted(names))
        yield from (path for path in paths if not is_clutter(str(path.relative_to(folder))))


def children(folder: Path) -> list[Path]:
    """What a folder shows its user, with run2 before run10."""
    shown = (path for path in folder.iterdir() if not is_clutter(path.name) and not path.name.startswith("."))
    return sorted(shown, key=lambda path: re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.name))


def is_clutter(name: str) -> bool:
    *folders, base = name.replace("\\", "/").lower().split("/")
    return base in _CLUTTER or base.startswith("._") or not _CLUTTER_FOLDERS.isdisjoint([*folders, base])


def other_archive(data: bytes) -> str:
    """The kind of an archive that is no zip, or an empty string."""
    return next((kind for at, magic, kind in _OTHER_ARCHIVES if data.startswith(magic, at)), "")


def open_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo, name: str) -> IO[bytes]:
    if member.flag_bits & 1:
        _refuse(name, "this zip member is encrypted", ZIP_AGAIN)
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # zipfile cannot bound how much the other methods inflate in one step.
        method = {9: "Deflate64", 12: "bzip2", 14: "LZMA"}.get(member.compress_type, "an unknown method")
        _refuse(name, f"compressed with {method}, expected Deflate", ZIP_AGAIN)
    member.file_size = 1 << 62  # Read what is really there, whatever size the header claims.
    return archive.open(member)


class _Unpacker:
    def __init__(self, wanted: Callable[[str], bool]) -> None:
        self.wanted = wanted
        self.files: list[File] = []
        self.members = 0
        self.bytes_left = MAX_TOTAL_BYTES

    def add_path(self, path: Path, name: str, root: Path) -> None:
        if not self.takes(name):
            return
        self.count(name, 1)
        under_root = f"{root.resolve().name}/{name}"
        if path.is_symlink() or not path.is_file():
            self.files.append(File(name, under_root, b"", is_link=True))
            return
        with path.open("rb") as stream:
            self.add(name, under_root, stream, depth=0)

    def add(self, name: str, path: str, stream: IO[bytes], depth: int) -> None:
        buffer = io.BytesIO()
        for chunk in iter(lambda: stream.read(MIB), b""):
            self.bytes_left -= buffer.write(chunk)
            if self.bytes_left < 0:
                message = f"the files are over the limit of {MAX_TOTAL_BYTES // MIB} MiB in all"
                _refuse(name, message, "Include the answer files alone.")
        if name.lower().endswith(".zip"):
            self.add_zip(name, buffer.getvalue(), depth + 1)
        else:
            self.files.append(File(name.replace("\\", "/"), path.replace("\\", "/"), buffer.getvalue()))

    def add_zip(self, name: str, data: bytes, depth: int) -> None:
        if depth > MAX_DEPTH:
            _refuse(name, f"zips are nested over the limit of {MAX_DEPTH} deep", ZIP_AGAIN)
        if other_archive(data):
            _refuse(name, f"this is a {other_archive(data)} archive, expected a zip", ZIP_AGAIN)
        # Counting the directory's signatures first spares parsing a directory of millions.
        _limit_members(name, data.count(b"PK\x01\x02"))
        try:
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                self.count(name, len(archive.infolist()))
                for member in archive.infolist():
                    inner = f"{name}/{member.filename}"
                    if inner.endswith(("/", "\\")) or is_clutter(inner) or not self.takes(inner):
                        continue
                    if stat.S_ISLNK(member.external_attr >> 16):
                        self.files.append(File(inner, inner, b"", is_link=True))
                    else:
                        self.add(inner, inner, open_member(archive, member, inner), depth)
        except ZIP_ERRORS:
            _refuse(name, "this zip is damaged, cut short, or no zip at all", ZIP_AGAIN)

    def takes(self, name: str) -> bool:
        return name.lower().endswith(".zip") or self.wanted(name)

    def count(self, name: str, members: int) -> None:
        self.members += members
        _limit_members(name, self.members)


def _limit_members(name: str, members: int) -> None:
    if members > MAX_MEMBERS:
        _refuse(name, f"over the limit of {MAX_MEMBERS:,} files", "Include the answer files alone.")


def _refuse(name: str, message: str, remedy: str) -> NoReturn:
    raise Unreadable(Problem(name, message, remedy=remedy)) from None
