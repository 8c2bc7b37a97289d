"""The evaluations of semantic change that need no annotated benchmark, or only a little."""

from __future__ import annotations

from typing import Mapping, NamedTuple, Sequence

import numpy as np
from scipy import stats

from lexscore.change.corpus import normalise
from lexscore.change.lists import Shift
from lexscore.change.spaces import Spaces
from lexscore.stats import ratio
from lexscore_scorer.intervals.bootstrap import Estimate, mean_curve
from lexscore_scorer.kinds import Array

MIN_POINTS = 5
CONTROL_WORDS = 1000


class Trend(NamedTuple):
    """Spearman's rho and its p-value; None where there is too little to test."""

    points: int
    rho: float | None = None
    p: float | None = None


class KnownShifts(NamedTuple):
    pairs: list[tuple[Shift, Trend]]
    tested: int
    expected_sign: float | None  # Shares of the tested pairs.
    significant: float | None


class Attested(NamedTuple):
    changed: Estimate | None
    stable: Estimate | None
    relative_difference: float | None
    missing: list[str]


class Graded(NamedTuple):
    measure: str
    words: int
    pearson: float | None
    spearman: float | None
    p: float | None  # Of Spearman's rho.


class Control(NamedTuple):
    words: int
    genuine: list[Estimate]
    control: list[Estimate]
    real: list[Estimate]  # Genuine less control, word by word.
    noise_share: float
    genuine_trend: Trend
    control_trend: Trend
    most_changed: list[str]


def trend(x: Array, y: Array) -> Trend:
    known = np.isfinite(y)
    if known.sum() < MIN_POINTS or np.ptp(x[known]) == 0 or np.ptp(y[known].round(12)) == 0:
        return Trend(int(known.sum()))
    rho, p = stats.spearmanr(x[known], y[known])
    return Trend(int(known.sum()), float(rho), float(p))


def known_shifts(spaces: Spaces, shifts: Sequence[Shift]) -> KnownShifts:
    years = [period.year or 0.0 for period in spaces.bins]
    # Undated bins have an order but no year, so only shifts without a start can be tested on them.
    times = np.array(years) if all(years) else np.arange(-len(years), 0)
    pairs = []
    for shift in shifts:
        since = times >= (times.min() if shift.start is None else shift.start)
        pairs.append((shift, trend(times[since], spaces.similarity(shift.word, shift.other)[since])))
    outcomes = [
        (t.rho * shift.direction > 0, t.p < 0.05)
        for shift, t in pairs
        if t.rho is not None and t.p is not None
    ]
    if not outcomes:
        return KnownShifts(pairs, 0, None, None)
    right, significant = np.array(outcomes).T
    return KnownShifts(pairs, len(outcomes), float(right.mean()), float((right & significant).mean()))


def mean_distances(spaces: Spaces, words: Sequence[str]) -> Array:
    """A word's change score: its mean distance between consecutive bins; NaN if it has none."""
    curves = spaces.curves(words)
    return ratio(np.nansum(curves, axis=1), np.isfinite(curves).sum(axis=1))


def attested(classes: Mapping[str, bool], distances: Array) -> Attested:
    labels, known = np.array(list(classes.values())), np.isfinite(distances)
    changed, stable = (
        mean_curve(distances[group, None])[0] if group.any() else None
        for group in (labels & known, ~labels & known)
    )
    difference = changed.value / stable.value - 1 if changed and stable and stable.value > 1e-12 else None
    return Attested(changed, stable, difference, [word for word, found in zip(classes, known) if not found])


def graded(spaces: Spaces, words: Sequence[str], ratings: Array) -> list[Graded]:
    """The change scores against the ratings and, on the same words, the usual confound."""
    distances = mean_distances(spaces, words)
    measures = {"Mean distance": distances}
    if spaces.shares is not None:
        shares = spaces.shares[[spaces.rows[normalise(word)] for word in words]]
        growth = np.where(np.isfinite(distances), np.log(shares[:, -1] / shares[:, 0]), np.nan)
        measures.update({"Change in log frequency": growth, "Size of that change": np.abs(growth)})
    rows = []
    for name, values in measures.items():
        known, ranked = np.isfinite(values), trend(ratings, values)
        r = None if ranked.rho is None else float(stats.pearsonr(ratings[known], values[known])[0])
        rows.append(Graded(name, ranked.points, r, ranked.rho, ranked.p))
    return rows


def against_control(spaces: Spaces, control: Spaces) -> Control | None:
    """Mean curves of the most frequent words that every bin of both has."""
    genuine, noise = spaces.curves(spaces.common), control.curves(spaces.common)
    kept = np.flatnonzero(np.isfinite(genuine + noise).all(axis=1))[:CONTROL_WORDS]
    genuine, noise = genuine[kept], noise[kept]
    if not len(kept) or genuine.mean() < 1e-6:
        return None
    steps = np.arange(genuine.shape[1])
    most_changed = kept[np.argsort((noise - genuine).mean(axis=1), kind="stable")[:5]]
    return Control(
        len(kept),
        mean_curve(genuine),
        mean_curve(noise),
        mean_curve(genuine - noise),
        float(noise.mean() / genuine.mean()),
        trend(steps, genuine.mean(axis=0)),
        trend(steps, noise.mean(axis=0)),
        [spaces.common[index] for index in most_changed],
    )
