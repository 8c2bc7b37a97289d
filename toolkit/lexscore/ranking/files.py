"""The files of `rank --out`."""

from __future__ import annotations

from lexscore.ranking import page, report
from lexscore.ranking.results import Results
from lexscore.reports.figures import intervals_pdf
from lexscore.reports.formats import ENDINGS, as_csv, as_text, preview
from lexscore.reports.pages import page_or_notice
from lexscore_scorer.reports.tables import Table

_PAPER = {"md": "markdown", "tex": "latex"}
# Any that an earlier ranking wrote, and this one does not, is removed.
NAMES = [
    *(f"rankings.{ending}" for ending in ENDINGS),
    *(f"{stem}.{ending}" for stem in ("overview", "hardest", "revision") for ending in _PAPER),
    *(
        "index.html",
        "preview.tex",
        "overview.csv",
        "pairs.csv",
        "left_out.csv",
        "revision.html",
        "revision.csv",
    ),
]


def all_files(result: Results, figures: bool) -> dict[str, str | bytes]:
    files: dict[str, str | bytes] = {
        f"rankings.{ending}": report.render(result, form) for ending, form in ENDINGS.items()
    }
    subtasks = {
        subtask.name: (subtask, report.rankings_of(subtask, result)) for subtask in report.subtasks(result)
    }
    papers: dict[str, list[Table | str]] = {
        "overview": [
            *report.overview_tables(result),
            *report.overview_tables(result, by_statistic=True),
            result.signature,
        ],
        "hardest": [
            "This shows gold.",
            *(
                report.hardest_table(r, subtask)
                for subtask, rankings in subtasks.values()
                for r in rankings.values()
                if r.hardest
            ),
            result.signature,
        ],
        "revision": report.revision_tables(result),
    }
    files.update(
        {
            f"{stem}.{end}": as_text(form, blocks)
            for stem, blocks in papers.items()
            if blocks
            for end, form in _PAPER.items()
        }
    )
    files["preview.tex"] = preview("overview", "rankings")
    files["overview.csv"] = as_csv(report.overview_rows(result))
    files["pairs.csv"] = as_csv(
        report.stacked(result, {key: report.pairs_table(r) for key, r in result.rankings.items()})
    )
    files["left_out.csv"] = as_csv(Table("", ["Run", "Subtask", "Reason"], result.left_out))
    files["index.html"] = page_or_notice(lambda: page.results_page(result))
    if result.signature_before:
        files["revision.html"] = page_or_notice(lambda: page.revision_page(result))
        files["revision.csv"] = as_csv(
            report.stacked(result, {key: report.revision_table(r) for key, r in result.rankings.items()})
        )
    for name, (subtask, rankings) in subtasks.items() if figures else ():
        files[f"{name}.pdf"] = intervals_pdf(
            rankings, f"Score ({subtask.metric.function.__name__}), with its 95% interval"
        )
    return files
