"""What competition.yaml and the task state, for the pages, kits and rankings that must agree with them."""

from __future__ import annotations

import re
from datetime import datetime, timezone
from pathlib import Path
from typing import Any, Mapping, NamedTuple, Sequence

from lexscore.reports.formats import markdown_text
from lexscore_scorer.problems import LexscoreError, plural
from lexscore_scorer.reading.archive import read_file
from lexscore_scorer.reading.public import Public
from lexscore_scorer.reading.settings import Section, read_settings
from lexscore_scorer.tasks import Subtask

DATE_FORMAT = "%Y-%m-%d %H:%M:%S"
TEMPLATES = Path(__file__).parent.parent / "templates"
_SHOWS = {
    "blind": "It is blind: an upload tells only whether it is valid.",
    "held": "It is blind until the organisers publish scores after the evaluation.",
    "live": "Its leaderboard is scored on a secret share of the items. The final ranking is on the rest.",
    "scores": "It shows scores with confidence intervals.",
    "full": "It shows scores, plots, and the items that you got most wrong.",
}


class Rules(NamedTuple):
    """Those of the evaluation: the first phase on a split."""

    file: Path
    run_limit: int
    deadline: datetime | None


def read_date(section: Section, key: str) -> datetime | None:
    try:
        return datetime.strptime(section.content[key], DATE_FORMAT).replace(tzinfo=timezone.utc)
    except (KeyError, TypeError, ValueError):
        remedy = "Codabench drops the time of an unquoted date, and any offset."
        section.complain(key, "expected a UTC date in quotes, such as '2017-01-09 00:00:00'", remedy)
        return None


def find_competition(source: Path | None) -> tuple[Path, Section, list[Section]] | None:
    """The competition.yaml above a reference folder that names it: its path, its content, and those tasks."""
    for folder in list(source.resolve().parents)[:2] if source else []:
        path = folder / "competition.yaml"
        if source and path.is_file():
            top = read_settings(path.name, read_file(path))
            tasks = [
                t
                for t in top.sections("tasks")
                if (folder / t.text("reference_data")).resolve() == source.resolve()
            ]
            if tasks:
                return path, top, tasks
    return None


def find_rules(source: Path | None, split: str) -> Rules | None:
    found = find_competition(source)
    if not found:
        return None
    path, top, tasks = found
    indexes = [[task.content.get("index")] for task in tasks if task.content.get("split") == split]
    phase = next((phase for phase in top.sections("phases") if phase.content.get("tasks") in indexes), None)
    if not phase:
        return None
    deadline = read_date(phase, "end") if "end" in phase.content else None
    rules = Rules(Path(path.name), phase.integer("max_submissions"), deadline)
    if top.problems:
        raise LexscoreError(*top.problems)
    return rules


def phase_line(settings: Mapping[str, Any], split: str, shows: str) -> str:
    dates = f"from {settings.get('start')}" + (f" to {settings['end']}" if "end" in settings else "")
    total, daily = (settings.get(key) or 0 for key in ("max_submissions", "max_submissions_per_day"))
    limit = plural(total, "upload") + (f", {daily} a day" if daily < total else "")
    return (
        f"- **{markdown_text(str(settings.get('name')))}**, on the {split} data, "
        f"runs {dates} UTC and takes {limit}. {_SHOWS[shows]}"
    )


def facts(public: Public, subtask: Subtask, phases: Sequence[str], run_limit: int) -> dict[str, str]:
    task, split = public.task, public.split
    # A list, because Codabench shows a table without space between its columns.
    files = (
        f"- `{d.answer_file}` answers `{d.list_file(split)}` ({d.lines[split]:,} lines)"
        for d in subtask.datasets
    )
    order = (
        "Line *i* answers pair *i* of the list." if task.item_width > 1 else "Lines may come in any order."
    )
    content = public.line_format(subtask.datasets[0].code).description
    return {
        "unit": task.unit,
        "files": "\n".join(files),
        "line_format": (
            f"Each line holds {content}, with tabs between columns. {order} {subtask.metric.kind.gap_remedy}"
        ),
        "metric": subtask.metric.description,
        "global_rule": subtask.global_rule if len(subtask.datasets) > 1 else "that score",
        "phases": "\n".join(phases),
        "runs": plural(run_limit, "valid run"),
    }


def fill(text: str, known: Mapping[str, str]) -> str:
    """Replaces each {{fact}}. All else stays as it was written."""
    return re.sub(r"\{\{ ?(\w+) ?\}\}", lambda match: known.get(match[1], match[0]), text)
