"""The secret side of a reference. Checking and blind phases never call this module."""

from __future__ import annotations

import hashlib
from typing import Iterable, Mapping, NamedTuple

import numpy as np

from ..kinds import Array
from ..problems import BadReference, LexscoreError, Problem, plural, refuse, some
from ..tasks import Dataset
from .folder import Folder, read_copies
from .numbers import numbers
from .public import Public, read_public
from .sheet import decode
from .values import LineFormat, match_rows, read_values


class Gold(NamedTuple):
    values: Array
    places: Array  # Where each value's item stands in the public list, ascending. Others are not scored.

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256((self.values + 0.0).astype("<f8").tobytes()).hexdigest()[:16]


class Reference(NamedTuple):
    public: Public
    gold: dict[str, Gold]  # For each of the public datasets.
    groups: Mapping[
        str, Array
    ] = {}  # The group of each line of a list, from 1. A line without gold may have 0.

    def only(self, datasets: Iterable[Dataset]) -> Reference:
        public = self.public.only(datasets)
        return self._replace(public=public, gold={c: self.gold[c] for c in public.datasets if c in self.gold})


def read_reference(folder: Folder) -> Reference:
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
    gold, groups = {}, {}
    for dataset in datasets:
        try:
            gold[dataset.code] = _read_gold(folder, dataset, public)
            if public.split in (public.task.groups or {}):
                groups[dataset.code] = _read_groups(folder, dataset, public, gold[dataset.code])
        except LexscoreError as error:
            # Participants see these: they say where the fault is, and nothing of what is there.
            problems += [problem._replace(found="") for problem in error.details]
    if problems:
        raise BadReference(*problems)
    return Reference(public.only(datasets), gold, groups)


def _read_gold(folder: Folder, dataset: Dataset, public: Public) -> Gold:
    paths = folder.gold_files(dataset, public.split)
    name = dataset.gold_file(public.split) if "/" in dataset.gold_pattern else paths[0].name
    form = LineFormat(public.task.unit, dataset.metric.kind.gold, public.lists.get(dataset.code))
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
    return Gold(given.values[rows[places]], places)


def _read_groups(folder: Folder, dataset: Dataset, public: Public, gold: Gold) -> Array:
    name, count = dataset.groups_file(public.split), (public.task.groups or {})[public.split]
    groups = numbers(decode(name, read_copies(folder.find(name))).split())
    if len(groups) != dataset.lines[public.split]:
        refuse(name, "expected this file, with a group for each line of the list, as task.yaml states groups")
    if not np.isin(groups[gold.places], np.arange(1, count + 1)).all():
        refuse(name, f"expected a whole number from 1 to {count:,} on each line that has gold")
    return np.nan_to_num(groups).clip(0, count).astype(int)
