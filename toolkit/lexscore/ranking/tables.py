"""A ranking's tables for people. `overview` has the main one, and `data_files` those for programs."""

from __future__ import annotations

from typing import List, Union

from lexscore.ranking.overview import overview, rank_team_and_run, statistics_overview, teams_overview
from lexscore.ranking.result import RankResult
from lexscore.reports.marks import without_empty_columns
from lexscore.reports.standings import pairs_table
from lexscore.stats.standings import Place, Ranking
from lexscore_scorer.reports.tables import Cell, Table
from lexscore_scorer.tasks import Subtask

FEW_RUNS = 5  # With more, the pairs would drown the rankings in a text table.
FEWEST_RUNS = 3  # The same for one screen.
LEGEND = (
    "A rank range holds the ranks that significant differences leave open. Significant means at 5% in a "
    "paired bootstrap test, with the max-t correction for all pairs in that ranking; "
    "p is for the one pair alone."
)
Blocks = List[Union[Table, str]]


def on_one_screen(result: RankResult) -> Blocks:
    """For the terminal: each subtask's main ranking, and its overview."""
    blocks: Blocks = []
    for subtask in result.subtasks:
        main = result.main_ranking(subtask)
        if main:
            blocks.append(standings_table(main, result.has_teams))
            blocks += [pairs_table(main)] if 1 < len(main.standings) <= FEWEST_RUNS else []
            blocks += [revision_table(main, result.has_teams)] if result.signature_before else []
        if len(result.rankings_of(subtask)) > 1:
            blocks.append(overview(subtask, result)._replace(legend=""))
    if any(len(result.rankings_of(subtask)) > 1 for subtask in result.subtasks):
        blocks.append("* The best. † Not significantly below it, at 5% for all pairs in that column.")
    rest = "Each dataset's ranking, the tests of all pairs and tables for a paper are in the folder of --out."
    return [*blocks, *remarks(result), rest, result.signature]


def every_ranking(result: RankResult) -> Blocks:
    blocks: Blocks = []
    for subtask in result.subtasks:
        legend = f"The score is {subtask.metric.definition}."
        for ranking in result.rankings_of(subtask).values():
            blocks.append(standings_table(ranking, result.has_teams)._replace(legend=legend))
            blocks += (
                [pairs_table(ranking)._replace(legend=LEGEND)]
                if 1 < len(ranking.standings) <= FEW_RUNS
                else []
            )
    if any(len(ranking.standings) > FEW_RUNS for ranking in result.rankings.values()):
        blocks.append("The JSON format and pairs.csv (from --out) compare every pair of runs.")
    return [*blocks, *remarks(result), LEGEND, result.signature]


def overviews(result: RankResult) -> Blocks:
    with_statistics = [subtask for subtask in result.subtasks if len(subtask.metric.statistics) > 1]
    return [
        *(overview(subtask, result) for subtask in result.subtasks),
        *(statistics_overview(subtask, result) for subtask in with_statistics),
        result.signature,
    ]


def best_runs(result: RankResult) -> Blocks:
    tables = [teams_overview(subtask, result) for subtask in result.subtasks if result.has_teams]
    return [*(table for table in tables if table.rows), result.signature] if tables else []


def revisions(result: RankResult) -> Blocks:
    if not result.signature_before:
        return []
    tables = [revision_table(ranking, result.has_teams) for ranking in result.rankings.values()]
    return [*tables, f"Before: {result.signature_before}", f"After: {result.signature}"]


def hardest_items(result: RankResult) -> Blocks:
    tables = [
        _hardest_table(ranking, subtask)
        for subtask in result.subtasks
        for ranking in result.rankings_of(subtask).values()
        if ranking.hardest
    ]
    return ["This shows gold.", *tables, result.signature]


def remarks(result: RankResult) -> list[str]:
    left_out = [
        f"Left out{f' of subtask {subtask}' if subtask else ''}: {run}. {reason}"
        for run, subtask, reason in result.left_out
    ]
    return [*left_out, *result.notes]


def standings_table(ranking: Ranking, has_teams: bool) -> Table:
    rows = [
        [
            *rank_team_and_run(s, s.rank, has_teams),
            *(s.score.value, s.score, rank_range_text(s.rank_range), s.uploaded, *place_cells(s.live)),
        ]
        for s in ranking.standings
    ]
    columns = [
        "Rank",
        "Team",
        "Run",
        "Score",
        "95% interval",
        "Rank range",
        "Uploaded",
        "Live score",
        "Live rank",
    ]
    return without_empty_columns(Table(ranking.title, columns, rows))


def revision_table(ranking: Ranking, has_teams: bool) -> Table:
    rows: list[list[Cell]] = []
    for s in ranking.standings:
        score, rank = place_cells(s.before)
        change = s.score.value - s.before.score if s.before else None
        rows.append([*rank_team_and_run(s, s.rank, has_teams), rank, s.score.value, score, change])
    columns = ["New rank", "Team", "Run", "Rank before", "New score", "Score before", "Change"]
    return without_empty_columns(Table(f"{ranking.title}, after the correction", columns, rows))


def rank_range_text(ranks: tuple[int, int] | None) -> str:
    return " to ".join(map(str, sorted(set(ranks or ()))))


def place_cells(place: Place | None) -> tuple[Cell, Cell]:
    return place or (None, None)


def _hardest_table(ranking: Ranking, subtask: Subtask) -> Table:
    labels = subtask.metric.kind.labels
    rows: list[list[Cell]] = [
        [" / ".join(item), f"{gold:g}", f"{found:.0%}" if labels else f"{found:g}"]
        for item, gold, found in ranking.hardest
    ]
    columns = ["Gold", "Runs that are wrong"] if labels else ["Gold rank", "Runs' median rank"]
    return Table(f"{ranking.title}, the items that most runs got wrong", ["Item", *columns], rows)
