"""All that goes into a bundle, read and checked: settings, gold, pages, programs and further files."""

from __future__ import annotations

from pathlib import Path
from typing import Callable, Mapping, NamedTuple

import lexscore_scorer
from lexscore.competition.bundle.platform_rules import check_settings
from lexscore.competition.leaderboards import read_boards
from lexscore.competition.opening import (
    DOWNLOADS,
    Competition,
    path_in,
    problems_under,
    with_checked_gold,
)
from lexscore.competition.secrecy import Files, Secrecy
from lexscore_scorer.own_metric import PROGRAM_FOLDER
from lexscore_scorer.problems import LexscoreError, Problem
from lexscore_scorer.reading.archive import read_file, walk
from lexscore_scorer.reading.settings import Section, read_settings
from lexscore_scorer.reading.sheet import decode
from lexscore_scorer.tasks import Subtask

_RASTER = (b"\x89PNG", b"\xff\xd8\xff", b"GIF8")
_LONGEST_TITLE = 100  # On CodaLab.


class Page(NamedTuple):
    name: str
    title: str
    markdown: str


class Contents(NamedTuple):
    competition: Competition
    secrecy: Secrecy
    logo: tuple[str, bytes]
    pages: list[Page]  # The terms come last.
    boards: Mapping[int, Section]  # By subtask.
    programs: Mapping[int, Files]  # By the phase's number.
    additions: Mapping[int, Mapping[str, Files]]  # Likewise: the organiser's own files for each download.

    @property
    def sources(self) -> list[Path]:
        """The folders that bundles are made from."""
        phases, folder = self.competition.phases, self.competition.file.parent
        sections = [section for phase in phases for section in (phase.settings, phase.task_settings)]
        keys = ("scoring_program", *DOWNLOADS)
        named = [
            folder / section.content[key] for section in sections for key in keys if key in section.content
        ]
        return named + [phase.gold.folder.source or phase.source for phase in phases]

    @property
    def is_rehearsal(self) -> bool:
        """Whether a phase hides official gold, which was published long ago."""
        hides = any(map(self.secrecy.hides_gold, self.competition.phases))
        return hides and self.secrecy.is_old_gold and not self.competition.task.stands_in_for

    def title(self, subtask: Subtask) -> str:
        task = self.competition.task
        part = f": {subtask.title}" if len(task.subtasks) > 1 else ""
        demo = "DEMO DATA: " if task.stands_in_for else ""
        return f"{demo}{self.competition.settings.content.get('title')}{part}"


def read_contents(opened: Competition) -> Contents:
    """Raises all problems at once, each under its key."""
    check_settings(opened)
    competition, top, folder = with_checked_gold(opened), opened.settings, opened.file.parent
    task = competition.task if competition.phases else None
    code = task.code_files(f"{PROGRAM_FOLDER}/") if task else {}
    contents = Contents(
        competition,
        Secrecy(competition),
        _logo(top, folder),
        _pages(top, folder),
        read_boards(top, task),
        {phase.number: {**_program(phase.task_settings, folder), **code} for phase in opened.phases},
        {p.number: {key: _addition(p.settings, key, folder) for key in DOWNLOADS} for p in opened.phases},
    )
    if task and any(len(contents.title(subtask)) > _LONGEST_TITLE for subtask in task.subtasks):
        top.complain(
            "title", f"with the subtask's title it is over CodaLab's limit of {_LONGEST_TITLE} characters"
        )
    competition.require_no_problems()
    return contents


def _logo(top: Section, folder: Path) -> tuple[str, bytes]:
    logo = _file(top, "image", folder)
    if logo and not logo.startswith(_RASTER):
        top.complain("image", "the platforms take only a PNG, JPEG or GIF image")
    return "logo" + Path(path_in(top, "image")).suffix, logo


