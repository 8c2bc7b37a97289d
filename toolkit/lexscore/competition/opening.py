"""The one reader of competition.yaml: its phases, their dates and limits, and the gold of each.

Mistakes are collected in `settings.problems`, so that `bundle` can add the platforms' and report all at once.
"""

from __future__ import annotations

import os
from datetime import datetime, timezone
from functools import lru_cache
from pathlib import Path
from typing import Callable, NamedTuple

from lexscore.competition import journal
from lexscore.competition.stored import LIVE_FILE, Parts, read_parts
from lexscore_scorer.metrics import METRICS
from lexscore_scorer.problems import LexscoreError, Problem, printable, some
from lexscore_scorer.reading.archive import read_file
from lexscore_scorer.reading.folder import FEEDBACK, Folder
from lexscore_scorer.reading.public import Public
from lexscore_scorer.reading.settings import Section, read_settings
from lexscore_scorer.tasks import SPLITS, Subtask, Task

FILE = "competition.yaml"
DOWNLOADS = ("starting_kit", "public_data")
DATE_FORMAT = "%Y-%m-%d %H:%M:%S"
_LONGEST_NAME = 255
LOST_LIVE_PART = (
    "this data has no live part",
    f"Restore its {LIVE_FILE}. In a new competition, `lexscore new --live SHARE` makes one.",
)


class Phase(NamedTuple):
    number: int
    settings: Section
    task_settings: Section
    start: datetime | None
    end: datetime | None  # None if it is open-ended.
    runs_counted: int
    source: Path  # Its reference folder, as stated.
    split: str
    feedback: str  # As stated. `Secrecy` tells what is shown now.
    read_gold: Callable[[], Parts]  # Reads it once.

    @property
    def name(self) -> str:
        return str(self.settings.content.get("name"))

    @property
    def gold(self) -> Parts:
        return self.read_gold()

    @property
    def public(self) -> Public:
        return self.gold.whole.public


class Competition(NamedTuple):
    file: Path
    settings: Section
    phases: list[Phase]

    @property
    def task(self) -> Task:
        return self.phases[0].public.task

    @property
    def evaluation(self) -> Phase:
        return next((phase for phase in self.phases if phase.split == "test"), self.phases[0])

    @property
    def offered(self) -> set[str]:
        """The names of the files and folders that the organiser adds to the downloads."""
        return {Path(str(p.settings.content.get(key))).name for p in self.phases for key in DOWNLOADS}

    def phases_on(self, source: Path) -> list[Phase]:
        return [phase for phase in self.phases if phase.source.resolve() == source.resolve()]

    def phases_of(self, subtask: Subtask) -> list[Phase]:
        """Those that have data for it."""
        return [phase for phase in self.phases if subtask.in_split(phase.split).datasets]

    def require_no_problems(self) -> None:
        if self.settings.problems:
            raise Refused(*dict.fromkeys(self.settings.problems))


class Refused(LexscoreError):
    headline = "The competition cannot be used as it is."


def open_competition(path: Path) -> Competition:
    """From its YAML file, or the folder that holds competition.yaml. No gold is read yet."""
    file = path / FILE if path.is_dir() else path
    top = read_settings(file.name, read_file(file))
    tasks: dict[int, Section] = {}
    for task in top.sections("tasks"):
        index = task.integer("index", least=0)
        if tasks.setdefault(index, task) is not task:
            task.complain("index", f"{index} is used twice")
    read = lru_cache(maxsize=None)(_read_gold)
    phases = (
        _phase(n, section, tasks, file.parent, read) for n, section in enumerate(top.sections("phases"))
    )
    return Competition(file, top, [phase for phase in phases if phase])


def competition_of(source: Path) -> Competition | None:
    """That of a competition.yaml, one or two folders above, which names this reference folder."""
    for folder in list(source.resolve().parents)[:2]:
        if (folder / FILE).is_file():
            competition = open_competition(folder)
            named = (path_in(task, "reference_data") for task in competition.settings.sections("tasks"))
            if any((folder / name).resolve() == source.resolve() for name in named):
                return competition
    return None


