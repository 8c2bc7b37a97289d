"""The secret side of a reference. Checking and blind phases never call this module."""

from __future__ import annotations

from typing import Iterable, Mapping, NamedTuple

import numpy as np

from ..items import Array, Gold, Items
from ..problems import BadReference, LexscoreError, Problem, plural, refuse, some
from ..tasks import Dataset
from .folder import Folder, read_copies
from .numbers import numbers
from .public import Public, read_public
from .sheet import decode
from .values import match_rows, read_values


class Reference(NamedTuple):
    public: Public
    gold: dict[str, Gold]  # For each of the public datasets.

    def scored(self, code: str) -> Items:
        """The items that have gold, in its order."""
        return self.public.lists[code].take(self.gold[code].places)

    def only(self, datasets: Iterable[Dataset]) -> Reference:
        public = self.public.only(datasets)
        return self._replace(public=public, gold={c: self.gold[c] for c in public.datasets if c in self.gold})

    def take(self, masks: Mapping[str, Array]) -> Reference:
        """These datasets alone, each with the gold that its mask marks."""
        public = self.public.only(self.public.datasets[code] for code in masks)
        return Reference(public, {code: self.gold[code].take(mask) for code, mask in masks.items()})


def read_reference(folder: Folder, with_ratings: bool = False) -> Reference:
    """Single ratings are read only if the caller or a metric needs them."""

    def with_gold(split: str) -> list[Dataset]:
        return [dataset for dataset in folder.datasets(split).values() if folder.gold_files(dataset, split)]

    split = folder.split or next(filter(with_gold, folder.task.splits), "")
    public = read_public(folder, split)
    datasets = with_gold(public.split)
    if not datasets:
        names = some([dataset.gold_file(public.split) for dataset in public.datasets.values()], 3)
        raise BadReference(f"No gold is there: expected {names}. A starting kit without gold can only check.")
    # Passing over a misnamed gold file would change every global score.
    stems = tuple(d.gold_file(public.split)[:-3] for d in public.datasets.values() if d not in datasets)
    problems = [Problem(path.name, "misnamed") for path in folder.paths if path.name.startswith(stems)]
    gold = {}
    for dataset in datasets:
        try:
            values, places = _read_values(folder, dataset, public)
            ratings = None
            if with_ratings or dataset.metric.needs_ratings:
                ratings = _read_ratings(folder, dataset, public.split, places)
            gold[dataset.code] = Gold(
                values, places, read_groups(folder, dataset, public.split, places), ratings
            )
        except LexscoreError as error:
            # Participants see these: they say where the fault is, and nothing of what is there.
            problems += [problem._replace(found="") for problem in error.details]
    if problems:
        raise BadReference(*problems)
    return Reference(public.only(datasets), gold)


def _read_values(folder: Folder, dataset: Dataset, public: Public) -> tuple[Array, Array]:
    """With their places in the list."""
    paths = folder.gold_files(dataset, public.split)
    name = dataset.gold_file(public.split) if "/" in dataset.gold_pattern else paths[0].name
    form = public.line_format(dataset.code)._replace(kind=dataset.metric.kind.gold, ignore_extra=False)
    given = read_values(form.read_sheet(name, read_copies(paths)), form)
    rows, problems = np.arange(len(given.values)), given.problems
    if given.items is not None and form.items is not None:
        rows, unmatched = match_rows(given, form, whole=False)
        problems += unmatched
    if problems:
        raise LexscoreError(*problems)
    places, count = np.flatnonzero(rows >= 0), dataset.scored[public.split]
    if not len(given.values) == len(places) == count:
        refuse(name, f"{plural(len(given.values), 'gold value')}, but the task has {count:,}")
    if len(rows) != dataset.lines[public.split] or (given.items and not form.items):
        refuse(name, f"expected words and a value on each line, and {dataset.list_file(public.split)} too")
    if given.values.min() == given.values.max():
        refuse(name, "the gold is constant, so nothing can be scored")
    return given.values[rows[places]], places


def read_groups(folder: Folder, dataset: Dataset, split: str, places: Array) -> Array | None:
    """Those of these lines, from 1, if the task states groups."""
    name, count = dataset.groups_file(split), (folder.task.groups or {}).get(split)
    if not count:
        return None
    groups = numbers(decode(name, read_copies(folder.find(name))).split())
    if len(groups) != dataset.lines[split]:
        refuse(name, "expected this file, with a group for each line of the list, as task.yaml states groups")
    if not np.isin(groups[places], np.arange(1, count + 1)).all():
        refuse(name, f"expected a whole number from 1 to {count:,} on each line that has gold")
    return groups[places].astype(int)


def _read_ratings(folder: Folder, dataset: Dataset, split: str, places: Array) -> Array | None:
    """A row of the file is a line's number in the list, and a cell for each rater."""
    name = dataset.ratings_file(split)
    # A released zip also has a table of this name for people to read.
    paths = [
        path for path in folder.find(name) if path.parent.name != "tables" or path.parent == folder.source
    ]
    lines = paths[0].read_bytes().splitlines() if paths else []
    ratings = None
    if lines:
        cells = b"\t".join(lines).split(b"\t")
        try:
            value_of = {cell: float(cell or b"nan") for cell in set(cells)}
            table = np.fromiter(map(value_of.__getitem__, cells), float).reshape(len(lines), -1)
        except ValueError:
            table = np.zeros((1, 1))
        if not np.isin(table[:, 0], np.arange(dataset.lines[split]) + 1).all():
            refuse(name, "this is not as lexscore wrote it", "Restore it.")
        by_line = np.full((dataset.lines[split], table.shape[1] - 1), np.nan)
        by_line[table[:, 0].astype(int) - 1] = table[:, 1:]
        ratings = by_line[places]
    if dataset.metric.needs_ratings and (ratings is None or np.isnan(ratings).all(axis=1).any()):
        refuse(name, "the task's metric needs this file, with the single ratings of every item")
    return ratings
