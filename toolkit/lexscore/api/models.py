"""`predict` and `compare`."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from lexscore.competition.locating import open_folder, open_suites
from lexscore.kit.locating import Where
from lexscore.kit.options import Count, PathLike, Several, takes
from lexscore.models.choosing import as_model, is_by_name, require_use_for_prompt, with_names
from lexscore.models.compare import compare_models
from lexscore.models.comparison import ModelComparison
from lexscore.models.predict import Prediction, predict_run
from lexscore.tables.datasets import listed, named
from lexscore.tables.options import TableOptions, options_from
from lexscore.tables.task import SubtaskPlan
from lexscore_scorer.problems import LexscoreError
from lexscore_scorer.reading.public import read_public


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
