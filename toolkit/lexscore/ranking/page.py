"""The results page, and the page about a correction. Neither shows a gold value or rank."""

from __future__ import annotations

from string import ascii_uppercase

from lexscore.ranking import report
from lexscore.ranking.overview import overview
from lexscore.ranking.results import Ranking, Results
from lexscore.reports.formats import as_figure, without_empty_columns
from lexscore.reports.pages import folded, report_page
from lexscore_scorer.problems import plural
from lexscore_scorer.reports.html import Html, aside, bullets, join, section, tag
from lexscore_scorer.reports.tables import as_html
from lexscore_scorer.tasks import Subtask

MOST_PAIRS_SHOWN = 200  # Twenty runs. Beyond that the matrix stays, and pairs.csv has the rest.


def results_page(result: Results) -> str:
    title = f"Results of {result.task.title}"
    runs = {standing.run for ranking in result.rankings.values() for standing in ranking.standings}
    subtasks = report.subtasks(result)
    return report_page(
        title,
        tag(
            "header",
            tag("h1", title),
            *(_winner(subtask, result) for subtask in subtasks),
            aside(f"{plural(len(runs), 'run')}."),
        ),
        *(_subtask(subtask, result) for subtask in subtasks),
        section("Notes", bullets([*report.remarks(result), report.LEGEND])),
        signature=result.signature,
    )


def revision_page(result: Results) -> str:
    title = f"{result.task.title}: the gold was corrected"
    standings = [standing for ranking in result.rankings.values() for standing in ranking.standings]
    moved = {s.run for s in standings if s.before and s.before.rank != s.rank}
    summary = f"Every run stays valid, and was scored again. Runs with another rank anywhere: {len(moved)}."
    parts = []
    for subtask in report.subtasks(result):
        first, *others = report.rankings_of(subtask, result).values()
        rest = (
            folded(_short(ranking, subtask), as_html(report.revision_table(ranking))) for ranking in others
        )
        parts.append(section(first.title, as_html(report.revision_table(first)), *rest))
    header = tag("header", tag("h1", title), tag("p", summary))
    return report_page(
        title, header, *parts, aside(f"Before: {result.signature_before}"), signature=result.signature
    )


def _winner(subtask: Subtask, result: Results) -> Html:
    key, ranking = next(iter(report.rankings_of(subtask, result).items()))
    best = [standing for standing in ranking.standings if standing.rank == 1]
    if not best or (len(subtask.datasets) > 1 and key != subtask.global_key):
        return Html()
    names = tag("strong", tag("bdi", ", ".join(standing.run for standing in best)))
    return tag("p", f"{subtask.title}: ", names, f" with {best[0].score.value:.3f}")


def _subtask(subtask: Subtask, result: Results) -> Html:
    parts = [as_figure(overview(subtask, result.rankings))]
    if len(subtask.metric.statistics) > 1:
        table = overview(subtask, result.rankings, by_statistic=True)
        parts.append(folded(table.title[len(subtask.title) + 2 :], as_figure(table)))
    for key, ranking in report.rankings_of(subtask, result).items():
        parts.append(folded(_short(ranking, subtask), _ranking(ranking), id=key))
    return section(subtask.title, *parts)


def _short(ranking: Ranking, subtask: Subtask) -> str:
    return ranking.title[len(subtask.title) + 2 :].replace("global", "Global", 1)


def _ranking(ranking: Ranking) -> Html:
    parts = [as_html(without_empty_columns(report.standings_table(ranking)))]
    if ranking.pairs:
        key = aside("▲ The row's run is significantly better, ▽ significantly worse, · neither.")
        parts.append(folded("Who beats whom", tag("div", _matrix(ranking), class_="matrix"), key))
    if 0 < len(ranking.pairs) <= MOST_PAIRS_SHOWN:
        parts.append(folded("Differences and p-values", as_html(report.pairs_table(ranking))))
    return join(
        *parts, aside("pairs.csv compares every pair.") if len(ranking.pairs) > MOST_PAIRS_SHOWN else ""
    )


def _matrix(ranking: Ranking) -> Html:
    marks = {}
    for first, second, _, _, significant in ranking.pairs:
        marks[first, second], marks[second, first] = ("▲", "▽") if significant else ("·", "·")
    runs = [standing.run for standing in ranking.standings]
    letters = [
        ascii_uppercase[n % 26] + str(n // 26 or "") for n in range(len(runs))
    ]  # Numbers would pass for ranks.
    cells = {mark: tag("td", mark) for mark in ("▲", "▽", "·", "")}
    rows = (
        tag(
            "tr",
            tag("td", letter),
            tag("td", tag("bdi", run)),
            *(cells[marks.get((run, other), "")] for other in runs),
        )
        for letter, run in zip(letters, runs)
    )
    head = tag("tr", *(tag("th", title) for title in ["", "Run", *letters]))
    return tag("div", tag("table", tag("thead", head), tag("tbody", *rows)), class_="scroll")
