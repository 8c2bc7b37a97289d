"""What a word and a sentence are."""

from __future__ import annotations

import re
import unicodedata
from bisect import bisect_right
from functools import lru_cache
from typing import Container, Iterator, Sequence

from lexscore.tables.spelling import normalise
from lexscore_scorer.problems import LexscoreError, quote

STOPS, CLOSING_MARKS = ".!?…؟۔।։።。！？", "\"'”“’‘»«)]"
STOP = f"[{STOPS}][{re.escape(CLOSING_MARKS)}]*"
_ABBREVIATION = r"[(\"“]?(?:(?:[A-Z]\.)+|(?:Mrs?|Ms|Messrs|Dr|Prof|St|Gen|No|Mme)\.)"
# A stretch of text between spaces that ends a sentence.
SENTENCE_END = re.compile(rf"(?<!\S)(?!{_ABBREVIATION}(?!\S))\S*{STOP}(?!\S)")
# French, Italian and Catalan join these to the next word: l'école. Apostrophes are quicker to search for.
_ELIDED = "[cdjlmnst] qu|un all (?:co|da|de|ne|su)ll quell|quest|jusqu lorsqu|puisqu|quoiqu"
_AFTER_ONE = "|".join(rf"(?<=\b(?<!\w-)(?:{alike})')" for alike in _ELIDED.split())  # Each is of one length.
_ELISION = re.compile(f"'(?=[haeiouyàâæéèêëíìîïóòôœúùû])(?:{_AFTER_ONE})")
# Runs of letters that are longer than any usual word, in scripts that are written without spaces.
_UNSPACED = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]{7,}|[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]{17,}")
_UNSPACED_SHARE = 0.25  # Of all characters. Text that is split into words has next to none in such runs.


def words_in(text: str, language: str, marks: str = "") -> list[str]:
    """Normalised. They keep `_`, and an inner `'` or `-`. `marks` is a pattern for what else to return."""
    text = _ELISION.sub(" ", normalise(text, language))
    # \w leaves out combining marks, which would cut up words in Indic scripts and pointed Arabic.
    combining = (
        "" if text.isascii() else "".join(sorted(c for c in set(text) if unicodedata.category(c)[0] == "M"))
    )
    letters = rf"\w[\w{combining}]*"
    return re.findall(rf"{letters}(?:['-]{letters})*" + (f"|{marks}" if marks else ""), text)


def is_one_word(text: str, language: str) -> bool:
    """As U.S. and Mr. are not."""
    return "".join(words_in(text, language)) == normalise(text, language)


def is_number(word: str) -> bool:
    """As 1900, 3rd and 000 are."""
    return word[:1].isdigit() or not any(map(str.isalpha, word))


def spans_of(words: Container[str], sentence: str, language: str) -> Iterator[tuple[int, int, str]]:
    """Where each of these normalised words stands in a sentence as it was written."""
    for stretch in re.finditer(r"\S+", sentence):
        for start, end, word in _spans(stretch[0], language):
            if word in words:
                yield stretch.start() + start, stretch.start() + end, word


def require_spaces(text: str) -> None:
    runs = [] if text.isascii() else _UNSPACED.findall(text)
    if sum(map(len, runs)) > _UNSPACED_SHARE * len(text):
        raise LexscoreError(
            f"This text has no spaces between its words, as in {quote(runs[0][:12])}. "
            "Split it into words first, with a segmenter for its language."
        )


@lru_cache(maxsize=1 << 16)
def _spans(stretch: str, language: str) -> list[tuple[int, int, str]]:
    """Normalising may change a length, so each letter's place is traced by the lengths of the prefixes."""
    plain, spans, end = normalise(stretch, language), [], 0
    lengths: Sequence[int] = range(len(plain) + 1)
    if not stretch.isascii() and len(stretch) <= 200:  # Tracing a very long one would take quadratic time.
        lengths = [len(normalise(stretch[:n], language)) for n in range(len(stretch) + 1)]
    for word in words_in(stretch, language):
        start = plain.index(word, end)
        end = start + len(word)
        spans.append((bisect_right(lengths, start) - 1, bisect_right(lengths, end) - 1, word))
    return spans
