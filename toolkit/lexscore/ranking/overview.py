"""A paper's main table: runs by datasets, with the best in bold and marks for significance."""

from __future__ import annotations

from typing import Mapping, Sequence

from lexscore.ranking.results import Ranking
from lexscore.reports.formats import TIED, Marked
from lexscore_scorer.reports.tables import Cell, Table
from lexscore_scorer.tasks import Subtask

MARKS = f"The best is in bold. {TIED} Not significantly below the best, at 5%."
_SYMBOLS = {"pearson": "r", "spearman": "rho", "accuracy": "acc.", "f1": "F1"}


def marked_scores(ranking: Ranking) -> dict[str, Marked]:
    """The best is that of the ranked runs: a baseline or a late run can only tie with it."""
    best = [standing.run for standing in ranking.standings if standing.rank == 1]
    beaten = {pair.second for pair in ranking.pairs if pair.significant and pair.first in best}
    return {
        s.run: Marked(s.score.value, s.run in best, bool(best) and s.run not in beaten)
        for s in ranking.standings
    }


def overview(subtask: Subtask, rankings: Mapping[str, Ranking], by_statistic: bool = False) -> Table:
    """`by_statistic` gives, for example, r and rho in place of each dataset's score."""
    keys = [key for key in (*(d.code for d in subtask.datasets), subtask.global_key) if key in rankings]
    marked = {key: marked_scores(rankings[key]) for key in keys}
    standings = {key: {standing.run: standing for standing in rankings[key].standings} for key in keys}
    columns = [
        (key, name)
        for key in keys
        for name in (subtask.metric.statistics if by_statistic and key != subtask.global_key else ["score"])
    ]

    def cell(run: str, key: str, name: str) -> Cell:
        standing = standings[key].get(run)
        return standing and (marked[key][run] if name == "score" else standing.statistics.get(name))

    # By the last column, then those that it lacks; unranked runs at the end.
    runs = {run: standing.status for key in keys[::-1] for run, standing in standings[key].items()}
    rows: list[Sequence[Cell]] = [
        [f"{run} ({runs[run]})" if runs[run] else run, *(cell(run, *column) for column in columns)]
        for run in sorted(runs, key=runs.__getitem__)
    ]
    legend = f"The score is {subtask.metric.description}."
    if subtask.global_key in keys:
        legend += f" Global is {subtask.global_rule}."
    if any(rankings[key].ceiling for key in keys):
        rows.append(["Human ceiling", *(rankings[key].ceiling.get(name) for key, name in columns)])
        legend += " The human ceiling is a rater's mean agreement with the others' mean."
    titles = [
        f"{'Global' if key == subtask.global_key else key} {_SYMBOLS.get(name, '')}".strip()
        for key, name in columns
    ]
    form = " and ".join(_SYMBOLS[name] for name in subtask.metric.statistics) if by_statistic else "scores"
    return Table(f"{subtask.title}: {form} by dataset", ["Run", *titles], rows, f"{legend} {MARKS}")
