"""When two spellings are one term."""

from __future__ import annotations

import re
import unicodedata
from typing import Iterable

from lexscore_scorer.tasks import Item

ZWNJ = "\u200c"
# Arabic yeh, alef maksura and kaf stand in for their Persian forms on many keyboards.
_FOLDS = (
    ("\u064a", "\u06cc"),
    ("\u0649", "\u06cc"),
    ("\u0643", "\u06a9"),
    (ZWNJ, ""),
    (" ", "_"),
    ("-", "_"),
)
_DOTLESS_I = re.compile(r"(^|_)(tr|tur|az|aze)($|_)")  # Turkish and Azerbaijani.


def fold(text: str) -> str:
    """The loosest form under which two spellings meet."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    for variant, usual in _FOLDS:  # Several times quicker than str.translate.
        folded = folded.replace(variant, usual)
    return folded


def lower(language: str, text: str) -> str:
    return (text.replace("I", "ı").replace("İ", "i") if _DOTLESS_I.search(language) else text).lower()


def identity(item: Iterable[str]) -> Item:
    """The same for all spellings and orders of an item that a reader or a model might take as one."""
    return tuple(sorted(fold(" ".join(word.split())) for word in item))
