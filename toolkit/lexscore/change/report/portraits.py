"""Words to read: neighbours, co-occurrence networks, alignments across periods, and example sentences."""

from __future__ import annotations

from typing import Any, NamedTuple, Sequence

import numpy as np

from lexscore.change.measuring.alignment import noise_aware_rotation, rotation, unit_rows
from lexscore.change.measuring.counts import context_ids
from lexscore.change.measuring.fitted import reduced
from lexscore.change.measuring.ppmi import count_matrices, weighted
from lexscore.corpora.corpus import END, Corpus
from lexscore_scorer.intervals.parallel import in_parallel
from lexscore_scorer.kinds import Array

NEIGHBOURS = 8
NODES = 10
LINKS = 14
EXAMPLES = 2
_EXAMPLE_WORDS = 12  # On each side.
_CANDIDATES = 40


class Period(NamedTuple):
    neighbours: list[str]
    nodes: list[str] = []  # The word's strongest contexts,
    links: list[tuple[int, int]] = []  # and the strongest associations among those.
    examples: list[str] = []


class Across(NamedTuple):
    """The last period's nearest word to a word of the first."""

    word: str
    plain: str
    noise_aware: str
    is_noise: bool


class Views(NamedTuple):
    periods: dict[str, list[Period]]
    across: list[Across]
    noise_share: float


def views(corpus: Corpus | None, rows: Sequence[str], spaces: Sequence[Any], words: Sequence[str]) -> Views:
    """`spaces` hold the vectors of `rows`, which include the words. Without them, PPMI serves."""
    counts = count_matrices(corpus, corpus.deal, corpus.ids(rows)) if corpus else []
    weights = weighted(counts, corpus, corpus.deal, shared=False) if corpus else []
    spaces = spaces or list(map(unit_rows, weights))
    periods = {word: [Period(_nearest(space, rows, rows.index(word))) for space in spaces] for word in words}
    if corpus:
        row_of = {word: row for row, word in enumerate(rows)}
        context_rows = np.array([row_of.get(corpus.words[number], -1) for number in context_ids(corpus)])
        uses = _uses(corpus, words)
        for word, own in periods.items():
            for number, (count, weight) in enumerate(zip(counts, weights)):
                nodes, links = _network(count, weight, row_of[word], context_rows)
                names = [rows[node] for node in nodes]
                typical = sorted(uses.get((word, number), []), key=lambda use: -len(set(use) & set(names)))
                own[number] = Period(
                    own[number].neighbours, names, links, list(map(" ".join, typical[:EXAMPLES]))
                )
    first, last = in_parallel(
        lambda space: space if isinstance(space, np.ndarray) else reduced(space), (spaces[0], spaces[-1])
    )
    return Views(periods, *_across(first, last, rows, words))


def _dense(matrix: Any) -> Array:
    return matrix if isinstance(matrix, np.ndarray) else matrix.toarray()


def _nearest(space: Any, rows: Sequence[str], row: int) -> list[str]:
    cosines = space @ _dense(space[[row]]).ravel()
    cosines[row] = 0
    return [rows[other] for other in np.argsort(-cosines, kind="stable")[:NEIGHBOURS] if cosines[other] > 0]


def _network(
    counts: Any, weights: Any, row: int, context_rows: Array
) -> tuple[list[int], list[tuple[int, int]]]:
    """By PPMI times the log of the count, so that a context seen once has no strength."""

    def strengths(rows: Sequence[int]) -> Array:
        return _dense(weights[rows]) * np.log(np.maximum(_dense(counts[rows]), 1))

    own = strengths([row])[0] * (context_rows >= 0) * (context_rows != row)
    columns = [column for column in np.argsort(-own, kind="stable")[:NODES] if own[column] > 0]
    nodes = context_rows[columns].tolist()
    among = np.triu(strengths(nodes)[:, columns], 1)
    strongest = np.argsort(-among, axis=None, kind="stable")[:LINKS]
    return nodes, [divmod(int(cell), len(nodes)) for cell in strongest if among.flat[cell] > 0]


def _uses(corpus: Corpus, words: Sequence[str]) -> dict[tuple[str, int], list[list[str]]]:
    """By word and bin, a spread of its uses, each within its sentence."""
    found: dict[tuple[str, int], list[list[str]]] = {}
    for offset, ids in corpus.tokens.blocks():
        for word, number in zip(words, corpus.ids(words)):
            places = np.flatnonzero(ids == number) if number else np.empty(0, int)
            places = places[:: corpus.counts[number] // (_CANDIDATES * len(corpus.bins)) + 1]
            for place, period in zip(places.tolist(), corpus.deal[corpus.units_at(offset + places)].tolist()):
                before = [*ids[max(place - _EXAMPLE_WORDS, 0) : place].tolist()[::-1], END]
                after = [*ids[place : place + _EXAMPLE_WORDS + 1].tolist(), END]
                use = before[: before.index(END)][::-1] + after[: after.index(END)]
                found.setdefault((word, period), []).append([corpus.words[n] for n in use])
    return found


def _across(
    first: Array, last: Array, rows: Sequence[str], words: Sequence[str]
) -> tuple[list[Across], float]:
    both = np.flatnonzero(first.any(axis=1) & last.any(axis=1))
    if len(both) <= first.shape[1]:
        return [], np.nan
    first, last = (
        unit_rows((s - s[both].mean(axis=0)) * s.any(axis=1, keepdims=True)) for s in (first, last)
    )
    aware, aligned = noise_aware_rotation(first[both], last[both])
    turns, is_noise = (rotation(first, last), aware), dict(zip(both.tolist(), (aligned < 0.5).tolist()))
    found = []
    for word, row in ((word, rows.index(word)) for word in words):
        if row in is_noise:
            plain, noise_aware = (rows[int(np.argmax(last @ (first[row] @ turn)))] for turn in turns)
            found.append(Across(word, plain, noise_aware, is_noise[row]))
    return found, float(np.mean(aligned < 0.5))
