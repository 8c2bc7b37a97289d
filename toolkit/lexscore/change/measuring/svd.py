"""PPMI in few dimensions. The commonest words give the axes, so no listed word affects another."""

from __future__ import annotations

from typing import Any, Callable, List, Sequence

import numpy as np

from lexscore.change.deals import Deals
from lexscore.change.measuring.alignment import chained_rotations, unit_rows
from lexscore.change.measuring.counts import context_ids, occurrences
from lexscore.change.measuring.measured import Measure, Measured, Pair, from_vectors, stacked, with_pairs
from lexscore.change.measuring.ppmi import count_matrices, rarity, weighted
from lexscore.corpora.corpus import Corpus
from lexscore.plumbing.progress import progress
from lexscore_scorer.bootstrap import SEED
from lexscore_scorer.items import Array
from lexscore_scorer.parallel import in_parallel

DIMENSIONS = 100
Embed = Callable[[List[Any], int], List[Array]]  # From each bin's counts in a round to its vectors.


def aligned_svd(corpus: Corpus, deals: Deals) -> Measure:
    """A word helps to fit its own axes.

    So the anchors keep their counts too, or the controls would be too calm.
    """
    ids = anchor_ids(corpus)

    def embed(counts: list[Any], number: int) -> list[Array]:
        [dealt] = deals.of_corpus(range(number, number + 1))
        matrices = list(map(weighted, counts, rarity(corpus, dealt).T))
        anchors = [matrix[: len(ids)] for matrix in matrices]
        axes = list(map(main_axes, anchors))
        turns = chained_rotations([unit_rows(matrix @ own) for matrix, own in zip(anchors, axes)])
        return [matrix[len(ids) :] @ own @ turn for matrix, own, turn in zip(matrices, axes, turns)]

    return embedding_counts(corpus, deals, embed, ids.tolist())


def referenced_svd(corpus: Corpus, deals: Deals) -> Measure:
    """One space from the whole corpus, into which each word's row for each bin is projected."""
    [rarities] = rarity(corpus, 0 * corpus.units.bins).T
    axes = main_axes(weighted(anchor_counts(corpus), rarities))
    return embedding_counts(
        corpus, deals, lambda counts, _: [weighted(own, rarities) @ axes for own in counts]
    )


def embedding_counts(corpus: Corpus, deals: Deals, embed: Embed, anchors: Sequence[int] = ()) -> Measure:
    """For a model that makes a word's vector from its contexts' counts, so that controls can keep those.

    `embed` gets the rows of the `anchors` first, and returns those of the words alone.
    """

    def measure(words: Sequence[str], pairs: Sequence[Pair], rounds: range) -> Measured:
        ids = np.array([*anchors, *corpus.ids(with_pairs(words, pairs))], int)
        by_unit = occurrences(corpus, ids)

        def one_round(number: int) -> Measured:
            counts = count_matrices(corpus, ids, deals.of_words(by_unit, number), deals.bins)
            return from_vectors(embed(counts, number), len(pairs))

        return stacked(progress("Fitting", "fit", in_parallel(one_round, rounds), total=len(rounds)))

    return measure


def anchor_ids(corpus: Corpus) -> Array:
    """The words that a space is fitted and aligned on."""
    return context_ids(corpus)


def anchor_counts(corpus: Corpus) -> Any:
    return count_matrices(corpus, anchor_ids(corpus), 0 * corpus.units.bins, 1)[0]


def main_axes(matrix: Any) -> Array:
    """The leading right singular vectors, by a randomised SVD (Halko, Martinsson and Tropp 2011).

    SciPy's `svds` takes four times as long on these matrices.
    """
    axes = np.random.RandomState(SEED).normal(size=(matrix.shape[1], DIMENSIONS + 10)).astype(np.float32)
    for _ in range(3):
        axes = matrix.T @ (matrix @ axes)
        axes = _orthogonal(axes.astype(float)).astype(np.float32)
    images = matrix @ axes
    return axes @ np.linalg.eigh(images.T @ images)[1][:, ::-1][:, :DIMENSIONS]


def _orthogonal(columns: Array) -> Array:
    """By their own small Gram matrix, which is several times as fast as QR."""
    values, vectors = np.linalg.eigh(columns.T @ columns)
    return columns @ (vectors / np.sqrt(np.where(values > 1e-13 * values[-1], values, np.inf)))
