"""One run's result as scores.txt, JSON, CSV and text tables, and the sentences the page shares."""

from __future__ import annotations

import json

from lexscore.problems import plural
from lexscore.reports.tables import Cell, Table, as_csv, as_text, fixed
from lexscore.result import Result, SubtaskResult

_STATISTIC_TITLES = {"f1": "F1"}


def scores_txt(result: Result) -> str:
    # Only this form is read alike by Codabench's YAML parser and CodaLab's split at the colon.
    return "".join(f"{key}: {fixed(value)}\n" for key, value in result.scores.items())


def render(result: Result, form: str) -> str:
    if form == "json":
        return json.dumps(_json(result), indent=2, ensure_ascii=False) + "\n"
    if form == "csv":
        return as_csv(_flat_table(result))
    blocks: list[Table | str] = []
    for part in result.subtasks.values():
        if part.entered:
            blocks += [subtask_table(part), global_sentence(part)]
    return as_text(form, [*blocks, *result.caveats, result.signature])


def subtask_table(part: SubtaskResult) -> Table:
    if not part.entered[0].score:
        received: list[list[Cell]] = [[entry.dataset.code, entry.lines] for entry in part.entered]
        return Table(part.subtask.title, ["Dataset", "Lines"], received)
    metric = part.subtask.metric
    # A statistic that is the score itself is not repeated.
    statistics = [name for name in metric.statistics if name != metric.measure.__name__]
    beside = list(part.entered[0].beside)
    rows: list[list[Cell]] = [
        [
            entry.dataset.code + (" *" if _chooses(part) and entry.dataset.code in part.counted else ""),
            entry.score and entry.score.value,
            entry.score,
            *(entry.statistics.get(name) for name in statistics),
            *entry.beside.values(),
        ]
        for entry in part.entered
    ]
    if part.global_score and len(part.subtask.datasets) > 1:
        rows.append(
            ["Global", part.global_score.value, part.global_score, *[None] * len(statistics + beside)]
        )
    titles = [_STATISTIC_TITLES.get(name, name.title()) for name in statistics]
    return Table(part.subtask.title, ["Dataset", "Score", "95% interval", *titles, *beside], rows)


def global_sentence(part: SubtaskResult) -> str:
    if len(part.subtask.datasets) == 1:
        return ""
    rule = f"The global score is {part.subtask.global_rule}"
    if part.still_needed:
        return f"{rule}. It needs {plural(part.still_needed, 'more dataset')}."
    if not part.counted:
        return f"{rule}, and enough are here."
    return f"{rule}, marked *: {', '.join(part.counted)}." if _chooses(part) else f"{rule}."


def hint_lines(result: Result) -> list[str]:
    """Each hint once, after the datasets that it applies to."""
    codes: dict[str, list[str]] = {}
    for code, entry in result.datasets.items():
        for hint in entry.hints:
            codes.setdefault(hint, []).append(code)
    return [f"{', '.join(names)}: {hint}" for hint, names in codes.items()]


def _chooses(part: SubtaskResult) -> bool:
    return part.subtask.best < len(part.subtask.datasets)


def _flat_table(result: Result) -> Table:
    entries = result.datasets.values()
    statistics = list(dict.fromkeys(name for e in entries for name in e.dataset.metric.statistics))
    rows: list[list[Cell]] = []
    for number, part in result.subtasks.items():
        lines = [(entry.dataset.code, entry.score, entry.statistics) for entry in part.entered]
        for code, score, values in [*lines, ("global", part.global_score, {})]:
            if score:
                rows.append(
                    [number, code, score.value, score, *map(values.get, statistics), result.signature]
                )
    return Table(
        "", ["Subtask", "Dataset", "Score", "95% interval", *map(str.title, statistics), "Signature"], rows
    )


def _json(result: Result) -> dict[str, object]:
    subtasks = {
        part.subtask.name: {
            "global": part.global_score and part.global_score._asdict(),
            "counted": part.counted,
            "not_entered": [dataset.code for dataset in part.not_entered],
        }
        for part in result.subtasks.values()
    }
    datasets = {
        code: {"score": e.score and e.score._asdict(), **e.statistics, "beside": e.beside, "hints": e.hints}
        for code, e in result.datasets.items()
    }
    return {
        "signature": result.signature,
        "scores": result.scores,
        "subtasks": subtasks,
        "datasets": datasets,
        "notes": [*result.notes, *result.caveats],
    }
