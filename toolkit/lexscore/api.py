"""The Python interface."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any, Iterable, Mapping

from lexscore.locating import open_folder
from lexscore.reading.objects import load_run
from lexscore.reports.scores import Result
from lexscore_scorer.reading.gold import read_reference
from lexscore_scorer.reading.public import read_public
from lexscore_scorer.scoring import score_run

if TYPE_CHECKING:
    from lexscore.ranking.standings import Rankings
    from lexscore.vectors.predict import Prediction, Vectors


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
    dataset: str | None = None,
    task: str | None = None,
    split: str | None = None,
    subtask: int | str | None = None,
) -> Rankings:
    """Rank runs, folders of runs or bulk downloads, or a mapping of names to what `score` takes."""
    from lexscore.ranking.standings import rank_runs

    return rank_runs(
        [runs] if isinstance(runs, (str, Path)) else runs,
        read_reference(open_folder(ref, task, split, subtask)),
        Path(teams) if teams else None,
        {phase} if isinstance(phase, int) else set(phase),
        dataset,
    )


def predict(
    vectors: Vectors,
    ref: str | Path | None = None,
    *,
    limit: int | None = None,
    task: str | None = None,
    split: str | None = None,
    subtask: int | str | None = None,
) -> Prediction:
    """Cosines from a vector file, a mapping of languages to files, or a function of a list of terms."""
    from lexscore.vectors.predict import predict_run

    return predict_run(vectors, read_public(open_folder(ref, task, split, subtask)), limit)
