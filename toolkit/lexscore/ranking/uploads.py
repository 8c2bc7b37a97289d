"""The runs to rank, from single runs, folders of runs and the platforms' bulk downloads."""

from __future__ import annotations

import re
import zipfile
from collections import Counter
from datetime import datetime, timezone
from functools import partial
from pathlib import Path
from typing import Any, Callable, Collection, Iterator, Mapping, NamedTuple, Sequence

from lexscore.plumbing.streams import children
from lexscore.tables.grid import open_sheet, padded
from lexscore_scorer.problems import LexscoreError, Rejected, plural, printable, quote, refuse, some
from lexscore_scorer.reading.archive import CLUTTER, MAX_TOTAL_BYTES, ZIP_ERRORS, File, open_member
from lexscore_scorer.reading.names import dataset_named, may_be_answer
from lexscore_scorer.tasks import Task

CODALAB_NOTE = (
    "CodaLab's download holds only one run per user, the one on the leaderboard. Other runs are not "
    "ranked here, and the download does not tell which of two accounts submitted last."
)
NO_RUN, FAILED = "no run", "failed"
_FAILURES = "failed.txt"
_SUBMISSION_COLUMNS = ("submission id", "owner", "created when", "status", "phase")
_CODABENCH = re.compile(r"(\d+)_(.+?)_PhaseId(\d+)_(\d{4}-\d\d-\d\d)[_:]\d\d-\d\d_.*")
_OLDER_CODABENCH = re.compile(r"ID_(\d+)_(.+?)(\.zip)?")
_SUBTASK_FOLDER = re.compile(r"answer|(sub)?task.?\d(.\w+lingual)?", re.I)
_CODALAB = re.compile(r"(?:Team (.+) |(.+)) - (\d+) submission\.zip")
_CODALAB_EXTRAS = re.compile(r".+ - \d+ (output\.zip|profile\.txt|method\.txt)|team_names_and_members\.txt")


class Entry(NamedTuple):
    name: str
    load: Callable[[], Any]
    account: str  # A researcher's run is its own account.
    number: int | None = None  # The platform's, which orders runs.
    upload: str = ""  # On Codabench, what a re-run shares with its original.
    phase: int | None = None
    date: str = ""  # Of the upload, in UTC.
    time: datetime | None = None  # The same in full, where the platform's list tells it.
    team: str = ""  # Empty where teams are not known.
    failed: bool = False  # Listed in a Codabench download, but not in it.
    status: str = ""  # "baseline", "late", "excluded", FAILED, or NO_RUN for any other file.
    folders: tuple[str, ...] = ()  # Those above a researcher's run, which tell equal names apart.


def gather(
    sources: Sequence[Path],
    task: Task,
    phases: Collection[int],
    lone: bool = False,
    submissions: Path | None = None,
) -> tuple[list[Entry], list[str]]:
    """Every run with a name of its own, in the order of submission, and reminders for the organiser.

    With `lone`, a single file of any name is a run.
    """
    entries: list[Entry] = []
    for source in dict.fromkeys(sources):
        if not source.exists():
            raise LexscoreError(f"{source}: no such file or folder.")
        found = list(_entries(source, task, lone or len(task.datasets) == 1))
        if not phases:
            _require_one_phase(source, found)
        entries += found
    absent = set(phases) - {entry.phase for entry in entries}
    if absent:
        raise LexscoreError(
            f"No run is from phase {min(absent)}. --phase takes a PhaseId of a Codabench download."
        )

    # Overlapping Codabench downloads hold the same submission under the same number; a good copy wins.
    entries.sort(key=lambda entry: not entry.failed)
    once = {entry.name if entry.upload else index: entry for index, entry in enumerate(entries)}
    entries = list(once.values())
    reminders = _reminders([entry for entry in entries if entry.number is not None])
    if submissions:
        entries, reminders = _as_the_platform_lists_them(submissions, entries, phases)
    entries.sort(key=lambda entry: entry.number or 0)
    # A re-run has a new number, but stands where its original does.
    first = {entry.upload: entry.number for entry in entries[::-1] if entry.upload and entry.status == FAILED}
    entries.sort(key=lambda entry: first.get(entry.upload, entry.number) or 0)
    return _with_unique_names(entries), reminders


