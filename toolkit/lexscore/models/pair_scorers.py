"""Systems that score a pair directly: WordNet measures, language models as judges, or a table of scores."""

from __future__ import annotations

from pathlib import Path
from typing import Callable, Iterable, Sequence

import numpy as np

from lexscore.models.interface import Model, PairScores, TermPair
from lexscore_scorer.items import Item
from lexscore_scorer.kinds import NUMBER
from lexscore_scorer.problems import LexscoreError, plural, quote, refuse, some
from lexscore_scorer.reading.archive import read_file
from lexscore_scorer.reading.values import LineFormat, read_values

PREFIX = "scores:"


class PairScorer(Model):
    """A system that scores pairs, for `predict` and `compare`.

    Args:
        function: Takes a list of `(word1, word2)`, and returns a number for each, or None for a pair that it
            cannot score. It is called once, with each distinct pair as its benchmark spells it.

    Example:
        >>> overlap = PairScorer(lambda pairs: [len(set(a) & set(b)) for a, b in pairs])
        >>> lexscore.compare({"letters": overlap}, "examples/ratings.csv").rows()[0]["coverage"]
        1.0
    """

    def __init__(self, function: Callable[[list[tuple[str, str]]], Iterable[float | None]]) -> None:
        if not callable(function):
            raise LexscoreError("PairScorer takes a function from a list of pairs to a number for each.")
        self.function = function

    def score(self, pairs: Sequence[TermPair]) -> PairScores:
        texts = [(first.text, second.text) for first, second in pairs]
        distinct = list(dict.fromkeys(texts))
        given = self.function(list(distinct))
        try:
            scores = np.array([np.nan if score is None else float(score) for score in given])
        except (TypeError, ValueError):
            scores = np.empty(0)
        if len(scores) != len(distinct) or np.isinf(scores).any():
            raise LexscoreError(
                "A PairScorer's function must return one finite number, or None, for each pair."
            )
        score_of = dict(zip(distinct, scores.tolist()))
        values = np.array([score_of[pair] for pair in texts])
        return PairScores(values, np.where(np.isnan(values), "unknown", "exact").tolist())

    def advice(self) -> str:
        return "A pair must be spelled and ordered as in the benchmark."


def score_table(path: Path) -> PairScorer:
    """Rows of two words and a score. A pair that it lacks is unknown."""
    form = LineFormat("pair", NUMBER._replace(gap_remedy="Leave out the pairs that have no score."))
    sheet = form.read_sheet(path.name, read_file(path))
    given = read_values(sheet, form)
    if given.problems:
        raise LexscoreError(*given.problems)
    if given.items is None:
        refuse(path.name, "expected two words and a score on each line")
    score_of: dict[Item, float] = {}
    for line, item, score in zip(given.lines, given.items, given.values.tolist()):
        if score_of.setdefault(item, score) != score:
            refuse(path.name, "which has another score on an earlier line", "Keep one.", line, quote(*item))

    def scores(pairs: Sequence[Item]) -> list[float | None]:
        for line, cells in sheet.heading:  # A first row whose score is text looks like a header.
            if form.item_of(cells, sheet.width) in pairs:
                refuse(path.name, "expected a finite number", "Write the bare number.", line, quote(*cells))
        # Some scores depend on the order, so a swapped pair is neither used nor silently counted as missing.
        unused = set(score_of).difference(pairs)
        swapped = [quote(*pair) for pair in pairs if pair not in score_of and pair[::-1] in unused]
        if swapped:
            message = f"{plural(len(swapped), 'pair')} only in the other order: {some(swapped, 3)}"
            refuse(path.name, message, "Write each pair's words in the benchmark's order.")
        return list(map(score_of.get, pairs))

    return PairScorer(scores)
