"""When two spellings are one word. Benchmarks, vector files and corpora all go by this."""

from __future__ import annotations

import re
import unicodedata
from itertools import chain
from typing import Iterable

from lexscore_scorer.items import Item, Items

ZWNJ = "\u200c"
_VARIANTS = (
    *((mark, "") for mark in "\xad\u200c\u200d\u2060\ufeff\u0640"),  # Soft hyphen, joiners, Arabic tatweel.
    *(("\u2019", "'"), ("\u02bc", "'"), ("\u2010", "-")),
    # Arabic yeh, alef maksura and kaf stand in for their Persian forms on many keyboards.
    *(("\u064a", "\u06cc"), ("\u0649", "\u06cc"), ("\u0643", "\u06a9")),
)
_DOTLESS_I = re.compile(r"(^|_)(tr|tur|az|aze)($|_)")  # Turkish and Azerbaijani.


def lower(language: str, text: str) -> str:
    """Python would leave a second dot on the small form of İ."""
    return (text.replace("I", "ı") if _DOTLESS_I.search(language) else text).replace("İ", "i").lower()


def normalise(text: str, language: str = "") -> str:
    """In lower case, and without differences that are only typographic, such as ligatures."""
    text = lower(language, unicodedata.normalize("NFKC", text))
    if not text.isascii():
        for variant, usual in _VARIANTS:  # Several times quicker than str.translate.
            text = text.replace(variant, usual)
    return text


def fold(text: str) -> str:
    """The loosest form under which two spellings meet. Maße and Masse do, so it only finds candidates."""
    return normalise(text).casefold().replace(" ", "_").replace("-", "_")


def identity(item: Iterable[str]) -> Item:
    """The same for all spellings and orders of an item that a reader or a model might take as one."""
    return tuple(sorted(fold(" ".join(word.split())) for word in item))


def identities(items: Items) -> list[Item]:
    """Items in context are told apart by their text, since IDs start again in each split."""
    texts = items.texts()
    folded = {cell: identity([cell])[0] for cell in set(chain.from_iterable(texts))}  # Sentences repeat.
    return [tuple(sorted(map(folded.__getitem__, text))) for text in texts]
