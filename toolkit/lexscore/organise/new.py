"""`lexscore new`: a competition from the organiser's own ratings."""

from __future__ import annotations

import random
import secrets
from pathlib import Path
from typing import NamedTuple, Sequence

import numpy as np

from lexscore.organise.generate import Design, Material, competition_files, slug
from lexscore.output import Outputs, write_files
from lexscore.reading.ratings import Ratings, read_ratings
from lexscore.stats.agreement import agreement
from lexscore_scorer.metrics import METRICS
from lexscore_scorer.problems import LexscoreError, Problem, some
from lexscore_scorer.reading.archive import read_file
from lexscore_scorer.reading.public import read_items
from lexscore_scorer.reading.sheet import MAX_LINES
from lexscore_scorer.reports.tables import Cell, Table
from lexscore_scorer.tasks import Item

NamedTables = Sequence["tuple[str, Path]"]  # A dataset's code, or "" to take it from the file's name.


class Request(NamedTuple):
    tables: NamedTables
    trial: NamedTables
    filler_list: NamedTables
    fillers: int
    columns: Sequence[str]
    title: str
    metric: str
    best: int | None
    run_limit: int


def create(folder: Path, request: Request) -> tuple[Table, list[str]]:
    """Returns the raters' agreement, and notes on how the tables were read."""
    with Outputs() as outputs:
        return _create(folder, outputs.folder(folder), request)


def _create(folder: Path, draft: Path, request: Request) -> tuple[Table, list[str]]:
    codes = [code or slug(path.stem, 27) or f"set{n}" for n, (code, path) in enumerate(request.tables, 1)]
    if len(set(codes)) < len(codes):
        raise LexscoreError("Two tables would have the same code. Name them, as in en=a.csv de=b.csv.")
    paths = {"test": {code: path for code, (_, path) in zip(codes, request.tables)}}
    if request.trial:
        paths["trial"] = _per_dataset("--trial", request.trial, codes)
    rated = {
        split: {code: read_ratings(path, request.columns) for code, path in given.items()}
        for split, given in paths.items()
    }
    everything = [ratings for given in rated.values() for ratings in given.values()]
    widths = {len(ratings.items[0]) for ratings in everything}
    if len(widths) > 1:
        raise LexscoreError("Some tables hold pairs and others single words. A task has one kind.")
    pairs = widths == {2}
    metric = request.metric or ("harmonic" if pairs else "spearman")
    if METRICS[metric].kind.classifies and not all(np.isin(r.means, (0, 1)).all() for r in everything):
        raise LexscoreError(f"The metric {metric} needs one label, 0 or 1, for each row.")
    if (request.best or 1) > len(codes):
        raise LexscoreError(f"--best {request.best} is more than the number of tables, {len(codes)}.")

    seed = secrets.randbits(128)
    splits = {
        split: {c: Material(r.items, r.means) for c, r in given.items()} for split, given in rated.items()
    }
    lists = _per_dataset("--filler-list", request.filler_list, codes) if request.filler_list else {}
    for code, test in splits["test"].items():
        trial = splits["trial"][code].items if request.trial else []
        shared = set(test.items) & {*trial, *(item[::-1] for item in trial)}
        if shared:
            examples = some(sorted(" ".join(item) for item in shared))
            raise LexscoreError(
                Problem(
                    paths["trial"][code].name,
                    f"trial gold is public, but these are test items too: {examples}",
                )
            )
        fillers = _listed_fillers(lists[code], test.items) if lists else []
        fillers += _random_fillers(test.items, fillers, request.fillers, random.Random(seed))
        splits["test"][code] = test._replace(fillers=fillers)

    about = "Score how similar the two terms of each pair are." if pairs else "Score each word of the lists."
    name = slug(folder.resolve().name, 40) or "task"
    design = Design(name, request.title or name, about, metric, request.run_limit, request.best)
    files = competition_files(design, splits, seed)
    write_files(draft, files)
    return _agreement_table(rated["test"]), [note for ratings in everything for note in ratings.notes]


def _per_dataset(option: str, tables: NamedTables, codes: list[str]) -> dict[str, Path]:
    named = {code or default: path for (code, path), default in zip(tables, codes)}
    if len(tables) != len(codes) or set(named) != set(codes):
        raise LexscoreError(
            f"{option} needs one file for each dataset, in order or as CODE=FILE: {some(codes, 20)}."
        )
    return named


def _listed_fillers(path: Path, items: Sequence[Item]) -> list[Item]:
    listed = read_items(path.name, read_file(path), len(items[0]))
    return sorted(set(listed) - set(items))


def _random_fillers(
    items: Sequence[Item], listed: list[Item], count: int, chance: random.Random
) -> list[Item]:
    """New pairings of the table's own words, so that vocabulary does not tell which pairs count."""
    if not count:
        return []
    if len(items[0]) == 1:
        raise LexscoreError("Single words cannot be paired anew. List the fillers with --filler-list.")
    if len(items) + len(listed) + count > MAX_LINES:
        raise LexscoreError(f"--fillers {count} is over the limit of {MAX_LINES:,} lines.")
    firsts, seconds = (sorted(set(side)) for side in zip(*items))
    taken = {*items, *listed, *(item[::-1] for item in items)}
    pairings = len(firsts) * len(seconds)
    drawn = chance.sample(range(pairings), min(pairings, count + len(taken) + len(firsts)))
    fillers = [(firsts[n // len(seconds)], seconds[n % len(seconds)]) for n in drawn]
    fresh: list[Item] = [pair for pair in fillers if pair not in taken and pair[0] != pair[1]]
    if len(fresh) < count:
        raise LexscoreError(
            f"These words make only {len(fresh):,} new pairs, not {count:,}. Add a --filler-list."
        )
    return fresh[:count]


def _agreement_table(rated: dict[str, Ratings]) -> Table:
    rows: list[list[Cell]] = [
        [code, *ratings.ratings.shape, way, means["pearson"], means["spearman"]]
        for code, ratings in rated.items()
        for way, means in agreement(ratings.ratings).items()
    ]
    columns = ["Dataset", "Items", "Raters", "Agreement", "Pearson", "Spearman"]
    return Table("Agreement of the raters, which is the human ceiling", columns, rows)
