"""The gold after corrections. Whatever might be a mistake rather than a correction is a question."""

from __future__ import annotations

from typing import Iterator, Mapping

import numpy as np

from lexscore.competition.cross_lingual import cross
from lexscore.competition.records import Origin
from lexscore.competition.revise.corrections import Correction
from lexscore.plumbing.questions import Choice, Question, together
from lexscore.tables.ratings import Ratings, plain_ratings
from lexscore_scorer.items import MIN_ITEMS, Array, Gold
from lexscore_scorer.problems import plural, quote, refuse, some
from lexscore_scorer.reading.gold import Reference

USUAL_CHANGES = 0.1  # A table that changes a larger share of the values was probably read in another way.


def corrected_gold(
    old: Reference, corrections: Mapping[str, Correction], absent: str | None, changes: int
) -> dict[str, Gold]:
    """`absent` says what becomes of items that a table lacks, and `changes` how many values may change."""
    questions = [q for code, own in corrections.items() for q in _doubts(code, old, own, absent, changes)]
    if questions:
        raise together(questions)
    gold = dict(old.gold)
    for code, correction in corrections.items():
        values = by_line(old, code) if absent == "keep" else np.full(len(correction.rows), np.nan)
        values[correction.places] = correction.ratings.gold[correction.rows[correction.places]]
        gold[code] = _checked(code, values, old)
    return gold


def with_derived(
    old: Reference, gold: Mapping[str, Gold], origins: Mapping[str, Origin], groups: Mapping[str, Array]
) -> tuple[dict[str, Gold], list[str]]:
    """Cross-lingual datasets follow their languages, as far as their lists allow. Also returns notes."""
    followed, notes = dict(gold), []
    for code, origin in origins.items():
        if any(gold[language] is not old.gold[language] for language in origin.crossed_from):
            first, second = (
                _grouped(old, gold[language], language, groups[language]) for language in origin.crossed_from
            )
            crossed = cross(first, second, origins[origin.crossed_from[0]].scale).ratings
            value_of, items = dict(zip(crossed.items, crossed.gold)), old.public.lists[code]
            values = np.full(len(items), np.nan)
            for place in (*old.gold[code].places, *origin.withdrawn):
                values[place] = value_of.pop(items[place], np.nan)
            followed[code] = _checked(code, values, old)
            if value_of:
                notes.append(
                    f"{code}: {plural(len(value_of), 'pair')} would now arise, but no list can grow."
                )
    return followed, notes


def by_line(reference: Reference, code: str) -> Array:
    """The gold of each line of the list, or NaN."""
    values = np.full(reference.public.datasets[code].lines[reference.public.split], np.nan)
    values[reference.gold[code].places] = reference.gold[code].values
    return values


def differences(old: Reference, new: Reference) -> Iterator[str]:
    for code in new.gold:
        before, after = by_line(old, code), by_line(new, code)
        kinds = {
            "changed": np.isfinite(before + after) & (before != after),
            "withdrawn": np.isfinite(before) & np.isnan(after),
            "scored again": np.isnan(before) & np.isfinite(after),
        }
        for kind, lines in kinds.items():
            if lines.any():
                items = some(
                    [quote(*old.public.lists[code][place]) for place in np.flatnonzero(lines).tolist()]
                )
                yield f"{code}: {plural(int(lines.sum()), 'item')} {kind}: {items}."


def _doubts(
    code: str, old: Reference, correction: Correction, absent: str | None, changes: int
) -> Iterator[Question]:
    values, places = old.gold[code].values, old.gold[code].places
    rows = correction.rows[places]
    lacking = [quote(*old.public.lists[code][place]) for place in places[rows < 0]]
    if lacking and not absent:
        found = (
            f"{code}: the table lacks {len(lacking):,} of the {len(places):,} items with gold: "
            f"{some(lacking, 3)}."
        )
        keep = Choice("it holds only the corrections", ["--absent", "keep"])
        yield Question([found], [keep, Choice("those are withdrawn", ["--absent", "withdraw"])])
    given = correction.ratings.gold[rows[rows >= 0]]
    changed = int((given != values[rows >= 0]).sum())
    if changed > max(USUAL_CHANGES * len(places), changes):
        found = f"{code}: the table changes {changed:,} of the {len(places):,} values. Check how it was read:"
        yield Question([found, *correction.notes], [Choice("that is meant", ["--changes", changed])])
    far = given[np.abs(given - given.clip(values.min(), values.max())) > np.ptp(values)]
    if len(far) and not correction.ratings.reading.scale:
        found = (
            f"{code}: {far[0]:g} lies far outside the gold, "
            f"which runs from {values.min():g} to {values.max():g}."
        )
        ends = [f"{end:g}" for end in (min(far.min(), values.min()), max(far.max(), values.max()))]
        yield Question([found], [Choice("it is a rating", ["--scale", *ends])])


def _checked(code: str, values: Array, old: Reference) -> Gold:
    places, kind = np.flatnonzero(np.isfinite(values)), old.public.datasets[code].metric.kind.gold
    gold = Gold(values[places], places)
    if not (gold.can_be_scored and kind.accepts(gold.values).all()):
        refuse(code, f"expected at least {MIN_ITEMS} gold values that vary, each {kind.cell}")
    return gold


def _grouped(old: Reference, gold: Gold, code: str, groups: Array) -> Ratings:
    items = [old.public.lists[code][place] for place in gold.places]
    return plain_ratings(items, gold.values, list(map(str, groups[gold.places])))
