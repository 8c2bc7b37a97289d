"""One subtask's competition in each platform's own bundle format."""

from __future__ import annotations

from typing import Any, Mapping, Sequence

from lexscore.competition.bundle.contents import Contents, Page
from lexscore.competition.bundle.downloads import filled
from lexscore.competition.opening import Phase
from lexscore.kit.output import dump_yaml
from lexscore_scorer.tasks import Subtask

DEMO_NOTICE = (
    "**This competition runs on demo data, whose gold is public.** Its few pairs are model-labelled, "
    "and its scores say nothing about a system. The official data is not included.\n\n"
)
REHEARSAL_NOTICE = (
    "**This is a rehearsal.** The gold of this task was published long ago, so a blind phase keeps "
    "nothing secret, and its ranking proves nothing.\n\n"
)
# For each phase, its inner zips' names under scoring_program, reference_data, starting_kit, public_data.
InnerZips = Sequence[Mapping[str, str]]


def codabench(contents: Contents, subtask: Subtask, zips: InnerZips) -> dict[str, bytes]:
    competition = contents.competition
    *pages, terms = all_pages = _pages(contents, subtask)
    content = {
        **competition.settings.content,
        "title": contents.title(subtask),
        "image": contents.logo[0],
        "terms": f"{terms.name}.md",
        "pages": [{"title": page.title, "file": f"{page.name}.md"} for page in pages],
        "tasks": [],
        "phases": [],
        "leaderboards": [contents.boards[subtask.number].content],
    }
    for index, (phase, names) in enumerate(zip(competition.phases_of(subtask), zips)):
        about = _pick(phase.task_settings.content, "name", "description")
        content["tasks"].append(
            {"index": index, **about, **_pick(names, "scoring_program", "reference_data")}
        )
        downloads = _pick(names, "starting_kit", "public_data")
        settings = {key: value for key, value in phase.settings.content.items() if key != "runs_counted"}
        content["phases"].append({**settings, "index": index, "tasks": [index], **downloads})
    return {
        "competition.yaml": dump_yaml(content),
        **{f"{p.name}.md": p.markdown.encode() for p in all_pages},
    }


def codalab(contents: Contents, subtask: Subtask, zips: InnerZips) -> dict[str, bytes]:
    """CodaLab aborts on any unknown key, so nothing is passed through."""
    from markdown import markdown

    competition = contents.competition
    settings, pages = competition.settings.content, _pages(contents, subtask)
    board = contents.boards[subtask.number].content
    group = {"label": board["title"], "rank": 1}
    columns = {
        column["key"]: {
            "leaderboard": dict(group),
            "label": column["title"],
            "rank": column["index"] + 1,
            "sort": column["sorting"],
            "numeric_format": column.get("precision", 2),
            **({"selection_default": 1} if column["key"] == subtask.rank_key else {}),
        }
        for column in board["columns"]
        if column["key"] == subtask.rank_key or not column.get("hidden")
    }
    content = {
        "title": contents.title(subtask),
        "description": settings["description"],
        "image": contents.logo[0],
        "competition_docker_image": settings["docker_image"],
        "enable_detailed_results": True,
        "has_registration": not settings.get("registration_auto_approve", False),
        "force_submission_to_leaderboard": board["submission_rule"].startswith("Force"),
        "disallow_leaderboard_modifying": board["submission_rule"].startswith("Force"),
        "html": {page.name: f"{page.name}.html" for page in pages},
        "phases": {
            n: _codalab_phase(n, *pair) for n, pair in enumerate(zip(competition.phases_of(subtask), zips), 1)
        },
        "leaderboard": {"leaderboards": {board["key"]: group}, "columns": columns},
    }
    if competition.phases[-1].end:
        content["end_date"] = competition.phases[-1].settings.content["end"]
    html = {
        f"{page.name}.html": markdown(page.markdown, extensions=["tables", "fenced_code"]) for page in pages
    }
    # CodaLab takes the first member whose name holds ".yaml".
    return {"competition.yaml": dump_yaml(content), **{name: text.encode() for name, text in html.items()}}


FORMATS = {"codabench": codabench, "codalab": codalab}


def _codalab_phase(number: int, phase: Phase, zips: Mapping[str, str]) -> dict[str, Any]:
    settings = phase.settings.content
    return {
        "phasenumber": number,
        "label": settings["name"],
        "start_date": settings["start"],
        "is_scoring_only": True,
        **_pick(
            settings, "description", "max_submissions", "max_submissions_per_day", "execution_time_limit"
        ),
        **zips,
    }


def _pages(contents: Contents, subtask: Subtask) -> list[Page]:
    notice = ""
    if contents.competition.task.stands_in_for:
        notice = DEMO_NOTICE
    elif contents.is_rehearsal:
        notice = REHEARSAL_NOTICE
    evaluation = contents.competition.evaluation
    return [
        p._replace(markdown=notice + filled(p.markdown, contents, subtask, evaluation))
        for p in contents.pages
    ]


def _pick(source: Mapping[str, Any], *keys: str) -> dict[str, Any]:
    return {key: source[key] for key in keys if key in source}
