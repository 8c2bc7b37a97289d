"""The secret share of the test items that a live leaderboard scores. The rest decide the final ranking."""

from __future__ import annotations

import itertools
import random
from collections import Counter
from pathlib import Path
from typing import Iterator, Mapping, Sequence

import numpy as np

from lexscore.competition.reference_files import with_gold
from lexscore.kit.packing import tab_separated
from lexscore.tables.cells import open_sheet
from lexscore.tables.spelling import identity
from lexscore.tables.task import Material
from lexscore_scorer.problems import LexscoreError, refuse
from lexscore_scorer.reading.gold import Gold, Reference
from lexscore_scorer.reading.task import MIN_LINES
from lexscore_scorer.tasks import Item, Task

FILE = "live.tsv"
_TRIES = 50


def choose(task: Task, datasets: Mapping[str, Material], share: float) -> dict[str, list[Item]]:
    """Each dataset's live items. Those that tell of each other's gold fall on one side."""
    group_of = _groups(task, datasets)
    groups = {
        code: [group_of[identity(item)] for item in material.items] for code, material in datasets.items()
    }
    chance = random.SystemRandom()
    for _ in range(_TRIES):
        is_live: dict[int, bool] = {}
        for own in sorted(
            groups.values(), key=len
        ):  # The smallest first, which has the least room to adjust.
            sizes = Counter(own)
            lacking = round(share * len(own)) - sum(
                size for group, size in sizes.items() if is_live.get(group)
            )
            free = [group for group in sizes if group not in is_live]
            for group in chance.sample(free, len(free)):
                is_live[group] = 2 * lacking > sizes[group]
                lacking -= sizes[group] * is_live[group]
        masks = {code: np.array([is_live[group] for group in own]) for code, own in groups.items()}
        if all(
            _can_be_scored(datasets[code].gold[side])
            for code, mask in masks.items()
            for side in (mask, ~mask)
        ):
            return {
                code: list(itertools.compress(datasets[code].items, mask)) for code, mask in masks.items()
            }
    raise LexscoreError(
        f"--live {share:g} leaves a dataset with under {MIN_LINES} items, or constant gold, on one side."
    )


def unlinked(datasets: Mapping[str, Material]) -> list[str]:
    """Translations that differ by a row or two look like this, and nothing says which rows correspond."""
    sizes = {code: len(material.items) for code, material in datasets.items()}
    return [
        f"{first} and {second} differ a little in length, so their rows are not kept on one side. "
        "If they are translations, give both the same rows."
        for first, second in itertools.combinations(sizes, 2)
        if 0 < 20 * abs(sizes[first] - sizes[second]) <= sizes[first]
    ]


def as_file(chosen: Mapping[str, Sequence[Item]]) -> bytes:
    return tab_separated(sorted({(code, *item) for code, items in chosen.items() for item in items}))


def parts(reference: Reference, folder: Path | None) -> tuple[Reference | None, Reference]:
    """The live part, if the test data has one, and the final part."""
    public = reference.public
    if not (folder and (folder / FILE).is_file() and public.split == "test"):
        return None, reference
    rows = open_sheet(folder / FILE, header="", separators="\t").rows
    chosen = {identity(tuple(cells[1:])) for _, cells in rows}
    sides: tuple[dict[str, Gold], dict[str, Gold]] = ({}, {})
    for code, (values, places) in reference.gold.items():
        mask = np.array([identity(public.lists[code][place]) in chosen for place in places])
        for side, kept in zip(sides, (mask, ~mask)):
            if not _can_be_scored(values[kept]):
                refuse(FILE, f"it leaves {code} with under {MIN_LINES} items, or constant gold, on one side")
            side[code] = Gold(values[kept], places[kept])
    live, final = (
        with_gold(reference, side, title=f"{public.task.title}, {name} part")
        for name, side in zip(("live", "final"), sides)
    )
    return live, final


def _can_be_scored(gold: np.ndarray) -> bool:
    return len(gold) >= MIN_LINES and bool(np.ptp(gold))


def _groups(task: Task, datasets: Mapping[str, Material]) -> dict[Item, int]:
    from scipy.sparse import coo_matrix, csgraph

    numbers = {
        key: n
        for n, key in enumerate({identity(item) for given in datasets.values() for item in given.items})
    }
    links = [(numbers[a], numbers[b]) for a, b in _links(task, datasets) if a in numbers and b in numbers]
    ends = np.array(links, int).reshape(-1, 2).T
    graph = coo_matrix((np.ones(len(links)), tuple(ends)), (len(numbers), len(numbers)))
    return dict(zip(numbers, csgraph.connected_components(graph, directed=False)[1].tolist()))


def _links(task: Task, datasets: Mapping[str, Material]) -> Iterator[tuple[Item, Item]]:
    """Row i of equally long tables may be one source row, in translation, and so are its crossed pairs."""
    crossed = {frozenset(dataset.languages) for dataset in task.datasets.values()}
    keys = {code: list(map(identity, given.items)) for code, given in datasets.items()}
    for first, second in itertools.combinations(datasets, 2):
        same_rows = sum(a == b for a, b in zip(keys[first], keys[second]))
        moved = len(set(keys[first]) & set(keys[second])) - same_rows
        if len(keys[first]) == len(keys[second]) and moved < len(keys[first]) / 10:  # Else the order differs.
            yield from zip(keys[first], keys[second])
            for a, b in (
                zip(datasets[first].items, datasets[second].items) if {first, second} in crossed else ()
            ):
                yield from ((identity(a), identity(pair)) for pair in ((a[0], b[-1]), (a[-1], b[0])))
