"""A ranking's tables for people: the paper's overview of runs by datasets, and each ranking by itself."""

from __future__ import annotations

from typing import TYPE_CHECKING, Mapping, NamedTuple, Sequence

from lexscore.reports.formats import Block, Marked, without_empty_columns
from lexscore.reports.standings import marked_scores, marks_legend, pairs_table
from lexscore.stats.standings import Place, Ranking, Standing
from lexscore_scorer.reports.html import Cell, Table
from lexscore_scorer.tasks import Subtask

if TYPE_CHECKING:
    from lexscore.ranking.rankings import Rankings

CEILING = "Human ceiling"


class Line(NamedTuple):
    """A run's figures in a subtask, or the human ceiling's."""

    rank: int | None
    standing: Standing | None
    figures: dict[str, Mapping[str, float]]  # By ranking: "score", and the statistics.


def overview_lines(subtask: Subtask, result: Rankings) -> list[Line]:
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
    ceilings: dict[str, Mapping[str, float]] = {
        key: ranking.ceiling for key, ranking in rankings.items() if ranking.ceiling
    }
    return [*lines, Line(None, None, ceilings)] if ceilings else lines


def overview(subtask: Subtask, result: Rankings) -> Table:
    return _scores_table("scores by dataset", overview_lines(subtask, result), subtask, result)


def teams_overview(subtask: Subtask, result: Rankings) -> Table:
    """Each team's best score in each column, whichever of its ranked runs has it. Ranks are among teams."""
    lines = overview_lines(subtask, result)
    teams: dict[str, Line] = {}
    for rank, standing, figures in lines:
        if standing and not standing.status:
            name = standing.team or standing.run
            line = teams.setdefault(
                name.casefold(), Line(rank, standing._replace(team=name, within_team=""), {})
            )
            for key, found in figures.items():
                if (
                    key not in line.figures
                    or subtask.metric.sign * (found["score"] - line.figures[key]["score"]) > 0
                ):
                    line.figures[key] = found
    run_ranks = [line.rank for line in teams.values()]
    ranked = [line._replace(rank=line.rank and 1 + run_ranks.index(line.rank)) for line in teams.values()]
    others = [line for line in lines if not line.standing or line.standing.status == "baseline"]
    return _scores_table("each team's best scores", [*ranked, *others], subtask, result)


def statistics_overview(subtask: Subtask, result: Rankings) -> Table:
    """Each run has a row for r and one for rho, say, in place of its scores."""
    titles = {name: metric.title for name, metric in subtask.metric.statistics.items()}
    names = list(titles)
    keys = [key for key in result.rankings_of(subtask) if key != subtask.global_key]
    rows: list[list[Cell]] = []
    for line in overview_lines(subtask, result):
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


def _lead(line: Line, result: Rankings) -> list[Cell]:
    if line.standing:
        return rank_team_and_run(line.standing, line.rank, result.has_teams)
    return ["", CEILING, ""] if result.has_teams else ["", "", CEILING]


def figure_columns(subtask: Subtask, result: Rankings) -> dict[tuple[str, str], str]:
    """The overview's titles, by ranking and figure: each score, and what the task also reports."""
    columns = {}
    for key in result.rankings_of(subtask):
        columns[key, "score"] = "Global" if key == subtask.global_key else key
        if key != subtask.global_key:
            columns.update({(key, metric.name): f"{key} {metric.title}" for metric in subtask.metric.also})
    return columns


def _scores_table(title: str, lines: Sequence[Line], subtask: Subtask, result: Rankings) -> Table:
    keys, columns = list(result.rankings_of(subtask)), figure_columns(subtask, result)
    rows = [
        [*_lead(line, result), *(line.figures.get(key, {}).get(name) for key, name in columns)]
        for line in lines
    ]
    legend = [f"The score is {subtask.metric.definition}."]
    legend += [f"{metric.title} is {metric.definition}." for metric in subtask.metric.also]
    if subtask.global_key in keys:
        legend.append(f"Global is {subtask.global_rule}.")
    if any(line.standing is None for line in lines):
        legend.append("The human ceiling is a rater's mean agreement with the others' mean.")
    return without_empty_columns(
        Table(
            f"{subtask.title}: {title}",
            ["Rank", "Team", "Run", *columns.values()],
            rows,
            " ".join([*legend, marks_legend("of runs in that column")]),
        )
    )


FEW_RUNS = 5  # With more, the pairs would drown the rankings in a text table.
FEWEST_RUNS = 3  # The same for one screen.
LEGEND = (
    "A rank range holds the ranks that significant differences leave open. Significant means at 5% in a "
    "paired bootstrap test, with the max-t correction for all pairs in that ranking; "
    "p is for the one pair alone."
)


def on_one_screen(result: Rankings) -> list[Block]:
    """For the terminal: each subtask's main ranking, and its overview."""
    blocks: list[Block] = []
    for subtask in result.subtasks:
        main = result.main_ranking(subtask)
        if main:
            blocks.append(standings_table(main, result.has_teams))
            if 1 < len(main.standings) <= FEWEST_RUNS:
                blocks.append(pairs_table(main))
            if result.signature_before:
                blocks.append(revision_table(main, result.has_teams))
        if len(result.rankings_of(subtask)) > 1:
            blocks.append(overview(subtask, result)._replace(legend=""))
    if any(len(result.rankings_of(subtask)) > 1 for subtask in result.subtasks):
        blocks.append(
            "* The best. † Not significantly different from it, at 5% for all pairs in that column."
        )
    rest = "Each dataset's ranking, the tests of all pairs and tables for a paper are in the folder of --out."
    return [*blocks, *result.remarks(), rest, result.signature]


def every_ranking(result: Rankings) -> list[Block]:
    blocks: list[Block] = []
    for subtask in result.subtasks:
        legend = f"The score is {subtask.metric.definition}."
        for ranking in result.rankings_of(subtask).values():
            blocks.append(standings_table(ranking, result.has_teams)._replace(legend=legend))
            if 1 < len(ranking.standings) <= FEW_RUNS:
                blocks.append(pairs_table(ranking)._replace(legend=LEGEND))
    if any(len(ranking.standings) > FEW_RUNS for ranking in result.rankings.values()):
        blocks.append("The JSON format and pairs.csv (from --out) compare every pair of runs.")
    return [*blocks, *result.remarks(), LEGEND, result.signature]


def overviews(result: Rankings) -> list[Block]:
    with_statistics = [subtask for subtask in result.subtasks if len(subtask.metric.statistics) > 1]
    return [
        *(overview(subtask, result) for subtask in result.subtasks),
        *(statistics_overview(subtask, result) for subtask in with_statistics),
        result.signature,
    ]


def best_runs(result: Rankings) -> list[Block]:
    tables = [teams_overview(subtask, result) for subtask in result.subtasks if result.has_teams]
    return [*(table for table in tables if table.rows), result.signature] if tables else []


def revisions(result: Rankings) -> list[Block]:
    if not result.signature_before:
        return []
    tables = [revision_table(ranking, result.has_teams) for ranking in result.rankings.values()]
    return [*tables, f"Before: {result.signature_before}", f"After: {result.signature}"]


def hardest_items(result: Rankings) -> list[Block]:
    tables = [
        _hardest_table(ranking, subtask)
        for subtask in result.subtasks
        for ranking in result.rankings_of(subtask).values()
        if ranking.hardest
    ]
    return ["This shows gold.", *tables, result.signature]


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
