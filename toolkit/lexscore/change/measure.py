"""Each word's distance, noise, change, p and label. A step's figures come from its two bins alone."""

from __future__ import annotations

import zlib
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any, Sequence, Tuple

import numpy as np
from threadpoolctl import threadpool_limits

from lexscore.change.controls import LEVEL, corrected, discoveries, p_of_tally, p_values, tally
from lexscore.change.method import FIRST_CONTROLS, LEAST_USES, MAX_CONTROLS, Method
from lexscore.plumbing import progress
from lexscore.reports.formats import Block, without_empty_columns
from lexscore.reports.shown import Shown
from lexscore.stats import mean
from lexscore_scorer import VERSION
from lexscore_scorer.items import Array
from lexscore_scorer.parallel import in_parallel
from lexscore_scorer.problems import LexscoreError, plural, some
from lexscore_scorer.reports.html import Table

VOCABULARY = 5000
WELL_ATTESTED = 20  # Occurrences in every bin, for a word that the user did not name.
PEERS = 50
CONTEXTUAL_PEERS = 20  # Each costs the encoding of its uses.
STANDS_OUT = 0.75  # The share of its peers whose change a word's must exceed.
SHOWN_ROWS = 20
EVERY = slice(None)
_FEWEST_PEERS = 4  # With fewer, no word can exceed three in four.
_CLEARLY_LARGE = 2  # Controls as far apart as the genuine bins, after which a word's p is not sharpened.
_ARRAYS = ("count_before", "count_after", "distance", "in_controls", "p", "differs", "changed", "reason")
_COUNTS = ("count", "count_before", "count_after", "changed")
_COLUMNS = ("count", "distance", "noise", "change", "p", "changed", "count_before", "count_after", "reason")

Step = Tuple[int, int]


@dataclass(frozen=True, repr=False)
class Change(Shown):
    """The arrays are words by steps, and NaN where a figure is not known."""

    words: Sequence[str]
    steps: Sequence[str]
    units: Sequence[str]  # What each step's controls shuffle.
    count_before: Array
    count_after: Array
    distance: Array
    in_controls: Array  # The distances, with the controls as a first axis.
    p: Array
    differs: Array  # Whether p is small enough.
    changed: Array
    reason: Array  # Why there is no change and no verdict.
    signature: str
    methods: Sequence[str]  # For each step, a note on the model and its controls.
    notes: Sequence[str] = ()
    languages: Sequence[str] = ()  # Of the words, if they are from several corpora.
    beside_gold: Sequence[str] = ()

    @property
    def count(self) -> Array:
        return np.minimum(self.count_before, self.count_after)

    @property
    def legend(self) -> str:
        return " ".join(dict.fromkeys(self.methods))

    @property
    def noise(self) -> Array:
        return mean(self.in_controls)

    @property
    def change(self) -> Array:
        return corrected(self.distance, self.noise)

    def take(self, rows: Any, columns: slice = EVERY) -> Change:
        arrays = {name: getattr(self, name)[..., rows, columns] for name in _ARRAYS}
        return replace(
            self, words=np.array(self.words, object)[rows].tolist(), steps=self.steps[columns], **arrays
        )

    def most_changed_first(self) -> Array:
        """At the first step. Without controls, by the plain distance."""
        return np.argsort(-(self.change if len(self.in_controls) else self.distance)[:, 0], kind="stable")

    def rows(self) -> list[dict[str, Any]]:
        rows: list[dict[str, Any]] = [
            {"word": word, "step": step} for word in self.words for step in self.steps
        ]
        for name in _COLUMNS:
            for row, value in zip(rows, getattr(self, name).ravel().tolist()):
                row[name] = None if value != value else int(value) if name in _COUNTS else value
        for row, language in zip(rows, self.languages):
            row["language"] = language
        return rows

    def flat_table(self) -> Table:
        rows = self.rows()
        return Table("", [*rows[0], "signature"], [[*row.values(), self.signature] for row in rows])

    def table(self) -> Table:
        columns = ["word", "language", "step", "count_before", "count_after", *_COLUMNS[1:6], "reason"]
        if len(self.steps) == 1:
            columns.remove("step")
        rows = [list(map(row.get, columns)) for row in self.rows()]
        return without_empty_columns(Table("Change of each word", columns, rows, self.legend))

    def blocks(self) -> list[Block]:
        table = self.take(slice(SHOWN_ROWS)).table()
        more = f"And {plural(self.p.size - SHOWN_ROWS, 'more row')}." if self.p.size > SHOWN_ROWS else ""
        shown = table._replace(rows=table.rows[:SHOWN_ROWS])
        return [f"{', '.join(self.gist())}.", shown, more, *self.beside_gold, self.signature]

    def gist(self) -> list[str]:
        labels = (
            "no labels"
            if np.isnan(self.changed).all()
            else f"{(self.changed == 1).any(axis=1).sum()} changed"
        )
        return [plural(len(self.words), "word"), plural(len(self.steps), "step"), labels]


