"""`lexscore new`: a competition from the organiser's own ratings."""

from __future__ import annotations

from pathlib import Path
from typing import Mapping, NamedTuple, Sequence

from lexscore.competition import records
from lexscore.competition.new.datasets import Datasets, read_splits
from lexscore.competition.new.fillers import fillers_for
from lexscore.competition.new.folder import Rules, competition_files
from lexscore.competition.new.live_split import choose_live_items
from lexscore.competition.order import ids_follow_gold
from lexscore.competition.parts import LIVE_FILE, live_file
from lexscore.competition.reference_files import code_files, ratings_files
from lexscore.kit.output import Outputs, write_files
from lexscore.tables import statistics
from lexscore.tables.datasets import NamedPath, with_codes
from lexscore.tables.options import OptionsAsTyped
from lexscore.tables.ratings import Ratings
from lexscore.tables.resolve import slug
from lexscore.tables.task import Listed, SubtaskPlan, TaskPlan, design, languages_in, unit_of
from lexscore_scorer.kinds import LABEL
from lexscore_scorer.problems import LexscoreError, plural, some
from lexscore_scorer.reports.tables import Table

_LONGEST_NAME = 40
_ABOUT = {
    "pair": "Score how similar the two terms of each pair are.",
    "word": "Score each word of the lists.",
    "item": "Give an answer for each item, from its text.",
}


class NewOptions(NamedTuple):
    """Those of the command, but for the ones that say how a table is read."""

    tables: Sequence[NamedPath]
    dev: Sequence[NamedPath]
    trial: Sequence[NamedPath]
    filler_list: Sequence[NamedPath]
    fillers: int
    title: str
    metric: str
    also: Sequence[str]
    lower_is_better: bool
    best: Sequence[int]
    run_limit: int
    live: float | None
    cross_lingual: bool


class Created(NamedTuple):
    statistics: statistics.Statistics
    raters: Table
    notes: list[str]


def create(folder: Path, options: NewOptions, typed: OptionsAsTyped) -> Created:
    with Outputs() as outputs:
        draft = outputs.folder(folder)
        paths = _paths(options)
        datasets = read_splits(paths, typed, languages_in(dict(options.tables)), options.cross_lingual)
        test = datasets.splits["test"]
        plan = _plan(slug(folder.resolve().name, _LONGEST_NAME) or "task", datasets, paths["test"], options)
        listed = design(plan)
        _refuse_telling_ids(datasets)

        rules = Rules(_ABOUT[unit_of(test.values())], options.run_limit, is_live=bool(options.live))
        write_files(draft, competition_files([split.reference for split in listed.values()], rules))
        described = {code: statistics.describe(ratings) for code, ratings in test.items()}
        kept = {**_records(datasets, listed), **statistics.statistics_files(described)}
        kept.update(statistics.raters_files(test))
        if options.live:
            chosen = choose_live_items(test, options.live, datasets.links)
            kept[LIVE_FILE] = live_file(chosen)
            shares = [f"{len(chosen[code]):,} of {len(test[code].items):,} in {code}" for code in test]
            datasets.notes.append(f"Live items: {some(shares)}.")
        write_files(draft / "reference_data", kept)
    return Created(described, statistics.raters_table(test), list(dict.fromkeys(datasets.notes)))


def _paths(options: NewOptions) -> dict[str, dict[str, Path]]:
    test = with_codes(options.tables)
    others = {
        "dev": _per_table("--dev", options.dev, test),
        "trial": _per_table("--trial", options.trial, test),
    }
    return {"test": test, **{split: paths for split, paths in others.items() if paths}}


def _per_table(option: str, files: Sequence[NamedPath], tables: Mapping[str, Path]) -> dict[str, Path]:
    if len(files) == len(set(tables.values())) == 1 and not files[0][0]:  # One export holds every language.
        return dict.fromkeys(tables, files[0][1])
    named = {slug(code) or default: path for (code, path), default in zip(files, tables)}
    if files and (len(files) != len(tables) or set(named) != set(tables)):
        codes = some(list(tables), 20)
        raise LexscoreError(f"{option} needs one file for each table, in order or as CODE=FILE: {codes}.")
    return {code: named[code] for code in tables if files}


def _plan(name: str, datasets: Datasets, tables: Mapping[str, Path], options: NewOptions) -> TaskPlan:
    filler_lists, origins = _per_table("--filler-list", options.filler_list, tables), datasets.origins["test"]
    if filler_lists and options.cross_lingual:
        raise LexscoreError(
            "The cross-lingual lists would tell the rated words from a --filler-list. Use --fillers."
        )
    fillers = {
        code: fillers_for(ratings, filler_lists.get(origins[code].table), options.fillers)
        for code, ratings in datasets.splits["test"].items()
    }
    contexts = [
        records.contexts_name(code, split)
        for split, own in datasets.splits.items()
        for code, ratings in own.items()
        if ratings.contexts
    ]
    needs = [records.ORIGINS_FILE, *([LIVE_FILE] if options.live else []), *contexts]
    title = options.title or name
    subtasks = _subtasks(title, datasets, options)
    return TaskPlan(name, title, subtasks, datasets.splits, datasets.languages, fillers, {"needs": needs})


def _subtasks(title: str, datasets: Datasets, options: NewOptions) -> list[SubtaskPlan]:
    """One for each metric, and one for the derived datasets."""
    codes: dict[tuple[str, str], list[str]] = {}
    for code, ratings in datasets.splits["test"].items():
        metric = options.metric or _default_metric(ratings)
        side = "Cross-lingual" if datasets.origins["test"][code].crossed_from else "Monolingual"
        codes.setdefault((side if options.cross_lingual else f"By {metric}", metric), []).append(code)
    if len(options.best) not in (0, 1, len(codes)) or (len(options.best) == 1 and options.cross_lingual):
        raise LexscoreError(
            f"--best takes one number for each subtask, and this has {plural(len(codes), 'subtask')}."
        )
    bests = [*options.best] * len(codes) or [0] * len(codes)
    return [
        SubtaskPlan(
            name if len(codes) > 1 else title, metric, own, best, options.also, options.lower_is_better
        )
        for ((name, metric), own), best in zip(codes.items(), bests)
    ]


def _default_metric(ratings: Ratings) -> str:
    if LABEL.accepts(ratings.gold).all():
        return "accuracy"
    return "harmonic" if ratings.items and len(ratings.items[0]) == 2 else "spearman"


def _refuse_telling_ids(datasets: Datasets) -> None:
    for split in set(datasets.splits) - {"trial"}:
        for code, ratings in datasets.splits[split].items():
            if ratings.reading.by_id and ids_follow_gold(ratings.items, ratings.gold):
                raise LexscoreError(
                    f"{code}: the IDs of the {split} data follow its gold, and so give it away. "
                    "Shuffle the rows, then number them again."
                )


def _records(datasets: Datasets, listed: Mapping[str, Listed]) -> dict[str, bytes]:
    files = {records.ORIGINS_FILE: records.origins_file(datasets.origins)}
    for split, (reference, sources) in listed.items():
        files.update({**ratings_files(reference), **code_files(reference.public.task)})
        for code, ratings in datasets.splits[split].items():
            if ratings.contexts:
                contexts = [ratings.contexts[index] for index in sources[code]]
                items = reference.public.lists[code]
                files[records.contexts_name(code, split)] = records.contexts_file(items, contexts)
    return files
