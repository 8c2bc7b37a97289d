"""competition.yaml, with a check for each edit that a platform would refuse or silently mishandle."""

from __future__ import annotations

import re
from datetime import datetime, timedelta, timezone
from pathlib import Path
from typing import Callable, NamedTuple

from lexscore.organise import program
from lexscore.organise.leaderboards import read_boards
from lexscore_scorer.problems import LexscoreError, Problem, some
from lexscore_scorer.reading.archive import read_file, walk
from lexscore_scorer.reading.folder import FEEDBACK, Folder
from lexscore_scorer.reading.gold import Reference, read_reference
from lexscore_scorer.reading.settings import Section, read_settings
from lexscore_scorer.reading.sheet import decode
from lexscore_scorer.tasks import Subtask, Task

DATE_FORMAT = "%Y-%m-%d %H:%M:%S"
_FLAGS = (
    "enable_detailed_results",
    "registration_auto_approve",
    "forum_enabled",
    "auto_run_submissions",
    "make_programs_available",
    "can_participants_make_submissions_public",
    "show_detailed_results_in_leaderboard",
    "show_detailed_results_in_submission_panel",
)
_OPTIONAL_TEXTS = ("contact_email", "reward", "queue")
_HIDING = ("hide_output", "hide_score_output", "hide_prediction_output")
_RASTER = (b"\x89PNG", b"\xff\xd8\xff", b"GIF8")


class Page(NamedTuple):
    name: str
    title: str
    markdown: str


class Phase(NamedTuple):
    settings: Section
    task_settings: Section
    start: datetime | None
    end: datetime | None
    reference: Reference
    feedback: str
    program: dict[str, bytes]
    additions: dict[str, dict[str, bytes]]  # The organiser's own starting_kit and public_data.

    @property
    def is_secret(self) -> bool:
        """Blind, and not yet ended."""
        return self.feedback == "blind" and (not self.end or self.end >= datetime.now(timezone.utc))


class Competition(NamedTuple):
    settings: Section  # Holds every problem found so far.
    logo: tuple[str, bytes]
    pages: list[Page]  # The terms come last.
    phases: list[Phase]
    boards: dict[int, Section]  # By subtask.
    folder: Path

    @property
    def sources(self) -> list[Path]:
        """The folders that bundles are made from."""
        sections = [section for phase in self.phases for section in (phase.settings, phase.task_settings)]
        keys = ("reference_data", "scoring_program", "starting_kit", "public_data")
        return [self.folder / s.content[key] for s in sections for key in keys if key in s.content]

    @property
    def task(self) -> Task:
        return self.phases[0].reference.public.task

    def title(self, subtask: Subtask) -> str:
        demo = "DEMO DATA: " if self.task.stands_in_for else ""
        part = f": {subtask.title}" if len(self.task.subtasks) > 1 else ""
        return f"{demo}{self.settings.content.get('title', '')}{part}"


def read_competition(path: Path) -> Competition:
    folder = path.parent
    top = read_settings(path.name, read_file(path))
    main_keys = ("version", "title", "description", "image", "terms", "pages", "docker_image")
    top.allow(*main_keys, "tasks", "phases", "leaderboards", *_FLAGS, *_OPTIONAL_TEXTS)
    _check_general(top)
    logo = _file(top, "image", folder)
    if logo and not logo.startswith(_RASTER):
        top.complain("image", "the platforms take only a PNG, JPEG or GIF image")
    pages = _pages(top, folder)
    phases = _phases(top, folder)
    task = phases[0].reference.public.task if phases else None
    logo_name = "logo" + Path(str(top.content.get("image"))).suffix
    competition = Competition(top, (logo_name, logo), pages, phases, read_boards(top, task), folder)
    if task and any(len(competition.title(subtask)) > 100 for subtask in task.subtasks):
        top.complain("title", "with the subtask's title it is over CodaLab's limit of 100 characters")
    return competition


def _check_general(top: Section) -> None:
    if top.content.get("version") != 2:
        top.complain("version", "expected 2", "Codabench reads any other as CodaLab's format.")
    top.text("title")
    top.text("description")
    if not re.fullmatch(r"(\S+(:(?!latest$)[\w.-]+))?", top.text("docker_image", limit=128)):
        top.complain("docker_image", "not pinned", "Name a tag, as in codalab/codalab-legacy:py312.")
    flags = {key: top.flag(key) for key in _FLAGS}
    if not flags["enable_detailed_results"]:
        top.complain("enable_detailed_results", "must be true, or nobody sees the detail page")
    for key in _OPTIONAL_TEXTS:
        top.text(key, "")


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
        section.problems += section_problems(section, key, error)
        text = ""
    if text.count("$") > 1:
        message = "Codabench reads text between two $ as LaTeX, and CodaLab does not"
        section.complain(key, message, "Write &#36; for a dollar sign.")
    return Page(Path(str(section.content.get(key))).stem.lower(), title, text)


