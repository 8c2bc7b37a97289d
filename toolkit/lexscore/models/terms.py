"""The terms of a list of pairs. A tag or a prefix is a property of the whole list, never of one term."""

from __future__ import annotations

import re
from typing import Sequence

from lexscore.models.interface import Term, TermPair
from lexscore_scorer.items import Item

_POS_TAG = re.compile(r"(?<=\S)[-_]([nvjar]|nn|vb|jj|(?i:noun|verb|adj|adv))$")
_LANGUAGE_PREFIX = re.compile(r"([a-z]{2,3})[_:/](?=.)")


def term_pairs(items: Sequence[Item], languages: Sequence[str]) -> list[TermPair]:
    """So `sun-n` is `sun` in MEN, where every word has a tag, but `vitamin-a` elsewhere is no `vitamin`."""
    are_tagged = all(_POS_TAG.search(text) for item in items for text in item)
    prefixes = [_shared_prefix(side) for side in zip(*items)]
    sides = []
    for side, prefix, language in zip(zip(*items), prefixes, (languages[0], languages[-1])):
        start, language = (len(prefix) + 1, prefix) if all(prefixes) else (0, language)
        bare = [_POS_TAG.sub("", text[start:]) if are_tagged else text[start:] for text in side]
        sides.append([Term(language, text, own) for text, own in zip(side, bare)])
    return list(zip(*sides))


def _shared_prefix(texts: Sequence[str]) -> str:
    """Such as the en of en_lamp."""
    first = _LANGUAGE_PREFIX.match(texts[0])
    return first[1] if first and all(text.startswith(first[0]) for text in texts) else ""
