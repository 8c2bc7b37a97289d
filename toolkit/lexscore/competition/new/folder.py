"""The files of a new competition, ready for `bundle`: shared by `new` and `change synth`."""

from __future__ import annotations

from datetime import datetime, timedelta, timezone
from pathlib import Path
from string import Template
from typing import Any, NamedTuple, Sequence

from lexscore.competition.leaderboards import default_board
from lexscore.competition.opening import DATE_FORMAT, FILE
from lexscore.competition.reference_files import data_files, ratings_files
from lexscore.competition.stored import text_files
from lexscore.kit.output import dump_yaml, tab_separated, write_files
from lexscore.reports.formats import markdown_text
from lexscore_scorer.reading.gold import Reference
from lexscore_scorer.tasks import Task

DAYS_OF_PRACTICE = 7  # Before development, if there are both.
DAYS_TO_EVALUATION = 30
DAYS_OF_EVALUATION = 21
MANY_UPLOADS = 100
UPLOADS_A_DAY = 5  # Where scores show at once, each upload tells something about the gold.
_TEMPLATES = Path(__file__).with_name("templates")
_PAGES = ("overview", "evaluation", "data")


class Rules(NamedTuple):
    about: str  # What the overview page asks of participants.
    runs_counted: int = 2
    is_live: bool = False
    public_data: str = ""


class _PhasePlan(NamedTuple):
    name: str
    split: str
    feedback: str
    first_day: int  # From today.
    uploads: int = MANY_UPLOADS
    a_day: int = UPLOADS_A_DAY


def competition_files(references: Sequence[Reference], rules: Rules) -> dict[str, bytes]:
    task = references[0].public.task
    advice = b"# Set the dates (UTC, in quotes): each phase starts a second after the one before ends.\n"
    files = {
        FILE: advice + dump_yaml(_competition(task, rules)),
        "reference_data/task.yaml": dump_yaml(task.definition),
        ".gitignore": b"# These hold the gold.\n/reference_data/\n/dist/\n",
        "pages/logo.png": (_TEMPLATES / "logo.png").read_bytes(),
    }
    for reference in references:
        kept = {
            **data_files(reference),
            **ratings_files(reference),
            **text_files(reference.public),
            **task.code_files(),
        }
        files.update({f"reference_data/{name}": data for name, data in kept.items()})
    for page in (*_PAGES, "terms"):
        template = Template((_TEMPLATES / f"{page}.md").read_text(encoding="utf-8"))
        text = template.substitute(title=markdown_text(task.title), about=rules.about)
        if page == "data" and rules.public_data:
            text += f"\nThe public data of every phase also has the folder `{rules.public_data}`.\n"
        files[f"pages/{page}.md"] = text.encode()
    return files


def _phase_plans(task: Task, rules: Rules) -> list[_PhasePlan]:
    """A competition's usual four phases, as far as there is data for them."""
    # Where each dataset is ranked by itself, a team may upload each by itself.
    needed = rules.runs_counted * max(
        1 if subtask.best else len(subtask.datasets) for subtask in task.subtasks
    )
    evaluation = _PhasePlan("Evaluation", "test", "live", DAYS_TO_EVALUATION)
    if not rules.is_live:
        evaluation = evaluation._replace(feedback="blind", uploads=needed, a_day=needed)
    plans = [
        _PhasePlan("Practice", "trial", "full", 0, a_day=MANY_UPLOADS),
        _PhasePlan("Development", "dev", "scores", DAYS_OF_PRACTICE if "trial" in task.splits else 0),
        evaluation._replace(uploads=max(evaluation.uploads, needed)),
        _PhasePlan("Post-evaluation", "test", "scores", DAYS_TO_EVALUATION + DAYS_OF_EVALUATION),
    ]
    return [plan for plan in plans if plan.split in task.splits]


def _phase(index: int, plans: Sequence[_PhasePlan], rules: Rules) -> dict[str, Any]:
    today, plan = datetime.now(timezone.utc).replace(hour=0, minute=0, second=0), plans[index]
    phase: dict[str, Any] = {"start": (today + timedelta(plan.first_day)).strftime(DATE_FORMAT)}
    if index + 1 < len(plans):
        phase["end"] = (today + timedelta(plans[index + 1].first_day, seconds=-1)).strftime(DATE_FORMAT)
    phase.update(tasks=[index], max_submissions=plan.uploads, max_submissions_per_day=plan.a_day)
    if plan.name == "Evaluation" and plan.uploads > rules.runs_counted:
        phase["runs_counted"] = rules.runs_counted
    return {**phase, "public_data": rules.public_data} if rules.public_data else phase


def _competition(task: Task, rules: Rules) -> dict[str, Any]:
    plans, tasks, phases = _phase_plans(task, rules), [], []
    for index, plan in enumerate(plans):
        about = {"index": index, "name": plan.name, "description": f"On the {plan.split} data"}
        tasks.append(
            {**about, "reference_data": "reference_data", "split": plan.split, "feedback": plan.feedback}
        )
        phases.append({**about, **_phase(index, plans, rules)})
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


CORPUS_FOLDER = "corpus"
_ABOUT = (
    "Some of the listed words take on a new sense over the seven time bins of the corpus, which is "
    "in the public data. For each word, give its six distances between consecutive bins."
)


def write_competition(draft: Path, reference: Reference, planted: Sequence[Sequence[str]], seed: int) -> None:
    """One of planted change, all but its corpus. `planted` is a table of its words."""
    write_files(draft, competition_files([reference], Rules(_ABOUT, public_data=CORPUS_FOLDER)))
    write_files(draft / "reference_data", {"seed.txt": f"{seed}\n", "planted.tsv": tab_separated(planted)})
