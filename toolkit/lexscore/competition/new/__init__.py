"""`lexscore new`: a competition from the organiser's own ratings."""

from __future__ import annotations

import itertools
import re
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, Mapping, NamedTuple, Sequence

from lexscore.competition.leaks import telling_items
from lexscore.competition.new.datasets import Datasets, read_splits
from lexscore.competition.new.folder import Rules, competition_files
from lexscore.competition.new.hiding import choose_live_part, fillers_for
from lexscore.competition.stored import (
    LIVE_FILE,
    ORIGINS_FILE,
    Origin,
    json_lines,
    live_file,
    origins_file,
    texts_name,
)
from lexscore.kit.options import Count, PathLike, Repeated, Several, Share, Word, Words, listed, named, takes
from lexscore.kit.output import Outputs, tab_separated, write_files
from lexscore.tables import statistics
from lexscore.tables.datasets import TableSource, table_sources, with_codes
from lexscore.tables.ratings import Ratings
from lexscore.tables.reading import OptionsAsTyped, TableOptions, for_target, options_from
from lexscore.tables.resolve import slug
from lexscore.tables.task import SubtaskPlan, TaskPlan, design, languages_in, unit_of
from lexscore_scorer.items import LABEL
from lexscore_scorer.metrics import METRICS
from lexscore_scorer.problems import LexscoreError, Problem, plural, some
from lexscore_scorer.reading.gold import Reference
from lexscore_scorer.reports.html import Table
from lexscore_scorer.tasks import Task

if TYPE_CHECKING:
    from typing import Literal

_LONGEST_NAME = 40
_ABOUT = {
    "pair": "Score how similar the two terms of each pair are.",
    "word": "Score each word of the lists.",
    "item": "Give an answer for each item, from its text.",
}


class Created(NamedTuple):
    statistics: statistics.Statistics  # Of the test data.
    raters: Table
    notes: list[str]  # How the tables were read.


@takes(TableOptions)
def new(
    folder: PathLike,
    tables: Several,
    *,
    trial: Several = (),
    dev: Several = (),
    train: Several = (),
    title: str = "",
    subtask: Repeated = (),
    metric: Word = (),
    also: Words = (),
    lower_is_better: bool = False,
    lower_in: Several = (),
    best: Several = (),
    cross_lingual: bool = False,
    overlap: Literal["drop", "keep"] = "drop",
    run_limit: Count = 2,
    live: Share | None = None,
    fillers: int = 0,
    filler_list: Several = (),
    **reading: Any,
) -> Created:
    """Make a competition from your own ratings of pairs, words or items in context.

    Args:
        folder: The folder to create.
        tables: The test data: CSV, TSV, .xlsx or JSON, each as FILE or CODE=FILE. In Python, one table, a
            list or a mapping of codes to them, and any table may be a DataFrame.
        trial: Rated items for a practice phase. Their gold is public.
        dev: Rated items for a development phase, for all datasets or some.
        train: Training data, which is public from the start with its gold.
        title: The competition's title. By default the folder's name.
        subtask: A subtask and its datasets, as NAME=CODE,CODE. Repeat it for each.
        metric: A built-in one, or your own as FILE.py:NAME. Start it with NAME= for one subtask. By default
            harmonic for pairs, accuracy for labels, and otherwise spearman.
        also: Metrics to report beside the score. Start with NAME= for one subtask.
        lower_is_better: For a metric of your own.
        lower_in: The same for these subtasks alone.
        best: For each subtask, how many datasets make its global score, or none. By default all.
        cross_lingual: Also derive a dataset for each two languages.
        overlap: With keep, other splits may share a group with the test data.
        run_limit: How many runs of a team are ranked. By default 2.
        live: Show a live leaderboard on this share of the items, and rank by the rest.
        fillers: Hide the rated pairs among this many new pairings of their words.
        filler_list: Hide them among these unrated items.

    Returns:
        The test data's `statistics`, a table of the `raters`, and `notes` on how the tables were read.
    """
    folder, typed, sources = Path(folder), options_from(reading), table_sources(tables)
    if cross_lingual and (fillers or listed(filler_list)):
        raise LexscoreError("Fillers hide nothing with --cross-lingual: its lists pick out every rated pair.")
    with Outputs() as outputs:
        draft, name = outputs.folder(folder), slug(folder.resolve().name, _LONGEST_NAME) or "task"
        paths = {"test": with_codes(sources)}
        paths["dev"] = _per_table("--dev", dev, paths["test"])
        paths["trial"] = _per_table("--trial", trial, paths["test"])
        paths["train"] = _per_table("--train", train, paths["test"], takes_others=True)
        datasets = read_splits(paths, typed, languages_in(dict(sources)), cross_lingual, overlap == "keep")
        training, test, origins = (
            datasets.splits.pop("train", {}),
            datasets.splits["test"],
            datasets.origins["test"],
        )
        lists = _per_table("--filler-list", filler_list, paths["test"])
        hidden = fillers_for(test, {code: lists.get(origins[code].table) for code in test}, fillers)
        subtasks = _subtasks(
            title or name, datasets, named(subtask), options_from({"metric": metric, "also": also})
        )
        subtasks = _with_best(subtasks, listed(best), cross_lingual)
        subtasks = _with_directions(subtasks, lower_is_better, listed(lower_in))
        settings = {"needs": _needs(datasets, bool(live))}
        references = design(
            TaskPlan(name, title or name, subtasks, datasets.splits, datasets.languages, hidden, settings)
        )
        _refuse_telling_items(folder, references)
        training_files = _training_files(training, references["test"].public.task)
        rules = Rules(_ABOUT[unit_of(test.values())], run_limit, bool(live), "train" if training else "")
        write_files(draft, {**competition_files(list(references.values()), rules), **training_files})
        described = {code: statistics.describe(ratings) for code, ratings in test.items()}
        kept = {ORIGINS_FILE: origins_file(datasets.origins), **statistics.statistics_files(described)}
        if live:
            part = choose_live_part(references["test"], live, datasets.links)
            kept[LIVE_FILE] = live_file(part)
            shares = [
                f"{len(part.gold[code].values):,} of {len(test[code].items):,} in {code}" for code in test
            ]
            datasets.notes.append(f"Live items: {some(shares)}.")
        write_files(draft / "reference_data", {**kept, **statistics.raters_files(test)})
    return Created(described, statistics.raters_table(test), list(dict.fromkeys(datasets.notes)))


