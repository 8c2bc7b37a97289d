"""Words to read, with a panel for each bin: their contexts, their neighbours and example sentences."""

from __future__ import annotations

from typing import Any, Collection, Mapping, NamedTuple, Sequence

import numpy as np

from lexscore.change.controls import GENUINE, orders_of
from lexscore.change.counts import context_ids, matrices
from lexscore.change.measure import VOCABULARY, WELL_ATTESTED
from lexscore.change.method import FIRST_CONTROLS, Method
from lexscore.change.models import reduced, rotation
from lexscore.corpora.corpus import Corpus
from lexscore.corpora.uses import Use
from lexscore.corpora.words import is_number, words_in
from lexscore.tables.spelling import normalise
from lexscore.vectors import row_products, unit_rows
from lexscore_scorer.bootstrap import SEED
from lexscore_scorer.items import Array
from lexscore_scorer.problems import plural
from lexscore_scorer.reports.html import Html, Table, join, tag

NEIGHBOURS = 8
CONTEXTS = 10
LEAST_TOGETHER = 3  # Times that two words must stand together, for one to be shown as a context.
EXAMPLES = 2
LEGEND = (
    f"Where a word occurs {WELL_ATTESTED} times in a bin, its panel lists its most typical contexts, each "
    "with the number of times that it stands within five words of it. A marked context is new: it is not "
    "in the panel before, and it has grown by more than chance explains. Neighbours are the frequent words "
    "that are used most alike."
)
_CANDIDATES = 40  # Uses that the examples are chosen from.
_READABLE = 300  # Characters. Longer sentences are examples only if there are no others.
_EM_ROUNDS = 50


class Portrait(NamedTuple):
    """A word in one bin."""

    occurrences: float  # NaN for vector files.
    neighbours: Sequence[str]
    contexts: Mapping[str, int] = {}  # The strongest, and how often each stands beside it.
    new: Collection[str] = ()  # Those of them that are new.
    examples: Sequence[Use] = ()


def portraits(method: Method, words: Sequence[str]) -> tuple[dict[str, list[Portrait]], list[Table]]:
    """Also each word's nearest one across time. Neighbours come from the vector files, or else PPMI."""
    from scipy.sparse import csr_matrix

    frequent, shown, asked = method.commonest(VOCABULARY), len(words), method.with_uses(words)
    corpus = method.corpus and method.corpus.only(range(len(method.bins)), is_dealt=False)
    spaces = next(Method(method.bins, corpus, method.vectors).spaces([*asked, *frequent], GENUINE))
    counts = method.counts([*asked, *frequent]).T
    has_enough = np.nan_to_num(counts, nan=np.inf) >= WELL_ATTESTED
    found: dict[str, list[Portrait]] = {word: [] for word in words}
    for space, in_bin, enough in zip(spaces, counts, has_enough):
        scaled = (
            csr_matrix(space[:shown] @ space.T).toarray()
            * enough
            / np.sqrt(row_products(space, space) + 1e-30)
        )
        for word, products, count, is_shown in zip(words, scaled[:, shown:], in_bin, enough):
            others = [
                frequent[n]
                for n in _strongest(products * is_shown, NEIGHBOURS + 1)
                if frequent[n] != normalise(word)
            ]
            found[word].append(Portrait(count, others[:NEIGHBOURS]))
    if corpus:
        _add_contexts(found, corpus, corpus.ids(asked))
    first, last = (
        unit_rows(spaces[n] if method.vectors else reduced(spaces[n])[0]) * has_enough[n, :, None]
        for n in (0, -1)
    )
    return found, _across(first, last, [*words, *frequent], shown)


def _strongest(values: Array, most: int) -> list[int]:
    return [n for n in np.argsort(-values, kind="stable")[:most] if values[n] > 0]


def _add_contexts(found: dict[str, list[Portrait]], corpus: Corpus, ids: Array) -> None:
    """A context's strength is its PPMI times the log of its count. Smoothing would put "the" first."""
    contexts = context_ids(corpus)
    names = [corpus.text.words[n] for n in contexts.tolist()]
    samples = corpus.sample_uses(ids, _CANDIDATES, SEED)
    rarities = (
        ~np.array(list(map(is_number, names)))
        * (corpus.bin_sizes / np.maximum(corpus.by_unit(contexts), 1)).T
    )
    for number, matrix in enumerate(next(matrices("none", corpus, ids, orders_of(corpus, GENUINE)))):
        grown = _grown(corpus.only([number - 1, number], True), ids) if number else {}
        for word, panels, counts, sample in zip(ids, found.values(), matrix.toarray(), samples):
            shown, before = {}, panels[number - 1].contexts
            if panels[number].occurrences >= WELL_ATTESTED:
                association = np.log(np.maximum(counts * rarities[number] / max(counts.sum(), 1), 1))
                strengths = association * np.log(
                    np.where((counts >= LEAST_TOGETHER) & (contexts != word), counts, 1)
                )
                shown = {names[n]: int(counts[n]) for n in _strongest(strengths, CONTEXTS)}
            # The best examples are the sentences that hold most of those contexts.
            uses = {use.text: use for use in sample if use.bin == number}
            ranked = sorted(
                (len(t) > _READABLE, -len(shown.keys() & words_in(t, corpus.text.language)), len(t), t)
                for t in uses
            )
            panels[number] = panels[number]._replace(
                contexts=shown,
                new=[name for name in shown if before and name not in before and name in grown[word]],
                examples=[uses[text] for *_, text in ranked[:EXAMPLES]],
            )


