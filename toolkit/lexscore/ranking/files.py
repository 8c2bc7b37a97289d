"""What `rank` prints, what --out writes for publishing, and what --private writes for the organiser."""

from __future__ import annotations

from typing import Callable, Dict, Union

from lexscore.ranking import data_files, page, tables
from lexscore.ranking.result import RankResult
from lexscore.reports.figures import intervals_pdf
from lexscore.reports.formats import as_text
from lexscore.reports.latex import preview
from lexscore.reports.pages import page_or_notice

PAPER_TABLES: dict[str, Callable[[RankResult], tables.Blocks]] = {
    "overview": tables.overviews,
    "teams": tables.best_runs,
    "rankings": tables.every_ranking,
    "revision": tables.revisions,
}
_PAPER = {"md": "markdown", "tex": "latex"}
PRIVATE_NAMES = ["hardest.md", "hardest.tex", "reminders.txt"]
# The private ones are among these, so that a folder which once held them loses them.
NAMES = [
    *(f"{stem}.{ending}" for stem in PAPER_TABLES for ending in _PAPER),
    *(f"{stem}.csv" for stem in ("rankings", "overview", "pairs", "left_out", "revision")),
    *("rankings.txt", "rankings.json", "index.html", "revision.html", "preview.tex", *PRIVATE_NAMES),
]
Files = Dict[str, Union[str, bytes]]


def printed(result: RankResult, form: str) -> str:
    if form == "json":
        return data_files.rankings_json(result)
    if form == "csv":
        return data_files.rankings_csv(result)
    if form == "table":
        return as_text(form, tables.on_one_screen(result))
    return as_text(form, [*tables.revisions(result), *tables.every_ranking(result)])


def public_files(result: RankResult, figures: bool) -> Files:
    """None of these shows gold or a reminder."""
    papers = {stem: make(result) for stem, make in PAPER_TABLES.items()}
    files: Files = {
        "index.html": page_or_notice(lambda: page.results_page(result)),
        "rankings.txt": as_text("table", papers["rankings"]),
        "rankings.json": data_files.rankings_json(result),
        "rankings.csv": data_files.rankings_csv(result),
        "overview.csv": data_files.overview_csv(result),
        "pairs.csv": data_files.pairs_csv(result),
        "left_out.csv": data_files.left_out_csv(result),
        "preview.tex": preview(*filter(papers.get, papers)),
    }
    for stem in filter(papers.get, papers):
        files.update({f"{stem}.{ending}": as_text(form, papers[stem]) for ending, form in _PAPER.items()})
    if result.signature_before:
        files["revision.html"] = page_or_notice(lambda: page.revision_page(result))
        files["revision.csv"] = data_files.revision_csv(result)
    for subtask in result.subtasks if figures else ():
        label = subtask.metric.title
        files[f"{subtask.name}.pdf"] = intervals_pdf(result.rankings_of(subtask), label)
    return files


def private_files(result: RankResult) -> Files:
    files: Files = {
        f"hardest.{end}": as_text(form, tables.hardest_items(result)) for end, form in _PAPER.items()
    }
    return {**files, "reminders.txt": as_text("table", result.reminders)}
