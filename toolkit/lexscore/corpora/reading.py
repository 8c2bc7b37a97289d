"""The one pass that turns a corpus's text into words, exactly as its plan says."""

from __future__ import annotations

import re
import zlib
from collections import defaultdict
from itertools import count, islice
from typing import Iterable, Iterator

import numpy as np

from lexscore.corpora import files
from lexscore.corpora.corpus import END, Corpus, Sentences, Text
from lexscore.corpora.plan import Plan
from lexscore.corpora.words import CLOSING_MARKS, SENTENCE_END, STOPS, require_spaces, words_in
from lexscore.plumbing import progress
from lexscore.tables.spelling import normalise
from lexscore_scorer.items import Array
from lexscore_scorer.parallel import reuse_memory
from lexscore_scorer.problems import LexscoreError

LONGEST_SENTENCE = 1000  # Words. A text without stops or lines could otherwise not be shuffled.
_LAST_MARKS = STOPS + CLOSING_MARKS  # Of a sentence.
_DOCUMENT, _NEXT = -1, -2  # Marks beside the ids: a document starts; the next stretch starts.
_MOST_STRETCHES = 500_000  # That are remembered, unless the written text is kept.


def read_corpus(plan: Plan, language: str, keep_text: bool, is_dealt: bool) -> Corpus:
    """`keep_text` also keeps each sentence as it was written."""
    reuse_memory()
    if plan.uses:
        return _read_collection(plan, language)
    tokeniser, documents = Tokeniser(language, keep_text), []
    with progress("Reading", "B", total=plan.size) as bar:
        for is_wrapped, year, (source, pieces) in zip(plan.is_wrapped, plan.years, _documents(plan)):
            if keep_text:
                documents.append((source, int(year)))
            tokeniser.start_document()
            for piece in pieces:
                if is_wrapped:  # Only an empty line is still a break.
                    piece = re.sub(r"(\n)[ \t]*\n|\n", r" \1", piece.replace("\xad\n", ""))
                tokeniser.add(piece)
                bar.update(len(piece))
    text = tokeniser.finish({})._replace(documents=documents)
    return Corpus(text, plan.bins, plan.bin_of[text.document_of], is_dealt)


def _documents(plan: Plan) -> Iterator[tuple[str, Iterable[str]]]:
    for path, name, form, text_field in plan.files:
        if form:
            rows = enumerate(files.rows(path, form, [], text_field), 1)
            yield from ((f"{name}, row {number}", row) for number, row in rows if row[0])
        else:
            yield name, files.pieces(path)


def _read_collection(plan: Plan, language: str) -> Corpus:
    """A mark stands for each target, so that the word counts only where a use marks it."""
    uses, tokeniser = plan.uses, Tokeniser(language, keep_text=True, needs_spaces=False)
    marks = {word: f"_target{n}_" for n, word in enumerate(dict.fromkeys(use.word for use in uses))}
    # Neighbours may be dealt together, and the tables are sorted by word, so the documents are shuffled.
    keys: dict[str, int] = {}
    document_of = np.array(
        [
            keys.setdefault(use.source, zlib.crc32(ascii(use[:4]).encode()) << 31 | n)
            for n, use in enumerate(uses)
        ]
    )
    order = np.lexsort(([use.sentence for use in uses], document_of))
    for use in map(uses.__getitem__, order.tolist()):
        edges = [0, *np.ravel(use.spans), None]
        before, *after = (use.text[start:end] for start, end in zip(edges[::2], edges[1::2]))
        tokeniser.start_document()
        tokeniser.add(" ".join([before, marks[use.word], *after]))
    text = tokeniser.finish(marks)
    use_of = order[text.document_of]
    text = text._replace(document_of=document_of[use_of], targets=list(marks), uses=[uses[n] for n in use_of])
    return Corpus(text, plan.bins, plan.bin_of[use_of])


