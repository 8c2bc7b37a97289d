"""The toolkit's pages: the scorer's style, and what longer reports add to it."""

from __future__ import annotations

from pathlib import Path
from typing import Callable

from lexscore_scorer.reports.html import Html, aside, page, tag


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
