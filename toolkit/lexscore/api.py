"""The Python interface."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any, Iterable, Mapping

from lexscore.kit.locating import open_folder
from lexscore.reports.scores import Result as Result
from lexscore.tables.answers import load_run
from lexscore_scorer.intervals.bootstrap import Estimate as Estimate
from lexscore_scorer.problems import LexscoreError
from lexscore_scorer.reading.gold import read_reference
from lexscore_scorer.reading.public import read_public
from lexscore_scorer.scoring import score_run

if TYPE_CHECKING:
    from lexscore.change.measuring.words import Change
    from lexscore.models.compare import ModelComparison
    from lexscore.models.predict import Prediction
    from lexscore.ranking.rank import Rankings


def score(
    run: str | Path | Mapping[str, Any],
    ref: str | Path | None = None,
    *,
    dataset: str | None = None,
    task: str | None = None,
    split: str | None = None,
    subtask: int | str | None = None,
) -> Result:
    """Score a zip, a folder, an answer file, or a mapping of dataset codes to answers.

    Raises Rejected for a fault in the run, and BadReference for one in the reference data.
    """
    reference = read_reference(open_folder(ref, task, split, subtask))
    return Result(**vars(score_run(reference, load_run(run, reference.public, dataset), "full")))


def rank(
    runs: str | Path | Iterable[str | Path] | Mapping[str, Any],
    ref: str | Path | None = None,
    *,
    teams: str | Path | None = None,
    phase: int | Iterable[int] = (),
    deadline: str | None = None,
    before: str | Path | None = None,
    dataset: str | None = None,
    task: str | None = None,
    split: str | None = None,
    subtask: int | str | None = None,
) -> Rankings:
    """Rank runs, folders of runs or bulk downloads, or a mapping of names to what `score` takes."""
    from lexscore.ranking.rank import Request, rank_runs

    phases = {phase} if isinstance(phase, int) else set(phase)
    request = Request(
        Path(teams) if teams else None, phases, dataset, deadline, Path(before) if before else None
    )
    return rank_runs(
        [runs] if isinstance(runs, (str, Path)) else runs, open_folder(ref, task, split, subtask), request
    )


def predict(
    vectors: Any,
    ref: str | Path | None = None,
    *,
    limit: int | None = None,
    task: str | None = None,
    split: str | None = None,
    subtask: int | str | None = None,
) -> Prediction:
    """Cosines from a model, or from a mapping of languages to models."""
    from lexscore.models.predict import predict_run

    return predict_run(vectors, read_public(open_folder(ref, task, split, subtask)), limit)


def compare(
    models: Any,
    on: str | Path | Iterable[str | Path] | Mapping[str, str | Path],
    *,
    metric: str = "spearman",
    covered: bool = False,
    limit: int | None = None,
    **reading: Any,
) -> ModelComparison:
    """Score a model, a list of them or a mapping of names to them, on tables of rated pairs.

    `reading` takes the options for tables, each as a list or a mapping of codes to lists.
    """
    from lexscore.models.compare import compare_models
    from lexscore.models.predict import is_by_name
    from lexscore.tables.options import options_from
    from lexscore.vectors.loading import named

    if hasattr(on, "to_csv"):
        raise LexscoreError("Benchmarks are files. Save the DataFrame with .to_csv(), and pass its path.")
    listed = (
        list(models.items())
        if is_by_name(models)
        else [("", m) for m in (models if isinstance(models, list) else [models])]
    )
    tables = (
        on.items()
        if isinstance(on, Mapping)
        else [("", path) for path in ([on] if isinstance(on, (str, Path)) else on)]
    )
    return compare_models(
        named(listed),
        [(code, Path(path)) for code, path in tables],
        options_from(reading),
        metric,
        covered,
        limit,
    )


def measure_change(
    corpus: str | Path | Iterable[str | Path],
    words: str | Path | Iterable[str] | None = None,
    *,
    model: str = "ppmi",
    raw: bool = False,
    controls: int | None = None,
    **reading: Any,
) -> Change:
    """Each word's distance, noise, change, p and label, for each step between time bins.

    `words` is a list or a file. `reading` takes the options for corpora, such as `bins=2`.
    """
    from lexscore.change.lists import read_words
    from lexscore.change.measuring.periods import open_source
    from lexscore.change.measuring.words import measure_words
    from lexscore.corpora.resolve import Options

    listed = (
        read_words(Path(words)) if isinstance(words, (str, Path)) else None if words is None else list(words)
    )
    skip = reading.pop("skip", ())
    options = Options(skip=[skip] if isinstance(skip, str) else skip, **reading)
    source = open_source(list(map(Path, [corpus] if isinstance(corpus, (str, Path)) else corpus)), options)
    return measure_words(source, listed, model, 0 if raw else controls)
