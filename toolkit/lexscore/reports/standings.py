"""One ranking as tables and as a PDF figure, for `rank` and `compare` alike."""

from __future__ import annotations

import io
import warnings
from typing import Any, Mapping, Sequence

import numpy as np

from lexscore.plumbing import require
from lexscore.reports.formats import TIED, Marked, Plain, csv_cell
from lexscore.stats.standings import Ranking, Standing
from lexscore_scorer.problems import clip
from lexscore_scorer.reports.html import Cell, Table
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


_RANKED, _UNRANKED, _CEILING = "#1f5fbf", "#777777", "#a85400"
_STYLE = {"pdf.fonttype": 42, "font.size": 8}  # Journals refuse Type 3 fonts.
_TEXT_WIDTH = 6.5  # Inches.


def intervals_pdf(rankings: Mapping[str, Ranking], label: str) -> bytes:
    """A panel for each ranking: every run's score with its 95% interval, in the first panel's order."""
    matplotlib = require("matplotlib", "--figures")
    names: dict[str, str] = {}
    for index, ranking in enumerate(rankings.values()):
        for standing in ranking.standings:
            names.setdefault(standing.run, _name(standing, with_rank=index == 0))
    across = min(len(rankings), 4 if len(rankings) > 6 else 3)
    down = -(-len(rankings) // across)
    size = (min(_TEXT_WIDTH, 2.5 + 2 * across), down * (0.55 + 0.16 * len(names)) + 0.7)
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        figure = require("matplotlib.figure", "--figures").Figure(figsize=size, layout="constrained")
        panels = figure.subplots(down, across, sharex=True, sharey=True, squeeze=False).ravel()
        legend: dict[str, Any] = {}
        for panel, (key, ranking) in zip(panels, rankings.items()):
            legend.update(_draw(panel, ranking, list(names)))
            panel.set_title("Global" if key.endswith("_global") else key)
        for panel in panels[len(rankings) :]:
            panel.remove()
        panels[0].set_yticks(range(len(names)), list(names.values()))
        panels[0].set_ylim(len(names) - 0.5, -0.5)
        figure.supxlabel(label, fontsize=8)
        figure.legend(legend.values(), legend, loc="outside upper center", ncols=len(legend), frameon=False)
        buffer = io.BytesIO()
        figure.savefig(buffer, format="pdf", metadata={"CreationDate": None})
    return buffer.getvalue()


def _name(standing: Standing, with_rank: bool) -> str:
    name = clip(standing.label, 24).replace("$", r"\$")
    if standing.status:
        return f"{name} ({standing.status})"
    return f"{standing.rank}. {name}" if with_rank else name


def _draw(panel: Any, ranking: Ranking, runs: Sequence[str]) -> dict[str, Any]:
    """Returns what was drawn, by its text in the legend."""
    drawn = {}
    for standing in ranking.standings:
        (value, low, high), row = standing.score, runs.index(standing.run)
        colour = _UNRANKED if standing.status else _RANKED
        marks = {"marker": "o", "markersize": 3, "markevery": [1], "linewidth": 1.2}
        [line] = panel.plot([low, value, high], [row] * 3, color=colour, **marks)
        drawn["Not ranked" if standing.status else "Score and 95% interval"] = line
    if ranking.ceiling:
        drawn["Human ceiling"] = panel.axvline(
            ranking.ceiling["score"], color=_CEILING, linestyle="--", linewidth=0.8
        )
    panel.grid(axis="x", linewidth=0.3)
    panel.tick_params(labelbottom=True)
    return drawn
