"""From a task's terms to a table of word vectors: the nearest form of each term wins."""

from __future__ import annotations

import itertools
import re
import unicodedata
from functools import lru_cache
from typing import Any, Iterable, Iterator, Sequence

import numpy as np

from lexscore import vectors
from lexscore.models import UNKNOWN, Found, Term, VectorSystem, sharing_one_vector
from lexscore.tables.spelling import ZWNJ, fold, lower
from lexscore.vectors import is_usable
from lexscore_scorer.items import Array
from lexscore_scorer.problems import quote, some

_KEYS_SHOWN = 200  # Enough to see past the punctuation that starts many files.
_fold_term = lru_cache(maxsize=1 << 16)(fold)  # A spelling is folded as a key, as a token and as a query.


class WordVectors(VectorSystem):
    """A file, an object of words and vectors, or a function of terms."""

    def __init__(self, model: Any, limit: int | None) -> None:
        self.model, self.limit = model, limit

    def find(self, terms: Sequence[Term]) -> dict[Term, Found]:
        self.model = vectors.opened(self.model)
        keys = list(map(_without_context, terms))
        lexicon = Lexicon(self.model, list(dict.fromkeys(keys)), self.limit)
        found = {term: lexicon.find(key) for term, key in zip(terms, keys)}
        for term in terms:
            if term.is_sentence and found[term].route == "all words":  # No table holds a sentence whole.
                found[term] = found[term]._replace(route="exact")
        if self.limit:
            self.record({"limit": str(self.limit)})
        if any(term.spans for term in terms):
            self.record({"context": "ignored"})
        return found

    def advice(self) -> str:
        if callable(self.model):
            return ""
        keys = vectors.first_keys(vectors.opened(self.model), min(_KEYS_SHOWN, self.limit or _KEYS_SHOWN))
        tagged = [key for key in keys if re.search(r".[_|][A-Z]{1,5}$", key)]
        if 2 * len(tagged) > len(keys):
            return (
                f"Its keys end in tags, as in {some(list(map(quote, tagged[:2])))}. "
                "Give the terms the same tags."
            )
        if any(key.startswith("/c/") for key in keys):
            return "For keys like /c/it/casa, a dataset's code must name its language, as simlex_it does."
        return (
            f"Its keys start with {some(list(map(quote, keys[:3])))}. Is it for their language?"
            if keys
            else ""
        )


def _without_context(term: Term) -> Term:
    """A use is its target alone. A sentence's words lose their punctuation."""
    if term.is_sentence:
        return term._replace(bare="".join(" " if unicodedata.category(c)[0] == "P" else c for c in term.bare))
    return Term(term.language, term.bare, term.bare) if term.spans else term


