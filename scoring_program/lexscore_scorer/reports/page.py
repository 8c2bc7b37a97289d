"""The detail page of one submission."""

from __future__ import annotations

import numpy as np

from ..bootstrap import Estimate, mean_curve
from ..metrics import ranks
from ..problems import LexscoreError, Rejected, plural
from ..result import DatasetResult, RunResult, SubtaskResult, fixed
from .html import (
    Cell,
    Html,
    Table,
    as_html,
    aside,
    bullets,
    cell_text,
    curve_chart,
    join,
    page,
    scatter_plot,
    section,
    tag,
)

WORST_SHOWN = 8


def result_page(result: RunResult) -> str:
    try:
        return _page(result)
    except Exception as error:  # A fault in a page must not cost a valid run its scores.
        fault = aside(f"The full page could not be drawn ({type(error).__name__}). The scores stand.")
        return page("Valid", fault, bullets(result.scores_txt.splitlines()), signature=result.signature)


def failure_page(error: LexscoreError) -> str:
    rejected = isinstance(error, Rejected)
    verdict = "Rejected" if rejected else "Not scored"
    advice = "Fix all of these and upload again." if rejected else ""
    header = tag("header", tag("h1", verdict), tag("p", error.headline), tag("p", advice), class_="bad")
    return page(verdict, header, section("What is wrong", bullets(error.problems)))


def subtask_table(part: SubtaskResult) -> Table:
    subtask, metric = part.subtask, part.subtask.metric
    if not part.entered[0].score:
        return Table(subtask.title, ["Dataset", "Lines"], [[e.dataset.code, e.lines] for e in part.entered])
    others = {
        name: other.title for name, other in metric.statistics.items() if other.function != metric.function
    }
    columns = ["Dataset", "Score", "95% interval", *others.values(), *metric.beside]
    starred = part.counted if subtask.has_global and subtask.best < len(subtask.datasets) else ()
    rows: list[list[Cell]] = []
    for entry in part.entered:
        label = f"{entry.dataset.code} *" if entry.dataset.code in starred else entry.dataset.code
        rows.append([label, *_cells(entry.score), *map(entry.statistics.get, others), *entry.beside.values()])
    if part.global_score and len(subtask.datasets) > 1:
        rows.append(["Global", *_cells(part.global_score), *[None] * (len(columns) - 3)])
    return Table(subtask.title, columns, rows)


def _cells(score: Estimate | None) -> list[Cell]:
    return [score.value, score.interval] if score else [None, None]


def global_sentence(part: SubtaskResult) -> str:
    subtask, needed = part.subtask, part.subtask.best - len(part.entered)
    if not subtask.best:
        return "There is no global score: each dataset is ranked by itself."
    rule = f"The global score is {subtask.global_rule}"
    if needed > 0:
        return f"{rule}. This run has none: it needs {plural(needed, 'more dataset')}."
    if part.counted and subtask.best < len(subtask.datasets):
        return f"{rule}, marked *: {', '.join(part.counted)}."
    return f"{rule}." if len(subtask.datasets) > 1 else ""


def interval_text(score: Estimate) -> str:
    return f" (95% interval {cell_text(score)})" if score.interval else ""


def hint_lines(result: RunResult) -> list[str]:
    """Each hint once, after the datasets that it applies to."""
    codes: dict[str, list[str]] = {}
    for code, entry in result.datasets.items():
        for hint in entry.hints:
            codes.setdefault(hint, []).append(code)
    return [f"{', '.join(names)}: {hint}" for hint, names in codes.items()]


def _page(result: RunResult) -> str:
    blind = result.feedback == "blind"
    verdict = "Valid submission" if blind else "Scored"
    parts = [part for part in result.subtasks.values() if part.entered]
    received = tag("p", "This phase is blind: your run was checked and received, and no score is shown.")
    headlines = [received] if blind else map(_headline, parts)
    about = f"{result.task.title}, {result.split} data. {plural(len(result.datasets), 'dataset')} entered."
    missing = ", ".join(dataset.code for part in result.subtasks.values() for dataset in part.not_entered)
    advice = "Uploads do not accumulate: each one must hold every dataset that you want scored."
    if not any(part.subtask.best for part in parts):
        advice = "Each dataset is ranked by itself, so you may upload those separately."
    return page(
        f"{verdict}: {result.task.title}",
        tag("header", tag("h1", verdict), *headlines, aside(about), class_="good"),
        *map(_subtask, parts),
        *map(aside, result.caveats),
        section("Not entered", missing and tag("p", f"{missing}. {advice}")),
        section("Hints", bullets(hint_lines(result))),
        section("How your files were read", bullets(result.notes)),
        section(
            "Beside the gold", *(_beside_the_gold(e, result.task.unit) for e in result.datasets.values())
        ),
        signature=result.signature,
    )


def _headline(part: SubtaskResult) -> Html:
    score, title = part.global_score, f"{part.subtask.title}: "
    if not part.subtask.best:
        scores = (f"{entry.dataset.code} {fixed(entry.score.value)}" for entry in part.entered if entry.score)
        return tag("p", title, tag("strong", ", ".join(scores)))
    if not score:
        return tag("p", title, "too few datasets for a global score.")
    return tag("p", title, tag("strong", fixed(score.value)), interval_text(score))


def _subtask(part: SubtaskResult) -> Html:
    method = aside(f"A dataset's score is {part.subtask.metric.definition}.")
    return section(part.subtask.title, as_html(subtask_table(part)), tag("p", global_sentence(part)), method)


def _beside_the_gold(entry: DatasetResult, unit: str) -> Html:
    """The only part of any output that shows gold."""
    if not entry.comparison:
        return Html()
    (gold, system, items), kind, title = entry.comparison, entry.dataset.metric.kind, entry.dataset.title
    figure = Html()
    if kind.shape:
        scaled = system / max(1, np.abs(system).max() / 1e100)
        curves = {"Changed": mean_curve(scaled[gold == 1]), "Stable": mean_curve(scaled[gold == 0])}
        steps = [f"{step}-{step + 1}" for step in range(1, kind.width + 1)]
        figure = curve_chart("Mean curve of each class, with 95% intervals", steps, curves)
    if kind.labels:
        caption, columns, system = "Some that are labelled wrongly", ["Gold", "Yours"], kind.prepare(system)
    else:
        figure = scatter_plot(f"{title}: your scores against the gold", gold, system)
        caption, columns = "Ranked most wrongly (rank 1 is the highest score)", ["Gold rank", "Your rank"]
        gold, system = ranks(-gold), ranks(-system)
    gaps = np.abs(gold - system)
    worst = [line for line in np.argsort(-gaps, kind="stable")[:WORST_SHOWN] if gaps[line]]
    rows = [[*(items[n] if items else [str(n + 1)]), f"{gold[n]:g}", f"{system[n]:g}"] for n in worst]
    keys = ["Item" if unit == "item" else "Word"] * len(items[0]) if items else ["Line"]
    table = Table("", [*keys, *columns], rows)
    listing = tag("figure", tag("figcaption", caption), as_html(table)) if rows else ""
    return join(tag("h3", title), tag("div", figure, listing, class_="beside"))
