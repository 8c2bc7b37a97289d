"""From a task's terms to a model's vectors: the nearest form of each term wins."""

from __future__ import annotations

import itertools
import re
import unicodedata
from functools import lru_cache
from typing import Any, Iterable, Iterator, Sequence, Tuple

import numpy as np

from lexscore.tables.spelling import ZWNJ, fold, lower
from lexscore.vectors import loading as models
from lexscore_scorer.kinds import Array
from lexscore_scorer.problems import LexscoreError

WHOLE_ROUTES = ("exact", "joined", "normalised")
ROUTES = (*WHOLE_ROUTES, "all words", "subwords", "some words", "unknown")
_POS_TAG = re.compile(r"(?<=\w)[-_]([nvjar]|nn|vb|jj|(?i:noun|verb|adj|adv))$")

Term = Tuple[str, str]  # Its language and its text.


def is_usable(vector: Array) -> bool:
    return bool(np.isfinite(vector).all() and vector.any())


def unit(vector: Array) -> Array:
    scaled = vector.astype(float) / np.abs(vector).max()
    return scaled / np.linalg.norm(scaled)


class Lexicon:
    """Keeps only the rows that a term may need."""

    def __init__(self, model: Any, terms: Sequence[Term], limit: int | None) -> None:
        model = models.opened(model)
        self.compose = models.subwords(model)
        self.tokens: dict[Term, list[tuple[str, Array]]] = {}  # By language, if a key states one, and fold.
        if callable(model):
            self._ask(model, [text for _, text in terms])
            # A function cannot be searched, so it is asked for the other forms of the terms that it lacks.
            lacking = [term for term in terms if not self._whole(*term)]
            self._ask(
                model,
                [spelling for language, text in _parts(lacking) for spelling in _spellings(language, text)],
            )
            return
        forms = {form for language, text in _parts(terms) for form in _spellings(language, text)}
        # A token that holds spaces is first seen by its first word.
        starts = {fold(part) for form in forms for part in (form, form.partition(" ")[0])}

        def wanted(words: str) -> Iterator[bool]:
            bare = re.sub(r"^/c/[^/\n]+/", "", words, flags=re.M) if "/c/" in words else words
            return map(starts.__contains__, fold(bare).split("\n"))

        for token, vector in models.rows(model, wanted, limit):
            self._add(token, vector)

    def find(self, term: Term) -> tuple[str, Array | None]:
        """The first route that gives a vector."""
        language, text = term
        whole = self._whole(language, text)
        if whole:
            return whole
        known = [(self._whole(language, word) or ("", None))[1] for word in _words(text)]
        route = "all words" if all(vector is not None for vector in known) else "some words"
        if self.compose and route == "some words":
            route, known = (
                "subwords",
                [self.compose(w) if v is None else v for w, v in zip(_words(text), known)],
            )
        vectors = [vector for vector in known if vector is not None]
        mean = (
            np.mean(vectors, axis=0, dtype=float) if len({len(vector) for vector in vectors}) == 1 else None
        )
        return (route, mean) if mean is not None and is_usable(mean) else ("unknown", None)

    def _add(self, token: str, vector: Array) -> None:
        concept = re.fullmatch(r"/c/([^/]+)/(.+)", token)
        language, text = concept.groups() if concept else ("", token)
        if is_usable(vector):
            self.tokens.setdefault((language, fold(text)), []).append(
                (unicodedata.normalize("NFC", text), vector)
            )

    def _ask(self, function: Any, texts: Iterable[str]) -> None:
        texts = list(dict.fromkeys(texts))
        vectors = list(map(models.as_vector, function(texts))) if texts else []
        if len(vectors) != len(texts):
            raise LexscoreError(
                "The function must take a list of terms and return one vector, or None, for each."
            )
        for text, vector in zip(texts, vectors):
            self._add(text, vector)

    def _whole(self, language: str, text: str) -> tuple[str, Array] | None:
        for form in dict.fromkeys([text, _POS_TAG.sub("", text)]):
            spellings = _spellings(language, form)
            owners = dict.fromkeys([language, *language.replace("-", "_").split("_"), ""])  # As in simlex_it.
            keys = itertools.product(owners, dict.fromkeys(map(fold, spellings)))
            found = [entry for key in keys for entry in self.tokens.get(key, ())]
            if found:
                # Of equally near tokens the first is taken, which in the usual files is the most frequent.
                token, vector = min(found, key=lambda entry: _distance(entry[0], spellings, language))
                return "exact" if token == text else "joined" if token == text.replace(
                    " ", "_"
                ) else "normalised", vector
        return None


@lru_cache(maxsize=1 << 14)
def _spellings(language: str, text: str) -> list[str]:
    """The nearest first."""
    forms = [text, lower(language, text)]
    spelled = [spelling for form in forms for spelling in (form, form.replace(" ", "_"))]
    spelled += [form.replace(" ", "_").replace("-", "_") for form in forms] + [text.replace(ZWNJ, " ")]
    return list(dict.fromkeys(spelled))


def _distance(token: str, spellings: list[str], language: str) -> int:
    """The term's spellings, then tokens that lower to one of them, then any that folds alike."""
    for offset, form in ((0, token), (len(spellings), lower(language, token))):
        if form in spellings:
            return offset + spellings.index(form)
    return 2 * len(spellings)


def _parts(terms: Iterable[Term]) -> list[Term]:
    parts = (
        (language, part) for language, text in terms for part in (text, _POS_TAG.sub("", text), *_words(text))
    )
    return list(dict.fromkeys(parts))


def _words(text: str) -> list[str]:
    return re.findall(r"[^\s_-]+", _POS_TAG.sub("", text))