def _grown(step: Corpus, ids: Array) -> dict[int, Collection[str]]:
    """For each word, the contexts whose share grew more than any context's does in 95% of the controls."""

    def growth(bins: Sequence[Any]) -> Array:
        before, after = (matrix.toarray() for matrix in bins)
        sizes = [counts.sum(axis=1, keepdims=True) for counts in (before, after)]
        return (after * sizes[0] - before * sizes[1]) / np.sqrt((before + after) * sizes[0] * sizes[1] + 1)

    rounds = map(growth, matrices("none", step, ids, orders_of(step, range(FIRST_CONTROLS + 1), SEED)))
    genuine = next(rounds)
    # One of 39 may be higher at p = 0.05.
    bars = np.sort([control.max(axis=1) for control in rounds], axis=0)[-2]
    return {
        word: [step.text.words[n] for n in context_ids(step)[row > bar].tolist()]
        for word, row, bar in zip(ids, genuine, bars)
    }


def _across(first: Array, last: Array, rows: Sequence[str], shown: int) -> list[Table]:
    known = np.flatnonzero(first.any(axis=1) & last.any(axis=1))
    anchors = known[known >= shown]
    if len(anchors) <= first.shape[1] or known[0] >= shown:
        return []
    first, last = (
        unit_rows((s - s[anchors].mean(axis=0)) * s.any(axis=1, keepdims=True)) for s in (first, last)
    )
    aware, fits = noise_aware_rotation(first[anchors], last[anchors])
    turns = rotation(first[anchors], last[anchors]), aware
    found = [
        [rows[row], *(rows[int((last @ (first[row] @ turn)).argmax())] for turn in turns)]
        for row in known[known < shown].tolist()
    ]
    legend = (
        "The word of the last bin that is nearest to each word of the first, "
        "once the two spaces are aligned. "
        "Noise-aware alignment leaves out the words that do not fit it, "
        f"here {np.mean(fits < 0.5):.0%} of all."
    )
    return [Table("The same words across time", ["Word", "Plain alignment", "Noise-aware"], found, legend)]


def noise_aware_rotation(source: Array, target: Array) -> tuple[Array, Array]:
    """After Lubin, Goldberger and Goldberg (2019). Also returns each pair's chance of being aligned.

    By EM: a target lies around its rotated source or, if the pair is noise, around the mean of such targets.
    The source is shrunk by the mean cosine. Without that, nearly every pair of a small corpus is noise.
    """

    def log_likelihood(weights: Array, expected: Array) -> Array:
        errors = ((target - expected) ** 2).mean(axis=1)
        variance = max(np.average(errors, weights=weights), 1e-12)
        return np.log(weights.mean()) - target.shape[1] / 2 * (np.log(variance) + errors / variance)

    fits = np.full(len(source), 0.5)
    for _ in range(_EM_ROUNDS):
        turn = rotation(source * fits[:, None], target)
        shrunk = source @ turn * np.average(row_products(source @ turn, target), weights=fits)
        noise = np.average(target, axis=0, weights=1 - fits)
        odds = log_likelihood(1 - fits, noise) - log_likelihood(fits, shrunk)
        before, fits = fits, 1 / (1 + np.exp(odds.clip(-25, 25)))
        if np.abs(fits - before).max() < 0.01:
            break
    return turn, fits


def panel(label: str, portrait: Portrait) -> Html:
    count = portrait.occurrences
    parts = [tag("h4", label if np.isnan(count) else f"{label}: {plural(int(count), 'occurrence')}")]
    if portrait.contexts:
        names = {name: tag("bdi", f"{name} ({count})") for name, count in portrait.contexts.items()}
        marked = (
            join(tag("mark", text) if name in portrait.new else text, " ") for name, text in names.items()
        )
        parts.append(tag("p", "Contexts: ", *marked))
    if portrait.neighbours:
        parts.append(tag("p", "Neighbours: ", tag("bdi", ", ".join(portrait.neighbours))))
    for use in portrait.examples:
        target = tag("strong", use.text[use.start : use.end])
        sentence = tag("bdi", "“", use.text[: use.start], target, use.text[use.end :], "”")
        year = f", {use.year}" if use.year else ""
        parts.append(tag("p", sentence, " (", tag("bdi", use.source), f"{year})", class_="aside"))
    return tag("div", *parts)
