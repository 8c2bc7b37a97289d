"""The results page, and the page about a correction. Neither shows a gold value or rank."""

from __future__ import annotations

from string import ascii_uppercase
from typing import TYPE_CHECKING, Iterator

import numpy as np

from lexscore.ranking import tables
from lexscore.ranking.tables import overview, statistics_overview, teams_overview
from lexscore.reports.shown import as_figure, folded, report_page
from lexscore.reports.standings import pairs_table
from lexscore.stats.standings import Ranking
from lexscore_scorer.problems import plural
from lexscore_scorer.reports.html import Html, aside, bullets, join, section, tag
from lexscore_scorer.reports.tables import as_html
from lexscore_scorer.tasks import Subtask

if TYPE_CHECKING:
    from lexscore.ranking.rankings import Rankings

# Beyond these numbers of runs, nobody could read the table, and pairs.csv has it all.
MOST_RUNS_FOR_PAIRS = 20
MOST_RUNS_FOR_MATRIX = 60


def results_page(result: Rankings) -> str:
    title = f"Results of {result.task.title}"
    runs = {standing.run for _, standing in result.standings()}
    winners = (winner for subtask in result.subtasks for winner in _winners(subtask, result))
    return report_page(
        title,
        tag("header", tag("h1", title), *winners, aside(f"{plural(len(runs), 'run')}.")),
        *(_subtask(subtask, result) for subtask in result.subtasks),
        section("Notes", bullets([*result.remarks(), tables.LEGEND])),
        signature=result.signature,
    )


def revision_page(result: Rankings) -> str:
    title = f"{result.task.title}: the gold was corrected"
    moved = {s.run for _, s in result.standings() if s.before and s.before.rank != s.rank}
    summary = f"Every run stays valid, and was scored again. Runs with another rank anywhere: {len(moved)}."
    parts = []
    for subtask in result.subtasks:
        rankings = list(result.rankings_of(subtask).values())
        first, *others = (as_html(tables.revision_table(ranking, result.has_teams)) for ranking in rankings)
        rest = (folded(_short(ranking.title, subtask), table) for ranking, table in zip(rankings[1:], others))
        parts.append(section(rankings[0].title, first, *rest))
    header = tag("header", tag("h1", title), tag("p", summary))
    return report_page(
        title, header, *parts, aside(f"Before: {result.signature_before}"), signature=result.signature
    )


def _winners(subtask: Subtask, result: Rankings) -> Iterator[Html]:
    main = result.main_ranking(subtask)
    for ranking in [main] if main else result.rankings_of(subtask).values():
        best = [standing for standing in ranking.standings if standing.rank == 1]
        if best:
            names = tag("strong", tag("bdi", ", ".join(dict.fromkeys(s.team or s.run for s in best))))
            title = subtask.title if len(subtask.datasets) == 1 else ranking.title
            if not main and len(result.subtasks) == 1:
                title = _short(title, subtask)
            yield tag("p", f"{title}: ", names, f" with {best[0].score.value:.3f}")


def _subtask(subtask: Subtask, result: Rankings) -> Html:
    others = [teams_overview(subtask, result)] if result.has_teams else []
    if len(subtask.metric.statistics) > 1:
        others.append(statistics_overview(subtask, result))
    parts = [folded(_short(table.title, subtask), as_figure(table)) for table in others if table.rows]
    for key, ranking in result.rankings_of(subtask).items():
        title = "Global score" if key == subtask.global_key else ranking.title[len(subtask.title) + 2 :]
        parts.append(folded(title, _ranking(ranking, result.has_teams), id=key))
    return section(subtask.title, as_figure(overview(subtask, result)), *parts)


def _short(title: str, subtask: Subtask) -> str:
    return title[len(subtask.title) + 2 :].replace("each team", "Each team", 1)


def _ranking(ranking: Ranking, has_teams: bool) -> Html:
    parts, runs = [as_html(tables.standings_table(ranking, has_teams))], len(ranking.standings)
    if 1 < runs <= MOST_RUNS_FOR_MATRIX:
        key = aside("▲ The row's run is significantly better, ▽ significantly worse, · neither.")
        parts.append(folded("Who beats whom", tag("div", _matrix(ranking), class_="matrix"), key))
    if 1 < runs <= MOST_RUNS_FOR_PAIRS:
        parts.append(folded("Differences and p-values", as_html(pairs_table(ranking))))
    return join(*parts, aside("pairs.csv compares every pair.") if runs > MOST_RUNS_FOR_PAIRS else "")


def _matrix(ranking: Ranking) -> Html:
    beats = ranking.pairs.compared.beats
    marks = np.select([beats, beats.T, np.eye(len(beats), dtype=bool)], ["▲", "▽", ""], "·").tolist()
    # Letters, because numbers would pass for ranks.
    letters = [ascii_uppercase[n % 26] + str(n // 26 or "") for n in range(len(marks))]
    cells = {mark: tag("td", mark) for mark in ("▲", "▽", "·", "")}
    rows = (
        tag("tr", tag("td", letter), tag("td", tag("bdi", standing.label)), *map(cells.__getitem__, row))
        for letter, standing, row in zip(letters, ranking.standings, marks)
    )
    head = tag("tr", *(tag("th", title) for title in ["", "Run", *letters]))
    return tag("div", tag("table", tag("thead", head), tag("tbody", *rows)), class_="scroll")
