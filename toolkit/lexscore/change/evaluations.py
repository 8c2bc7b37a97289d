"""Evaluations of a model: the literature's, each with its paper's figure and a verdict from the controls.

They are of all bins together, so their controls shuffle all bins.
"""

from __future__ import annotations

import itertools
import math
from typing import Any, Iterable, Mapping, NamedTuple, Sequence

import numpy as np

from lexscore.change.controls import LEVEL, Tested, corrected, p_values, tested
from lexscore.change.lists import Shift
from lexscore.change.method import Method
from lexscore.change.models import cosines
from lexscore.reports.formats import without_empty_columns
from lexscore.stats import mean
from lexscore_scorer.items import Array
from lexscore_scorer.kernel import ratio
from lexscore_scorer.metrics import pearson, spearman
from lexscore_scorer.problems import plural, some
from lexscore_scorer.reports.html import Table

MIN_POINTS = 5
EXACT_POINTS = 8
SEVERAL_WORDS = 3  # With fewer, known shifts tell more of those words than of the corpus.


class WordLists(NamedTuple):
    shifts: Sequence[Shift] = ()
    attested: Mapping[str, bool] = {}  # Whether each has changed.
    ratings: Mapping[str, float] = {}


class Finding(NamedTuple):
    sentence: str
    figure: Tested
    table: Table | None = None
    leads: bool = False  # Whether it belongs at the top of a report.


def evaluate(method: Method, frequent: Sequence[str], lists: WordLists) -> dict[str, Finding]:
    """In one go, since a model may have to be fitted. The slope is of the `frequent` words."""
    method, shifts = method.in_brief(), lists.shifts
    groups = [frequent, lists.attested, lists.ratings, [s.word for s in shifts]]
    words = [*method.with_uses(list(itertools.chain(*groups))), *(shift.other for shift in shifts)]
    if not words:
        return {}
    of_slope, attested, rated, firsts, seconds = np.split(
        np.arange(len(words)), np.cumsum(list(map(len, groups)))
    )
    counts, reasons, is_fair = method.evidence(words)
    rounds = (
        (method.curves(spaces), [cosines(space[firsts], space[seconds]) for space in spaces])
        for spaces in method.spaces(words, range(method.controls + 1))
    )
    distances, similarities = map(np.array, zip(*rounds))
    lacks, found = reasons != "", {}
    judged = np.where(lacks[:, 1:] | lacks[:, :-1] | ~is_fair[:, None], np.nan, distances)
    if frequent:
        # Each word's control is cut at its own counts, so a mean of many varies too little to give a verdict.
        slopes = _slopes(np.arange(len(method.bins) - 1), mean(distances[:, of_slope], axis=1))
        slope = tested(slopes, slopes * np.nan)
        sentence = f"The mean distance has a slope, from step to step, of {_beside(slope, '+.4f')}"
        found["slope"] = Finding(sentence, slope)
    if shifts:
        years = np.array([year for _, year in method.bins])
        similarities[:, (lacks[firsts] | lacks[seconds]).T] = np.nan
        # Undated bins have an order but no year, so only shifts without a start can be tested on them.
        times = years if years.all() else np.arange(-len(years), 0)
        found["known_shifts"] = known_shifts(shifts, times, similarities, is_fair[firsts] & is_fair[seconds])
    if lists.attested:
        found["attested"] = attested_words(lists.attested, distances[:, attested], judged[:, attested])
    if lists.ratings:
        shares = np.log((counts[rated] + 1) / (method.corpus.bin_sizes if method.corpus else 1))
        found["graded"] = graded(
            lists.ratings, distances[:, rated], judged[:, rated], shares[:, -1] - shares[:, 0]
        )
    return found


