"""PDF figures for a paper."""

from __future__ import annotations

import io
import warnings
from typing import Mapping

from lexscore.plumbing.extras import require
from lexscore.ranking.results import Ranking
from lexscore_scorer.problems import clip


def intervals_pdf(rankings: Mapping[str, Ranking], label: str) -> bytes:
    """A panel for each ranking: every run's score with its 95% interval, in the first panel's order."""
    matplotlib = require("matplotlib", "--figures")
    runs = list(
        dict.fromkeys(standing.run for ranking in rankings.values() for standing in ranking.standings)
    )
    across = min(len(rankings), 4 if len(rankings) > 6 else 3)
    down = -(-len(rankings) // across)
    # Journals refuse Type 3 fonts.
    with matplotlib.rc_context({"pdf.fonttype": 42, "font.size": 8}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        size = (min(6.5, 1.5 + 2 * across), down * (0.55 + 0.16 * len(runs)) + 0.3)
        figure = require("matplotlib.figure", "--figures").Figure(figsize=size, constrained_layout=True)
        panels = figure.subplots(down, across, sharex=True, sharey=True, squeeze=False).ravel()
        for panel, (key, ranking) in zip(panels, rankings.items()):
            for standing in ranking.standings:
                row, colour = runs.index(standing.run), "#777777" if standing.status else "#1f5fbf"
                panel.plot(standing.score[1:], [row, row], color=colour, linewidth=1.2)
                panel.plot(standing.score.value, row, "o", color=colour, markersize=3)
            if ranking.ceiling:
                panel.axvline(ranking.ceiling["score"], color="#a85400", linestyle="--", linewidth=0.8)
            panel.set_title("Global" if key.endswith("_global") else key)
            panel.grid(axis="x", linewidth=0.3)
            panel.tick_params(labelbottom=True)
        for panel in panels[len(rankings) :]:
            panel.remove()
        panels[0].set_yticks(range(len(runs)))
        panels[0].set_yticklabels([clip(run, 24).replace("$", r"\$") for run in runs])
        panels[0].set_ylim(len(runs) - 0.5, -0.5)
        figure.supxlabel(label, fontsize=8)
        buffer = io.BytesIO()
        figure.savefig(buffer, format="pdf", metadata={"CreationDate": None})
    return buffer.getvalue()
