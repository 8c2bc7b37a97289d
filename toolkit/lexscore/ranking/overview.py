"""A paper's main table: runs by datasets, with the best in bold and marks for significance."""

from __future__ import annotations

from typing import Mapping, NamedTuple, Sequence

from lexscore.ranking.result import RankResult
from lexscore.reports.marks import Marked, without_empty_columns
from lexscore.reports.standings import marked_scores, marks_legend
from lexscore.stats.standings import Standing
from lexscore_scorer.reports.tables import Cell, Table
from lexscore_scorer.tasks import Subtask

CEILING = "Human ceiling"


class Line(NamedTuple):
    """A run's figures in a subtask, or the human ceiling's."""

    rank: int | None
    standing: Standing | None
    figures: Mapping[str, Mapping[str, float]]  # By ranking: "score", and the statistics.


def lines_of(subtask: Subtask, result: RankResult) -> list[Line]:
    """In the order of the main ranking, then the runs that it lacks, then those without a rank."""
    rankings, main = result.rankings_of(subtask), result.main_ranking(subtask)
    ranks = {standing.run: standing.rank for standing in main.standings} if main else {}
    figures: dict[str, dict[str, Mapping[str, float]]] = {}
    standings: dict[str, Standing] = {}
    for key, ranking in rankings.items():
        marked = marked_scores(ranking)
        for standing in ranking.standings:
            standings.setdefault(standing.run, standing)
            figures.setdefault(standing.run, {})[key] = {"score": marked[standing.run], **standing.statistics}
    ordered = sorted(standings.values(), key=lambda standing: standing.status)
    lines = [Line(ranks.get(standing.run), standing, figures[standing.run]) for standing in ordered]
    ceilings = {key: ranking.ceiling for key, ranking in rankings.items() if ranking.ceiling}
    return [*lines, Line(None, None, ceilings)] if ceilings else lines


def overview(subtask: Subtask, result: RankResult) -> Table:
    return _scores_table("scores by dataset", lines_of(subtask, result), subtask, result)


def teams_overview(subtask: Subtask, result: RankResult) -> Table:
    """Each team's best ranked run, with ranks among teams."""
    best: dict[str, Line] = {}
    for line in lines_of(subtask, result):
        if line.rank and line.standing:
            best.setdefault((line.standing.team or line.standing.run).casefold(), line)
    run_ranks = [line.rank for line in best.values()]
    lines = [line._replace(rank=1 + run_ranks.index(line.rank)) for line in best.values()]
    return _scores_table("each team's best run", lines, subtask, result)


def statistics_overview(subtask: Subtask, result: RankResult) -> Table:
    """Each run has a row for r and one for rho, say, in place of its scores."""
    titles = {name: metric.title for name, metric in subtask.metric.statistics.items()}
    names = list(titles)
    keys = [key for key in result.rankings_of(subtask) if key != subtask.global_key]
    rows: list[list[Cell]] = []
    for line in lines_of(subtask, result):
        for name in names:
            figures = [line.figures.get(key, {}).get(name) for key in keys]
            lead = _lead(line, result) if name == names[0] else ["", "", ""]
            rows.append(
                [*lead, titles[name], *(None if value is None else Marked(value) for value in figures)]
            )
    listed = ", ".join(titles[name] for name in names[:-1])
    title = f"{subtask.title}: {listed} and {titles[names[-1]]} by dataset"
    return without_empty_columns(Table(title, ["Rank", "Team", "Run", "", *keys], rows))


def rank_team_and_run(standing: Standing, rank: int | None, has_teams: bool) -> list[Cell]:
    """How every table for people starts a row. A run without a rank says why."""
    place = standing.status or rank
    if standing.team:
        return [place, standing.team, standing.within_team]
    return [place, standing.run, ""] if has_teams else [place, "", standing.run]


def _lead(line: Line, result: RankResult) -> list[Cell]:
    if line.standing:
        return rank_team_and_run(line.standing, line.rank, result.has_teams)
    return ["", CEILING, ""] if result.has_teams else ["", "", CEILING]


def _scores_table(title: str, lines: Sequence[Line], subtask: Subtask, result: RankResult) -> Table:
    keys = list(result.rankings_of(subtask))
    rows = [
        [*_lead(line, result), *(line.figures.get(key, {}).get("score") for key in keys)] for line in lines
    ]
    legend = [f"The score is {subtask.metric.definition}."]
    if subtask.global_key in keys:
        legend.append(f"Global is {subtask.global_rule}.")
    if any(line.standing is None for line in lines):
        legend.append("The human ceiling is a rater's mean agreement with the others' mean.")
    columns = ["Rank", "Team", "Run", *("Global" if key == subtask.global_key else key for key in keys)]
    return without_empty_columns(
        Table(
            f"{subtask.title}: {title}",
            columns,
            rows,
            " ".join([*legend, marks_legend("of runs in that column")]),
        )
    )
