"""From a task's terms to the vectors of a file, keeping only the rows that a term may need."""

from __future__ import annotations

import re
import unicodedata
from pathlib import Path
from typing import Iterable, Iterator, Tuple

import numpy as np

from lexscore.vectors.files import read_vectors
from lexscore_scorer.kinds import Array

ROUTES = ("exact", "joined", "normalised", "all words", "some words", "unknown")
ZWNJ = "\u200c"
# Arabic yeh, alef maksura and kaf stand in for their Persian forms on many keyboards.
_FOLDS = (("\u064a", "\u06cc"), ("\u0649", "\u06cc"), ("\u0643", "\u06a9"), (ZWNJ, ""), (" ", "_"))

Term = Tuple[str, str]  # Its language and its text.


def fold(text: str) -> str:
    folded = unicodedata.normalize("NFKC", text).casefold()
    for variant, usual in _FOLDS:  # Several times quicker than str.translate.
        folded = folded.replace(variant, usual)
    return folded


def is_usable(vector: Array) -> bool:
    return bool(np.isfinite(vector).all() and vector.any())


def unit(vector: Array) -> Array:
    scaled = vector.astype(float) / np.abs(vector).max()
    return scaled / np.linalg.norm(scaled)


class Lexicon:
    def __init__(self, path: Path, terms: Iterable[Term], limit: int | None) -> None:
        texts = {part for _, text in terms for part in (text, *_words(text))}
        needed = {form for text in texts for form in _folded_forms(text)}
        # A token that holds spaces is first seen by its first word.
        starts = needed | {fold(text.split(" ")[0]) for text in texts}

        def wanted(words: str) -> Iterator[bool]:
            bare = re.sub(r"^/c/[^/\n]+/", "", words, flags=re.M) if "/c/" in words else words
            return map(starts.__contains__, fold(bare).split("\n"))

        self.exact: dict[Term, Array] = {}
        self.folded: dict[Term, Array] = {}
        spellings = texts | {text.replace(" ", "_") for text in texts}
        for token, vector in read_vectors(path, wanted, limit):
            concept = re.fullmatch(r"/c/([^/]+)/(.+)", token)
            language, text = concept.groups() if concept else ("", token)
            # The first of several spellings is the most frequent in the usual files.
            if fold(text) in needed and is_usable(vector):
                self.folded.setdefault((language, fold(text)), vector)
                if unicodedata.normalize("NFC", text) in spellings:
                    self.exact.setdefault((language, text), vector)

    def find(self, term: Term) -> tuple[str, Array | None]:
        """The first route that gives a vector."""
        language, text = term
        for route, vector in self._whole(language, text):
            return route, vector
        words = _words(text)
        known = [next(self._whole(language, word), ("", None))[1] for word in words]
        vectors = [vector for vector in known if vector is not None]
        mean = np.mean(vectors, axis=0, dtype=float) if vectors else None
        if mean is None or not is_usable(mean):
            return "unknown", None
        return "all words" if len(vectors) == len(words) else "some words", mean

    def _whole(self, language: str, text: str) -> Iterator[tuple[str, Array]]:
        tries = [("exact", self.exact, text), ("joined", self.exact, text.replace(" ", "_"))]
        tries += [("normalised", self.folded, form) for form in _folded_forms(text)]
        for route, table, form in tries:
            yield from ((route, table[key]) for key in ((language, form), ("", form)) if key in table)


def _folded_forms(text: str) -> list[str]:
    return [fold(text), fold(text.replace(ZWNJ, " "))] if ZWNJ in text else [fold(text)]


def _words(text: str) -> list[str]:
    return re.findall(r"[^\s_-]+", text)
