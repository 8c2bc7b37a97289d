"""The Python interface. The commands call these same functions."""

from __future__ import annotations

from pathlib import Path
from typing import Any, Mapping

from lexscore.reading.locate import find_reference
from lexscore.reading.reference import Reference
from lexscore.reading.run import Run, read_run, run_from_arrays
from lexscore.result import Result
from lexscore.scoring import score_run


def score(
    run: str | Path | Mapping[str, Any],
    ref: str | Path | None = None,
    *,
    task: str | None = None,
    split: str | None = None,
    subtask: int | str | None = None,
) -> Result:
    """Score a zip, a folder, an answer file, or a mapping of dataset codes to arrays.

    Raises Rejected for a fault in the run, and BadReference for one in the reference data.
    """
    reference = find_reference(ref, task, split, subtask)
    return score_run(reference, _load(run, reference), "full")


def _load(run: str | Path | Mapping[str, Any], reference: Reference) -> Run:
    return run_from_arrays(run, reference) if isinstance(run, Mapping) else read_run(Path(run), reference)
