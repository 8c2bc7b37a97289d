"""`change measure` and `change report`."""

from __future__ import annotations

import os
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, Mapping, Sequence

import numpy as np

from lexscore.change import ModelOptions
from lexscore.competition.locating import locate, open_folder, part_to_score
from lexscore.corpora import CorpusOptions
from lexscore.kit.locating import Where, as_path
from lexscore.kit.options import PathLike, Several, listed, split_off, takes
from lexscore.kit.output import Outputs, run_zip, value_lines, zip_bytes
from lexscore.plumbing.questions import Question
from lexscore.plumbing.streams import files_in, holder
from lexscore.stats import mean
from lexscore.tables.datasets import TableFile, read_tables, table_sources
from lexscore.tables.reading import TableOptions, options_from
from lexscore_scorer.items import CURVE, MIN_ITEMS, NUMBER, Items, Kind
from lexscore_scorer.metrics import spearman
from lexscore_scorer.problems import LexscoreError, some
from lexscore_scorer.reading.folder import Folder
from lexscore_scorer.reading.public import Public, read_public

if TYPE_CHECKING:
    from lexscore.change.measure import Change
    from lexscore.change.method import Method, Model, Tell
    from lexscore.change.report import ChangeReport
    from lexscore.change.runs import Job


@takes(ModelOptions, Where, CorpusOptions)
def measure_change(
    corpus: Several,
    words: PathLike | None = None,
    *,
    periods: Several = (),
    raw: bool = False,
    table: PathLike | None = None,
    out: PathLike | None = None,
    dataset: str | None = None,
    tell: Tell = list,
    **options: Any,
) -> Change:
    """Measure each word's change between time bins, against controls in which nothing changes.

    Args:
        corpus: A folder, zip or table of dated texts or of uses; or a text, folder or vector file for each
            bin.
        words: A file with a word on each line. By default a task's words, or the corpus's frequent ones. In
            Python, also a list.
        periods: Two bins to compare, by position from 1, as in 1 3. Or CODE=1,3 for each dataset of a run. In
            Python, a pair, or a mapping of codes to pairs.
        raw: Plain distances, with no controls.
        table: A CSV file to write, with a row for each word and step.
        out: A run to write, as a zip. Without a table, only what the run needs is measured.
        dataset: Which list to answer, if the task has several.
        tell: A function that gets a list of notes as soon as they are known, such as `print`.

    Returns:
        A result whose `rows()` give each word's counts, distance, noise, change, p and label for each step.
        It has the same as arrays of words by steps, `notes`, a `signature`, `to_latex()` and `to_markdown()`.

    Example:
        >>> change = lexscore.measure_change("examples/texts.csv", ["mouse", "bread"], bins=2)
        >>> [row["p"] < 0.05 for row in change.rows()]
        [True, False]
    """
    from lexscore.change.measure import joined
    from lexscore.change.method import open_method

    where, notes = split_off(Where, options), _Notes(tell)
    paths, stated, reading = _checked(corpus, {**options, "controls": 0} if raw else options)
    with _outputs(paths, stated, words, locate(where)) as outputs:
        outputs.named(_path(out), ".zip")
        outputs.named(_path(table), ".csv")
        jobs, public, folder = _jobs(paths, words, where, dataset, bool(out), notes)
        [model], changes, by_dataset = _models([stated.model], stated), [], {}
        for job in jobs:
            method = open_method(job.paths, reading, stated, bool(model.contextual), notes).using(model)
            change, parts = _measure(method, job, periods, only_run=bool(out) and not table)
            notes(change.notes)
            changes.append(change)
            by_dataset.update(parts)
        if jobs[1:]:
            languages = [job.datasets[0].title for job, part in zip(jobs, changes) for _ in part.words]
            change = replace(joined(changes, -2, "words"), languages=languages)
        if out:
            outputs.write(
                Path(out), _run(change, by_dataset, public, bool(model.contextual) or not method.controls)
            )
        if table:
            outputs.write(Path(table), change.as_text("csv"))
        beside_gold = _beside_gold(by_dataset, folder) if folder and where.ref else []
    return replace(change, notes=notes.told, beside_gold=beside_gold)