class Lexicon:
    """Keeps only the rows that a term may need."""

    def __init__(self, model: Any, terms: Sequence[Term], limit: int | None) -> None:
        self.compose = vectors.subwords(model)
        self.tokens: dict[tuple[str, str], list[tuple[str, Array]]] = {}  # By language, if stated, and fold.
        if callable(model):
            self._ask_function(model, terms)
            return
        # A token that holds spaces is first seen by its first word.
        starts = {_fold_term(part) for form in _forms(terms) for part in (form, form.partition(" ")[0])}

        def wanted(words: str) -> Iterator[bool]:
            bare = re.sub(r"^/c/[^/\n]+/", "", words, flags=re.M) if "/c/" in words else words
            return map(starts.__contains__, fold(bare).split("\n"))

        for token, vector in vectors.rows(model, wanted, limit):
            self._add(token, vector)

    def find(self, term: Term) -> Found:
        """The first route that gives a vector."""
        whole = self._whole(term)
        if whole:
            return whole
        words = _words(term.bare)
        known = [self._whole(Term(term.language, word, word)) for word in words]
        parts = [found.vector for found in known if found]
        if len(parts) == len(words):
            return _mean("all words", parts)
        if self.compose:
            return _mean("subwords", parts + [self.compose(w) for w, found in zip(words, known) if not found])
        return _mean("some words", parts)

    def _add(self, token: str, vector: Array) -> None:
        concept = re.fullmatch(r"/c/([^/]+)/(.+)", token)
        language, text = concept.groups() if concept else ("", token)
        if is_usable(vector):
            entry = unicodedata.normalize("NFC", text), vector
            self.tokens.setdefault((language, _fold_term(text)), []).append(entry)

    def _ask_function(self, function: Any, terms: Sequence[Term]) -> None:
        """A function cannot be searched, so it is asked for the other forms of the terms that it lacks."""
        answers = _answers(function, [term.text for term in terms])
        self._add_known(answers)
        lacking = [term for term in terms if not self._whole(term)]
        if lacking:
            self.tokens.clear()
            self._add_known(
                {**answers, **_answers(function, [f for f in _forms(lacking) if f not in answers])}
            )

    def _add_known(self, answers: dict[str, Array]) -> None:
        usable = {text: vector for text, vector in answers.items() if is_usable(vector)}
        unknown = sharing_one_vector(usable)
        for text, vector in usable.items():
            if text not in unknown:
                self._add(text, vector)

    def _whole(self, term: Term) -> Found | None:
        language = term.language
        for form in dict.fromkeys([term.text, term.bare]):
            spellings = _spellings(language, form)
            keys = itertools.product(_owners(language), dict.fromkeys(map(_fold_term, spellings)))
            found = [entry for key in keys for entry in self.tokens.get(key, ())]
            if found:
                # Of equally near tokens the first is taken, which in the usual files is the most frequent.
                token, vector = min(found, key=lambda entry: _distance(entry[0], spellings, language))
                routes = {term.text.replace(" ", "_"): "joined", term.text: "exact"}
                return Found(routes.get(token, "normalised"), vector)
        return None


def _answers(function: Any, asked: Iterable[str]) -> dict[str, Array]:
    texts = list(dict.fromkeys(asked))
    remedy = " If it scores pairs, wrap it in lexscore.PairScorer."
    return dict(zip(texts, vectors.encoded(function, texts, remedy)))


def _mean(route: str, parts: Sequence[Any]) -> Found:
    mean = np.mean(parts, axis=0, dtype=float) if len(set(map(len, parts))) == 1 else None
    return Found(route, mean) if mean is not None and is_usable(mean) else UNKNOWN


@lru_cache(maxsize=1 << 14)
def _spellings(language: str, text: str) -> list[str]:
    """The nearest first."""
    if text.islower() and text.isalnum():  # Most words have no other.
        return [text]
    forms = [text, lower(language, text)]
    spelled = [spelling for form in forms for spelling in (form, form.replace(" ", "_"))]
    spelled += [form.replace(" ", "_").replace("-", "_") for form in forms] + [text.replace(ZWNJ, " ")]
    return list(dict.fromkeys(spelled))


@lru_cache(maxsize=None)
def _owners(language: str) -> list[str]:
    """The languages whose tokens may serve a dataset, such as simlex_it. The last is none."""
    return list(dict.fromkeys([language, *language.replace("-", "_").split("_"), ""]))


def _distance(token: str, spellings: list[str], language: str) -> int:
    """The term's spellings, then tokens that lower to one of them, then any that folds alike."""
    for offset, form in ((0, token), (len(spellings), lower(language, token))):
        if form in spellings:
            return offset + spellings.index(form)
    return 2 * len(spellings)


def _forms(terms: Iterable[Term]) -> list[str]:
    """Every spelling of the terms, and of their words."""
    parts = dict.fromkeys((t.language, part) for t in terms for part in (t.text, t.bare, *_words(t.bare)))
    return [spelling for language, part in parts for spelling in _spellings(language, part)]


def _words(text: str) -> list[str]:
    return re.findall(r"[^\s_-]+", text)