def joined(changes: Sequence[Change], axis: int, *lists: str) -> Change:
    """Along the axis of words or of steps, with the named lists end to end."""
    parts: dict[str, Any] = {
        name: np.concatenate([getattr(c, name) for c in changes], axis) for name in _ARRAYS
    }
    parts.update({name: [entry for c in changes for entry in getattr(c, name)] for name in lists})
    return replace(changes[0], **parts)


def measure_words(
    method: Method,
    words: Sequence[str] | None,
    steps: Sequence[Step] = (),
    labels: bool = True,
    as_many: bool = False,
) -> Change:
    """Between consecutive bins, or at these `steps`. Without `words`, the most changed come first.

    Verdicts allow for the number of words in a search of the vocabulary, or with `as_many`.
    """
    last, listed = len(method.bins) - 1, list(dict.fromkeys(vocabulary(method) if words is None else words))
    if not listed:
        raise LexscoreError(
            "There is no word to measure. Name some with --words. Without a list, a word needs "
            f"{WELL_ATTESTED} occurrences in every bin, and the model must not be contextual."
        )
    is_search = words is None and not method.targets
    method = method.in_brief() if is_search else method
    steps = steps or list(zip(range(last), range(1, last + 1)))
    jobs = [(step, is_search or as_many, labels) for step in steps]
    if words is None and steps[1:]:  # This one only gives the words their order.
        jobs.append(((0, last), False, False))
    # Between its passes over the words, a step of PPMI leaves cores idle that another step can use.
    each: Any = in_parallel if method.model.distances else map
    # BLAS's idle threads would take the cores from ours. A transformer needs them.
    with threadpool_limits(None if method.model.contextual else 1, "blas"):
        measured = each(lambda job: _one_step(method.on(job[0]), listed, *job[1:]), jobs)
        by_step = list(progress("Measuring", "step", measured, len(jobs)))
    change, overall = joined(by_step[: len(steps)], -1, "steps", "units", "methods"), by_step[-1]
    notes = [*dict.fromkeys(change.methods), *method.model.notes]
    for reason in sorted(set(change.reason.flat) - {""}):
        lacking = list(compress(listed, (change.reason == reason).any(axis=1)))
        notes.append(f"No change or verdict where a word is {reason}: {some(lacking, 10)}.")
    if len(jobs) > len(steps):
        span = f"{overall.steps[0]} (--periods 1 {last + 1})"
        notes.append(f"The words are in the order of their change from {span}.")
    if words is None:
        change = change.take(overall.most_changed_first())
    return replace(change, notes=notes)


def vocabulary(method: Method) -> Sequence[str]:
    """The commonest words that every bin has enough of. A contextual model would take days for them."""
    if method.targets or method.model.contextual:
        return method.targets
    return method.commonest(VOCABULARY, WELL_ATTESTED)


