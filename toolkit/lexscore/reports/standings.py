"""One ranking as tables, for `rank` and `compare` alike."""

from __future__ import annotations

import numpy as np

from lexscore.reports.data import Plain, csv_cell
from lexscore.reports.formats import TIED, Marked
from lexscore.stats.standings import Ranking
from lexscore_scorer.reports.tables import Cell, Table
from lexscore_scorer.result import DECIMALS


def marks_legend(scope: str) -> str:
    return (
        f"The best is in bold. {TIED} Not significantly different from the best, "
        "by a paired bootstrap test at 5% with "
        f"the max-t correction for all pairs {scope}. Without that correction, its p may be below 0.05."
    )


def marked_scores(ranking: Ranking) -> dict[str, Marked]:
    """The best is that of the ranked runs. A baseline or a late run may tie with it, or beat it."""
    best = [index for index, standing in enumerate(ranking.standings) if standing.rank == 1]
    beats = ranking.pairs.compared.beats
    differs = (beats[best] | beats.T[best]).any(axis=0)
    return {
        s.run: Marked(s.score.value, best=s.rank == 1, tied=bool(best) and not apart)
        for s, apart in zip(ranking.standings, differs)
    }


def pairs_table(ranking: Ranking) -> Table:
    label = {standing.run: standing.label for standing in ranking.standings}
    rows: list[list[Cell]] = [
        [label[first], label[second], difference.value, difference, p, "yes" if significant else "no"]
        for first, second, difference, p, significant in ranking.pairs
    ]
    columns = ["Run", "Against", "Difference", "95% interval", "p", "Significant"]
    legend = "Significant allows for testing all pairs at once, so a p below 0.05 may not be enough."
    return Table(f"{ranking.title}, differences", columns, rows, legend if len(rows) > 1 else "")


def pairs_json(ranking: Ranking) -> Plain:
    return Plain(
        {
            "first": first,
            "second": second,
            "difference": {"value": difference, "low": low, "high": high},
            "p": p,
            "significant": significant,
        }
        for first, second, difference, low, high, p, significant in zip(*ranking.pairs.columns())
    )


def pairs_csv_rows(ranking: Ranking, key: str, signature: str) -> str:
    """Each name is escaped once, and not on each of its hundreds of rows."""
    name_of = {name: csv_cell(name) for name in ranking.pairs.names}
    first, second, *figures, significant = ranking.pairs.columns()
    row = f"{key},%s,%s{f',%.{DECIMALS}f' * len(figures)},%s,{signature}\n"
    rounded = (np.round(np.array(figures, float), DECIMALS) + 0.0).tolist()  # Adding 0.0 turns -0.0 into 0.0.
    verdicts = ["yes" if is_so else "no" for is_so in significant]
    if np.isnan(ranking.pairs.compared.low).any():  # No interval: `%.0s` writes nothing.
        row = f"{key},%s,%s,%.{DECIMALS}f,%.0s,%.0s,%.{DECIMALS}f,%s,{signature}\n"
    return "".join(
        map(row.__mod__, zip(map(name_of.get, first), map(name_of.get, second), *rounded, verdicts))
    )