class Tokeniser:
    """Splits text at spaces, and works out the words of each stretch, such as `Really?"`, only once."""

    def __init__(self, language: str, keep_text: bool, needs_spaces: bool = True) -> None:
        self.language, self.keep_text, self.needs_spaces = language, keep_text, needs_spaces
        self.words = defaultdict(count(1).__next__, {"\n": _NEXT, "\0\0": _DOCUMENT, "\0": END})
        self.tokens, self.written = Sentences(), Sentences()
        self.waiting: list[str] = []
        self.size, self.in_sentence = 0, False
        # For each flush: where documents start, where sentences end, and where their written text does.
        self.edges: list[tuple[Array, Array, Array]] = []
        self._forget_stretches()

    def start_document(self) -> None:
        self.waiting.append(" \0\0 ")

    def add(self, text: str) -> None:
        if "\0" in text:
            raise LexscoreError("A file of the corpus holds binary data, and not text.")
        self.waiting.append(text)
        self.size += len(text)
        if self.size >= files.CHUNK:
            self._flush()

    def finish(self, marks: dict[str, str]) -> Text:
        """`marks` are those that stood for target words."""
        self.waiting.append("\n")
        self._flush()
        starts, ends, written_ends = map(np.concatenate, zip(*self.edges))
        self.tokens.bounds, self.written.bounds = np.append(0, ends), np.append(0, written_ends)
        words, id_of, written = list(self.words)[2:], dict(self.words), self.written
        stretches = np.array([stretch.strip("\0") for stretch in self.stretches if self.keep_text], object)
        for word, mark in marks.items():
            words[id_of[mark]] = stretches[self.stretches[mark]] = word
            id_of[normalise(word, self.language)] = id_of[mark]
        id_of.update((word, id_of[mark]) for word, mark in marks.items())  # Essen is not essen.

        def as_written(numbers: Array) -> Iterator[str]:
            return (" ".join(filter(None, stretches.take(ids).tolist())) for ids in written.each(numbers))

        alphabetical = np.array(sorted(range(len(words)), key=words.__getitem__))
        document_of = np.searchsorted(starts, ends) - 1
        return Text(words, id_of, alphabetical, self.language, self.tokens, as_written, document_of)

    def _forget_stretches(self) -> None:
        self.stretches: dict[str, int] = defaultdict(count().__next__)
        self.ids = np.empty(0, np.int32)
        self.bounds = np.zeros(1, int)  # The ids of stretch n lie between bounds n and n + 1.

    def _flush(self) -> None:
        if len(self.stretches) > _MOST_STRETCHES and not self.keep_text:
            self._forget_stretches()
        text, self.waiting, self.size = "".join(self.waiting), [], 0
        if self.needs_spaces:
            require_spaces(text[: files.SAMPLE])
        line_end = self.stretches["\0"]
        stretches = _numbers(self.stretches, text.replace("\n", " \0 ").split())
        self._learn(islice(self.stretches, len(self.bounds) - 1, None))
        stretches = np.insert(stretches, self._breaks(stretches), line_end)
        lengths = np.diff(self.bounds)[stretches]
        reached = lengths.cumsum()
        ids = self.ids[np.repeat(self.bounds[stretches + 1] - reached, lengths) + np.arange(lengths.sum())]

        is_word = np.append(self.in_sentence, ids > END)
        kept = is_word[1:] | is_word[:-1]  # No sentence is empty.
        offsets, ends = self.tokens.length + kept.cumsum(), np.flatnonzero(kept & ~is_word[1:])
        written_ends = self.written.length + np.searchsorted(reached, ends, "right") + 1
        self.edges.append((offsets[ids == _DOCUMENT], offsets[ends], written_ends))
        self.tokens.append(ids[kept].clip(END))
        self.in_sentence = bool(is_word[-1])
        if self.keep_text:
            self.written.append(stretches)

    def _breaks(self, stretches: Array) -> Array:
        """Where sentences reach the greatest length."""
        closes = (np.diff(self.bounds) > 0) & (self.ids[self.bounds[1:] - 1] <= END)
        ends = np.flatnonzero(np.r_[True, closes[stretches], True])
        long = np.flatnonzero(np.diff(ends) > LONGEST_SENTENCE + 1)
        return np.array(
            [place for n in long for place in range(ends[n], ends[n + 1] - 1, LONGEST_SENTENCE)[1:]], int
        )

    def _learn(self, stretches: Iterable[str]) -> None:
        text = "".join(
            f"{s} \0\n" if s[-1] in _LAST_MARKS and SENTENCE_END.match(s) else f"{s}\n" for s in stretches
        )
        ids = _numbers(self.words, words_in(text, self.language, marks=r"\0+|\n"))
        ends = np.flatnonzero(ids == _NEXT)
        self.bounds = np.append(self.bounds, len(self.ids) + ends - np.arange(len(ends)))
        self.ids = np.append(self.ids, ids[ids != _NEXT])


def _numbers(number_of: dict[str, int], keys: list[str]) -> Array:
    """A new key gets the next number."""
    return np.fromiter(map(number_of.__getitem__, keys), np.int32, len(keys))
