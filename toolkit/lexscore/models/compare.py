"""`lexscore compare`: models by benchmarks, from `predict` and `rank`."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Mapping, Sequence

import numpy as np

from lexscore.models.predict import BY_LANGUAGE, Prediction, predict_run
from lexscore.plumbing.streams import holder
from lexscore.ranking.overview import MARKS, marked_scores
from lexscore.ranking.rank import named_entry, signature
from lexscore.ranking.report import pairs_table
from lexscore.ranking.results import Ranking
from lexscore.ranking.rules import Admitted
from lexscore.ranking.standings import rank_admitted
from lexscore.reports.figures import intervals_pdf
from lexscore.reports.formats import ENDINGS, as_csv, as_figure, as_json, as_text, preview
from lexscore.reports.pages import folded, page_or_notice, report_page
from lexscore.reports.shown import Shown
from lexscore.tables.datasets import NamedPath, read_datasets, with_codes
from lexscore.tables.options import OptionsAsTyped
from lexscore.tables.task import Material, design_reference, design_task
from lexscore_scorer.intervals.rows import caveats
from lexscore_scorer.metrics import METRICS
from lexscore_scorer.problems import LexscoreError, some
from lexscore_scorer.reading.gold import Gold, Reference
from lexscore_scorer.reading.run import Answer, Run
from lexscore_scorer.reading.task import MIN_LINES
from lexscore_scorer.reports.html import bullets, section, tag
from lexscore_scorer.reports.tables import Cell, Table, as_html

CORRELATIONS = [name for name, metric in METRICS.items() if not metric.kind.classifies and not metric.beside]
FILES = [*(f"comparison.{ending}" for ending in ENDINGS), "index.html", "preview.tex"]


@dataclass(frozen=True, repr=False)
class ModelComparison(Shown):
    rankings: Mapping[str, Ranking]  # By benchmark.
    coverage: Mapping[str, Mapping[str, float]]  # By model and benchmark: the share of pairs held whole.
    pairs: Mapping[str, int]  # How many of each benchmark's were scored.
    caption: str
    notes: tuple[str, ...]
    signature: str

    def rows(self) -> list[dict[str, Any]]:
        """One for each model on each benchmark."""
        return [
            {
                "model": s.run,
                "benchmark": code,
                **dict(zip(("score", "low", "high"), s.score)),
                "coverage": self.coverage[s.run][code],
                "pairs": self.pairs[code],
                "best": marks[s.run].best,
                "tied": marks[s.run].tied,
            }
            for code, ranking in self.rankings.items()
            for marks in [marked_scores(ranking)]
            for s in ranking.standings
        ]

    def table(self) -> Table:
        rows: dict[str, list[Cell]] = {model: [model] for model in self.coverage}
        for code, ranking in self.rankings.items():
            marks = marked_scores(ranking)
            for s in ranking.standings:
                rows[s.run] += [marks[s.run], s.score, f"{self.coverage[s.run][code]:.1%}"]
        columns = [title for code in self.rankings for title in (code, "95% interval", "Covered")]
        return Table(
            "Models by benchmarks", ["Model", *columns], list(rows.values()), f"{self.caption} {MARKS}"
        )

    def blocks(self) -> list[Table | str]:
        return [self.table(), self.signature]

    def gist(self) -> list[str]:
        return [f"{row['model']} on {row['benchmark']} {row['score']:.6f}" for row in self.rows()]


def compare_models(
    models: Mapping[str, Any],
    tables: Sequence[NamedPath],
    options: OptionsAsTyped,
    metric: str,
    covered: bool,
    limit: int | None,
) -> ModelComparison:
    if metric not in CORRELATIONS or not models or not tables:
        raise LexscoreError(f"Expected models, tables, and one of the metrics {', '.join(CORRELATIONS)}.")
    for path in (model for model in models.values() if isinstance(model, (str, Path))):
        holder(Path(path)).stat()  # A mistyped last file should not wait for the others to be read.
    rated = read_datasets(with_codes(tables), options)
    given = {code: Material(ratings.items, ratings.gold) for code, ratings in rated.items()}
    task = design_task(
        "comparison", "Comparison", {"test": given}, dict.fromkeys(given, metric), typed=dict(tables)
    )
    if task.item_width != 2:
        raise LexscoreError("Models are compared on tables of pairs, but these hold single words.")
    reference = design_reference(task, "test", given)
    predictions = {name: _predict(name, model, reference, limit) for name, model in models.items()}
    if covered:
        reference = _shared_pairs(reference, list(predictions.values()))

    admitted = [
        Admitted(
            named_entry(name, None),
            Run({code: Answer(values, False) for code, values in prediction.run.items()}),
        )
        for name, prediction in predictions.items()
    ]
    pairs = {code: len(gold.values) for code, gold in reference.gold.items()}
    counts = ", ".join(f"{count:,} of {len(given[code].items):,} in {code}" for code, count in pairs.items())
    scope = (
        f"Only the pairs that all models cover are scored: {counts}."
        if covered
        else "Every pair counts; one that a model lacks gets its midpoint."
    )
    return ModelComparison(
        rank_admitted(reference, admitted, with_global=False),
        {name: {code: float(p.covered(code).mean()) for code in pairs} for name, p in predictions.items()},
        pairs,
        f"The score is {METRICS[metric].description}. {scope}",
        (
            *dict.fromkeys(note for ratings in rated.values() for note in ratings.notes),
            *caveats(reference, pairs),
        ),
        signature(reference),
    )


def render(result: ModelComparison, form: str) -> str:
    rows = result.rows()
    if form == "json":
        pairs = {code: ranking.pairs for code, ranking in result.rankings.items()}
        return as_json(
            {
                "signature": result.signature,
                "caption": result.caption,
                "rows": rows,
                "pairs": pairs,
                "notes": result.notes,
            }
        )
    if form == "csv":
        return as_csv(
            Table(
                "",
                [*map(str.title, rows[0]), "Signature"],
                [[*row.values(), result.signature] for row in rows],
            )
        )
    return as_text(form, result.blocks())


def all_files(result: ModelComparison, figures: bool) -> dict[str, str | bytes]:
    files: dict[str, str | bytes] = {
        f"comparison.{end}": render(result, form) for end, form in ENDINGS.items()
    }
    files.update({"index.html": page_or_notice(lambda: _page(result)), "preview.tex": preview("comparison")})
    return (
        {**files, "comparison.pdf": intervals_pdf(result.rankings, "Score, with its 95% interval")}
        if figures
        else files
    )


def _page(result: ModelComparison) -> str:
    table = result.table()
    differences = [folded(code, as_html(pairs_table(r))) for code, r in result.rankings.items() if r.pairs]
    parts = [section("Differences", *differences), section("Notes", bullets(result.notes))]
    return report_page(
        table.title,
        tag("header", tag("h1", table.title)),
        as_figure(table),
        *parts,
        signature=result.signature,
    )


def _predict(name: str, model: Any, reference: Reference, limit: int | None) -> Prediction:
    try:
        prediction = predict_run(model, reference.public, limit)
    except LexscoreError as error:
        raise LexscoreError(
            *(detail._replace(file=detail.file or name) for detail in error.details)
        ) from None
    if len(prediction.run) < len(reference.gold):
        raise LexscoreError(f"{name} has no vectors for the language of some benchmark.")
    unknown = [code for code, routes in prediction.routes.items() if set(routes) == {"unknown"}]
    if unknown:
        raise LexscoreError(f"{name} covers no pair of {some(unknown)}. {BY_LANGUAGE}")
    return prediction


def _shared_pairs(reference: Reference, predictions: Sequence[Prediction]) -> Reference:
    gold = {}
    for code, (values, places) in reference.gold.items():
        kept = np.all([prediction.covered(code)[places] for prediction in predictions], axis=0)
        if kept.sum() < MIN_LINES or not np.ptp(values[kept]):
            raise LexscoreError(f"{code}: all models cover only {kept.sum()} pairs, too few to score.")
        gold[code] = Gold(values[kept], places[kept])
    return reference._replace(gold=gold)