def known_shifts(shifts: Sequence[Shift], times: Array, similarities: Array, is_fair: Array) -> Finding:
    """`similarities` are by round, bin and pair."""
    rows, untested, by_pair, significant = [], [], [], 0.0
    for (word, other, direction, start), by_round, can_judge in zip(
        shifts, similarities.transpose(2, 0, 1), is_fair
    ):
        by_round = np.where(times >= (start or -np.inf), by_round, np.nan)
        points, rho = int(np.isfinite(by_round[0]).sum()), np.array([_rho(times, row) for row in by_round])
        if np.isnan(rho[0]):
            untested.append(f"{word} and {other}")
            continue
        # Growing bins make related words converge in the controls too, so what they share is taken off.
        move = np.where(
            np.isfinite(rho) & can_judge, direction * _slopes(times, by_round - mean(by_round)), np.nan
        )
        p, as_expected = trend_p(points, rho[0]), np.ceil(rho * direction).clip(0)
        by_pair.append([as_expected, ratio(move, np.sqrt(mean(move**2)))])
        significant += as_expected[0] * (p < LEVEL)
        way = "towards" if direction > 0 else "away from"
        rows.append([word, way, other, start, points, rho[0], p, float(mean(rho[1:])), float(p_values(move))])
    figure, words = tested(*mean(np.reshape(by_pair, (-1, 2, len(similarities))))), {row[0] for row in rows}
    sentence = f"Of {plural(len(shifts), 'known shift')}, {len(rows) or 'none'} could be tested."
    legend = f"A pair needs {MIN_POINTS} bins since its shift began, in which both words are frequent enough."
    if rows:
        sentence += (
            f" For their {plural(len(words), 'word')}, "
            f"the share that moves as expected is {_beside(figure, '.0%', 'how far they move')}"
        )
        legend += (
            " Spearman is of the pair's cosine against time. "
            f"{significant / len(rows):.0%} of the pairs move "
            "as expected and also pass the test of Hamilton et al. (2016), that its p is below 0.05. "
            "The last p is against the controls."
        )
    columns = ["Word", "Expected", "Other", "From", "Bins", "Spearman", "Its p", "Shuffled", "p"]
    table = tidy_table("Known shifts", columns, rows, legend + _not_tested(untested))
    return Finding(sentence, figure, table, len(words) >= SEVERAL_WORDS)


def attested_words(classes: Mapping[str, bool], distances: Array, judged: Array) -> Finding:
    """After Tahmasebi and Risse (2017). The distances are by round, word and step."""
    has_changed, scores = np.array(list(classes.values())), mean(distances, axis=2)
    known = np.isfinite(scores[0])
    groups = {"Changed": scores[:, known & has_changed], "Stable": scores[:, known & ~has_changed]}
    means = [mean(group, axis=1) for group in groups.values()]
    rows = [[name, groups[name].shape[1], *tested(values, values)[:2]] for name, values in zip(groups, means)]
    difference, change = tested(ratio(*means) - 1, _agreement(1.0 * has_changed, judged)), _change(judged)
    table = tidy_table(
        "Attested words",
        ["Class", "Words", "Mean distance", "Shuffled"],
        rows,
        _not_tested(itertools.compress(classes, np.isnan(change))),
    )
    sentence = (
        "The distance of the words that are attested as changed differs from the stable ones' by "
        f"{_beside_agreement(difference, '+.1%', 1.0 * has_changed, change)}"
    )
    return Finding(sentence, difference, table, True)


