"""competition.yaml, with a check for each edit that a platform would refuse or silently mishandle."""

from __future__ import annotations

import os
import re
import uuid
from datetime import datetime, timedelta, timezone
from pathlib import Path
from typing import Callable, NamedTuple

from lexscore.competition import live
from lexscore.competition.bundle import pages as facts
from lexscore.competition.bundle import program
from lexscore.competition.bundle.pages import read_date
from lexscore.competition.leaderboards import read_boards
from lexscore_scorer.problems import LexscoreError, Problem, some
from lexscore_scorer.reading.archive import read_file, walk
from lexscore_scorer.reading.folder import FEEDBACK, Folder
from lexscore_scorer.reading.gold import Reference, read_reference
from lexscore_scorer.reading.settings import Section, read_settings
from lexscore_scorer.reading.sheet import decode
from lexscore_scorer.tasks import BUILT_IN, Subtask, Task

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
_ADDRESS = r"[\w!#$%&'*+/=?^`{|}~-]+(\.[\w!#$%&'*+/=?^`{|}~-]+)*"
_DOMAIN = r"localhost|([^\W_]([\w-]*[^\W_])?\.)+[^\W_][\w-]*[^\W_]"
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
    source: Path
    reference: Reference  # With the gold that decides a ranking.
    live: Reference | None  # With the rest, if the test data has a live part.
    feedback: str  # As stated, or "held": blind for as long as an earlier phase on the same gold runs.
    program: dict[str, bytes]
    additions: dict[str, dict[str, bytes]]  # The organiser's own starting_kit and public_data.

    @property
    def hides_gold(self) -> bool:
        return self.feedback in ("blind", "live", "held")

    @property
    def is_blind(self) -> bool:
        """Whether the platform gets none of its gold."""
        return self.hides_gold and self.feedback != "live"

    @property
    def is_secret(self) -> bool:
        """Whether it hides its gold, and has not ended."""
        return self.feedback in ("blind", "live") and (not self.end or self.end >= datetime.now(timezone.utc))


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
        keys = ("scoring_program", "starting_kit", "public_data")
        named = [self.folder / s.content[key] for s in sections for key in keys if key in s.content]
        return named + [phase.source for phase in self.phases]

    @property
    def evaluation(self) -> Phase:
        return next(
            (phase for phase in self.phases if phase.reference.public.split == "test"), self.phases[0]
        )

    @property
    def is_rehearsal(self) -> bool:
        """Whether a phase hides gold that was published long ago."""
        return self.task.name in BUILT_IN and any(phase.hides_gold for phase in self.phases)

    def facts(self, subtask: Subtask, phase: Phase) -> dict[str, str]:
        lines = [
            facts.phase_line(p.settings.content, p.reference.public.split, p.feedback) for p in self.phases
        ]
        return facts.facts(
            phase.reference.public, subtask, lines, self.evaluation.settings.content["max_submissions"]
        )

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
    top.text("reward", "")
    email = top.text("contact_email", "", limit=256).strip()
    user, _, domain = email.rpartition("@")
    if email and not (re.fullmatch(_ADDRESS, user, re.ASCII) and re.fullmatch(_DOMAIN, domain)):
        top.complain("contact_email", "Codabench takes only one bare address, such as name@example.org")
    try:
        uuid.UUID(top.text("queue", "") or "0" * 32)
    except ValueError:
        top.complain("queue", "Codabench takes only a queue's vhost, which is a UUID, and not its name")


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
        task_section, data, files = tasks[section.content["tasks"][0]]
        additions = {key: _addition(section, key, folder) for key in ("starting_kit", "public_data")}
        if data:
            phases.append(
                Phase(
                    section,
                    task_section,
                    start,
                    end,
                    *data,
                    task_section.content["feedback"],
                    files,
                    additions,
                )
            )
            if _shape(phases[-1]) != _shape(phases[0]):
                phases.pop().task_settings.complain("reference_data", "all phases must have the same task")
    return phases


def _shape(phase: Phase) -> object:
    """The task, but for how many of its lines have gold."""
    task = phase.reference.public.task
    return (
        task.name,
        task.unit,
        [(s.best, [d._replace(scored={}) for d in s.datasets]) for s in task.subtasks],
    )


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

    start = read_date(section, "start")
    end = read_date(section, "end") if "end" in section.content or not last else None
    if start and end and end <= start:
        section.complain("end", "not after the start")
    if start and previous_end and start <= previous_end:
        section.complain("start", "the phase before must end strictly before this one starts")
    elif start and previous_end and start - previous_end > timedelta(minutes=1):
        message = "on CodaLab the phase before would stay open past its end, until this start"
        section.complain("start", message, "Start within a minute of that end.")
    return start, end


def _reference(section: Section, folder: Path) -> tuple[Path, Reference, Reference | None] | None:
    name, split = section.text("reference_data"), section.choice("split", ("trial", "test"))
    feedback = section.choice("feedback", (*FEEDBACK, "live"))
    if not (name and split and feedback):
        return None
    path = folder / name
    try:
        demo = path.parent / "demo"
        if not path.exists() and demo.is_dir() and Folder(demo).task.stands_in_for == path.name:
            path = demo
        live_part, reference = live.parts(read_reference(Folder(path, split=split)), path)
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
    if feedback == "live" and not live_part:
        section.complain("feedback", "this data has no live part", "`lexscore new --live SHARE` makes one.")
        return None
    return path, reference, live_part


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
    data = read(folder / name) if os.path.isfile(folder / name) else b""  # noqa: PTH113 (takes any name)
    if name and not data.strip():
        section.complain(key, f"{name} is missing or empty")
    return data


def section_problems(section: Section, key: str, error: LexscoreError) -> list[Problem]:
    """The faults of a file, under the key that names it."""
    place = f"{section.file}: {'.'.join(filter(None, [section.path, key]))}"
    return [detail._replace(file=f"{place}: {detail.file}".rstrip(": ")) for detail in error.details]