def _refuse_telling_items(folder: Path, references: Mapping[str, Reference]) -> None:
    secret = (reference for split, reference in references.items() if split != "trial")
    problems = [
        Problem(str(folder), fault, remedy=remedy) for fault, remedy in chain(*map(telling_items, secret))
    ]
    if problems:
        raise LexscoreError(*problems)


def _per_table(
    option: str, given: Any, tables: Mapping[str, TableSource], takes_others: bool = False
) -> dict[str, TableSource]:
    """By the test tables' codes: one file for each, in their order, or any of them as CODE=FILE."""
    files = table_sources(given)
    if len(files) == len(set(tables.values())) == 1 and not files[0][0]:  # One export holds every language.
        return dict.fromkeys(tables, files[0][1])
    codes = [slug(code) or default for (code, _), default in zip(files, chain(tables, itertools.repeat("")))]
    is_clear = len(files) == len(tables) or all(code for code, _ in files)
    if not (is_clear and len(set(codes)) == len(codes) and (takes_others or set(codes) <= set(tables))):
        raise LexscoreError(
            f"{option} takes a file for each table in order, or some as CODE=FILE: {some(list(tables), 20)}."
        )
    by_code = {code: source for code, (_, source) in zip(codes, files)}
    return {**{code: by_code[code] for code in tables if code in by_code}, **by_code}


def _subtasks(
    title: str, datasets: Datasets, stated: Sequence[tuple[str, Any]], typed: OptionsAsTyped
) -> list[SubtaskPlan]:
    """As stated, or else one for each default metric, and one for the derived datasets."""
    test, origins = datasets.splits["test"], datasets.origins["test"]
    members = _stated_members(stated, origins)
    if not stated:
        is_crossed = any(origin.crossed_from for origin in origins.values())
        for code, ratings in test.items():
            by_metric = title if typed.get("metric") else f"By {_default_metric([ratings])}"
            side = "Cross-lingual" if origins[code].crossed_from else "Monolingual"
            members.setdefault(side if is_crossed else by_metric, []).append(code)
    plans = []
    for name, codes in members.items():
        chosen = {option: for_target(option, groups, name, list(members)) for option, groups in typed.items()}
        [metric, *others] = chosen.get("metric") or [_default_metric([test[code] for code in codes])]
        if others:
            raise LexscoreError("A subtask has one metric. Give the others to --also.")
        plans.append(
            SubtaskPlan(
                name if stated or len(members) > 1 else title, metric, codes, also=chosen.get("also", [])
            )
        )
    return plans


