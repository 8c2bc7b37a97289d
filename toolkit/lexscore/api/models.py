"""`predict` and `compare`."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any, Sequence

from lexscore.competition.locating import names_a_competition, open_folder, part_to_score
from lexscore.kit.locating import Where
from lexscore.kit.options import Count, PathLike, Several, takes
from lexscore.models.benchmarks import Suite, table_suite
from lexscore.models.choosing import as_model, is_by_name, require_use_for_prompt, with_names
from lexscore.models.compare import compare_models
from lexscore.models.comparison import ModelComparison
from lexscore.models.predict import Prediction, predict_run
from lexscore.tables.datasets import TableSource, in_memory, listed, named
from lexscore.tables.options import OptionsAsTyped, TableOptions, options_from
from lexscore.tables.task import SubtaskPlan
from lexscore_scorer.problems import LexscoreError
from lexscore_scorer.reading.folder import Folder
from lexscore_scorer.reading.public import read_public
from lexscore_scorer.tasks import BUILT_IN


@takes(Where)
def predict(
    vectors: Several,
    ref: PathLike | None = None,
    *,
    limit: Count | None = None,
    prompt: str | None = None,
    **where: Any,
) -> Prediction:
    """Make a run for a task from a model. It needs the task's pairs, but no gold.

    Args:
        vectors: A model of any kind that compare takes, or LANGUAGE=FILE for each of several aligned spaces.
            In Python, the latter is a mapping.
        limit: Read only this many vectors of each file.
        prompt: What an encoder reads before each term, such as 'query: '.

    Returns:
        A result whose `run` is ready for `score` and `rank`. Its `coverage` counts each dataset's pairs by
        how their terms were found.

    Example:
        >>> prediction = lexscore.predict("examples/vectors.txt", "reference_data/demo", subtask=1)
        >>> len(prediction.run["en"])
        40
    """
    require_use_for_prompt([vectors], prompt)
    return predict_run(as_model(vectors, limit, prompt), read_public(open_folder(Where(ref, **where))))


@takes(TableOptions, without=["group_by", "id", "context"])
def compare(
    models: Several,
    on: Several,
    *,
    metric: str = "spearman",
    also: Several = (),
    lower_is_better: bool = False,
    by: str | None = None,
    covered: bool = False,
    limit: Count | None = None,
    prompt: str | None = None,
    **reading: Any,
) -> ModelComparison:
    """Compare models on benchmarks, in one table with intervals and significance.

    Args:
        models: Each a vector file, hf:NAME for a Hugging Face model, or scores:FILE for a table of scores.
            NAME= names it. In Python, a model, a list or a mapping of names to them. A model may also be a
            SentenceTransformer, a CrossEncoder, a spaCy pipeline, gensim vectors, a mapping or DataFrame of
            words to vectors, `(words, matrix)`, a function from a list of terms to their vectors, or a
            `PairScorer`.
        on: Each a table of rated pairs, a reference folder or an installed task. CODE= names it. In Python,
            one, a list or a mapping of names to them, and a table may be a DataFrame.
        metric: For tables: a built-in one, or your own as FILE.py:NAME. By default spearman. A task has its
            own.
        also: Metrics to report beside the score.
        lower_is_better: For a metric of your own.
        by: A column of the tables, such as POS. Each of its values is also scored by itself.
        covered: Score only the pairs that all models cover.
        limit: Read only this many vectors of each file.
        prompt: What an encoder reads before each term, such as 'query: '.

    Returns:
        A result with `rows()` for pandas, `to_latex()`, `to_markdown()` and `save(folder)`. Its `rankings`
        hold each benchmark's `standings` and the tests of all `pairs`.

    Example:
        >>> result = lexscore.compare({"toy": "examples/vectors.txt"}, "examples/ratings.csv")
        >>> result.rows()[0]["benchmark"]
        'ratings'
    """
    is_list = isinstance(models, list) or (
        isinstance(models, tuple) and all(isinstance(m, (str, Path)) for m in models)
    )
    given, benchmarks = named(models if is_list or is_by_name(models) else [models]), named(on)
    if not given or not benchmarks:
        raise LexscoreError("Give at least one model and one benchmark.")
    require_use_for_prompt([model for _, model in given], prompt)
    scoring = SubtaskPlan("Comparison", metric, [], None, listed(also), lower_is_better)
    suites = open_suites(benchmarks, options_from(reading), scoring, by and str(by))
    return compare_models(
        {name: as_model(m, limit, prompt) for name, m in with_names(given).items()}, suites, covered
    )


def open_suites(
    on: Sequence[tuple[str, Any]], typed: OptionsAsTyped, scoring: SubtaskPlan, by: str | None
) -> list[Suite]:
    """The tables first, then each task."""
    tables: list[tuple[str, TableSource]] = []
    suites = []
    for number, (name, given) in enumerate(on, 1):
        if hasattr(given, "to_csv") and hasattr(given, "columns"):
            tables.append((name, in_memory(given, name or f"table{number}")))
        elif not isinstance(given, (str, os.PathLike)):
            raise LexscoreError(
                f"{type(given).__name__} is no benchmark. A benchmark is the path of a table of rated pairs, "
                f"a DataFrame of such a table, a reference folder, or a task: {', '.join(BUILT_IN)}."
            )
        elif _is_task(Path(given).expanduser()):
            reference, notes = part_to_score(_folder(Path(given).expanduser()), None)
            suites.append(Suite(name or reference.public.task.name, reference, notes=notes))
        else:
            tables.append((name, Path(given).expanduser()))
    if by and not tables:
        raise LexscoreError("--by names a column of a table, and a task has none.")
    if not tables and (scoring.metric != "spearman" or scoring.also):
        raise LexscoreError("--metric and --also are for tables. A task is scored by its own metric.")
    return [table_suite(tables, typed, scoring, by), *suites] if tables else suites


def _is_task(path: Path) -> bool:
    is_installed = str(path) in BUILT_IN and not path.exists()
    return is_installed or path.is_dir() or path.suffix.lower() == ".zip" or names_a_competition(path)


def _folder(path: Path) -> Folder:
    return open_folder(Where(path) if path.exists() or str(path) not in BUILT_IN else Where(task=str(path)))
