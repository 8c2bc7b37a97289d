"""The secret side of a reference. Checking and blind phases never call this module."""

from __future__ import annotations

import hashlib
from typing import Iterable, NamedTuple

import numpy as np

from ..kinds import Array
from ..problems import BadReference, LexscoreError, Problem, plural, refuse, some
from ..tasks import Dataset
from .folder import Folder, read_copies
from .public import Public, read_public
from .sheet import read_sheet
from .values import PANDAS_NAMES, LineFormat, match_rows, read_values


class Gold(NamedTuple):
    values: Array
    places: Array  # Where each value's item stands in the public list, ascending. Others are not scored.

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256((self.values + 0.0).astype("<f8").tobytes()).hexdigest()[:16]


class Reference(NamedTuple):
    public: Public
    gold: dict[str, Gold]  # For each of the public datasets.

    def only(self, datasets: Iterable[Dataset]) -> Reference:
        public = self.public.only(datasets)
        return Reference(public, {code: self.gold[code] for code in public.datasets})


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
    gold = {}
    for dataset in datasets:
        try:
            gold[dataset.code] = _read_gold(folder, dataset, public)
        except LexscoreError as error:
            # Participants see these: they say where the fault is, and nothing of what is there.
            problems += [problem._replace(found="") for problem in error.details]
    if problems:
        raise BadReference(*problems)
    return Reference(public.only(datasets), gold)


def _read_gold(folder: Folder, dataset: Dataset, public: Public) -> Gold:
    paths = folder.gold_files(dataset, public.split)
    name = dataset.gold_file(public.split) if "/" in dataset.gold_pattern else paths[0].name
    form = LineFormat(public.task.unit, dataset.metric.kind.gold, public.lists.get(dataset.code))
    given = read_values(read_sheet(name, read_copies(paths), PANDAS_NAMES), form)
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
