"""The one pass over a corpus's text."""

from __future__ import annotations

from typing import Dict

import numpy as np

from lexscore.corpora import plain_text
from lexscore.corpora.storage import END, Ids, Tokens, WrittenText
from lexscore.corpora.words import SENTENCE_END, require_spaces, words_in
from lexscore_scorer.items import Array
from lexscore_scorer.problems import LexscoreError

_DOCUMENT, _NEXT = -1, -2  # Marks beside the ids: a document starts; the next stretch starts.
LONGEST_SENTENCE = 1000  # Words. A text without stops or lines could otherwise not be shuffled.
_MOST_STRETCHES = 500_000  # That are remembered, unless the written text is kept.


class _Numbers(Dict[str, int]):
    """Numbers each new key by its place in `keys_in_order`."""

    def __init__(self, keys_in_order: list[str]) -> None:
        self.keys_in_order = keys_in_order

    def __missing__(self, key: str) -> int:
        self[key] = len(self.keys_in_order)
        self.keys_in_order.append(key)
        return self[key]

    def numbers(self, keys: list[str]) -> Array:
        return np.fromiter(map(self.__getitem__, keys), np.int32, len(keys))


class Tokeniser:
    """Splits text at spaces, and works out the words of each stretch, such as `Really?"`, only once."""

    def __init__(self, language: str, keep_text: bool) -> None:
        self.language, self.tokens = language, Tokens([""])
        self.words = _Numbers(self.tokens.words)
        self.words.update({"\0": END, "\0\0": _DOCUMENT, "\n": _NEXT})
        self.starts: list[Array] = []
        self.waiting: list[str] = []
        self.size, self.in_sentence = 0, False
        self.written = Ids() if keep_text else None
        self.written_ends: list[Array] = []
        self._forget_stretches()

    def start_document(self) -> None:
        self.waiting.append(" \0\0 ")

    def add(self, text: str) -> None:
        if "\0" in text:
            raise LexscoreError("A file of the corpus holds binary data, and not text.")
        self.waiting.append(text)
        self.size += len(text)
        if self.size >= plain_text.CHUNK:
            self._flush()

    def finish(self) -> tuple[Array, WrittenText | None]:
        """Returns where each document starts, and the text as written if it was to be kept."""
        self.waiting.append("\n")
        self._flush()
        stretches = self.stretches.keys_in_order
        written = (
            WrittenText(stretches, self.written, np.concatenate(self.written_ends)) if self.written else None
        )
        return np.concatenate(self.starts), written

    def _forget_stretches(self) -> None:
        self.stretches = _Numbers([])
        self.ids = np.empty(0, np.int32)
        self.bounds = np.zeros(1, int)  # The ids of stretch n lie between bounds n and n + 1.

    def _flush(self) -> None:
        if len(self.stretches) > _MOST_STRETCHES and not self.written:
            self._forget_stretches()
        text, self.waiting, self.size = "".join(self.waiting), [], 0
        require_spaces(text[: plain_text.SAMPLE])
        line_end = self.stretches["\0"]
        stretches = self.stretches.numbers(text.replace("\n", " \0 ").split())
        self._learn(self.stretches.keys_in_order[len(self.bounds) - 1 :])
        stretches = np.insert(stretches, self._breaks(stretches), line_end)
        first, lengths = self.bounds[stretches], np.diff(self.bounds)[stretches]
        ends = lengths.cumsum()
        ids = self.ids[np.repeat(first - (ends - lengths), lengths) + np.arange(lengths.sum())]

        is_word = np.append(self.in_sentence, ids > END)
        kept = is_word[1:] | is_word[:-1]  # No sentence is empty.
        self.starts.append(self.tokens.length + kept.cumsum()[ids == _DOCUMENT])
        self.tokens.append(ids[kept].clip(END))
        self.in_sentence = bool(is_word[-1])
        if self.written:
            last_stretches = np.searchsorted(ends, np.flatnonzero(kept & ~is_word[1:]), "right")
            self.written_ends.append(self.written.length + last_stretches + 1)
            self.written.append(stretches)

    def _breaks(self, stretches: Array) -> Array:
        """Where sentences reach the greatest length."""
        closes = (np.diff(self.bounds) > 0) & (self.ids[self.bounds[1:] - 1] <= END)
        ends = np.concatenate([[-1], np.flatnonzero(closes[stretches]), [len(stretches)]])
        long = np.flatnonzero(np.diff(ends) > LONGEST_SENTENCE + 1)
        places = (np.arange(ends[n] + 1, ends[n + 1], LONGEST_SENTENCE)[1:] for n in long)
        return np.concatenate([np.empty(0, int), *places])

    def _learn(self, stretches: list[str]) -> None:
        text = "".join(f"{own} \0\n" if _ends_sentence(own) else f"{own}\n" for own in stretches)
        ids = self.words.numbers(words_in(text, self.language, marks=r"\0+|\n"))
        ends = np.flatnonzero(ids == _NEXT)
        self.bounds = np.append(self.bounds, len(self.ids) + ends - np.arange(len(ends)))
        self.ids = np.append(self.ids, ids[ids != _NEXT])


def _ends_sentence(stretch: str) -> bool:
    return not stretch[-1].isalnum() and bool(SENTENCE_END.match(stretch))
