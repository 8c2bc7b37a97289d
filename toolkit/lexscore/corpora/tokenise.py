"""The one pass over a corpus's text."""

from __future__ import annotations

import re
import unicodedata
from typing import Dict, Sequence

import numpy as np

from lexscore.corpora import decoding as texts
from lexscore.corpora.corpus import END, Corpus, Tokens, normalise
from lexscore.corpora.periods import Bin, cut
from lexscore.corpora.resolve import MOST_NAMED_BINS, Layout, Options, Part, lay_out
from lexscore.plumbing.progress import progress
from lexscore.plumbing.questions import Choice, Question
from lexscore_scorer.intervals.parallel import reuse_memory
from lexscore_scorer.kinds import Array
from lexscore_scorer.problems import LexscoreError

_DOCUMENT, _NEXT = -1, -2  # Marks beside the ids: a document starts; the next spelling starts.
_MOST_SPELLINGS = 500_000


def read_corpus(parts: list[Part], options: Options, named: bool, timeless: bool = False) -> Corpus:
    """Rows of tables are dated by a field, unless each table is a bin. `timeless` makes a single bin."""
    sizes = {file: size for part in parts for file, size in part.files.items()}
    tables = {file for file in sizes if options.text_field or options.date_field or texts.holds_records(file)}
    by_field = not timeless and len(tables) == len(sizes) and _is_dated_by_field(parts, options, named)
    layout = (
        Layout([Bin("all", None)], [list(sizes)]) if timeless or by_field else lay_out(parts, options, named)
    )

    reuse_memory()
    reader = _Reader()
    found: list[tuple[int, int]] = []  # For each document: its bin or year, and its length.
    with progress("Reading", "B", total=sum(sizes[file] for files in layout.files for file in files)) as bar:
        for number, files in enumerate(layout.files):
            for file in files:

                def advance(position: int, before: int = bar.n) -> None:
                    bar.update(before + position - bar.n)

                if file in tables:
                    for year, text in texts.documents(file, options, by_field, advance):
                        found.append((number if year is None else year, len(text)))
                        reader.start_document()
                        reader.add(text)
                else:
                    found.append((number, 0))
                    reader.start_document()
                    for piece in texts.pieces(file, advance):
                        reader.add(piece)
    starts = reader.finish()
    if not found:
        raise LexscoreError("No row of the corpus holds any text.")
    marks, lengths = np.array(found).T
    bins, bin_of = _by_year(marks, lengths, options) if by_field else (layout.bins, marks)
    return Corpus(reader.tokens, bins, starts, bin_of)


def _is_dated_by_field(parts: list[Part], options: Options, named: bool) -> bool:
    must_cut = bool(options.bins or options.years)
    if options.date_field or len(parts) == 1:
        return True
    if options.order or (named and not must_cut):
        return False
    if not all(part.span for part in parts):
        return True
    fields = texts.date_fields(next(iter(parts[0].files)))
    if fields and not must_cut:
        choices = [
            Choice("the rows' dates count", ["--date-field", fields[0]]),
            Choice("each file or folder is a bin", ["--order", "dates"]),
        ]
        raise Question(["Both the names and the rows of these tables hold dates."], choices)
    return bool(fields)


def _by_year(years: Array, lengths: Array, options: Options) -> tuple[Sequence[Bin], Array]:
    few = not (options.bins or options.years) and len(set(years.tolist())) <= MOST_NAMED_BINS
    return cut(list(zip(years, years)), lengths.tolist(), options.bins, 1 if few else options.years)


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


class _Reader:
    """Splits text at spaces, and works out the words of each spelling, such as `Really?"`, only once."""

    def __init__(self) -> None:
        self.tokens = Tokens([""])
        self.words = _Numbers(self.tokens.words)
        self.words.update({"\0": END, "\0\0": _DOCUMENT, "\n": _NEXT})
        self.starts: list[Array] = []
        self.waiting: list[str] = []
        self.size, self.in_sentence = 0, False
        self._forget_spellings()

    def start_document(self) -> None:
        self.waiting.append(" \0\0 ")

    def add(self, text: str) -> None:
        if "\0" in text:
            raise LexscoreError("A file of the corpus holds binary data, and not text.")
        self.waiting.append(text)
        self.size += len(text)
        if self.size >= texts.CHUNK:
            self._flush()

    def finish(self) -> Array:
        """Returns where each document starts."""
        self.waiting.append("\n")
        self._flush()
        return np.concatenate(self.starts)

    def _forget_spellings(self) -> None:
        self.spellings = _Numbers([])
        self.ids = np.empty(0, np.int32)
        self.bounds = np.zeros(1, int)  # The ids of spelling n lie between bounds n and n + 1.

    def _flush(self) -> None:
        if len(self.spellings) > _MOST_SPELLINGS:
            self._forget_spellings()
        spelled = self.spellings.numbers("".join(self.waiting).replace("\n", " \0 ").split())
        self.waiting, self.size = [], 0
        self._learn(self.spellings.keys_in_order[len(self.bounds) - 1 :])
        first, lengths = self.bounds[spelled], np.diff(self.bounds)[spelled]
        ids = self.ids[np.repeat(first - (lengths.cumsum() - lengths), lengths) + np.arange(lengths.sum())]

        is_word = np.append(self.in_sentence, ids > END)
        kept = is_word[1:] | is_word[:-1]  # No sentence is empty.
        self.starts.append(self.tokens.length + kept.cumsum()[ids == _DOCUMENT])
        self.tokens.append(ids[kept].clip(END))
        self.in_sentence = bool(is_word[-1])

    def _learn(self, spellings: list[str]) -> None:
        text = re.sub(
            f"{texts.STOP}\n", " \0\n", normalise("".join(f"{spelling}\n" for spelling in spellings))
        )
        # \w leaves out combining marks, which would cut up words in Indic scripts and pointed Arabic.
        marks = "".join(sorted(char for char in set(text) if unicodedata.category(char)[0] == "M"))
        letters = rf"[\w{marks}\u200c\u200d]+"
        ids = self.words.numbers(re.findall(rf"{letters}(?:['-]{letters})*|\0+|\n", text))
        ends = np.flatnonzero(ids == _NEXT)
        self.bounds = np.append(self.bounds, len(self.ids) + ends - np.arange(len(ends)))
        self.ids = np.append(self.ids, ids[ids != _NEXT])