def _phases(top: Section, folder: Path) -> list[Phase]:
    tasks = {}
    for section in top.sections("tasks"):
        section.allow(
            "index", "name", "description", "scoring_program", "reference_data", "split", "feedback"
        )
        section.text("name", limit=256)
        section.text("description")
        index = section.integer("index", least=0)
        if index in tasks:
            section.complain("index", f"{index} is used twice")
        tasks[index] = (section, _reference(section, folder), _program(section, folder))

    phases: list[Phase] = []
    sections = top.sections("phases")
    end = None
    for position, section in enumerate(sections):
        start, end = _check_phase(section, position, end, last=position == len(sections) - 1)
        named = section.content.get("tasks")
        if not any(named == [index] for index in tasks):
            message = "expected the index of exactly one task, as in [0]"
            section.complain("tasks", message, "Two tasks in one phase mix their rankings.")
            continue
        task_section, reference, files = tasks[section.content["tasks"][0]]
        additions = {key: _addition(section, key, folder) for key in ("starting_kit", "public_data")}
        if reference and phases and reference.public.task != phases[0].reference.public.task:
            task_section.complain("reference_data", "all phases must have the same task")
        elif reference:
            phases.append(
                Phase(
                    section,
                    task_section,
                    start,
                    end,
                    reference,
                    task_section.content["feedback"],
                    files,
                    additions,
                )
            )
    return phases


def _check_phase(
    section: Section, position: int, previous_end: datetime | None, last: bool
) -> tuple[datetime | None, datetime | None]:
    limits = ("max_submissions", "max_submissions_per_day")
    keys = ("index", "name", "description", "start", "end", "tasks", "starting_kit", "public_data")
    section.allow(*keys, *limits, "execution_time_limit", *_HIDING)
    section.text("name", limit=50)
    section.text("description", "", limit=1000)
    section.integer("execution_time_limit", 600)
    for key in limits:  # Left out, Codabench sets 100 in all and 5 a day.
        section.integer(key)
    for key in _HIDING:
        if section.flag(key):
            section.complain(key, "both platforms leak what they hide", "Set the task's feedback to blind.")
    if section.integer("index", least=0) != position:
        section.complain("index", f"expected {position}", "List the phases in order, from 0.")

    start = _date(section, "start")
    end = _date(section, "end") if "end" in section.content or not last else None
    if start and end and end <= start:
        section.complain("end", "not after the start")
    if start and previous_end and start <= previous_end:
        section.complain("start", "the phase before must end strictly before this one starts")
    elif start and previous_end and start - previous_end > timedelta(minutes=1):
        message = "on CodaLab the phase before would stay open past its end, until this start"
        section.complain("start", message, "Start within a minute of that end.")
    return start, end


def _date(section: Section, key: str) -> datetime | None:
    try:
        return datetime.strptime(section.content[key], DATE_FORMAT).replace(tzinfo=timezone.utc)
    except (KeyError, TypeError, ValueError):
        remedy = "Codabench drops the time of an unquoted date, and any offset."
        section.complain(key, "expected a UTC date in quotes, such as '2017-01-09 00:00:00'", remedy)
        return None


def _reference(section: Section, folder: Path) -> Reference | None:
    name, split = section.text("reference_data"), section.choice("split", ("trial", "test"))
    feedback = section.choice("feedback", FEEDBACK)
    if not (name and split and feedback):
        return None
    path = folder / name
    try:
        demo = path.parent / "demo"
        if not path.exists() and demo.is_dir() and Folder(demo).task.stands_in_for == path.name:
            path = demo
        reference = read_reference(Folder(path, split=split))
    except LexscoreError as error:
        section.problems += section_problems(section, "reference_data", error)
        return None
    lacking = [
        code
        for code in reference.public.task.datasets
        if code not in reference.gold or code not in reference.public.lists
    ]
    if lacking:
        section.complain("reference_data", f"the {split} gold or public list of {some(lacking)} is missing")
        return None
    return reference


def _program(section: Section, folder: Path) -> dict[str, bytes]:
    name = section.text("scoring_program", "")
    files = program.from_folder(folder / name) if name else program.built_in()
    section.problems += section_problems(section, "scoring_program", LexscoreError(*program.faults(files)))
    return files


def _addition(section: Section, key: str, folder: Path) -> dict[str, bytes]:
    name = section.text(key, "")
    path = folder / name
    if name and path.is_dir():
        return {file.relative_to(path.parent).as_posix(): file.read_bytes() for file in walk(path)}
    return {path.name: _file(section, key, folder, Path.read_bytes)} if name else {}


def _file(section: Section, key: str, folder: Path, read: Callable[[Path], bytes] = read_file) -> bytes:
    name = section.text(key)
    data = read(folder / name) if (folder / name).is_file() else b""
    if name and not data.strip():
        section.complain(key, f"{name} is missing or empty")
    return data


def section_problems(section: Section, key: str, error: LexscoreError) -> list[Problem]:
    """The faults of a file, under the key that names it."""
    place = f"{section.file}: {'.'.join(filter(None, [section.path, key]))}"
    return [detail._replace(file=f"{place}: {detail.file}".rstrip(": ")) for detail in error.details]