def _as_the_platform_lists_them(
    path: Path, entries: Sequence[Entry], phases: Collection[int]
) -> tuple[list[Entry], list[str]]:
    """With each upload's owner, hour and status, and an entry for each that the download lacks. Also
    reminders.
    """
    listed = _read_submissions(path)
    uploads = {entry.number: entry for entry in entries if entry.number is not None}
    ranked_phases = _listed_phases(
        path.name, listed, [e for e in uploads.values() if not phases or e.phase in phases]
    )
    # A re-run has a later hour of its own, but the name of its original's file.
    first_times: dict[str, datetime] = {}
    for number in sorted(set(uploads) & set(listed)):
        first_times.setdefault(uploads[number].upload, listed[number].time)
    known, reminders = [entry for entry in entries if entry.number not in listed], []
    for number, (owner, time, status, phase) in listed.items():
        entry = uploads.get(number)
        if entry:
            time = first_times[entry.upload]
        elif phase in ranked_phases:
            entry = _zip_entry(
                f"{owner} #{number}",
                partial(_fail, f"{path.name} lists it, but the download lacks it."),
                owner,
            )
        else:
            continue
        if number not in uploads and status != FAILED:
            reminders.append(f"The download lacks {entry.name}, which may be one of its team's last runs.")
        if status not in ("finished", FAILED):
            reminders.append(f"{entry.name} is {status} on the platform. It counts if it is valid.")
        status = FAILED if status == FAILED else ""
        known.append(
            entry._replace(
                number=number, account=owner, team=owner, date=f"{time:%Y-%m-%d}", time=time, status=status
            )
        )
    return known, reminders


def _listed_phases(name: str, listed: Mapping[int, Submission], uploads: Sequence[Entry]) -> set[str]:
    """The names of these uploads' phases."""
    unlisted = [entry.name for entry in uploads if entry.number not in listed]
    if unlisted or not uploads:
        found = f"it lacks {some(unlisted)}" if unlisted else "no run is from a Codabench download"
        refuse(name, found, "Give the list of all submissions, and the download as it came.")
    return {listed[entry.number or 0].phase for entry in uploads}


class Submission(NamedTuple):
    owner: str
    time: datetime
    status: str
    phase: str  # Its name.


def _read_submissions(path: Path) -> dict[int, Submission]:
    """What Codabench gives under "Download as CSV"."""
    sheet = open_sheet(path, r"(.*\|)?submission id(\|.*)?", separators="\t;,")
    names = [cell.lower() for cell in sheet.heading[-1][1]] if sheet.heading else []
    if not set(_SUBMISSION_COLUMNS) <= set(names):
        refuse(
            path.name,
            f"expected Codabench's list of submissions, with the columns {', '.join(_SUBMISSION_COLUMNS)}",
        )
    listed = {}
    for (line, _), cells in zip(sheet.rows, padded(path.name, sheet.rows, len(names))):
        number, owner, when, status, phase = (cells[names.index(column)] for column in _SUBMISSION_COLUMNS)
        stamp = re.fullmatch(r"(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d:\d\d)(?:\.\d+)?(Z|[+-]\d\d:\d\d)", when)
        try:
            time = datetime.strptime("".join(stamp.groups()) if stamp else "", "%Y-%m-%d%H:%M:%S%z")
            listed[int(number)] = Submission(
                printable(owner), time.astimezone(timezone.utc), status.lower(), phase
            )
        except ValueError:
            remedy = "Give the file as it came: a spreadsheet changes the times."
            refuse(
                path.name,
                "expected a number, and a time such as 2027-02-11T10:00:00Z",
                remedy,
                line,
                quote(number, when),
            )
    return listed


def _require_one_phase(source: Path, entries: list[Entry]) -> None:
    present = Counter(entry.phase for entry in entries if entry.phase is not None)
    if len(present) > 1:
        counts = ", ".join(f"{phase} ({plural(n, 'run')})" for phase, n in sorted(present.items()))
        raise LexscoreError(f"{source} mixes the phases {counts}. Choose the one to rank with --phase.")


def _reminders(uploads: list[Entry]) -> list[str]:
    notes = []
    if any(not entry.upload for entry in uploads):
        notes.append(CODALAB_NOTE)
    if any(not entry.team for entry in uploads):
        notes.append(
            "Older Codabench downloads name no account or date. Give teams and late runs with --teams."
        )
    if uploads:
        dates = sorted(entry.date for entry in uploads if entry.date)
        span = f", dated {dates[0]} to {dates[-1]}" if dates else ""
        notes.append(
            f"Read {plural(len(uploads), 'upload')}{span}. Compare that with the platform's list: "
            "a download is easily incomplete. For Codabench, --submissions does that."
        )
    return notes


def _entries(source: Path, task: Task, lone: bool) -> Iterator[Entry]:
    members = _members(source)
    all_failed = [name for name, _ in members] == [_FAILURES]
    if all_failed or any(_platform_entry(name, load) for name, load in members):
        yield from _download(members)
        if source.is_dir():
            yield from (_local_run(child) for child in children(source) if child.is_dir())
    elif source.is_dir() and not _is_one_run(source, task, lone):
        for child in children(source):
            if child.is_dir():
                yield _local_run(child)
            else:
                yield from _entries(child, task, lone) if may_be_answer(child.name) else [_no_run(child.name)]
    else:
        yield _platform_entry(source.name, partial(_read_upload, source)) or _local_run(source)


