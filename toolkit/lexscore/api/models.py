"""`predict` and `compare`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from lexscore.competition.locating import names_a_competition, open_folder, part_to_score
from lexscore.competition.stored import read_parts, with_texts
from lexscore.kit.locating import Where
from lexscore.kit.options import Count, PathLike, Repeated, Several, Words, listed, named, split_off, takes
from lexscore.models import System, needs_scale
from lexscore.models.benchmarks import Lists, Suite, TextColumns, judgment_files, table_suites, task_lists
from lexscore.models.predict import Prediction, predict_run
from lexscore.models.systems import is_by_name, systems_from
from lexscore.tables.datasets import TableSource, table_sources, with_codes
from lexscore.tables.reading import TableOptions, options_from
from lexscore.tables.task import SubtaskPlan
from lexscore_scorer.problems import LexscoreError
from lexscore_scorer.reading.folder import Folder
from lexscore_scorer.reading.public import Public, read_public
from lexscore_scorer.tasks import BUILT_IN

if TYPE_CHECKING:
    from lexscore.models.compare import ModelComparison


class Running(NamedTuple):
    """How models are run, and on what.

    Args:
        texts: For items in context: the two columns or fields that hold an item's texts. CODE= before them
            names one dataset.
        spans: Those that hold the target word's place in each text, as start:end. Or four: start, end, start,
            end.
        layer: A transformer's layer, where 0 is the embeddings and -1 the last. NAME=N is for one model.
            Repeat it for a row for each layer. In Python, a number, a list, or a mapping of names to those.
        prompt: What a transformer reads before each text, such as 'query: '. NAME=TEXT is for one model. By
            default the model's own. In Python, also a mapping of names to texts.
        limit: Read only this many vectors of each file.
    """

    texts: Words = ()
    spans: Words = ()
    layer: Repeated = ()
    prompt: Repeated = ()
    limit: Count | None = None

    def systems(self, given: list[tuple[str, Any]]) -> dict[str, System]:
        return systems_from(given, self.limit, self.layer, self.prompt)

    def columns(self, codes: list[str]) -> TextColumns:
        return TextColumns(options_from({"texts": self.texts, "spans": self.spans}), codes)

    def require_use_for_columns(self, lists: list[Lists]) -> None:
        if (self.texts or self.spans) and not any("texts" in made.settings for made in lists):
            raise LexscoreError(
                "--texts and --spans are for items in context, and no dataset here has such columns."
            )


@takes(Running, Where)
def predict(vectors: Several, ref: PathLike | None = None, **options: Any) -> Prediction:
    """Make a run for a task from a model. It needs the task's items, but not their gold.

    Args:
        vectors: A model of any kind that compare takes, or LANGUAGE=FILE for each of several aligned spaces.
            In Python, the latter is a mapping.

    Returns:
        A result whose `run` is ready for `score` and `rank`. Its `coverage` counts each dataset's pairs by
        how their terms were found.

    Example:
        >>> prediction = lexscore.predict("examples/vectors.txt", "reference_data/demo", subtask=1)
        >>> len(prediction.run["en"])
        40
    """
    running, where = split_off(Running, options), Where(ref, **options)
    system, *other_layers = running.systems([("", vectors)]).values()
    if other_layers:
        raise LexscoreError("A run is made from one layer. lexscore compare takes several.")
    folder = open_folder(where)
    public = with_texts(read_public(folder), folder)
    columns = running.columns(list(public.task.datasets))
    lists, tuning = task_lists(public, columns), None
    running.require_use_for_columns([lists])
    if not system.chooses_scale and any(needs_scale(d.metric) for d in public.datasets.values()):
        tuning = _tuning(where, public, columns)
    return predict_run(system, public, lists, tuning)


def _tuning(where: Where, public: Public, columns: TextColumns) -> Suite:
    """The development data, or else the trial data, if its gold is there and it is not what is predicted."""
    for split in public.task.splits:
        if split in ("test", public.split):
            continue
        folder = open_folder(where._replace(split=split))
        if any(folder.gold_files(dataset, split) for dataset in folder.datasets(split).values()):
            reference = read_parts(folder, texts=True).whole
            return Suite(split, reference, task_lists(reference.public, columns))
    raise LexscoreError(
        f"{public.task.name} needs labels or ratings, but this model gives similarities, and there is no "
        "development or trial gold to learn the scale from. lexscore compare correlates them with the gold."
    )


@takes(Running, TableOptions, without=["context"])
def compare(
    models: Several,
    on: Several,
    *,
    metric: str = "spearman",
    also: Several = (),
    lower_is_better: bool = False,
    by: str | None = None,
    covered: bool = False,
    **options: Any,
) -> ModelComparison:
    """Compare models on benchmarks, in one table with intervals and significance.

    Args:
        models: Each a vector file, hf:NAME for a Hugging Face model, or scores:FILE for a table of scores.
            NAME= names it. In Python, a model, a list or a mapping of names to them. A model may also be a
            SentenceTransformer, a CrossEncoder, a spaCy pipeline, gensim vectors, a mapping or DataFrame of
            words to vectors, `(words, matrix)`, a function from a list of terms to their vectors, a
            `UseEncoder` or a `PairScorer`.
        on: Each a table of rated pairs, a folder of DWUG's judgments and uses, a reference folder or an
            installed task. CODE= names it. In Python, one, a list or a mapping of names to them, and a table
            may be a DataFrame.
        metric: For tables: a built-in one, or your own as FILE.py:NAME. By default spearman. A task has its
            own.
        also: Metrics to report beside the score.
        lower_is_better: For a metric of your own.
        by: A column of the tables, such as POS. Each of its values is also scored by itself.
        covered: Score only the pairs that all models cover.

    Returns:
        A result with `rows()` for pandas, `to_latex()`, `to_markdown()` and `save(folder)`. Its `rankings`
        hold each benchmark's `standings` and the tests of all `pairs`. Its `failures` say why a model could
        not be run.

    Example:
        >>> result = lexscore.compare({"toy": "examples/vectors.txt"}, "examples/ratings.csv")
        >>> result.rows()[0]["benchmark"]
        'ratings'
    """
    from lexscore.models.compare import compare_models  # `predict` starts faster without it.

    given, benchmarks = _named_models(models), table_sources(on)
    if not given or not benchmarks:
        raise LexscoreError("Give at least one model and one benchmark.")
    running = split_off(Running, options)
    systems = running.systems(given)
    tables, tasks = _tables_and_tasks(benchmarks)
    if not tables and (by or metric != "spearman" or also or lower_is_better or any(options.values())):
        raise LexscoreError(
            "--metric, --also, --lower-is-better, --by and the options that read a table are not for a task."
        )
    columns = running.columns(
        [*with_codes(tables), *(code for _, folder in tasks for code in folder.task.datasets)]
    )
    scoring = SubtaskPlan("Comparison", metric, [], None, listed(also), lower_is_better)
    suites = table_suites(tables, options_from(options), columns, scoring, by and str(by)) if tables else []
    for name, folder in tasks:
        reference, notes = part_to_score(folder, None)
        lists = task_lists(with_texts(reference.public, folder), columns)
        lists.notes.extend(notes)
        suites.append(Suite(name or folder.task.name, reference, lists))
    running.require_use_for_columns([suite.lists for suite in suites])
    return compare_models(systems, suites, covered)


def _named_models(models: Any) -> list[tuple[str, Any]]:
    """A tuple may be one model, as `(words, matrix)` is, and so may a mapping."""
    are_names = isinstance(models, tuple) and all(isinstance(model, (str, Path)) for model in models)
    return named(models if isinstance(models, list) or are_names or is_by_name(models) else [models])


def _tables_and_tasks(
    benchmarks: list[tuple[str, TableSource]],
) -> tuple[list[tuple[str, TableSource]], list[tuple[str, Folder]]]:
    """A folder of judgments counts as a table."""
    tables: list[tuple[str, TableSource]] = []
    tasks = []
    for name, source in benchmarks:
        if not isinstance(source, Path):
            tables.append((name, source))
        elif str(source) in BUILT_IN and not source.exists():
            tasks.append((name, open_folder(Where(task=str(source)))))
        elif names_a_competition(source) or (_is_folder(source) and not judgment_files(source)):
            tasks.append((name, open_folder(Where(source))))
        else:
            tables.append((name, source))
    return tables, tasks


def _is_folder(path: Path) -> bool:
    return path.is_dir() or path.suffix.lower() == ".zip"
