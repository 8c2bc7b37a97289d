"""Time bins: the years in a name, and the cutting of dated texts into periods."""

from __future__ import annotations

import re
from typing import NamedTuple, Sequence, Tuple

import numpy as np

from lexscore_scorer.kinds import Array
from lexscore_scorer.problems import LexscoreError

DEFAULT_BINS = 7
MAX_BINS = 1000
# At the start of a name any four digits are a year. Further in, only those from 1400 to 2099.
_YEARS = re.compile(
    r"(?<!\d)(^\d{4}|1[4-9]\d\d|20\d\d)(?:[01]\d[0-3]\d|(s)\b|[-–_](\d{4})(?=$|\.|-w\.))?(?!\d)"
)

Span = Tuple[int, int]


class Bin(NamedTuple):
    label: str
    year: float | None  # Its middle, if it is dated.


def year_span(name: str) -> Span | None:
    """From the first of the likes of 1900, 1900s, 1900-1909 or 19000131."""
    match = _YEARS.search(name)
    if not match:
        return None
    first = int(match[1])
    last = first + 9 if match[2] else int(match[3] or first)
    return first, last if first <= last <= min(first + 200, 2100) else first  # Otherwise it is an ID.


def year_spans(names: Sequence[str]) -> list[Span | None]:
    """Periods do not overlap, so where they would, the second numbers are IDs."""
    spans = list(map(year_span, names))
    ordered = sorted(filter(None, spans))
    if any(later[0] < earlier[1] for earlier, later in zip(ordered, ordered[1:])):
        return [span and (span[0], span[0]) for span in spans]
    return spans


def cut(
    spans: Sequence[Span], sizes: Sequence[int], bins: int | None, years: int | None
) -> tuple[list[Bin], Array]:
    """Whole years, in bins of a fixed length or of about equal size. Returns those, and each text's."""
    starts, ends = np.array(spans).T
    if years:
        numbers = starts // years
    else:
        bins = bins or DEFAULT_BINS
        distinct, year_of = np.unique(starts, return_inverse=True)
        if len(distinct) < bins:
            raise LexscoreError(f"The texts are from only {len(distinct)} years. Ask for fewer with --bins.")
        by_year = np.bincount(year_of, np.array(sizes) + 1)
        middles = (np.cumsum(by_year) - by_year / 2) / by_year.sum()
        edges = np.searchsorted(middles, np.arange(1, bins) / bins) - np.arange(1, bins)
        # One huge year must not leave its neighbours' bins empty.
        edges = np.maximum.accumulate(edges.clip(0, len(distinct) - bins)) + np.arange(1, bins)
        numbers = np.searchsorted(edges, year_of, "right")
    bin_of = np.unique(numbers, return_inverse=True)[1]
    ranges = [(int(starts[bin_of == n].min()), int(ends[bin_of == n].max())) for n in range(bin_of.max() + 1)]
    return [
        Bin(f"{first}-{last}" if last > first else str(first), (first + last) / 2) for first, last in ranges
    ], bin_of
