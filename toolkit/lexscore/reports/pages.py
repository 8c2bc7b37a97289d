"""The toolkit's pages: the scorer's style, and what longer reports add to it."""

from __future__ import annotations

from pathlib import Path
from typing import Callable

from lexscore.reports.marks import TIED, Marked, with_uniform_scores
from lexscore_scorer.reports.html import Html, aside, join, page, tag
from lexscore_scorer.reports.tables import Cell, Table, as_html
from lexscore_scorer.result import fixed


def report_page(title: str, *body: str, signature: str = "") -> str:
    style = Path(__file__).with_name("report.css").read_text(encoding="utf-8")
    return page(title, *body, signature=signature).replace("</style>", f"{style}</style>", 1)


def folded(title: str, *children: str, **attributes: object) -> Html:
    return tag("details", tag("summary", title), *children, **attributes)


def page_or_notice(draw: Callable[[], str]) -> str:
    """A fault in a page must not cost the figures beside it."""
    try:
        return draw()
    except Exception as error:
        return page(
            "No page", aside(f"The page could not be drawn ({type(error).__name__}). The other files stand.")
        )


def as_figure(table: Table) -> Html:
    """The table for a page, with its marks and legend."""

    def content(cell: Cell) -> Cell:
        if not isinstance(cell, Marked):
            return cell
        return join(tag("strong" if cell.best else "span", fixed(cell, 3)), tag("sup", cell.mark("", TIED)))

    legend = aside(table.legend) if table.legend else ""
    if not any(table.holds(Marked)):
        return join(as_html(table), legend)
    rows = [list(map(content, row)) for row in with_uniform_scores(table).rows]
    return tag("div", as_html(table._replace(rows=rows), table.numeric), legend, class_="marked")
