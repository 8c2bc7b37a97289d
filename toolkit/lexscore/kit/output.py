"""The one writer of files: it loses none of the user's, and outputs appear together or not at all.

Below it are the plain forms in which lexscore writes answers, tables and settings.
"""

from __future__ import annotations

import csv
import errno
import hashlib
import io
import itertools
import os
import shutil
import zipfile
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Iterable, Iterator, Mapping, Sequence

import yaml

from lexscore_scorer.items import Array, Item, Kind
from lexscore_scorer.problems import refuse, some
from lexscore_scorer.reading.public import Public

RECORD = ".lexscore"  # Beside files that the user did not name: the checksums of those that lexscore wrote.
_DRAFTS = itertools.count()


class Outputs:
    """Claim each output before the work, and write it after. All appear when the `with` block ends well."""

    def __init__(self, *inputs: Path | None) -> None:
        self.inputs = [path for path in inputs if path]
        self.claimed: dict[Path, bool] = {}  # Whether the user named it.
        self.drafts: dict[Path, Path] = {}
        self.earlier: list[Path] = []

    def named(self, path: Path | None, *endings: str) -> None:
        """A file that the user named replaces only one of its kind."""
        if path:
            self._claim(path, named=True)
            if path.suffix.lower() not in endings and (path.suffix or path.is_file()):
                refuse(str(path), f"expected a name that ends in {endings[0]}, so that no other file is lost")
            self.mention(path)

    def unnamed(self, *paths: Path) -> None:
        """Any other replaces only what lexscore wrote. If it is not written again, it is removed."""
        for path in paths:
            self._claim(path, named=False)
            if path.exists() and (not path.is_file() or _entry(path.name, path) not in _record(path.parent)):
                refuse(
                    str(path), "lexscore did not write this as it is, and would replace it", "Move it away."
                )
        self.mention(*paths)

    def recorded(self, folder: Path, pattern: str) -> list[Path]:
        """What lexscore wrote in a folder earlier, and is still as it was."""
        record = _record(folder)
        return [
            path
            for path in sorted(folder.glob(pattern))
            if path.is_file() and _entry(path.name, path) in record
        ]

    def folder(self, path: Path) -> Path:
        """A new folder. Returns the draft to fill."""
        self._claim(path, named=True)
        if path.resolve() == Path.cwd() or (path.exists() and (not path.is_dir() or any(path.iterdir()))):
            refuse(str(path), "this exists already and is never overwritten", "Name a new folder.")
        self._draft(path).mkdir()
        return self.drafts[path]

    def mention(self, *paths: Path) -> None:
        """Outputs that, if the command fails, are left from an earlier run."""
        self.earlier += [path for path in paths if path.is_file() and path not in self.earlier]

    def write(self, path: Path, content: str | bytes) -> None:
        assert path in self.claimed
        is_stream = path.exists() and not path.is_file()  # A device or a pipe must not be replaced.
        with _naming(path):
            (path if is_stream else self._draft(path)).write_bytes(_encoded(content))

    def commit(self) -> None:
        outputs = list(self.drafts)
        for folder in {path.parent for path, named in self.claimed.items() if not named}:
            with _naming(folder / RECORD):
                self._draft(folder / RECORD).write_bytes(self._new_record(folder))
        for path in outputs:  # Records move first, so that no kill leaves a file that they do not know.
            self.drafts[path] = self.drafts.pop(path)
        try:
            self._move()
        except KeyboardInterrupt:
            self._move()  # Too late to stop: the rest takes a moment, and half would mislead.

    def __enter__(self) -> Outputs:
        return self

    def __exit__(self, kind: object, error: Any, trace: object) -> None:
        try:
            earlier = list(map(str, self.earlier))
            if isinstance(error, OSError):
                self._name_the_output(error)
            if not error:
                self.commit()
            elif earlier:
                error.__notes__ = [f"Nothing was written. Left from an earlier run: {some(earlier, 3)}."]
        finally:
            for draft in filter(Path.exists, self.drafts.values()):
                shutil.rmtree(draft) if draft.is_dir() else draft.unlink()

    def _claim(self, path: Path, named: bool) -> None:
        for source in [*self.inputs, *self.claimed]:
            if any(_is_same(source, place) for place in (path.resolve(), *path.resolve().parents)):
                refuse(
                    str(path),
                    f"this is, or is inside, {source}, which the command uses",
                    "Name a place outside it.",
                )
        self.claimed[path] = named

    def _new_record(self, folder: Path) -> bytes:
        """For the files that are about to be replaced, it holds both the old checksum and the new."""
        fresh = {
            path.name: path for path, named in self.claimed.items() if not named and path.parent == folder
        }
        entries = {entry for entry in _record(folder) if entry.partition("  ")[2] not in fresh}
        entries.update(_entry(name, path) for name, path in fresh.items() if path.exists())
        entries.update(_entry(name, self.drafts[path]) for name, path in fresh.items() if path in self.drafts)
        return "".join(f"{entry}\n" for entry in sorted(entries)).encode()

    def _name_the_output(self, error: OSError) -> None:
        """A draft's name means nothing to the user, and a full disk names no file at all."""
        for path, draft in self.drafts.items():
            if error.filename:
                error.filename = str(error.filename).replace(str(draft), str(path))
            elif error.errno in (errno.ENOSPC, errno.EFBIG):
                error.filename = str(path)

    def _draft(self, path: Path) -> Path:
        home = next(folder for folder in path.resolve().parents if folder.exists())
        return self.drafts.setdefault(path, home / f".lexscore-{os.getpid()}-{next(_DRAFTS)}.part")

    def _move(self) -> None:
        for path, draft in self.drafts.items():
            if draft.exists():
                path.resolve().parent.mkdir(parents=True, exist_ok=True)
                if path.is_dir():
                    path.resolve().rmdir()
                draft.replace(path.resolve())
        for path, named in self.claimed.items():
            if not named and path not in self.drafts and path.exists():
                path.unlink()
        self.claimed, self.drafts, self.earlier = {}, {}, []