def with_checked_gold(competition: Competition) -> Competition:
    """Reads every phase's gold. A phase whose gold is faulty is left out, and its fault is noted."""
    sound: list[Phase] = []
    for phase in filter(_has_sound_gold, competition.phases):
        if sound and _shape(phase) != _shape(sound[0]):
            phase.task_settings.complain("reference_data", "all phases must have the same task")
        else:
            sound.append(phase)
    return competition._replace(phases=sound)


def parse_date(text: str) -> datetime:
    return datetime.strptime(text, DATE_FORMAT).replace(tzinfo=timezone.utc)


def path_in(section: Section, key: str, default: str | None = None) -> str:
    """Empty if the key holds nothing that a system would take for a path."""
    name = section.text(key, default)
    if "\0" in name or any(len(os.fsencode(printable(part))) > _LONGEST_NAME for part in name.split("/")):
        section.complain(key, "expected a path")
        return ""
    return name


def problems_under(section: Section, key: str, error: LexscoreError) -> list[Problem]:
    """The faults of a file, under the key that names it."""
    place = f"{section.file}: {'.'.join(filter(None, [section.path, key]))}"
    return [detail._replace(file=f"{place}: {detail.file}".rstrip(": ")) for detail in error.details]


def _phase(
    number: int, section: Section, tasks: dict[int, Section], folder: Path, read: Callable[[Path, str], Parts]
) -> Phase | None:
    start = _date(section, "start")
    end = _date(section, "end") if "end" in section.content else None
    uploads = section.integer("max_submissions")
    runs_counted = section.integer("runs_counted", uploads)
    if runs_counted > uploads > 0:
        section.complain("runs_counted", f"more than max_submissions, {uploads}")
    task = next((task for index, task in tasks.items() if section.content.get("tasks") == [index]), None)
    if not task:
        message = "expected the index of exactly one task, as in [0]"
        section.complain("tasks", message, "Two tasks in one phase mix their rankings.")
        return None
    name, split = path_in(task, "reference_data"), task.choice("split", SPLITS)
    feedback = task.choice("feedback", (*FEEDBACK, "live"))
    if not (name and split and feedback):
        return None
    source = folder / name
    return Phase(
        number, section, task, start, end, runs_counted, source, split, feedback, lambda: read(source, split)
    )


def _date(section: Section, key: str) -> datetime | None:
    try:
        return parse_date(section.content[key])
    except (KeyError, TypeError, ValueError):
        remedy = "Codabench drops the time of an unquoted date, and any offset."
        section.complain(key, "expected a UTC date in quotes, such as '2017-01-09 00:00:00'", remedy)
        return None


def _read_gold(source: Path, split: str) -> Parts:
    demo = source.parent / "demo"
    if not source.exists() and demo.is_dir() and Folder(demo).task.stands_in_for == source.name:
        source = demo
    journal.finish(source)
    return read_parts(Folder(source, split=split), with_ratings=True, texts=True)


def _has_sound_gold(phase: Phase) -> bool:
    section = phase.task_settings
    try:
        public, gold = phase.gold.whole
    except LexscoreError as error:
        section.problems += problems_under(section, "reference_data", error)
        return False
    codes = [code for code, dataset in public.task.datasets.items() if phase.split in dataset.lines]
    lacking = some([code for code in codes if code not in gold or code not in public.lists])
    if lacking:
        section.complain("reference_data", f"the {phase.split} gold or public list of {lacking} is missing")
    elif phase.feedback == "live" and not phase.gold.live:
        section.complain("feedback", *LOST_LIVE_PART)
    else:
        return True
    return False


def _shape(phase: Phase) -> object:
    """The task, but for how many of its lines have gold."""
    task = phase.public.task
    return (
        task.name,
        task.unit,
        [
            (s.best, [d._replace(scored={}, metric=METRICS["spearman"]) for d in s.datasets])
            for s in task.subtasks
        ],
        [
            {key: value for key, value in s.items() if key not in ("title", "best", "datasets")}
            for s in task.definition["subtasks"]
        ],
        {name: code.source for name, code in task.code.items()},
    )
