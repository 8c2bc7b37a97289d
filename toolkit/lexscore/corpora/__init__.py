"""Dated text. `plan` decides its files, dates and bins, and `reading` then only follows that plan."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from lexscore.kit.options import Count, Several

if TYPE_CHECKING:
    from typing import Literal


class CorpusOptions(NamedTuple):
    """What the user states about a corpus.

    Args:
        bins: Cut dated texts into this many bins of about equal size.
        years: Cut them into bins of this many years.
        order: Each file or folder is a bin, in this order.
        date_field: The field of a CSV or JSONL file that holds the date. By default year or date.
        text_field: The field that holds the text. By default text.
        skip: Names of files or folders to leave out, in which * matches any text.
        lines: Whether each line is a sentence, or prose is wrapped.
        language: A code such as tr or fa, for that language's spelling rules.
        separator: Of a table: tab, comma or semicolon, where the file leaves a doubt.
        quotes: csv, none or backslash: how its cells are quoted, likewise.
    """

    bins: Count | None = None
    years: Count | None = None
    order: Literal["dates", "given"] | None = None
    date_field: str | None = None
    text_field: str | None = None
    skip: Several = ()
    lines: Literal["sentences", "wrapped"] | None = None
    language: str = ""
    separator: str | None = None
    quotes: str | None = None

    @property
    def cuts(self) -> bool:
        return bool(self.bins or self.years)
