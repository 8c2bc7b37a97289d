"""What the user states about a corpus."""

from __future__ import annotations

from typing import NamedTuple, Sequence

from lexscore_scorer.problems import LexscoreError

ORDERS = ("dates", "given")
LINES = ("sentences", "wrapped")


class CorpusOptions(NamedTuple):
    bins: int | None = None
    years: int | None = None
    order: str | None = None  # Every part is a bin, in this order.
    skip: Sequence[str] = ()  # Patterns of file or folder names.
    text_field: str | None = None
    date_field: str | None = None
    lines: str | None = None  # Whether a line break ends a sentence.
    language: str = ""
    separator: str | None = None
    quotes: str | None = None

    @property
    def cuts(self) -> bool:
        return bool(self.bins or self.years)

    def check(self) -> None:
        cuts = [value for value in (self.bins, self.years) if value is not None]
        is_sound = all(isinstance(value, int) and value > 0 for value in cuts) and self.order in (
            None,
            *ORDERS,
        )
        if len(cuts) + bool(self.order) > 1 or not is_sound:
            raise LexscoreError("Give at most one of bins or years, above 0, and order, as dates or given.")
        if self.lines not in (None, *LINES):
            raise LexscoreError(f"lines is one of: {', '.join(LINES)}.")
