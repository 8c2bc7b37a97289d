"""Rankings as JSON and flat CSV, with every row and all their digits."""

from __future__ import annotations

from typing import Any, Iterable, Sequence

from lexscore.ranking.overview import CEILING, Line, lines_of
from lexscore.ranking.result import RankResult
from lexscore.ranking.tables import place_cells, rank_range_text
from lexscore.reports.data import as_csv, as_json
from lexscore.reports.marks import Marked
from lexscore.reports.standings import pairs_csv_rows, pairs_json
from lexscore_scorer.reports.tables import Cell, Table


def rankings_json(result: RankResult) -> str:
    rankings = {
        key: {"title": r.title, "standings": r.standings, "pairs": pairs_json(r), "ceiling": r.ceiling}
        for key, r in result.rankings.items()
    }
    about = {"left_out": result.left_out, "notes": result.notes}
    return as_json({"signature": result.signature, "rankings": rankings, **about})


def rankings_csv(result: RankResult) -> str:
    columns = ["Rank", "Team", "Run", "Score", "95% interval", "Rank range", "Status", "Uploaded"]
    rows = (
        [
            *(key, s.rank, s.team, s.run, s.score.value, s.score, rank_range_text(s.rank_range)),
            *(s.status, s.uploaded, *place_cells(s.live)),
        ]
        for key, ranking in result.rankings.items()
        for s in ranking.standings
    )
    return _signed(["Ranking", *columns, "Live score", "Live rank"], rows, result)


def revision_csv(result: RankResult) -> str:
    columns = [
        "Ranking",
        "Rank after",
        "Team",
        "Run",
        "Status",
        "Score after",
        "Score before",
        "Rank before",
        "Change",
    ]
    rows = (
        [key, s.rank, s.team, s.run, s.status, s.score.value, *s.before, s.score.value - s.before.score]
        for key, ranking in result.rankings.items()
        for s in ranking.standings
        if s.before
    )
    return _signed(columns, rows, result)


def pairs_csv(result: RankResult) -> str:
    header = "Ranking,Run,Against,Difference,Low,High,p,Significant,Signature\n"
    return header + "".join(pairs_csv_rows(r, key, result.signature) for key, r in result.rankings.items())


def left_out_csv(result: RankResult) -> str:
    return as_csv(Table("", ["Run", "Subtask", "Reason"], result.left_out))


def overview_csv(result: RankResult) -> str:
    """All subtasks in one table, with each mark in a column of its own."""
    rank_columns = [
        f"{subtask.name} rank" if len(result.subtasks) > 1 else "Rank" for subtask in result.subtasks
    ]
    rows: dict[str | None, dict[str, Cell]] = {}
    for subtask, rank_column in zip(result.subtasks, rank_columns):
        for line in lines_of(subtask, result):
            rows.setdefault(line.standing.run if line.standing else None, {}).update(
                {rank_column: line.rank, **_cells(line)}
            )
    keys = [key for subtask in result.subtasks for key in result.rankings_of(subtask)]
    columns = [*rank_columns, "Team", "Run", "Status", *keys, *(f"{key} mark" for key in keys)]
    return _signed(columns, (list(map(row.get, columns)) for row in rows.values()), result)


def _cells(line: Line) -> dict[str, Cell]:
    standing = line.standing
    cells: dict[str, Cell] = (
        {"Team": standing.team, "Run": standing.run, "Status": standing.status}
        if standing
        else {"Run": CEILING}
    )
    for key, figures in line.figures.items():
        score = cells[key] = figures["score"]
        if isinstance(score, Marked):
            cells[f"{key} mark"] = "best" if score.best else "tied" if score.tied else ""
    return cells


def _signed(columns: list[str], rows: Iterable[Sequence[Any]], result: RankResult) -> str:
    return as_csv(Table("", [*columns, "Signature"], [[*row, result.signature] for row in rows]))
