"""The unit of the cluster bootstrap. The items of a group, such as translations, err together."""

from __future__ import annotations

from itertools import chain, count, repeat
from typing import Collection, Sequence

import numpy as np

from ..kinds import Array
from ..reading.gold import Reference
from ..tasks import Item
from .bootstrap import Clusters

FEW_CLUSTERS = 100  # In simulation, intervals from fewer cover 91 to 94% of the time.
FEW_ITEMS_NOTE = f"With fewer than {FEW_CLUSTERS} independent items, intervals are approximate."


def clusters_of(code: str, reference: Reference) -> Clusters:
    """The stated groups; in an aligned task, the rows; or else each item by itself."""
    task, split, datasets, lists, _ = reference.public
    places, languages = reference.gold[code].places, datasets[code].languages
    if task.groups and code in reference.groups:
        return Clusters("", task.groups[split], reference.groups[code][places] - 1)
    if task.aligned and len(languages) == 1:
        return Clusters("", datasets[code].lines[split], places)
    if task.aligned and all(name in lists for name in (code, *languages)):
        rows = source_rows(lists[code], lists[languages[0]], lists[languages[1]])
        if rows.min() >= 0:
            return Clusters("", len(lists[languages[0]]), rows[places])
    return Clusters(code, len(places), np.arange(len(places)))


def source_rows(crossed: Sequence[Item], first: Sequence[Item], second: Sequence[Item]) -> Array:
    """Row i of languages A and B gives (A.word1, B.word2) and (A.word2, B.word1). Other pairs get -1."""
    (a1, a2), (b1, b2) = zip(*first), zip(*second)
    place_of: dict[Item, int] = dict(zip(chain.from_iterable(zip(zip(a1, b2), zip(a2, b1))), count()))
    return np.fromiter(map(place_of.get, crossed, repeat(-1)), int) // 2


def caveats(reference: Reference, codes: Collection[str]) -> list[str]:
    task, notes = reference.public.task, []
    clusters = {code: clusters_of(code, reference) for code in codes}
    by_line = ", ".join(code for code in codes if task.aligned and clusters[code].pool)
    if by_line:
        notes.append(
            f"No pair files tell the rows of {by_line}, so lines were resampled: intervals are too narrow."
        )
    if task.groups is None and not task.aligned and len(codes) > 1:
        notes.append(
            "The task does not state its groups, so each item was resampled by itself. If the datasets are "
            "translations of each other, global and cross-lingual intervals are too narrow."
        )
    if any(len(set(own.of_line.tolist())) < FEW_CLUSTERS for own in clusters.values()):
        notes.append(FEW_ITEMS_NOTE)
    return notes