def _stated_members(stated: Sequence[tuple[str, Any]], origins: Mapping[str, Origin]) -> dict[str, list[str]]:
    """A table's code stands for all of its datasets."""
    members, known = {}, {*origins, *(origin.table for origin in origins.values())}
    for name, listing in stated:
        codes = list(map(slug, listing.split(",") if isinstance(listing, str) else listing))
        if not name or not set(codes) <= known - {""}:
            raise LexscoreError(f"--subtask takes NAME=CODE,CODE. The codes are: {some(list(origins), 40)}.")
        members[name] = [
            code for wanted in codes for code in origins if wanted in (code, origins[code].table)
        ]
    if stated and sorted(chain(*members.values())) != sorted(origins):
        raise LexscoreError(
            f"Each dataset belongs in exactly one --subtask. They are: {some(list(origins), 40)}."
        )
    return members


def _default_metric(datasets: Sequence[Ratings]) -> str:
    are_labels = {bool(LABEL.accepts(ratings.gold.values).all()) for ratings in datasets}
    if len(are_labels) > 1:
        raise LexscoreError(
            "A subtask has both labels and graded gold. Give its --metric, or split it with --subtask."
        )
    return "accuracy" if are_labels.pop() else "harmonic" if unit_of(datasets) == "pair" else "spearman"


def _with_best(plans: Sequence[SubtaskPlan], best: Sequence[Any], is_crossed: bool) -> list[SubtaskPlan]:
    stated = [str(count).lower() for count in best]
    if len(stated) == 1 and (stated == ["none"] or not is_crossed):
        stated *= len(plans)
    if len(stated) not in (0, len(plans)) or not all(
        re.fullmatch(r"none|[1-9]\d*", count) for count in stated
    ):
        raise LexscoreError(
            "--best takes one number for each subtask, or none, "
            f"and this has {plural(len(plans), 'subtask')}."
        )
    counts = [0 if count == "none" else int(count) for count in stated] or [len(plan.codes) for plan in plans]
    return [plan._replace(best=count) for plan, count in zip(plans, counts)]


def _with_directions(plans: Sequence[SubtaskPlan], in_all: bool, titles: Sequence[str]) -> list[SubtaskPlan]:
    """A built-in metric has its own."""
    undirected = {plan.title: plan.metric for plan in plans if plan.metric not in METRICS}
    if in_all and len(set(undirected.values())) > 1:
        raise LexscoreError(
            "There are several metrics. In place of --lower-is-better, use --lower-in SUBTASK."
        )
    if not set(titles) <= set(undirected):
        raise LexscoreError(f"--lower-in takes subtasks with a metric of your own: {some(list(undirected))}.")
    if in_all:
        titles = list(undirected) or [plan.title for plan in plans]
    return [plan._replace(lower_is_better=plan.title in titles) for plan in plans]


def _needs(datasets: Datasets, is_live: bool) -> list[str]:
    needs = [ORIGINS_FILE, LIVE_FILE] if is_live else [ORIGINS_FILE]
    for split, by_code in datasets.splits.items():
        needs += [texts_name(code, split) for code, ratings in by_code.items() if ratings.reading.by_id]
    return needs


def _training_files(training: Mapping[str, Ratings], task: Task) -> dict[str, bytes]:
    """In the form of the test data's own files, with the gold beside each item."""
    files = {}
    for code, ratings in training.items():
        rows = zip(ratings.items, ratings.items.texts(), ratings.gold.values.tolist())
        if task.unit == "item":
            names = [*task.id_columns, *ratings.items.fields, "gold"]
            files[f"train/{code}.train.jsonl"] = json_lines(
                dict(zip(names, (*item, *text, value))) for item, text, value in rows
            )
        else:
            files[f"train/{code}.train.tsv"] = tab_separated(
                [[*ratings.items.fields, "gold"], *([*item, value] for item, _, value in rows)]
            )
    return files
