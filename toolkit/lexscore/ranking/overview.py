"""A paper's main table: runs by datasets, with the best in bold and marks for significance."""

from __future__ import annotations

from typing import Mapping

from lexscore.ranking.results import Ranking
from lexscore.reports.formats import TIED, Marked
from lexscore_scorer.reports.tables import Cell, Table
from lexscore_scorer.tasks import Subtask

MARKS = f"The best is in bold. {TIED} Not significantly below the best, at 5%."
_NAMES = {"pearson": "Pearson's r", "spearman": "Spearman's rho", "accuracy": "accuracy", "f1": "F1"}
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
    """`by_statistic` gives each run a row for r and one for rho, say, in place of its scores."""
    keys = [dataset.code for dataset in subtask.datasets if dataset.code in rankings]
    if subtask.global_key in rankings and not by_statistic:
        keys.insert(0, subtask.global_key)
    marked = {key: marked_scores(rankings[key]) for key in keys}
    figures = {
        key: {s.run: {"score": marked[key][s.run], **s.statistics} for s in rankings[key].standings}
        for key in keys
    }
    # In the order of the first ranking, then those that it lacks; unranked runs at the end.
    ordered = [rankings[key] for key in (subtask.global_key, *keys) if key in rankings]
    statuses = {standing.run: standing.status for ranking in ordered for standing in ranking.standings}
    lines: list[tuple[str, list[Mapping[str, float]]]] = [
        (f"{run} ({statuses[run]})" if statuses[run] else run, [figures[key].get(run, {}) for key in keys])
        for run in sorted(statuses, key=statuses.__getitem__)
    ]
    legend = [] if by_statistic else [f"The score is {subtask.metric.description}."]
    if subtask.global_key in keys:
        legend.append(f"Global is {subtask.global_rule}.")
    if any(rankings[key].ceiling for key in keys):
        lines.append(("Human ceiling", [rankings[key].ceiling for key in keys]))
        legend.append("The human ceiling is a rater's mean agreement with the others' mean.")
    titles = ["Global" if key == subtask.global_key else key for key in keys]
    if not by_statistic:
        rows: list[list[Cell]] = [[label, *(cell.get("score") for cell in cells)] for label, cells in lines]
        return Table(
            f"{subtask.title}: scores by dataset", ["Run", *titles], rows, " ".join([*legend, MARKS])
        )
    names = list(subtask.metric.statistics)
    rows = [
        [
            label if name == names[0] else "",
            _SYMBOLS[name],
            *(Marked(cell[name]) if name in cell else None for cell in cells),
        ]
        for label, cells in lines
        for name in names
    ]
    title = f"{subtask.title}: {' and '.join(_NAMES[name] for name in names)} by dataset"
    return Table(title, ["Run", "", *titles], rows, " ".join(legend))
