"""The folder of a new competition, ready for `bundle`: shared by `new` and `change synth`."""

from __future__ import annotations

from datetime import datetime, timedelta, timezone
from string import Template
from typing import Any, NamedTuple, Sequence

from lexscore.competition.bundle.pages import DATE_FORMAT, TEMPLATES
from lexscore.competition.leaderboards import default_board
from lexscore.competition.reference_files import data_files, dump_yaml
from lexscore.reports.formats import markdown_text
from lexscore_scorer.reading.gold import Reference
from lexscore_scorer.tasks import Task

DAYS_TO_START = 30
DAYS_OPEN = 21
_PAGES = ("overview", "evaluation", "data")


class Plan(NamedTuple):
    about: str  # What the overview page asks of participants.
    run_limit: int = 2
    feedback: str = "blind"
    public_data: str = ""


def competition_files(references: Sequence[Reference], plan: Plan) -> dict[str, bytes]:
    task = references[0].public.task
    files = {
        "reference_data/task.yaml": dump_yaml(task.definition),
        ".gitignore": b"# These hold the gold.\n/reference_data/\n/dist/\n",
        "pages/logo.png": (TEMPLATES / "logo.png").read_bytes(),
        "competition.yaml": b"# Set the dates (UTC, in quotes), then run: lexscore bundle\n"
        + dump_yaml(_competition(task, plan)),
    }
    for reference in references:
        files.update({f"reference_data/{name}": data for name, data in data_files(*reference).items()})
    for page in (*_PAGES, "terms"):
        template = Template((TEMPLATES / f"{page}.md").read_text(encoding="utf-8"))
        files[f"pages/{page}.md"] = template.substitute(
            title=markdown_text(task.title), about=plan.about
        ).encode()
    return files


def _competition(task: Task, plan: Plan) -> dict[str, Any]:
    today = datetime.now(timezone.utc).replace(hour=0, minute=0, second=0)
    start = today + timedelta(days=DAYS_TO_START)
    plans = [("Evaluation", "test", plan.feedback, start, start + timedelta(days=DAYS_OPEN), plan.run_limit)]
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
                **({"public_data": plan.public_data} if plan.public_data else {}),
            }
        )
    return {
        "version": 2,
        "title": task.title,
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
