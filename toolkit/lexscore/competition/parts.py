"""A split's gold in its parts: the live one that a leaderboard shows, and the final one that ranks."""

from __future__ import annotations

from typing import Mapping, NamedTuple, Sequence

import numpy as np

from lexscore.competition.records import kept_file, read_contexts
from lexscore.competition.reference_files import with_gold
from lexscore.kit.packing import tab_separated
from lexscore.tables.cells import open_sheet
from lexscore.tables.ratings import Context
from lexscore.tables.spelling import identity
from lexscore_scorer.items import MIN_ITEMS, Item
from lexscore_scorer.problems import refuse
from lexscore_scorer.reading.folder import Folder
from lexscore_scorer.reading.gold import Reference, read_reference

LIVE_FILE = "live.tsv"


class Parts(NamedTuple):
    folder: Folder
    whole: Reference
    final: Reference  # The whole, unless there is a live part.
    live: Reference | None = None

    def contexts(self) -> dict[str, list[Context]]:
        return read_contexts(self.folder, self.whole.public.split, self.whole.public.lists)

    def identities(self, part: Reference) -> dict[Item, Item]:
        """The items that have gold in that part, each under what makes it the same item as another."""
        contexts, found = self.contexts(), {}
        for code, gold in part.gold.items():
            items = part.public.lists[code]
            keys = identities(items.ids, contexts.get(code, ()))
            found.update({keys[place]: items[place] for place in gold.places.tolist()})
        return found


def identities(items: Sequence[Item], contexts: Sequence[Context]) -> list[Item]:
    """Items in context are told apart by their text, since IDs start again in each split."""
    return [identity(context.values()) for context in contexts] or list(map(identity, items))


def read_parts(folder: Folder, with_ratings: bool = False) -> Parts:
    return split_in_parts(folder, read_reference(folder, with_ratings))


def split_in_parts(folder: Folder, whole: Reference) -> Parts:
    path = kept_file(folder, LIVE_FILE) if whole.public.split == "test" else None
    if not path:
        return Parts(folder, whole, whole)
    chosen = {(cells[0], tuple(cells[1:])) for _, cells in open_sheet(path, header="", separators="\t").rows}
    live, final = {}, {}
    for code, gold in whole.gold.items():
        is_live = np.array([(code, item) in chosen for item in whole.public.lists.get(code, ())], bool)
        is_live = is_live[gold.places] if len(is_live) else np.zeros(len(gold.places), bool)
        live[code], final[code] = gold.take(is_live), gold.take(~is_live)
        if not (live[code].can_be_scored and final[code].can_be_scored):
            refuse(LIVE_FILE, f"it leaves {code} with under {MIN_ITEMS} items, or constant gold, on one side")
    title = whole.public.task.title
    return Parts(
        folder,
        whole,
        with_gold(whole, final, title=f"{title}, final part", part="final"),
        with_gold(whole, live, title=f"{title}, live part", part="live", release=None),
    )


def live_file(chosen: Mapping[str, Sequence[Item]]) -> bytes:
    return tab_separated(sorted({(code, *item) for code, items in chosen.items() for item in items}))