def _local_run(path: Path) -> Entry:
    name = printable(path.resolve().name if path.is_dir() else path.stem)
    return Entry(name, lambda: path, name, folders=tuple(map(printable, path.resolve().parent.parts[1:])))


def _no_run(name: str) -> Entry:
    return Entry(printable(name), bytes, "", status=NO_RUN)


def _members(source: Path) -> list[tuple[str, Callable[[], bytes]]]:
    if source.is_dir():
        return [(path.name, partial(_read_upload, path)) for path in children(source) if path.is_file()]
    try:
        with zipfile.ZipFile(source) as archive:
            names = list(dict.fromkeys(archive.namelist()))
    except (*ZIP_ERRORS, OSError):
        return []  # It is reported when it is read as a run.
    return [
        (name if name.startswith("Team ") else name.rpartition("/")[2], partial(_read_member, source, name))
        for name in names
        if not CLUTTER.search(name) and not name.endswith("/")
    ]


def _read_upload(path: Path) -> bytes:
    with path.open("rb") as stream:
        return stream.read(MAX_TOTAL_BYTES + 1)


def _read_member(source: Path, name: str) -> bytes:
    """Codabench before 1.23 wrote each block of an upload as a member of the same name."""
    data = bytearray()
    try:
        with zipfile.ZipFile(source) as archive:
            for member in (member for member in archive.infolist() if member.filename == name):
                data += open_member(archive, member, name).read(MAX_TOTAL_BYTES + 1 - len(data))
    except LexscoreError as error:
        raise Rejected(*error.details) from None
    except (*ZIP_ERRORS, OSError):
        raise Rejected("It is damaged within the download. Download it again.") from None
    return bytes(data)


def _download(members: list[tuple[str, Callable[[], bytes]]]) -> Iterator[Entry]:
    for name, read in members:
        entry = _platform_entry(name, read)
        if entry:
            yield entry
        elif name == _FAILURES:
            lines = read().decode(errors="replace").splitlines()
            fail = partial(_fail, f"The platform failed to download it (see {_FAILURES}).")
            listed = filter(None, (_platform_entry(line, fail) for line in lines))
            yield from (entry._replace(failed=True) for entry in listed)
        elif not _CODALAB_EXTRAS.fullmatch(name):
            yield _zip_entry(name[:-4], read, name[:-4]) if name.lower().endswith(".zip") else _no_run(name)


def _platform_entry(name: str, read: Callable[[], bytes]) -> Entry | None:
    match = _CODABENCH.fullmatch(name)
    if match:
        number, account, phase, date = match.groups()
        entry = _zip_entry(f"{account} #{number}", read, account)
        return entry._replace(
            number=int(number), phase=int(phase), date=date, team=entry.account, upload=name[len(number) :]
        )
    match = _OLDER_CODABENCH.fullmatch(name)
    if match:
        return _zip_entry(f"{match[2]} #{match[1]}", read, match[2])._replace(
            number=int(match[1]), upload=name
        )
    match = _CODALAB.fullmatch(name)
    if match:
        entry = _zip_entry(f"{match[1] or match[2]} #{match[3]}", read, match[1] or match[2])
        return entry._replace(number=int(match[3]), team=entry.account)
    return None


def _zip_entry(name: str, read: Callable[[], bytes], account: str) -> Entry:
    return Entry(printable(name), lambda: File(f"{name}.zip", "upload.zip", read()), printable(account))


def _fail(reason: str) -> bytes:
    raise Rejected(f"{reason} Download it again.")


def _is_one_run(folder: Path, task: Task, lone: bool) -> bool:
    held = [child for child in children(folder) if may_be_answer(child.name)]
    parts = [child for child in held if child.is_dir() or child.suffix.lower() == ".zip"]
    if parts and all(_SUBTASK_FOLDER.fullmatch(part.stem) for part in parts):
        return True
    # Where a lone file of any name is a run, only a lone file makes its folder one.
    could_be_runs = held if lone else [part for part in parts if part.is_file()]
    return len(could_be_runs) < 2 and any(dataset_named(child.resolve().as_posix(), task) for child in held)


def _with_unique_names(entries: list[Entry]) -> list[Entry]:
    """Runs of one name go by the nearest folder in which their paths differ, or else by a number."""
    alike: dict[str, list[Entry]] = {}
    for entry in entries:
        alike.setdefault(entry.name, []).append(entry)
    taken: set[str] = set()
    unique = []
    for entry in entries:
        paths = [other.folders[::-1] for other in alike[entry.name]]
        depth = next((n for n, folders in enumerate(zip(*paths)) if len(set(folders)) > 1), None)
        base = entry.name if depth is None else entry.folders[-1 - depth]
        if depth is not None and len(alike) > 1:
            base = f"{base}/{entry.name}"
        name, copy = base, 1
        while name in taken:
            copy += 1
            name = f"{base} ({copy})"
        taken.add(name)
        unique.append(entry._replace(name=name))
    return unique
