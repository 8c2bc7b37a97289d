"""Time bins: the years in a name, and the cutting of dated texts into periods."""

from __future__ import annotations

import re
from typing import NamedTuple, Sequence, Tuple

import numpy as np

from lexscore.stats.cutting import cut_in_order
from lexscore_scorer.items import Array
from lexscore_scorer.problems import LexscoreError, plural, refuse

DEFAULT_BINS = 7  # As in planted change.
MOST_NAMED_BINS = 24  # More files or years than this are single texts, to be cut into bins.
MAX_BINS = 1000
_LONGEST_PERIOD, _LAST_YEAR = 200, 2100  # Past these, the second number of 1900-2345 is an ID.
# A name may start with a year from 1000. Further in, where IDs stand, one counts only from 1400.
_YEAR = re.compile(
    r"(^1\d{3}|1[4-9]\d\d|20\d\d)(?:[01]\d[0-3]\d|(s)(?![a-z])|(?:[-–]|_(?=\d{4}(?:$|\.|-w\.)))(\d{4}))?(?!\d)"
)
_TIME = re.compile(r"\d\d?:\d\d[\d:.]*( ?[+-]\d\d:?\d\d)?")

Span = Tuple[int, int]


class Bin(NamedTuple):
    label: str
    year: float | None  # Its middle, if it is dated.


def year_of(date: str) -> int | None:
    """Of a table's cell. A bare number that is no year is some program's count of days or seconds."""
    search = re.fullmatch if re.fullmatch(r"-?\d+(\.\d+)?", date) else re.search
    match = search(r"(?<!\d)(1\d{3}|20\d\d)([01]\d[0-3]\d)?(\.\d*)?(?!\d)", _TIME.sub("", date))
    return int(match[1]) if match else None


def years_in(name: str) -> dict[int, Span]:
    """The likes of 1900, 1900s, 1900-1909 or 19000131, by their place among the name's numbers."""
    found, end = {}, 0
    for place, number in enumerate(re.finditer(r"\d+", name)):
        match = _YEAR.match(name, number.start()) if number.start() >= end else None
        if match:
            first = int(match[1])
            last = first + 9 if match[2] else int(match[3] or first)
            is_span = first <= last <= min(first + _LONGEST_PERIOD, _LAST_YEAR)
            found[place], end = (first, last if is_span else first), match.end() * is_span
    return found


def year_spans(names: Sequence[str]) -> list[Span | None]:
    """The year stands in the same place in all names, which an ID that looks like one rarely does."""
    found = list(map(years_in, names))
    dated = [years for years in found if years]
    places = set.intersection(*map(set, dated)) if dated else set()
    for name, years in zip(names, found):
        if len({years[place][0] for place in places if years}) > 1:
            refuse(name, "two numbers in these names could be the year", "Rename them, or use a dated table.")
    spans = [years[min(places or years)] if years else None for years in found]
    # Periods do not overlap, so where they would, the second numbers are IDs.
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
        distinct, place_of = np.unique(starts, return_inverse=True)
        bins = bins or min(DEFAULT_BINS, len(distinct))
        if len(distinct) < bins:
            raise LexscoreError(
                f"The texts are from only {plural(len(distinct), 'year')}. Ask for fewer --bins."
            )
        by_year = np.bincount(place_of, np.array(sizes) + 1)
        numbers = cut_in_order(by_year[None], np.ones(bins))[0, place_of]
    bin_of = np.unique(numbers, return_inverse=True)[1]
    within_bin_limit(bin_of.max() + 1)
    ranges = [(int(starts[bin_of == n].min()), int(ends[bin_of == n].max())) for n in range(bin_of.max() + 1)]
    return [
        Bin(f"{first}-{last}" if last > first else str(first), (first + last) / 2) for first, last in ranges
    ], bin_of


def within_bin_limit(count: int) -> None:
    if count > MAX_BINS:
        raise LexscoreError(f"{count:,} time bins are over the limit of {MAX_BINS:,}.")
