"""From a reference and a checked run to the result, holding only what the feedback allows."""

from __future__ import annotations

from typing import Mapping

from lexscore import measuring
from lexscore.hints import answer_hints, score_hints
from lexscore.measuring import Measured
from lexscore.problems import Problem, Rejected
from lexscore.reading.reference import Reference
from lexscore.reading.run import Run
from lexscore.result import Comparison, DatasetResult, Result, SubtaskResult
from lexscore.stats.resampling import RESAMPLES, estimate
from lexscore.tasks import Dataset, Subtask


def score_run(reference: Reference, run: Run, feedback: str) -> Result:
    require_matched(reference, run)
    if feedback == "blind":
        return check_run(reference, run)
    [measured] = measuring.measure(reference, [run.answers], RESAMPLES)
    caveats = measuring.interval_caveats(reference, list(measured))
    return _result(reference, run, feedback, measured, caveats)


def check_run(reference: Reference, run: Run) -> Result:
    """A result that cannot depend on the gold, because it is made without it."""
    return _result(reference._replace(gold={}), run, "blind", {}, ())


def require_matched(reference: Reference, run: Run) -> None:
    if run.unmatched:
        message = "its rows are keyed by words, and the reference data has no pair list to match them with"
        remedy = "Write one score per line, in the order of the task's pairs."
        names = (reference.datasets[code].answer_file for code in run.unmatched)
        raise Rejected(*(Problem(name, message, remedy=remedy) for name in names))


def _result(
    reference: Reference, run: Run, feedback: str, measured: Mapping[str, Measured], caveats: tuple[str, ...]
) -> Result:
    def dataset_result(dataset: Dataset) -> DatasetResult:
        answer = run.answers[dataset.code]
        entry = DatasetResult(dataset, len(answer), tuple(answer_hints(dataset.metric, answer)))
        if dataset.code not in measured:
            return entry
        score, resampled, statistics, _ = measured[dataset.code]
        gold, items = reference.gold[dataset.code], reference.items.get(dataset.code)
        system = answer[gold.places]
        comparison = Comparison(gold.values, system, items and [items[place] for place in gold.places])
        return entry._replace(
            hints=(*entry.hints, *score_hints(statistics)),
            score=estimate(score, resampled),
            statistics=statistics,
            beside=dataset.metric.beside(gold.values, system),
            comparison=comparison if feedback == "full" else None,
        )

    def subtask_result(subtask: Subtask) -> SubtaskResult:
        offered = [dataset for dataset in subtask.datasets if dataset.code in reference.datasets]
        entered = [dataset for dataset in offered if dataset.code in run.answers]
        not_entered = tuple(dataset for dataset in offered if dataset.code not in run.answers)
        part = SubtaskResult(subtask, tuple(map(dataset_result, entered)), not_entered)
        overall = measuring.measure_global(subtask, measured)
        if not overall:
            return part
        best_first = sorted((dataset.code for dataset in entered), key=lambda code: -measured[code].score)
        return part._replace(
            global_score=estimate(overall.score, overall.resampled), counted=tuple(best_first[: subtask.best])
        )

    subtasks = {subtask.number: subtask_result(subtask) for subtask in reference.subtasks}
    signature = measuring.signature_of(reference, RESAMPLES, feedback)
    return Result(reference.task, reference.split, feedback, subtasks, run.notes, caveats, signature)
