"""The Python interface."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any, Iterable, Mapping, Sequence, Union

from lexscore.competition.locating import open_folder, part_to_score
from lexscore.reports.scores import Result as Result
from lexscore.tables.answers import load_run
from lexscore.tables.options import OptionsAsTyped, options_from
from lexscore_scorer.bootstrap import SEED
from lexscore_scorer.bootstrap import Estimate as Estimate
from lexscore_scorer.problems import LexscoreError
from lexscore_scorer.reading.folder import Folder
from lexscore_scorer.reading.public import Public, read_public
from lexscore_scorer.scoring import score_run

if TYPE_CHECKING:
    from lexscore.change.result import Change
    from lexscore.models.comparison import ModelComparison
    from lexscore.models.predict import Prediction
    from lexscore.ranking.rankings import Rankings

PathLike = Union[str, Path]


def score(
    run: Any,
    ref: PathLike | None = None,
    *,
    dataset: str | None = None,
    task: str | None = None,
    split: str | None = None,
    subtask: int | str | None = None,
    part: str | None = None,
) -> Result:
    """Score one run, with 95% intervals.

    Args:
        run: The path of a zip, a folder or an answer file; or a mapping of dataset codes to answers. Answers
            are a list or array in the order of the public list, or a mapping, Series or DataFrame by item.
        ref: The reference folder, a competition or a released zip. By default, the installed task.
        dataset: The dataset that a file of any name, or bare answers, are for.
        task: A built-in task. By default the folder's own, or "semeval2017".
        split: "test", "dev" or "trial". By default "test".
        subtask: Only this subtask.
        part: Of a live competition's items: "final", which is the default, "live" or "all".

    Returns:
        A result with `scores` as in scores.txt, `datasets` and `subtasks` with their intervals, a
        `signature`, `rows()` for pandas, `to_latex()` and `to_markdown()`.

    Raises:
        Rejected: For a fault in the run. Its `problems` lists them.
        BadReference: For a fault in the reference data.

    Example:
        >>> result = lexscore.score("tests/samples/full/run", "reference_data/demo")
        >>> round(result.scores["subtask1_global"], 3)
        0.833
    """
    reference, notes = part_to_score(_folder(ref, task, split, subtask), part)
    result = score_run(reference, load_run(run, reference.public, dataset), "full")
    return Result(**{**vars(result), "caveats": (*notes, *result.caveats)})


def rank(
    runs: PathLike | Iterable[PathLike] | Mapping[str, Any],
    ref: PathLike | None = None,
    *,
    teams: PathLike | None = None,
    phase: int | Iterable[int] = (),
    deadline: str | None = None,
    before: PathLike | None = None,
    dataset: str | None = None,
    task: str | None = None,
    split: str | None = None,
    subtask: int | str | None = None,
) -> Rankings:
    """Rank runs, and test which differences are real.

    Args:
        runs: The paths of runs, of folders of runs or of a platform's download; or a mapping of names to
            anything that `score` takes.
        ref: The reference folder, a competition or a released zip. By default, the installed task.
        teams: A CSV file with the columns account, team, status and run.
        phase: The PhaseId to rank, where a Codabench download mixes several.
        deadline: "YYYY-MM-DD HH:MM:SS" in UTC, or "none". By default, the competition's.
        before: The reference folder from before a correction, to show what changed.
        dataset: The dataset that files of any name answer.
        task: A built-in task. By default the folder's own, or "semeval2017".
        split: "test", "dev" or "trial". By default "test".
        subtask: Only this subtask.

    Returns:
        A result with `rankings`, each of which has `standings` and the tests of all `pairs`; `left_out`;
        `notes`; `reminders` for the organiser; `rows()` for pandas; `to_latex()`, `to_markdown()` and
        `save(folder)`.

    Example:
        >>> runs = {"full": "tests/samples/full/run", "partial": "tests/samples/partial/run"}
        >>> len(lexscore.rank(runs, "reference_data/demo").rankings["en"].pairs)
        1
    """
    from lexscore.competition.ranking_rules import ranking_basis
    from lexscore.ranking.rank import rank_runs

    expected = "runs is a path, a list of paths, or a mapping of names to runs"
    given = runs if isinstance(runs, Mapping) else [_path(run, expected) for run in _listed(runs)]
    earlier = None if before is None else _path(before, "before is the path of a reference folder")
    gold, rules = ranking_basis(_folder(ref, task, split, subtask), earlier, deadline and str(deadline))
    table = None if teams is None else _path(teams, "teams is the path of a CSV file")
    return rank_runs(given, gold, rules._replace(teams=table, phases=set(_listed(phase)), dataset=dataset))


def predict(
    vectors: Any,
    ref: PathLike | None = None,
    *,
    limit: int | None = None,
    prompt: str | None = None,
    task: str | None = None,
    split: str | None = None,
    subtask: int | str | None = None,
) -> Prediction:
    """Make a run from a model. It needs the task's pairs, but no gold.

    Args:
        vectors: A model of any kind that `compare` takes, or a mapping of languages to aligned vectors.
        ref: The reference folder or competition. By default, the installed task.
        limit: Read only this many vectors of each file.
        prompt: What an encoder reads before each term.
        task: A built-in task. By default the folder's own, or "semeval2017".
        split: "test", "dev" or "trial". By default "test".
        subtask: Only this subtask.

    Returns:
        A result whose `run` is ready for `score` and `rank`. Its `coverage` counts each dataset's pairs by
        how their terms were found.

    Example:
        >>> prediction = lexscore.predict("examples/vectors.txt", "reference_data/demo", subtask=1)
        >>> len(prediction.run["en"])
        40
    """
    return predict_lists(vectors, read_public(_folder(ref, task, split, subtask)), limit, prompt)


def predict_lists(vectors: Any, public: Public, limit: int | None, prompt: str | None) -> Prediction:
    from lexscore.models.choosing import as_model, require_use_for_prompt
    from lexscore.models.predict import predict_run

    require_use_for_prompt([vectors], prompt)
    return predict_run(as_model(vectors, limit, prompt), public)


def compare(
    models: Any,
    on: Any,
    *,
    metric: str = "spearman",
    also: str | Iterable[str] = (),
    lower_is_better: bool = False,
    by: str | None = None,
    covered: bool = False,
    limit: int | None = None,
    prompt: str | None = None,
    columns: Any = None,
    separate: Any = None,
    rater: Any = None,
    missing: Any = None,
    scale: Any = None,
    reverse: Any = None,
    swapped: Any = None,
    sheet: Any = None,
    keep: Any = None,
    drop: Any = None,
) -> ModelComparison:
    """Score models on benchmarks, with intervals and paired tests.

    Each option from `columns` on says how tables are read. It is a value or a list for every table, or a
    mapping of the tables' names to those.

    Args:
        models: A model, a list of them, or a mapping of names to them. A model is the path of a vector file,
            "hf:NAME", "scores:FILE", a SentenceTransformer, a CrossEncoder, a spaCy pipeline, gensim vectors,
            a mapping or DataFrame of words to vectors, `(words, matrix)`, a function from a list of terms to
            their vectors, or a `PairScorer`.
        on: A benchmark, a list of them, or a mapping of names to them. A benchmark is a table of rated pairs
            as a path or a DataFrame, a reference folder, or the name of an installed task.
        metric: For tables: a built-in one, or your own as "FILE.py:NAME". A task has its own.
        also: Further metrics, which `rows()` report beside the score.
        lower_is_better: For a metric of your own.
        by: A column of the tables, such as "POS". Each of its values is also scored by itself.
        covered: Score only the pairs that all models cover.
        limit: Read only this many vectors of each file.
        prompt: What an encoder reads before each term.
        columns: The words, then the gold or the raters to average, by name or by position from 1.
        separate: The words, then columns that are each the gold of their own benchmark.
        rater: The column that says who rated, in a table with a row for each rating.
        missing: Codes for no rating.
        scale: The lowest and the highest rating.
        reverse: Raters who used the scale in reverse, or "none".
        swapped: "same" or "different": whether a pair in the other order is the same item.
        sheet: The sheet of a workbook.
        keep: Read only rows with these values, each as "COLUMN=VALUE".
        drop: Leave out rows with these values.

    Returns:
        A result with `rows()` for pandas, `to_latex()`, `to_markdown()` and `save(folder)`. Its `rankings`
        hold each benchmark's `standings` and the tests of all `pairs`.

    Example:
        >>> result = lexscore.compare({"toy": "examples/vectors.txt"}, "examples/ratings.csv")
        >>> result.rows()[0]["benchmark"]
        'ratings'
    """
    from lexscore.models.choosing import is_by_name

    reading = {"columns": columns, "separate": separate, "rater": rater, "missing": missing, "scale": scale}
    reading.update(reverse=reverse, swapped=swapped, sheet=sheet, keep=keep, drop=drop)
    is_list = isinstance(models, list) or (isinstance(models, tuple) and all(map(_is_path, models)))
    named_models = (
        list(models.items()) if is_by_name(models) else [("", m) for m in (models if is_list else [models])]
    )
    named_on = list(on.items()) if isinstance(on, Mapping) else [("", own) for own in _listed(on)]
    return compare_named(
        named_models,
        named_on,
        options_from(reading),
        metric,
        _listed(also),
        lower_is_better,
        by,
        covered,
        limit,
        prompt,
    )


def compare_named(
    models: Sequence[tuple[str, Any]],
    on: Sequence[tuple[str, Any]],
    typed: OptionsAsTyped,
    metric: str,
    also: Sequence[str],
    lower_is_better: bool,
    by: str | None,
    covered: bool,
    limit: int | None,
    prompt: str | None,
) -> ModelComparison:
    from lexscore.competition.benchmarks import open_suites
    from lexscore.models.choosing import as_model, require_use_for_prompt, with_names
    from lexscore.models.compare import compare_models
    from lexscore.tables.task import SubtaskPlan

    if not models or not on:
        raise LexscoreError("Give at least one model and one benchmark.")
    require_use_for_prompt([model for _, model in models], prompt)
    scoring = SubtaskPlan("Comparison", metric or "spearman", [], None, also, lower_is_better)
    suites = open_suites(on, typed, scoring, by and str(by))
    return compare_models(
        {n: as_model(m, limit, prompt) for n, m in with_names(models).items()}, suites, covered
    )


def measure_change(
    corpus: PathLike | Iterable[PathLike],
    words: PathLike | Iterable[str] | None = None,
    *,
    model: Any = "ppmi",
    raw: bool = False,
    controls: int | None = None,
    distance: str | None = None,
    uses: int | None = None,
    seed: int = SEED,
    bins: int | None = None,
    years: int | None = None,
    order: str | None = None,
    skip: str | Iterable[str] = (),
    text_field: str | None = None,
    date_field: str | None = None,
    lines: str | None = None,
    language: str = "",
    aligned: bool = False,
) -> Change:
    """Measure each word's change between time bins, against controls in which nothing changes.

    Args:
        corpus: A folder, zip or table of dated texts; or a text, folder or vector file for each bin.
        words: A list of words, or a file with one on each line. By default, the corpus's frequent words.
        model: "ppmi", "svd" or "sgns", each also with "-tr"; "hf:NAME"; or a function from a list of uses to
            a matrix with a row for each. A use has `text`, `start` and `end`.
        raw: Plain distances, with no controls.
        controls: How many. By default 3 for svd and sgns, and otherwise 199.
        distance: For a contextual model: "apd", which is the default, or "prototype".
        uses: For a contextual model: how many to sample for each word and bin. By default 100.
        seed: For the controls and the sample.
        bins: Cut dated texts into this many bins of about equal size.
        years: Cut them into bins of this many years.
        order: "dates" or "given": each file or folder is a bin, in that order.
        skip: Names of files or folders to leave out, in which * matches any text.
        text_field: The field of a CSV or JSONL file that holds the text.
        date_field: The field that holds the date.
        lines: "sentences" if each line is one, or "wrapped" for hard-wrapped prose.
        language: A code such as "tr" or "fa", for that language's spelling rules.
        aligned: The vector files are in one space already.

    Returns:
        A result whose `rows()` give each word's counts, distance, noise, change, p and label for each step.
        It has the same as arrays of words by steps, and `to_latex()` and `to_markdown()`.

    Example:
        >>> change = lexscore.measure_change("examples/texts.csv", ["mouse", "bread"], bins=2)
        >>> [row["p"] < 0.05 for row in change.rows()]
        [True, False]
    """
    from lexscore.change.catalogue import ModelOptions
    from lexscore.change.lists import read_words
    from lexscore.change.method import loaded, method_for, require_use_for
    from lexscore.change.periods import Sources, open_periods
    from lexscore.change.words import measure_words
    from lexscore.corpora.options import CorpusOptions

    options = ModelOptions(model, 0 if raw else controls, distance, uses, seed)
    require_use_for([options])
    listed = (
        None
        if words is None
        else read_words(_path(words, ""))
        if _is_path(words)
        else list(map(str, _listed(words)))
    )
    paths = [_path(path, "corpus is a path or a list of paths") for path in _listed(corpus)]
    reading = CorpusOptions(bins, years, order, _listed(skip), text_field, date_field, lines, language)
    options = loaded(options)
    periods = open_periods(Sources(paths, aligned), reading, keep_text=options.is_contextual)
    return measure_words(method_for(periods, options), listed)


def _folder(ref: PathLike | None, task: str | None, split: str | None, subtask: int | str | None) -> Folder:
    return open_folder(
        None if ref is None else _path(ref, "ref is the path of a reference folder"), task, split, subtask
    )


def _is_path(given: object) -> bool:
    return isinstance(given, (str, os.PathLike))


def _path(given: Any, expected: str) -> Path:
    if not _is_path(given):
        raise LexscoreError(f"{expected}, not {type(given).__name__}.")
    return Path(given)


def _listed(given: Any) -> list[Any]:
    """One thing, or several."""
    return (
        list(given)
        if isinstance(given, Iterable) and not (_is_path(given) or hasattr(given, "to_csv"))
        else [given]
    )
