"""PDF figures for a paper."""

from __future__ import annotations

import io
import warnings
from typing import Any, Mapping, Sequence

from lexscore.plumbing.extras import require
from lexscore.stats.standings import Ranking, Standing
from lexscore_scorer.problems import clip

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