def write_files(folder: Path, files: Mapping[str, str | bytes]) -> None:
    """Into a folder that is lexscore's own, such as a draft."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with _naming(folder / name):
            (folder / name).write_bytes(_encoded(content))


def zip_bytes(files: Mapping[str, bytes]) -> bytes:
    """A zip that depends on names, order and contents alone."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in files.items():
            member = zipfile.ZipInfo(name)
            member.create_system, member.external_attr = 3, 0o100644 << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        error.filename = str(path)
        raise


def _is_same(first: Path, second: Path) -> bool:
    """By identity too: on macOS and Windows, Words.csv is words.csv."""
    return first.resolve() == second or (first.exists() and second.exists() and first.samefile(second))


def _encoded(content: str | bytes) -> bytes:
    return content.encode(errors="backslashreplace") if isinstance(content, str) else content


def _entry(name: str, path: Path) -> str:
    return f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {name}"


def _record(folder: Path) -> list[str]:
    return (
        (folder / RECORD).read_bytes().decode(errors="replace").splitlines()
        if (folder / RECORD).exists()
        else []
    )


def run_zip(answers: Mapping[str, Array], public: Public) -> bytes:
    files = {}
    for code, values in answers.items():
        dataset, words = (
            public.datasets[code],
            public.lists[code].ids if public.task.unit != "pair" else None,
        )
        files[dataset.answer_file] = value_lines(values, words, dataset.metric.kind)
    return zip_bytes(files)


def value_lines(values: Array, items: Sequence[Item] | None, kind: Kind) -> bytes:
    rows = values.astype(int if kind.takes_labels else float).reshape(len(values), -1).tolist()
    return tab_separated([*item, *row] for item, row in zip(items or [()] * len(rows), rows))


def tab_separated(rows: Iterable[Sequence[object]]) -> bytes:
    buffer = io.StringIO()
    csv.writer(buffer, delimiter="\t", lineterminator="\n").writerows(rows)
    return buffer.getvalue().encode()


def dump_yaml(content: Mapping[str, Any]) -> bytes:
    text: str = yaml.safe_dump(content, sort_keys=False, allow_unicode=True, width=110)
    return text.encode()
