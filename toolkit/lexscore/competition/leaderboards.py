"""The leaderboards of competition.yaml: checking the organiser's, and making one for a new task."""

from __future__ import annotations

from lexscore_scorer.metrics import Metric
from lexscore_scorer.reading.settings import Section
from lexscore_scorer.tasks import Subtask, Task

# Force_Best cannot cope with missing scores.
_RULES = ("Force_Latest_Multiple", "Force_Last", "Add", "Add_And_Delete", "Add_And_Delete_Multiple")
MAX_COLUMN_TITLE = 36


def read_boards(top: Section, task: Task | None) -> dict[int, Section]:
    subtasks = {subtask.name: subtask for subtask in task.subtasks} if task else {}
    boards = {}
    for board in top.sections("leaderboards"):
        board.allow("key", "title", "submission_rule", "primary_index", "columns", "hidden")
        board.text("title", limit=50)
        board.choice("submission_rule", _RULES)
        if board.flag("hidden"):
            board.complain("hidden", "both platforms leak hidden scores", "Set the task's feedback to blind.")
        subtask = subtasks.get(board.choice("key", subtasks)) if task else None
        _check_columns(board, subtask)
        if subtask and subtask.number in boards:
            board.complain("key", "this subtask has a board already, and Codabench uses only the first")
        elif subtask:
            boards[subtask.number] = board
    for subtask in subtasks.values():
        if subtask.number not in boards:
            top.complain("leaderboards", f"no board has the key {subtask.name}")
    return boards


def default_board(subtask: Subtask) -> dict[str, object]:
    metric = subtask.metric
    shown = {subtask.global_key: ("Global", metric)} if subtask.has_global else {}
    for dataset in subtask.datasets:
        shown[dataset.key("score")] = (dataset.title, metric)
        shown.update(
            {dataset.key(other.name): (f"{dataset.title} {other.title}", other) for other in metric.also}
        )
    shown[subtask.rank_key] = ("Rank key", metric)
    columns = [
        {
            "index": index,
            "key": key,
            "title": title[:MAX_COLUMN_TITLE],
            "sorting": _sorting(of),
            "precision": 4,
        }
        for index, (key, (title, of)) in enumerate(shown.items())
    ]
    columns[-1]["hidden"] = True
    return {
        "key": subtask.name,
        "title": "Results",
        "submission_rule": _RULES[0],
        "primary_index": len(columns) - 1,
        "columns": columns,
    }


def _sorting(metric: Metric) -> str:
    return "asc" if metric.lower_is_better else "desc"


def _sortings(subtask: Subtask) -> dict[str, list[str]]:
    """For each key of scores.txt. An own metric that ranks nothing has no stated direction."""
    ranking = [subtask.rank_key, *(dataset.key("score") for dataset in subtask.datasets)]
    if subtask.best:
        ranking.append(subtask.global_key)
    sortings = {key: [_sorting(subtask.metric)] for key in ranking}
    for name, metric in subtask.metric.statistics.items():
        either = metric.digest and name != subtask.metric.name
        sortings.update(
            {d.key(name): ["asc", "desc"] if either else [_sorting(metric)] for d in subtask.datasets}
        )
    return sortings


def _check_columns(board: Section, subtask: Subtask | None) -> None:
    sortings = _sortings(subtask) if subtask else {}
    columns: dict[int, Section] = {}
    keys = set()
    for column in board.sections("columns"):
        column.allow("index", "key", "title", "sorting", "precision", "hidden")
        column.text("title", limit=MAX_COLUMN_TITLE)
        column.choice("sorting", sortings.get(str(column.content.get("key")), ["asc", "desc"]))
        column.flag("hidden")
        if column.integer("precision", 4, least=0) > 10:
            column.complain("precision", "the platforms store at most 10 decimals")
        index, key = column.integer("index", least=0), column.text("key")
        if subtask:
            column.choice("key", sortings)
        for name, repeated in (("index", index in columns), ("key", key in keys)):
            if repeated:
                column.complain(name, "another column has the same")
        columns[index] = column
        keys.add(key)

    index = board.integer("primary_index", least=0)
    if index not in columns:
        board.complain("primary_index", f"no column has the index {index}")
    elif subtask and columns[index].content.get("key") != subtask.rank_key:
        message = f"expected the column {subtask.rank_key}, the only score that every run has"
        board.complain("primary_index", message, "Codabench sorts missing scores first.")
    elif index != max(columns):
        columns[index].complain("index", "the rank key must be the last column")
    elif not columns[index].flag("hidden"):
        columns[index].complain("hidden", "must be true for the rank key")
