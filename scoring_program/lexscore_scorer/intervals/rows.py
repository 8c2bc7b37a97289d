"""The unit to resample. Lines that stem from one concept pair are not independent."""

from __future__ import annotations

from itertools import chain, count, repeat
from typing import Iterable

import numpy as np

from ..reading.gold import Reference
from ..tasks import Item
from .bootstrap import Clusters

SMALL_DATASET = 100


def source_rows(code: str, reference: Reference) -> Clusters:
    """Row i of languages A and B gives the lines (A.word1, B.word2) and (A.word2, B.word1) of A-B."""
    task, split, datasets, lists, _ = reference.public
    places, languages = reference.gold[code].places, datasets[code].languages
    if task.aligned and len(languages) == 1:
        return Clusters("", datasets[code].lines[split], places)
    if task.aligned and all(name in lists for name in (code, *languages)):
        (a1, a2), (b1, b2) = (zip(*lists[language]) for language in languages)
        crossed = chain.from_iterable(zip(zip(a1, b2), zip(a2, b1)))  # Two for each row.
        place_of: dict[Item, int] = dict(zip(crossed, count()))
        rows = np.fromiter(map(place_of.get, lists[code], repeat(-1)), int) // 2
        if rows.min() >= 0:
            return Clusters("", len(lists[languages[0]]), rows[places])
    return Clusters(code, len(places), np.arange(len(places)))


def caveats(reference: Reference, codes: Iterable[str]) -> list[str]:
    rows = {code: source_rows(code, reference) for code in codes}
    by_line = ", ".join(code for code in rows if reference.public.task.aligned and rows[code].pool)
    notes = []
    if by_line:
        notes.append(
            f"No pair files tell the rows of {by_line}, so lines were resampled: intervals are too narrow."
        )
    if any(len(set(entry.of_line.tolist())) < SMALL_DATASET for entry in rows.values()):
        notes.append(f"With fewer than {SMALL_DATASET} rows, intervals are approximate.")
    return notes