def _one_step(method: Method, words: Sequence[str], as_many: bool, labels: bool) -> Change:
    """The peers need only the first controls. They go with the words, since a model may have to be fitted."""
    listed, words = words, method.with_uses(words)
    peers, peers_of = _peers(method, words, labels and method.controls > 1)
    rounds, size, note = range(method.controls + 1), len(words), method.note()
    counts, reasons, is_fair = method.evidence([*words, *peers])
    reason = reasons.max(axis=1, keepdims=True)
    first = method.distances([*words, *peers], rounds[: FIRST_CONTROLS + 1])
    reason[(reason == "") & np.isnan(first[0])] = "without a vector in one of the bins"
    noise = np.where(reason == "", mean(first[1:]), np.nan)
    change, distances, reason = corrected(first[0], noise)[:, 0], first[:, :size], reason[:size]
    if rounds[len(first) :]:
        distances = np.vstack([distances, method.distances(words, rounds[len(first) :])])
    distances[1:, reason != ""] = np.nan

    p = np.where(is_fair[:size, None], p_values(distances, are_distances=True), np.nan)
    if as_many and method.controls >= FIRST_CONTROLS and not method.states_controls:
        p = _sharpened(method, words, distances)
        note += " A word gets more controls while its p may still become small enough."
    differs = discoveries(p) if as_many else np.nan_to_num(p, nan=1) <= LEVEL

    lead = change[:size, None] - change[size:][peers_of]
    exceeded, known = np.sum([np.nan_to_num(lead) > 0, np.isfinite(lead)], axis=2, keepdims=True)
    has_label = np.isfinite(p) & (known >= max(_FEWEST_PEERS, peers_of.shape[1] / 2))
    changed = np.where(has_label, differs & (exceeded >= STANDS_OUT * known), np.nan)
    step = " to ".join(label for label, _ in method.bins)
    signature = (
        f"lexscore:{VERSION}|{method.model.signature}|controls:{method.controls}|seed:{method.options.seed}"
    )
    figures = counts[:size, :1], counts[:size, 1:], distances[0], distances[1:], p, differs, changed, reason
    return Change(listed, [step], [method.unit_name], *figures, signature, [note])


def _peers(method: Method, words: Sequence[str], are_needed: bool) -> tuple[Sequence[str], Array]:
    """Words of like frequency, and for each listed word, the places of its peers among them.

    Over centuries nearly every word changes by more than its noise, since topics and style drift too. So a
    label compares it with its peers. In a collection of uses, those are all the targets.
    """
    corpus, count = method.corpus, CONTEXTUAL_PEERS if method.model.contextual else PEERS
    if method.targets or not (corpus and are_needed):
        peers = method.targets if are_needed else ()
        return peers, np.arange(len(peers))[None]
    # A panel that is spread evenly over the logarithm of frequency, and is mostly the same at every step.
    ranked = enumerate(corpus.commonest(int((corpus.counts >= 2 * LEAST_USES).sum())), 1)
    panel = [word for rank, word in ranked if rank * zlib.crc32(word.encode()) < count * 2**32]
    panel = list(compress(panel, method.counts(panel).min(axis=1) >= LEAST_USES))
    count = min(count, len(panel))
    places = np.searchsorted(-corpus.counts[corpus.ids(panel)], -corpus.counts[corpus.ids(words)])
    nearest = (places - count // 2).clip(0, len(panel) - count)[:, None] + np.arange(count)
    used, of_word = np.unique(nearest, return_inverse=True)
    return [panel[place] for place in used], of_word.reshape(nearest.shape)


def _sharpened(method: Method, words: Sequence[str], first: Array) -> Array:
    """Among thousands of words, a discovery needs a very small p, and so very many controls.

    A word gets as many again only while its p may still become small enough.
    """
    tallies, done = tally(first[0], first[1:]), len(first)
    while True:
        as_high, count = tallies
        p = p_of_tally(as_high, count)
        is_open = (count > 0) & (as_high < _CLEARLY_LARGE) & ~discoveries(p)
        rows = np.flatnonzero(is_open & discoveries(np.where(is_open, (1 + as_high) / MAX_CONTROLS, p)))
        if done >= MAX_CONTROLS or not len(rows):
            return p
        rounds = range(done, min(2 * done, MAX_CONTROLS))
        tallies[:, rows] += tally(
            first[0, rows], method.distances([words[row] for row in rows.tolist()], rounds)
        )
        done = rounds.stop