def _measure(method: Method, job: Job, periods: Any, only_run: bool) -> tuple[Change, dict[str, Change]]:
    """Also returns the part that answers each dataset."""
    from lexscore.change.measure import measure_words
    from lexscore.change.runs import choose_steps

    steps = choose_steps(periods, method.bins, job)
    if "" in steps:
        method = method.on(steps.pop(""))
    kinds = {dataset.metric.kind for dataset in job.datasets} or {_usual_kind(len(method.bins) - 1)}
    if only_run and kinds == {CURVE}:
        method = method._replace(controls=0)
    labels = not only_run or any(kind.takes_labels for kind in kinds)
    change = measure_words(method, job.words, list(steps.values()), labels)
    _require_most(change)
    if job.datasets and CURVE not in kinds and change.steps[1:] and not steps:
        note = f"A word's answer is of all {len(change.steps)} steps together. For two bins, add --periods."
        change = replace(change, notes=[*change.notes, note])
    if steps:
        return change, {code: change.take(slice(None), slice(n, n + 1)) for n, code in enumerate(steps)}
    return change, {dataset.code: change for dataset in job.datasets}


def _usual_kind(steps: int) -> Kind:
    """Without a task, a run has each word's change, or its curve if there are several steps."""
    return NUMBER if steps == 1 else CURVE


def _run(change: Change, by_dataset: Mapping[str, Change], public: Public | None, is_plain: bool) -> bytes:
    from lexscore.change.runs import answer

    if not public:
        kind, words = _usual_kind(len(change.steps)), [(word,) for word in change.words]
        return zip_bytes({"change.output.txt": value_lines(answer(change, kind, is_plain), words, kind)})
    run = {
        code: answer(part, public.datasets[code].metric.kind, is_plain) for code, part in by_dataset.items()
    }
    lists = {code: Items([(word,) for word in part.words]) for code, part in by_dataset.items()}
    return run_zip(run, public._replace(lists=lists))


class _Notes:
    """Passes notes on, and keeps them for the result."""

    def __init__(self, tell: Tell) -> None:
        self.tell = tell
        self.told: list[str] = []

    def __call__(self, notes: Sequence[str]) -> None:
        self.told += notes
        self.tell(notes)


def _checked(corpus: Any, options: dict[str, Any]) -> tuple[list[Path], ModelOptions, CorpusOptions]:
    """The corpus's paths, and these two groups of options."""
    from lexscore.change.method import MAX_CONTROLS

    def paths(given: Any) -> list[Path]:
        return [as_path(path, "A corpus is a path or a list of paths") for path in listed(given)]

    stated, reading = split_off(ModelOptions, options), split_off(CorpusOptions, options)
    if (stated.controls or 0) > MAX_CONTROLS:
        raise LexscoreError(f"The number of controls is over the limit of {MAX_CONTROLS:,}.")
    stated = stated._replace(texts=paths(stated.texts), control=list(map(paths, listed(stated.control))))
    return paths(corpus), stated, reading._replace(skip=listed(reading.skip))


def _models(given: Sequence[Any], stated: ModelOptions) -> list[Model]:
    """Before a corpus is read, which may take minutes."""
    from lexscore.change.method import load_model
    from lexscore.vectors.hub import is_transformer

    if stated.layer is not None and not any(map(is_transformer, given)):
        raise LexscoreError("--layer is for a transformer, such as hf:NAME.")
    models = [load_model(model, stated) for model in given]
    if (stated.distance or stated.uses) and not any(model.contextual for model in models):
        raise LexscoreError("--distance and --uses are for a contextual model, such as hf:NAME.")
    names = [model.description for model in models]
    return [
        model._replace(description=f"{name} ({number})") if names.count(name) > 1 else model
        for number, (name, model) in enumerate(zip(names, models), 1)
    ]