def graded(ratings: Mapping[str, float], distances: Array, judged: Array, growth: Array) -> Finding:
    """After Gulordava and Baroni (2011). `growth` is each word's change in log frequency."""
    gold, scores = np.array(list(ratings.values())), mean(distances, axis=2)
    known = np.isfinite(scores[0])
    agreement, change = _agreement(gold, judged), _change(judged)
    rho = tested(np.array([_rho(gold[known], row) for row in scores[:, known]]), agreement)
    measures = {
        "Mean distance": scores[0],
        "Change beyond noise": change,
        "Change in log frequency": growth,
        "Size of that change": np.abs(growth),
    }
    rows = []
    for name, values in measures.items():
        has = known & np.isfinite(values)
        if has.sum() >= MIN_POINTS:
            rows.append([name, int(has.sum()), pearson(gold[has], values[has]), _rho(gold[has], values[has])])
    legend = "Frequency is the usual confound, which a measure of change should beat."
    legend += _not_tested(itertools.compress(ratings, np.isnan(change)))
    table = tidy_table(
        "Graded ratings", ["Against the mean rating", "Words", "Pearson", "Spearman"], rows, legend
    )
    sentence = "Spearman of the graded ratings with the mean distance is "
    return Finding(sentence + _beside_agreement(rho, ".3f", gold, change), rho, table, True)


def trend_p(points: int, rho: float) -> float:
    """The two-sided p of Spearman's rho."""
    if points <= EXACT_POINTS:
        centred = np.arange(points) - (points - 1) / 2
        null = np.array(list(itertools.permutations(centred))) @ centred / (centred @ centred)
        return float(np.mean(np.abs(null) > abs(rho) - 1e-9))
    from scipy.special import betainc

    # By Student's t, which for a perfect order gives 0, and so less than the exact p.
    return max(betainc(points / 2 - 1, 0.5, 1 - rho**2), 2 / math.factorial(min(points, 99)))


def _rho(x: Array, y: Array) -> float:
    known = np.isfinite(y)
    return spearman(x[known], y[known].round(12)) if known.sum() >= MIN_POINTS else np.nan


def _change(distances: Array) -> Array:
    return mean(corrected(distances[0], mean(distances[1:])), axis=1)


def _agreement(gold: Array, distances: Array) -> Array:
    """For each round, Spearman of the gold with the change beyond noise, which rare words have more of.

    The noise is that of all rounds, so that the test treats the genuine one like the others.
    """
    change = mean(corrected(distances, mean(distances)), axis=2)
    known = np.isfinite(change[0])
    return np.array([_rho(gold[known], np.nan_to_num(row[known])) for row in change])


def _slopes(x: Array, rows: Array) -> Array:
    """By least squares, over the points that each row has."""
    x = np.where(np.isfinite(rows), x, np.nan)
    x -= mean(x, axis=1)[:, None]
    return ratio(np.nansum(x * rows, axis=1), np.nansum(x * x, axis=1))


def _beside(figure: Tested, form: str, on_trial: str = "that", lead_in: str = "") -> str:
    """`on_trial` names what the p is of, and `lead_in` gives that figure, if it is another."""
    if np.isnan(figure.value):
        return "not known."
    if np.isnan(figure.control):
        return f"{figure.value:{form}}, with no control and so no verdict."
    sentence = f"{figure.value:{form}}, against {figure.control:{form}} with all bins shuffled."
    if np.isnan(figure.p):
        return f"{sentence} There is no verdict."
    verdict = "does not explain" if figure.p <= LEVEL else "may explain"
    return f"{sentence}{lead_in} Chance {verdict} {on_trial} (p = {figure.p:.2g})."


def _beside_agreement(figure: Tested, form: str, gold: Array, change: Array) -> str:
    lead_in = (
        f" On the {np.isfinite(change).sum():,} words that could be tested, your labels and the change "
        f"beyond noise have a Spearman of {_rho(gold, change):.3f}."
    )
    return _beside(figure, form, lead_in=lead_in)


def _not_tested(words: Iterable[str]) -> str:
    missing = some(list(words), 50)
    return missing and f" Not tested: {missing}."


def tidy_table(title: str, columns: Sequence[str], rows: Iterable[Iterable[Any]], legend: str = "") -> Table:
    """NaN is an empty cell, and a column of those is left out."""
    cells = [[None if cell != cell else cell for cell in row] for row in rows]
    return without_empty_columns(Table(title, columns, cells, legend.strip()))