def _pages(top: Section, folder: Path) -> list[Page]:
    pages = []
    for entry in top.sections("pages"):
        entry.allow("title", "file")
        pages.append(_page(entry, "file", entry.text("title", limit=100), folder))
    pages.append(_page(top, "terms", "Terms", folder)._replace(name="terms"))
    names = [page.name for page in pages]
    for name in ("overview", "evaluation", "data"):
        if name not in names:
            top.complain("pages", f"CodaLab needs a page whose file is named {name}.md")
    if len(set(names)) < len(names):
        top.complain("pages", "two pages have the same file name; the terms are listed under terms alone")
    return pages


def _page(section: Section, key: str, title: str, folder: Path) -> Page:
    data = _file(section, key, folder)
    try:
        text = decode(section.text(key), data).replace("\r\n", "\n") if data else ""
    except LexscoreError as error:
        section.problems += problems_under(section, key, error)
        text = ""
    if text.count("$") > 1:
        message = "Codabench reads text between two $ as LaTeX, and CodaLab does not"
        section.complain(key, message, "Write &#36; for a dollar sign.")
    return Page(Path(str(section.content.get(key))).stem.lower(), title, text)


def _program(section: Section, folder: Path) -> dict[str, bytes]:
    name = path_in(section, "scoring_program", "")
    files = _program_in(folder / name) if name else built_in_program()
    section.problems += problems_under(section, "scoring_program", LexscoreError(*program_faults(files)))
    return files


def _addition(section: Section, key: str, folder: Path) -> dict[str, bytes]:
    name = path_in(section, key, "")
    path = folder / name
    if name and path.is_dir():
        return {file.relative_to(path.parent).as_posix(): file.read_bytes() for file in walk(path)}
    return {path.name: _file(section, key, folder, Path.read_bytes)} if name else {}


def _file(section: Section, key: str, folder: Path, read: Callable[[Path], bytes] = read_file) -> bytes:
    name = path_in(section, key)
    data = read(folder / name) if (folder / name).is_file() else b""
    if name and not data.strip():
        section.complain(key, f"{name} is missing or empty")
    return data


SCORER = Path(lexscore_scorer.__file__).parent
TOOLKIT = Path(__file__).parents[2]
ENTRY_FILES = ("metadata", "evaluate.py")
COMMAND = "python3 $program/evaluate.py $input $output"
_KIT_MAIN = b"from lexscore.kit.commands import main\n\nraise SystemExit(main())\n"


def checker_files() -> dict[str, bytes]:
    """What `python -m lexscore check` needs in an unpacked kit."""
    commands = _source_files(TOOLKIT / "kit", TOOLKIT.parent)
    return {"lexscore/__init__.py": b"", "lexscore/__main__.py": _KIT_MAIN, **commands, **_scorer_files()}


def built_in_program() -> dict[str, bytes]:
    # A wheel has the entry files inside the toolkit; a checkout has them beside the scorer.
    home = TOOLKIT / "entry" if (TOOLKIT / "entry").is_dir() else SCORER.parent
    return dict(sorted({**_entry_files(home), **_scorer_files()}.items()))


def _program_in(folder: Path) -> dict[str, bytes]:
    return dict(sorted({**_entry_files(folder), **_source_files(folder, folder)}.items()))


def program_faults(files: dict[str, bytes]) -> list[Problem]:
    missing = [name for name in ENTRY_FILES if name not in files]
    if missing:
        return [Problem("", f"expected a folder that holds {' and '.join(missing)}")]
    try:
        metadata = read_settings("metadata", files["metadata"])
    except LexscoreError as error:
        return error.details
    metadata.allow("command", "description")  # CodaLab takes any other key for a URL to download.
    metadata.choice("command", [COMMAND])
    return metadata.problems


def _scorer_files() -> dict[str, bytes]:
    return _source_files(SCORER, SCORER.parent)


def _entry_files(folder: Path) -> dict[str, bytes]:
    return {name: (folder / name).read_bytes() for name in ENTRY_FILES if (folder / name).is_file()}


def _source_files(folder: Path, root: Path) -> dict[str, bytes]:
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in walk(folder)}
