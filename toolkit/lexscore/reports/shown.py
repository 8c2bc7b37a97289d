"""How results look at a Python prompt, in a notebook and in a paper."""

from __future__ import annotations

from typing import Sequence

from lexscore.reports.formats import as_text
from lexscore.reports.pages import as_figure
from lexscore_scorer.problems import some
from lexscore_scorer.reports.html import join, tag
from lexscore_scorer.reports.tables import Table

# A notebook has no use for the page's whole style sheet.
_STYLE = "<style>.lexscore .bar{width:7em;margin-left:.5em;fill:currentColor;stroke:currentColor}</style>"


class Shown:
    def blocks(self) -> Sequence[Table | str]:
        raise NotImplementedError

    def gist(self) -> Sequence[str]:
        """The main figures, each in a few words."""
        raise NotImplementedError

    def to_latex(self) -> str:
        """The tables as LaTeX, which needs the package booktabs."""
        return as_text("latex", self.blocks())

    def to_markdown(self) -> str:
        """The tables as Markdown."""
        return as_text("markdown", self.blocks())

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {some(self.gist(), 4)}>"

    def _repr_html_(self) -> str:
        parts = [
            join(tag("h4", block.title), as_figure(block)) if isinstance(block, Table) else tag("p", block)
            for block in self.blocks()
            if block
        ]
        return _STYLE + tag("div", *parts, class_="lexscore")
