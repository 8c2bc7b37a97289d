"""What participants read: the starting kit, and the pages with placeholders such as {{runs}} filled in."""

from __future__ import annotations

import json
import re
from pathlib import Path
from string import Template

import numpy as np

from lexscore.competition.bundle.contents import Contents, checker_files
from lexscore.competition.opening import Phase
from lexscore.competition.secrecy import Exposure, Files
from lexscore.competition.stored import texts_name
from lexscore.kit.output import run_zip
from lexscore.reports.formats import markdown_text
from lexscore_scorer.items import Array
from lexscore_scorer.metrics import Metric
from lexscore_scorer.problems import plural
from lexscore_scorer.reading.names import SAMPLE
from lexscore_scorer.reading.public import Public
from lexscore_scorer.reading.values import LineFormat
from lexscore_scorer.tasks import Dataset, Subtask

_WITH_GOLD = (
    "This kit has gold, so you can score a run yourself:\n\n"
    "    python -m lexscore score upload.zip --html scores.html"
)
_WITHOUT_GOLD = "This kit has no gold, so it can check a run but not score it."


def downloads(contents: Contents, phase: Phase, subtask: Subtask) -> dict[str, Files]:
    """The files of `starting_kit` and `public_data`."""
    reference, public = contents.secrecy.for_kit(phase, subtask), phase.public.only(subtask.datasets)
    readme = Template(Path(__file__).with_name("kit_readme.md").read_text(encoding="utf-8")).substitute(
        title=markdown_text(public.task.title),
        phase=markdown_text(phase.name),
        scoring=_WITH_GOLD if contents.secrecy.of(phase) is Exposure.PUBLIC else _WITHOUT_GOLD,
    )
    kit = {
        "README.md": filled(readme, contents, subtask, phase).encode(),
        SAMPLE: run_zip(_sample(public), public),
        **{f"reference_data/{name}": data for name, data in reference.items()},
        **checker_files(),
    }
    data = {name: data for name, data in reference.items() if not name.endswith((".yaml", ".py"))}
    added = contents.additions[phase.number]
    return {"starting_kit": {**added["starting_kit"], **kit}, "public_data": {**added["public_data"], **data}}


def _sample(public: Public) -> dict[str, Array]:
    random = np.random.RandomState(0)
    answers = {}
    for code, dataset in public.datasets.items():
        kind = dataset.metric.kind
        values = random.uniform(size=(dataset.lines[public.split], kind.width)).round(6)
        answers[code] = kind.labels[0] + values // (1 / len(kind.labels)) if kind.takes_labels else values
    return answers


_TOGETHER = "Uploads do not accumulate, so put all your datasets in one zip."
_APART = (
    "You may upload your datasets in one zip or in several. The leaderboard lists the runs of each together."
)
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
    competition, phases = contents.competition, contents.competition.phases_of(subtask)
    subtask = subtask.in_split(phase.split)
    form = phase.public.line_format(subtask.datasets[0].code)
    values = {
        "unit": form.unit,
        # A list, because Codabench shows a table without space between its columns.
        "files": "\n".join(_file_line(dataset, phase) for dataset in subtask.datasets),
        "line_format": _line_format(form),
        "metric": _metric_text(subtask.metric),
        "no_score": f"{subtask.metric.no_score:.0f}",
        "global_rule": subtask.global_rule if len(subtask.datasets) > 1 else "that score",
        "phases": "\n".join(_phase_line(other, contents.secrecy.of(other)) for other in phases),
        "runs": plural(competition.evaluation.runs_counted, "valid run")
        + ("" if subtask.best else " for each dataset"),
        "uploads": _TOGETHER if subtask.best else _APART,
    }
    return re.sub(r"\{\{ ?(\w+) ?\}\}", lambda match: values.get(match[1], match[0]), text)


def _line_format(form: LineFormat) -> str:
    sentences = [f"Each line holds {form.description}, with tabs between columns."]
    if form.unit == "pair":
        sentences.append("Line *i* answers pair *i* of the list. With the words, any order will do.")
    else:
        sentences.append("Lines may come in any order.")
    if form.unit == "item":
        record = json.dumps({**dict.fromkeys(form.id_columns, "ID"), "prediction": 1}, ensure_ascii=False)
        sentences.append(f"CSV, and JSON or JSONL records such as `{record}`, are read too.")
    if form.kind.any_scale:
        sentences.append("Give a higher score where you expect people to give a higher rating.")
    return " ".join([*sentences, form.kind.gap_remedy])


def _file_line(dataset: Dataset, phase: Phase) -> str:
    split, texts = phase.split, texts_name(dataset.code, phase.split)
    line = f"- `{dataset.answer_file}` answers `{dataset.list_file(split)}` ({dataset.lines[split]:,} lines)"
    return (
        f"{line}. The text for each ID is in `{texts}`"
        if phase.public.task.unit == "item" and phase.public.lists[dataset.code].fields
        else line
    )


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
