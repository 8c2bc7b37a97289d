"""The folder of a new competition, ready for `bundle`: shared by `new` and `change synth`."""

from __future__ import annotations

import re
from datetime import datetime, timedelta, timezone
from typing import Any, Mapping, NamedTuple, Sequence

import numpy as np

from lexscore.organise.competition import DATE_FORMAT
from lexscore.organise.kit import TEMPLATES, fill
from lexscore.organise.leaderboards import default_board
from lexscore.organise.reference_files import data_files, dump_yaml
from lexscore.reports.formats import markdown_text
from lexscore_scorer.kinds import Array
from lexscore_scorer.problems import LexscoreError
from lexscore_scorer.reading.gold import Gold, Reference
from lexscore_scorer.reading.public import Public
from lexscore_scorer.reading.task import read_task
from lexscore_scorer.tasks import Item, Task

DAYS_TO_START = 30
DAYS_OPEN = 21
_PAGES = ("overview", "evaluation", "data")


class Material(NamedTuple):
    """One dataset of one split, in any order."""

    items: Sequence[Item]
    gold: Array
    fillers: Sequence[Item] = ()


class Design(NamedTuple):
    name: str
    title: str
    about: str  # What the overview page asks of participants.
    metric: str
    run_limit: int
    best: int | None = None
    public_data: str = ""


def slug(text: str, limit: int) -> str:
    """A name or code from a file's name; empty if it has no Latin letter."""
    return re.sub(r"^[^a-z]+", "", re.sub(r"[^a-z0-9_]+", "-", text.lower()))[:limit].strip("-")


def competition_files(
    design: Design, splits: Mapping[str, Mapping[str, Material]], seed: int
) -> dict[str, bytes]:
    task = _task(design, splits)
    files = {
        "reference_data/task.yaml": dump_yaml(task.definition or {}),
        "reference_data/seed.txt": f"{seed}\n".encode(),
        ".gitignore": b"# These hold the gold.\n/reference_data/\n/dist/\n",
        "pages/logo.png": (TEMPLATES / "logo.png").read_bytes(),
        "competition.yaml": b"# Set the dates (UTC, in quotes), then run: lexscore bundle\n"
        + dump_yaml(_competition(design, task)),
    }
    random = np.random.default_rng([seed, 1])
    references = {split: _shuffled(task, split, splits[split], random) for split in task.splits}
    for reference in references.values():
        files.update({f"reference_data/{name}": data for name, data in data_files(*reference).items()})
    texts = {"title": markdown_text(design.title), "about": design.about, "run_limit": str(design.run_limit)}
    for page in (*_PAGES, "terms"):
        files[f"pages/{page}.md"] = fill(
            f"{page}.md", references["test"].public, task.subtasks[0], **texts
        ).encode()
    return files


def _task(design: Design, splits: Mapping[str, Mapping[str, Material]]) -> Task:
    test = splits["test"]
    datasets: dict[str, dict[str, Any]] = {}
    for code in test:
        lines = {split: len(given[code].items) + len(given[code].fillers) for split, given in splits.items()}
        crossed = re.fullmatch(r"[a-z]{2,3}-[a-z]{2,3}", code)
        datasets[code] = {**({"languages": code.split("-")} if crossed else {}), "lines": lines}
        if test[code].fillers:
            datasets[code]["scored"] = {"test": len(test[code].items)}
    definition = {
        "name": design.name,
        "title": design.title,
        "unit": "pair" if len(next(iter(test.values())).items[0]) == 2 else "word",
        "run_limit": design.run_limit,
        "subtasks": [
            {
                "title": design.title,
                "metric": design.metric,
                "best": design.best or len(test),
                "datasets": datasets,
            }
        ],
    }
    return read_task("task.yaml", dump_yaml(definition))


def _shuffled(
    task: Task, split: str, given: Mapping[str, Material], random: np.random.Generator
) -> Reference:
    reference = Reference(Public(task, split, task.datasets, {}), {})
    for code, (items, gold, fillers) in given.items():
        if gold.min() == gold.max():
            raise LexscoreError(f"{code}: the gold is constant, so nothing can be scored.")
        listed = [*items, *fillers]
        order = random.permutation(len(listed))
        places = np.flatnonzero(order < len(items))
        reference.public.lists[code] = [listed[index] for index in order]
        reference.gold[code] = Gold(gold[order[places]], places)
    return reference


def _competition(design: Design, task: Task) -> dict[str, Any]:
    today = datetime.now(timezone.utc).replace(hour=0, minute=0, second=0)
    start = today + timedelta(days=DAYS_TO_START)
    plans = [("Evaluation", "test", "blind", start, start + timedelta(days=DAYS_OPEN), design.run_limit)]
    if "trial" in task.splits:
        plans.insert(0, ("Practice", "trial", "full", today, start, 100))
    tasks, phases = [], []
    for index, (name, split, feedback, opens, closes, limit) in enumerate(plans):
        about = {"index": index, "name": name, "description": f"On the {split} data"}
        tasks.append({**about, "reference_data": "reference_data", "split": split, "feedback": feedback})
        phases.append(
            {
                **about,
                "start": opens.strftime(DATE_FORMAT),
                "end": (closes - timedelta(seconds=1)).strftime(DATE_FORMAT),
                "tasks": [index],
                "max_submissions": limit,
                "max_submissions_per_day": limit,
                **({"public_data": design.public_data} if design.public_data else {}),
            }
        )
    return {
        "version": 2,
        "title": design.title,
        "description": "A lexical semantics shared task",
        "image": "pages/logo.png",
        "terms": "pages/terms.md",
        "pages": [{"title": page.title(), "file": f"pages/{page}.md"} for page in _PAGES],
        "docker_image": "codalab/codalab-legacy:py312",
        "enable_detailed_results": True,
        "registration_auto_approve": True,
        "tasks": tasks,
        "phases": phases,
        "leaderboards": [default_board(subtask) for subtask in task.subtasks],
    }
