"""The runs to rank, from single runs, folders of runs and the platforms' bulk downloads."""

from __future__ import annotations

import re
import zipfile
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any, Callable, Collection, Iterator, Mapping, NamedTuple, Sequence

from lexscore.reading.streams import children
from lexscore_scorer.problems import LexscoreError, Rejected, plural
from lexscore_scorer.reading.archive import CLUTTER, MAX_TOTAL_BYTES, ZIP_ERRORS, File, open_member
from lexscore_scorer.reading.names import dataset_named, may_be_answer
from lexscore_scorer.tasks import Task

CODALAB_NOTE = (
    "CodaLab's download holds only one run per user, the one on the leaderboard. Other runs are not "
    "ranked here, and the download does not tell which of two accounts submitted last."
)
_FAILURES = "failed.txt"
_CODABENCH = re.compile(r"(\d+)_(.+?)_PhaseId(\d+)_\d{4}-\d\d-\d\d[_:]\d\d-\d\d_.*")
_SUBTASK_FOLDER = re.compile(r"answer|(sub)?task.?\d(.\w+lingual)?", re.I)
_CODALAB = re.compile(r"(?:Team (.+) |(.+)) - (\d+) submission\.zip")
_CODALAB_EXTRAS = re.compile(r".+ - \d+ (output\.zip|profile\.txt|method\.txt)|team_names_and_members\.txt")


class Entry(NamedTuple):
    name: str
    load: Callable[[], Path | File | Mapping[str, Any]]
    account: str  # A researcher's run is its own account.
    number: int | None = None  # The platform's, which orders runs.
    upload: str = ""  # On Codabench, what a re-run shares with its original.
    phase: int | None = None
    team: str = ""  # Empty where teams are not known.
    failed: bool = False  # Listed in a Codabench download, but not in it.
    status: str = ""  # "baseline", "late" or "excluded".


def gather(
    sources: Sequence[Path], task: Task, phases: Collection[int], lone: bool = False
) -> tuple[list[Entry], list[str]]:
    """Every run with a name of its own, in the order of submission, and notes for the report.

    With `lone`, a single file of any name is a run.
    """
    lone = lone or len(task.datasets) == 1
    entries: list[Entry] = []
    for source in dict.fromkeys(sources):
        if not source.exists():
            raise LexscoreError(f"{source}: no such file or folder.")
        found = list(_entries(source, task, lone))
        present = Counter(entry.phase for entry in found if entry.phase is not None)
        if len(present) > 1 and not phases:
            counts = ", ".join(f"{phase} ({plural(n, 'run')})" for phase, n in sorted(present.items()))
            raise LexscoreError(f"{source} mixes the phases {counts}. Choose the one to rank with --phase.")
        entries += found
    absent = set(phases) - {entry.phase for entry in entries}
    if absent:
        raise LexscoreError(
            f"No run is from phase {min(absent)}. --phase takes a PhaseId of a Codabench download."
        )

    # Overlapping Codabench downloads hold the same submission under the same number; a good copy wins.
    entries.sort(key=lambda entry: not entry.failed)
    once = {entry.name if entry.phase is not None else index: entry for index, entry in enumerate(entries)}
    entries = sorted(once.values(), key=lambda entry: entry.number or 0)
    from_codalab = any(entry.number is not None and entry.phase is None for entry in entries)
    return _with_unique_names(entries), [CODALAB_NOTE] if from_codalab else []


def _entries(source: Path, task: Task, lone: bool) -> Iterator[Entry]:
    members = _members(source)
    all_failed = [name for name, _ in members] == [_FAILURES]
    if all_failed or any(_platform_entry(name, load) for name, load in members):
        yield from _download(members)
        yield from (_own(child) for child in (children(source) if source.is_dir() else []) if child.is_dir())
    elif source.is_dir() and not _is_one_run(source, task, lone):
        for child in children(source):
            if child.is_dir() or may_be_answer(child.name):
                yield from _entries(child, task, lone) if child.is_file() else [_own(child)]
    else:
        yield _platform_entry(source.name, source.read_bytes) or _own(source)


def _own(path: Path) -> Entry:
    name = path.resolve().name if path.is_dir() else path.stem
    return Entry(name, lambda: path, name)


def _members(source: Path) -> list[tuple[str, Callable[[], bytes]]]:
    if source.is_dir():
        return [(path.name, path.read_bytes) for path in children(source) if path.is_file()]
    try:
        with zipfile.ZipFile(source) as archive:
            names = [member.filename for member in archive.infolist()]
    except (*ZIP_ERRORS, OSError):
        return []  # It is reported when it is read as a run.
    return [
        (name if name.startswith("Team ") else name.rpartition("/")[2], partial(_read_member, source, index))
        for index, name in enumerate(names)
        if not CLUTTER.search(name) and not name.endswith("/")
    ]


def _read_member(source: Path, index: int) -> bytes:
    try:
        with zipfile.ZipFile(source) as archive:
            member = archive.infolist()[index]
            return open_member(archive, member, member.filename).read(MAX_TOTAL_BYTES + 1)
    except LexscoreError as error:
        raise Rejected(*error.details) from None
    except (*ZIP_ERRORS, OSError):
        raise Rejected("It is damaged within the download. Download it again.") from None


def _download(members: list[tuple[str, Callable[[], bytes]]]) -> Iterator[Entry]:
    for name, read in members:
        entry = _platform_entry(name, read)
        if entry:
            yield entry
        elif name == _FAILURES:
            lines = read().decode(errors="replace").splitlines()
            listed = filter(None, (_platform_entry(line, _fail) for line in lines))
            yield from (entry._replace(failed=True) for entry in listed)
        elif not _CODALAB_EXTRAS.fullmatch(name) and name.lower().endswith(".zip"):
            yield _zip_entry(name[:-4], read, name[:-4])


def _platform_entry(name: str, read: Callable[[], bytes]) -> Entry | None:
    match = _CODABENCH.fullmatch(name)
    if match:
        number, account, phase = match.groups()
        return _zip_entry(f"{account} #{number}", read, account)._replace(
            number=int(number), phase=int(phase), team=account, upload=name[len(number) :]
        )
    match = _CODALAB.fullmatch(name)
    if match:
        account = match[1] or match[2]
        return _zip_entry(f"{account} #{match[3]}", read, account)._replace(
            number=int(match[3]), team=account
        )
    return None


def _zip_entry(name: str, read: Callable[[], bytes], account: str) -> Entry:
    return Entry(name, lambda: File("submission.zip", "submission.zip", read()), account)


def _fail() -> bytes:
    raise Rejected(f"The platform failed to download it (see {_FAILURES}). Download it again.")


def _is_one_run(folder: Path, task: Task, lone: bool) -> bool:
    held = [child for child in children(folder) if may_be_answer(child.name)]
    parts = [child for child in held if child.is_dir() or child.suffix.lower() == ".zip"]
    if parts and all(_SUBTASK_FOLDER.fullmatch(part.stem) for part in parts):
        return True
    # Where a lone file of any name is a run, only a lone file makes its folder one.
    could_be_runs = held if lone else [part for part in parts if part.is_file()]
    return len(could_be_runs) < 2 and any(dataset_named(child.resolve().as_posix(), task) for child in held)


def _with_unique_names(entries: list[Entry]) -> list[Entry]:
    taken: set[str] = set()
    unique = []
    for entry in entries:
        name, copy = entry.name, 1
        while name in taken:
            copy += 1
            name = f"{entry.name} ({copy})"
        taken.add(name)
        unique.append(entry._replace(name=name))
    return unique
