"""The files in a zip or a folder, read into memory within fixed limits. Nothing is extracted."""

from __future__ import annotations

import io
import os
import re
import stat
import zipfile
import zlib
from pathlib import Path
from typing import IO, Callable, Iterator, NamedTuple

from ..problems import refuse

MIB = 1 << 20
MAX_MEMBERS = 10_000
MAX_DEPTH = 2
MAX_FILE_BYTES = 64 * MIB
MAX_TOTAL_BYTES = 256 * MIB
ZIP_AGAIN = "Make a plain .zip: python -m zipfile -c run.zip YOUR_FILES"
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, OverflowError, NotImplementedError)

# Hidden files and folders, what systems and platforms leave behind, and editors' backup copies.
CLUTTER = re.compile(
    r"(^|[/\\])(\.[^./\\]|__macosx|__pycache__|~\$|(thumbs\.db|desktop\.ini|metadata|#[^/]*#)$)"
    r"|(~|\.(bak|orig|sw[op]|save|tmp)|-checkpoint\.\w+)$",
    re.I,
)
_MAGIC = {"rar": b"Rar!", "7z": b"7z\xbc\xaf", "gzip": b"\x1f\x8b", "xz": b"\xfd7zXZ", "bzip2": b"BZh"}


class File(NamedTuple):
    name: str  # The path within the submission, for messages.
    path: str  # The same under the name of the folder that holds it, for matching.
    data: bytes
    is_link: bool = False


def read_file(path: Path) -> bytes:
    with path.open("rb") as stream:
        return within_limit(path.name, stream.read(MAX_FILE_BYTES + 1))


def within_limit(name: str, data: bytes) -> bytes:
    if len(data) > MAX_FILE_BYTES:
        refuse(name, f"over the limit of {MAX_FILE_BYTES // MIB} MiB for a file")
    return data


def unpack(source: Path | File, wanted: Callable[[str], bool] = bool) -> list[File]:
    """Every wanted file of a folder, a zip or a single file, with inner zips opened."""
    unpacker = _Unpacker(lambda name: name.lower().endswith(".zip") or wanted(name))
    if isinstance(source, File):
        unpacker.add(source.name, source.path, io.BytesIO(source.data))
    elif source.is_dir():
        for path in walk(source):
            unpacker.add_path(path, path.relative_to(source).as_posix(), source.resolve().name)
    else:
        with source.open("rb") as stream:
            unpacker.add(source.name, f"{source.resolve().parent.name}/{source.name}", stream)
    return unpacker.files


def walk(folder: Path) -> Iterator[Path]:
    """Files at any depth in a fixed order, without clutter, and without following linked folders."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not CLUTTER.search(f"{name}/"))
        yield from (Path(parent, name) for name in sorted(names) if not CLUTTER.search(name))


def other_archive(data: bytes) -> str:
    """The kind of an archive that is no zip, or an empty string."""
    kinds = (kind for kind, magic in _MAGIC.items() if data.startswith(magic))
    return next(kinds, "tar" if data.startswith(b"ustar", 257) else "")


def open_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo, name: str) -> IO[bytes]:
    if member.flag_bits & 1:
        refuse(name, "this zip member is encrypted", ZIP_AGAIN)
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # zipfile cannot bound how much the other methods inflate in one step.
        method = {9: "Deflate64", 12: "bzip2", 14: "LZMA"}.get(member.compress_type, "an unknown method")
        refuse(name, f"compressed with {method}, expected Deflate", ZIP_AGAIN)
    member.file_size = 1 << 62  # Read what is really there, whatever size the header claims.
    return archive.open(member)


class _Unpacker:
    def __init__(self, wanted: Callable[[str], bool]) -> None:
        self.wanted = wanted
        self.files: list[File] = []
        self.members = self.size = 0

    def add_path(self, path: Path, name: str, root: str) -> None:
        if not self.wanted(name):
            return
        self.spend(name, members=1)
        if path.is_symlink() or not path.is_file():
            self.files.append(File(name, f"{root}/{name}", b"", is_link=True))
            return
        with path.open("rb") as stream:
            self.add(name, f"{root}/{name}", stream)

    def add(self, name: str, path: str, stream: IO[bytes], depth: int = 0) -> None:
        buffer = io.BytesIO()
        for chunk in iter(lambda: stream.read(MIB), b""):
            self.spend(name, size=buffer.write(chunk))
        if name.lower().endswith(".zip"):
            self.add_zip(name, buffer.getvalue(), depth + 1)
        else:
            self.files.append(File(name.replace("\\", "/"), path.replace("\\", "/"), buffer.getvalue()))

    def add_zip(self, name: str, data: bytes, depth: int) -> None:
        if depth > MAX_DEPTH:
            refuse(name, f"zips are nested over the limit of {MAX_DEPTH} deep", ZIP_AGAIN)
        if other_archive(data):
            refuse(name, f"this is a {other_archive(data)} archive, expected a zip", ZIP_AGAIN)
        self.spend(name, members=data.count(b"PK\x01\x02"))  # Spares parsing a directory of millions.
        try:
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                for member in archive.infolist():
                    inner = f"{name}/{member.filename}"
                    if CLUTTER.search(member.filename) or inner[-1] in "/\\" or not self.wanted(inner):
                        continue
                    if stat.S_ISLNK(member.external_attr >> 16):
                        self.files.append(File(inner, inner, b"", is_link=True))
                    else:
                        self.add(inner, inner, open_member(archive, member, inner), depth)
        except ZIP_ERRORS:
            refuse(name, "this zip is damaged, cut short, or no zip at all", ZIP_AGAIN)

    def spend(self, name: str, members: int = 0, size: int = 0) -> None:
        self.members, self.size = self.members + members, self.size + size
        if self.members > MAX_MEMBERS or self.size > MAX_TOTAL_BYTES:
            limit = f"{MAX_MEMBERS:,} files" if members else f"{MAX_TOTAL_BYTES // MIB} MiB in all"
            refuse(name, f"over the limit of {limit}", "Include the answer files alone.")