def _path(given: Any) -> Path | None:
    return Path(given) if isinstance(given, (str, os.PathLike)) else None


def _outputs(paths: Sequence[Path], stated: ModelOptions, *others: Any) -> Outputs:
    return Outputs(*map(holder, chain(paths, stated.texts, *stated.control)), *map(_path, others))


def _words(given: Any) -> list[str]:
    from lexscore.change.lists import read_words

    if _path(given):
        return read_words(Path(given))
    words = listed(given)
    if not all(isinstance(word, str) for word in words):
        raise LexscoreError("The words are a file, or a list of strings.")
    return list(map(str, words))


def _jobs(
    paths: Sequence[Path], words: Any, where: Where, dataset: str | None, wants_run: bool, tell: Tell
) -> tuple[list[Job], Public | None, Folder | None]:
    from lexscore.change import runs
    from lexscore.corpora.bins import semeval_folders

    is_named = where.ref or where.task
    if words is None:
        roots = semeval_folders([file for path in paths for file in files_in(path)])
        folder = None
        if is_named or (wants_run and where.place() and not roots):
            folder = open_folder(where, optional=True)
        if roots:
            public = read_public(Folder(None, "semeval2020", subtask=where.subtask))
            return runs.semeval_jobs(roots, public, dataset), public, folder
        if folder:
            public = read_public(folder)
            return [runs.task_job(paths, public, dataset)], public, folder
    if is_named:
        tell(["The words are those of --words, so the task is not used."])
    if dataset:
        raise LexscoreError("--dataset names a list of the task that --ref or --task gives.")
    return [runs.Job(paths, None if words is None else _words(words))], None, None


def _require_most(change: Change) -> None:
    missing = [word for word, curve in zip(change.words, change.distance) if np.isnan(curve).all()]
    if 2 * len(missing) > len(change.words):
        doubt = "Is this their corpus, and does it spell them so, with any tag?"
        raise LexscoreError(
            f"{len(missing):,} of the {len(change.words):,} words have no use that can be measured "
            f"in both bins of any step: {some(missing)}.",
            "The model cannot encode them." if "unknown to the model" in change.reason else doubt,
        )


def _beside_gold(by_dataset: Mapping[str, Change], folder: Folder) -> list[str]:
    """How well each graded run agrees with its gold, and how well it does when time plays no part."""
    lines = []
    for code, change in by_dataset.items():
        dataset = folder.task.datasets[code]
        has_gold = any(folder.gold_files(dataset, split) for split in folder.task.splits)
        reference = part_to_score(folder, None)[0] if has_gold and not dataset.metric.kind.labels else None
        if reference and code in reference.gold:
            words, gold = reference.public.lists[code], reference.gold[code]
            value_of = {words[place][0]: value for place, value in zip(gold.places, gold.values)}
            values = np.array([value_of.get(word, np.nan) for word in change.words])
            # All figures are of the same words.
            known = np.isfinite(values + mean(change.change, axis=1))
            if known.sum() >= MIN_ITEMS:
                figures = np.nan_to_num(
                    mean(np.array([change.distance, change.change, *change.in_controls]), axis=2)
                )
                distance, corrected, *shuffled = (spearman(values[known], row[known]) for row in figures)
                lines.append(
                    f"{dataset.title}, Spearman with the gold of {known.sum()} words: "
                    f"{distance:.3f} for the distance, "
                    f"{mean(np.array(shuffled)):.3f} with the periods shuffled, "
                    f"and {corrected:.3f} for the change beyond noise."
                )
    return lines


