"""The placeholders of pages and kits, such as {{runs}}, filled in from the task and competition.yaml."""

from __future__ import annotations

import re

from lexscore.competition.bundle.contents import Contents
from lexscore.competition.opening import Phase
from lexscore.competition.records import contexts_name
from lexscore.competition.secrecy import Exposure
from lexscore.reports.formats import markdown_text
from lexscore_scorer.metrics import Metric
from lexscore_scorer.problems import plural
from lexscore_scorer.reading.values import LineFormat
from lexscore_scorer.tasks import Dataset, Subtask

_IN_FULL = "It shows scores, plots, and the items that you got most wrong."
_SHOWS = {
    Exposure.NONE: "It is blind: an upload tells only whether it is valid.",
    Exposure.HELD: "It is blind until the organisers publish scores after the evaluation.",
    Exposure.LIVE_PART: (
        "Its leaderboard is scored on a secret share of the items. The final ranking is on the rest."
    ),
    Exposure.SCORES: "It shows scores with confidence intervals.",
    Exposure.ON_PAGE: _IN_FULL,
    Exposure.PUBLIC: _IN_FULL,
}


def filled(text: str, contents: Contents, subtask: Subtask, phase: Phase) -> str:
    """All other text stays as it was written."""
    public, competition = phase.gold.final.public, contents.competition
    form = public.line_format(subtask.datasets[0].code)
    values = {
        "unit": form.unit,
        # A list, because Codabench shows a table without space between its columns.
        "files": "\n".join(_file_line(dataset, phase) for dataset in subtask.datasets),
        "line_format": _line_format(form),
        "metric": _metric_text(subtask.metric),
        "no_score": f"{subtask.metric.no_score:.0f}",
        "global_rule": subtask.global_rule if len(subtask.datasets) > 1 else "that score",
        "phases": "\n".join(_phase_line(own, contents.secrecy.of(own)) for own in competition.phases),
        "runs": plural(competition.evaluation.runs_counted, "valid run"),
    }
    return re.sub(r"\{\{ ?(\w+) ?\}\}", lambda match: values.get(match[1], match[0]), text)


def _line_format(form: LineFormat) -> str:
    sentences = [f"Each line holds {form.description}, with tabs between columns."]
    if form.unit == "pair":
        sentences.append("Line *i* answers pair *i* of the list. With the words, any order will do.")
    else:
        sentences.append("Lines may come in any order.")
    if form.unit == "item":
        sentences.append(
            'CSV, and JSON or JSONL records such as `{"id": "ID", "prediction": 1}`, are read too.'
        )
    if form.kind.any_scale:
        sentences.append("Give a higher score where you expect people to give a higher rating.")
    return " ".join([*sentences, form.kind.gap_remedy])


def _file_line(dataset: Dataset, phase: Phase) -> str:
    split, texts = phase.split, contexts_name(dataset.code, phase.split)
    line = f"- `{dataset.answer_file}` answers `{dataset.list_file(split)}` ({dataset.lines[split]:,} lines)"
    return f"{line}. The text for each ID is in `{texts}`" if phase.gold.folder.find(texts) else line


def _phase_line(phase: Phase, exposure: Exposure) -> str:
    settings = phase.settings.content
    dates = f"from {settings['start']}" + (f" to {settings['end']}" if phase.end else "")
    total, daily = settings["max_submissions"], settings["max_submissions_per_day"]
    limit = plural(total, "upload") + (f", {daily} a day" if daily < total else "")
    if phase.runs_counted < total:
        limit += f", of which the ranking counts a team's last {plural(phase.runs_counted, 'valid run')}"
    about = (
        f"- **{markdown_text(phase.name)}**, on the {phase.split} data, runs {dates} UTC and takes {limit}."
    )
    return f"{about} {_SHOWS[exposure]}"


def _metric_text(metric: Metric) -> str:
    def described(metric: Metric) -> str:
        return markdown_text(metric.definition) if metric.digest else metric.definition

    return "; also reported is ".join(map(described, (metric, *metric.also)))
