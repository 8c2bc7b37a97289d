"""Rankings as tables, in every text format."""

from __future__ import annotations

from lexscore.ranking.overview import overview
from lexscore.ranking.results import Place, Ranking, Results
from lexscore.reports.formats import Marked, as_csv, as_json, as_text, without_empty_columns
from lexscore_scorer.reports.tables import Cell, Table
from lexscore_scorer.tasks import Subtask

FEW_RUNS = 5  # With more, the pairs would drown the rankings in a text table.
LEGEND = (
    "A rank range holds the ranks that significant differences leave open. Significant means at 5%, "
    "allowing for all pairs in that ranking; p is for the one pair alone."
)


def render(result: Results, form: str) -> str:
    if form == "json":
        rankings = {
            key: {"title": r.title, "standings": r.standings, "pairs": r.pairs, "ceiling": r.ceiling}
            for key, r in result.rankings.items()
        }
        return as_json(
            {
                "signature": result.signature,
                "rankings": rankings,
                "left_out": result.left_out,
                "notes": result.notes,
            }
        )
    if form == "csv":
        return as_csv(stacked(result, {key: standings_table(r) for key, r in result.rankings.items()}))
    blocks: list[Table | str] = [*revision_tables(result)]
    for subtask in subtasks(result):
        legend = f"The score is {subtask.metric.description}." if form == "latex" else ""
        for ranking in rankings_of(subtask, result).values():
            blocks.append(without_empty_columns(standings_table(ranking))._replace(legend=legend))
            if 1 < len(ranking.standings) <= FEW_RUNS:
                blocks.append(pairs_table(ranking)._replace(legend=legend))
    if any(len(ranking.standings) > FEW_RUNS for ranking in result.rankings.values()):
        blocks.append("The JSON format and pairs.csv (from --out) compare every pair of runs.")
    return as_text(form, [*blocks, *remarks(result), LEGEND, result.signature])


def subtasks(result: Results) -> list[Subtask]:
    return [subtask for subtask in result.task.subtasks if rankings_of(subtask, result)]


def rankings_of(subtask: Subtask, result: Results) -> dict[str, Ranking]:
    keys = [subtask.global_key, *(dataset.code for dataset in subtask.datasets)]
    return {key: result.rankings[key] for key in keys if key in result.rankings}


def remarks(result: Results) -> list[str]:
    where = {entry: f" of subtask {entry.subtask}" if entry.subtask else "" for entry in result.left_out}
    return [
        *(f"Left out{where[entry]}: {entry.run}. {entry.reason}" for entry in result.left_out),
        *result.notes,
    ]


def overview_tables(result: Results, by_statistic: bool = False) -> list[Table]:
    shown = [subtask for subtask in subtasks(result) if len(subtask.metric.statistics) > by_statistic]
    return [overview(subtask, result.rankings, by_statistic) for subtask in shown]


def overview_rows(result: Results) -> Table:
    """The overview of all subtasks as one flat table, with each mark in a column of its own."""
    runs: dict[Cell, dict[str, Cell]] = {}
    for subtask, table in zip(subtasks(result), overview_tables(result)):
        for run, *cells in table.rows:
            for title, cell in zip(table.columns[1:], cells):
                key = subtask.global_key if title == "Global" else title
                mark = (
                    "best"
                    if isinstance(cell, Marked) and cell.best
                    else "tied"
                    if getattr(cell, "tied", 0)
                    else ""
                )
                runs.setdefault(run, {}).update({key: cell, f"{key} mark": mark})
    columns = sorted(
        dict.fromkeys(key for row in runs.values() for key in row), key=lambda key: key.endswith(" mark")
    )
    return Table(
        "",
        ["Run", *columns, "Signature"],
        [[run, *map(row.get, columns), result.signature] for run, row in runs.items()],
    )


def standings_table(ranking: Ranking) -> Table:
    rows: list[list[Cell]] = []
    for s in ranking.standings:
        span = " to ".join(map(str, sorted(set(s.rank_range or ()))))
        rows.append(
            [s.rank, s.run, s.team, s.score.value, s.score, span, s.status, s.uploaded, *_place(s.live)]
        )
    columns = [
        "Rank",
        "Run",
        "Team",
        "Score",
        "95% interval",
        "Rank range",
        "Status",
        "Uploaded",
        "Live score",
        "Live rank",
    ]
    return Table(ranking.title, columns, rows)


def pairs_table(ranking: Ranking) -> Table:
    rows: list[list[Cell]] = [
        [first, second, difference.value, difference, p, "yes" if significant else "no"]
        for first, second, difference, p, significant in ranking.pairs
    ]
    return Table(
        f"{ranking.title}, differences",
        ["Run", "Against", "Difference", "95% interval", "p", "Significant"],
        rows,
    )


def revision_table(ranking: Ranking) -> Table:
    rows: list[list[Cell]] = []
    for s in ranking.standings:
        score, rank = _place(s.before)
        rows.append([s.run, score, s.score.value, s.before and s.score.value - s.before.score, rank, s.rank])
    columns = ["Run", "Score before", "Score after", "Change", "Rank before", "Rank after"]
    return Table(f"{ranking.title}, before and after the correction", columns, rows)


def revision_tables(result: Results) -> list[Table | str]:
    if not result.signature_before:
        return []
    return [
        *map(revision_table, result.rankings.values()),
        f"Before: {result.signature_before}",
        f"After: {result.signature}",
    ]


def hardest_table(ranking: Ranking, subtask: Subtask) -> Table:
    labels = subtask.metric.kind.classifies
    rows: list[list[Cell]] = [
        [" / ".join(item), f"{gold:g}", f"{found:.0%}" if labels else f"{found:g}"]
        for item, gold, found in ranking.hardest
    ]
    columns = ["Gold", "Runs that are wrong"] if labels else ["Gold rank", "Runs' median rank"]
    return Table(f"{ranking.title}, the items that most runs got wrong", ["Item", *columns], rows)


def stacked(result: Results, tables: dict[str, Table]) -> Table:
    rows = [[key, *row, result.signature] for key, table in tables.items() for row in table.rows]
    return Table("", ["Ranking", *next(iter(tables.values())).columns, "Signature"], rows)


def _place(place: Place | None) -> tuple[Cell, Cell]:
    return place or (None, None)