@takes(ModelOptions, CorpusOptions, TableOptions, without=["group_by", "id", "context"])
def report_change(
    corpus: Several,
    words: PathLike | None = None,
    *,
    html: PathLike | None = None,
    json: PathLike | None = None,
    model: Several = "ppmi",
    contest: bool = False,
    shifts: PathLike | None = None,
    attested: PathLike | None = None,
    ratings: PathLike | None = None,
    separator: str | None = None,
    quotes: str | None = None,
    tell: Tell = list,
    **options: Any,
) -> ChangeReport:
    """Report which words changed most, when, and with what evidence.

    Args:
        corpus: As for measure.
        words: A file with the words to show. By default those that changed most. In Python, also a list.
        html: The page to write.
        json: The same as JSON. By default beside the page.
        model: One or more of those that measure takes. The first chooses the words. By default ppmi.
        contest: Test the model on planted change. With several models, that is always done.
        shifts: A file with a word, another, towards or away, and a year on each line. By default 28 English
            pairs.
        attested: A file with a word, and changed or stable, on each line.
        ratings: A table of words with graded ratings of change. In Python, also a DataFrame.
        separator: Of the corpus's tables or the ratings: tab, comma or semicolon, where a file leaves a
            doubt.
        quotes: csv, none or backslash: how their cells are quoted, likewise.
        tell: A function that gets a list of notes as soon as they are known, such as `print`.

    Returns:
        A result with the headline in `lead`, the words' figures in `rows()`, each model's evaluations in
        `models`, `to_latex()`, `to_markdown()` and `save(folder)`.

    Example:
        >>> lexscore.report_change("examples/texts.csv", ["mouse", "bread"], bins=2).lead[0]
        'Between 1950-1961 and 2000-2011, the contexts of “mouse” changed most.'
    """
    from lexscore.change import lists
    from lexscore.change.evaluations import MIN_POINTS, WordLists
    from lexscore.change.method import open_method
    from lexscore.change.report import investigate

    (paths, stated, reading), notes = _checked(corpus, options), _Notes(tell)
    reading = reading._replace(separator=separator, quotes=quotes)
    with _outputs(paths, stated, words, shifts, attested, ratings) as outputs:
        page, data = _path(html), _path(json)
        outputs.named(page, ".html", ".htm")
        outputs.named(data, ".json")
        if page and not data:
            data = page.parent / f"{page.stem}.json"
            outputs.unnamed(data)
        shown, known = (
            _words(words),
            lists.read_shifts(
                lists.KNOWN_SHIFTS if shifts is None else as_path(shifts, "shifts is a file's path")
            ),
        )
        classes = (
            {} if attested is None else lists.read_attested(as_path(attested, "attested is a file's path"))
        )
        rated = {} if ratings is None else _ratings(ratings, options, reading, notes)
        models = _models(list(dict.fromkeys(model)) if isinstance(model, (list, tuple)) else [model], stated)
        opened = open_method(paths, reading, stated, True, notes)
        if not shifts and len(opened.bins) < MIN_POINTS:
            known = []
        elif not shifts:
            notes.told.append(lists.KNOWN_SHIFTS_NOTE)
        notes([note for loaded in models for note in loaded.notes])
        methods, word_lists = list(map(opened.using, models)), WordLists(known, classes, rated)
        report = investigate(methods, shown, word_lists, contest or len(models) > 1, notes.told)
        for path, content in zip((page, data), report.files(False).values()):
            if path:
                outputs.write(path, content)
    return report


def _ratings(table: Any, options: dict[str, Any], reading: CorpusOptions, tell: Tell) -> dict[str, float]:
    files = [TableFile("ratings", "test", source) for _, source in table_sources(table)]
    try:
        [datasets] = read_tables(files, options_from(options))
    except Question:  # The corpus's options may be the answer.
        [datasets] = read_tables(
            files, options_from({**options, "separator": reading.separator, "quotes": reading.quotes})
        )
    ratings, *_ = datasets.values()
    if len(ratings.items[0]) != 1:
        raise LexscoreError("Graded ratings of change are for single words, but this table holds pairs.")
    if len(set(ratings.items)) < len(ratings.items):
        raise LexscoreError("Give each rated word one row, or name the column of its raters with --rater.")
    tell(ratings.notes)
    return {word: value for (word, *_), value in zip(ratings.items, ratings.gold.values)}
