"""`lexscore new`: a competition from the organiser's own ratings."""

from __future__ import annotations

import random
from pathlib import Path
from typing import Mapping, NamedTuple, Sequence

import numpy as np

from lexscore.competition import live
from lexscore.competition.new.folder import Plan, competition_files
from lexscore.kit.output import Outputs, write_files
from lexscore.tables import statistics
from lexscore.tables.datasets import NamedPath, TableFile, read_datasets, read_tables, with_codes
from lexscore.tables.options import OptionsAsTyped
from lexscore.tables.ratings import Ratings
from lexscore.tables.resolve import slug
from lexscore.tables.spelling import identity
from lexscore.tables.task import Material, design_reference, design_task, digest, metric_for
from lexscore_scorer.problems import LexscoreError, plural, some
from lexscore_scorer.reading.archive import read_file
from lexscore_scorer.reading.public import read_items
from lexscore_scorer.reading.sheet import MAX_LINES
from lexscore_scorer.reading.task import MIN_LINES
from lexscore_scorer.reports.tables import Table
from lexscore_scorer.tasks import Item


class Request(NamedTuple):
    tables: Sequence[NamedPath]
    trial: Sequence[NamedPath]
    filler_list: Sequence[NamedPath]
    fillers: int
    title: str
    metric: str
    best: int | None
    run_limit: int
    live: float | None


def create(folder: Path, request: Request, options: OptionsAsTyped) -> tuple[list[Table], list[str]]:
    """Returns the datasets' statistics, and notes on how the tables were read."""
    with Outputs() as outputs:
        draft, paths = outputs.folder(folder), with_codes(request.tables)
        tables = dict(zip(paths, read_tables([TableFile(c, "test", p) for c, p in paths.items()], options)))
        rated = {code: ratings for table in tables.values() for code, ratings in table.items()}
        notes = [note for ratings in rated.values() for note in ratings.notes]
        listed = _per_table("--filler-list", request.filler_list, list(paths))
        splits = {
            "test": {
                code: _with_fillers(ratings, listed.get(table), request.fillers)
                for table in tables
                for code, ratings in tables[table].items()
            }
        }
        if request.trial:
            trial = read_datasets(_per_table("--trial", request.trial, list(paths)), options)
            splits["trial"] = _public_trial(trial, rated, notes)

        pairs = len(next(iter(rated.values())).items[0]) == 2
        default = "harmonic" if pairs else "spearman"
        metrics = {code: request.metric or metric_for(test, default) for code, test in splits["test"].items()}
        name = slug(folder.resolve().name, 40) or "task"
        task = design_task(name, request.title or name, splits, metrics, request.best, dict(request.tables))
        references = [design_reference(task, split, given) for split, given in splits.items()]
        about = (
            "Score how similar the two terms of each pair are." if pairs else "Score each word of the lists."
        )
        write_files(
            draft,
            competition_files(
                references, Plan(about, request.run_limit, "live" if request.live else "blind")
            ),
        )

        described = {code: statistics.describe(ratings) for code, ratings in rated.items()}
        write_files(draft / "reference_data", statistics.statistics_files(described))
        if request.live:
            chosen = live.choose(task, {code: splits["test"][code] for code in rated}, request.live)
            write_files(draft / "reference_data", {live.FILE: live.as_file(chosen)})
            notes += [
                f"{code}: {len(chosen[code])} of {len(rated[code].items)} items are live." for code in rated
            ]
            notes += live.unlinked(splits["test"])
        return statistics.tables(described), list(dict.fromkeys(notes))


def _per_table(option: str, files: Sequence[NamedPath], codes: list[str]) -> dict[str, Path]:
    named = {code or default: path for (code, path), default in zip(files, codes)}
    if files and (len(files) != len(codes) or set(named) != set(codes)):
        raise LexscoreError(
            f"{option} needs one file for each table, in order or as CODE=FILE: {some(codes, 20)}."
        )
    return {code: named[code] for code in codes if files}


def _public_trial(
    trial: Mapping[str, Ratings], test: Mapping[str, Ratings], notes: list[str]
) -> dict[str, Material]:
    """Trial gold is public, so it loses every item that any dataset tests."""
    if list(trial) != list(test):
        raise LexscoreError(
            f"The trial tables give the datasets {some(list(trial))}, expected {some(list(test))}."
        )
    secret = {identity(item) for ratings in test.values() for item in ratings.items}
    public = {}
    for code, ratings in trial.items():
        items, gold, read = ratings.items, ratings.gold, ratings.notes
        kept = np.array([identity(item) not in secret for item in items])
        shared = some([" ".join(item) for item, keep in zip(items, kept) if not keep])
        if kept.sum() < MIN_LINES:
            raise LexscoreError(f"{code}: trial gold is public, but these are test items too: {shared}.")
        notes += read
        if shared:
            notes.append(
                f"{code}: left out of the public trial set for being in the test data, "
                f"{plural(int((~kept).sum()), 'item')}: {shared}."
            )
        public[code] = Material([item for item, keep in zip(items, kept) if keep], gold[kept])
    return public


def _with_fillers(ratings: Ratings, path: Path | None, count: int) -> Material:
    items = ratings.items
    listed = sorted(set(read_items(path.name, read_file(path), len(items[0]))) - set(items)) if path else []
    # The seed depends on which items are rated, which the list hides, and not on their values.
    chance = random.Random(digest(sorted(items)))
    # If only rated items were repeated, a repeat would give one away.
    share = (len(items) - len(set(items))) / len(items)
    repeats = min(round(share * count), count // 2)
    fresh = _new_pairings(items, listed, count - repeats, chance) if count else []
    again = fresh[:repeats] + chance.sample(listed, round(share * len(listed)))
    return Material(items, ratings.gold, listed + fresh + again)


def _new_pairings(items: Sequence[Item], listed: list[Item], count: int, chance: random.Random) -> list[Item]:
    """Of the table's own words, so that vocabulary does not tell which pairs count."""
    if len(items[0]) == 1:
        raise LexscoreError("Single words cannot be paired anew. List the fillers with --filler-list.")
    if len(items) + len(listed) + count > MAX_LINES:
        raise LexscoreError(f"--fillers {count} is over the limit of {MAX_LINES:,} lines.")
    firsts, seconds = (sorted(set(side)) for side in zip(*items))
    taken, pairings = {*items, *listed}, len(firsts) * len(seconds)
    drawn = chance.sample(range(pairings), min(pairings, count + len(taken)))
    pairs = ((firsts[n // len(seconds)], seconds[n % len(seconds)]) for n in drawn)
    fresh: list[Item] = [pair for pair in pairs if pair not in taken]
    if len(fresh) < count:
        raise LexscoreError(
            f"These words make only {len(fresh):,} new pairs, not {count:,}. Add a --filler-list."
        )
    return fresh[:count]
