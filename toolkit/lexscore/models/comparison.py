"""The result of `compare`, and its tables and files."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Mapping

from lexscore.reports.figures import intervals_pdf
from lexscore.reports.formats import ENDINGS, PARTIAL, Marked, preview
from lexscore.reports.shown import Shown, as_figure, folded, page_or_notice, report_page
from lexscore.reports.standings import marked_scores, marks_legend, pairs_json, pairs_table
from lexscore.stats.standings import Ranking
from lexscore_scorer.bootstrap import Estimate
from lexscore_scorer.reports.html import bullets, section, tag
from lexscore_scorer.reports.tables import Cell, Table, as_html

LOW_COVERAGE = 0.9  # Below this, a score says as much about the vocabulary as about the model.
BENCHMARKS_ACROSS = 3  # More do not fit beside each other, so they run down the page.
DASH = "–"


@dataclass(frozen=True, repr=False)
class ModelComparison(Shown):
    FILES = (*(f"comparison.{ending}" for ending in ENDINGS.values()), "index.html", "preview.tex")

    rankings: Mapping[str, Ranking]  # By benchmark.
    coverage: Mapping[str, Mapping[str, float]]  # By model and benchmark: the share of pairs held whole.
    also: Mapping[str, str]  # The titles of the metrics that are reported beside the score, by their names.
    pairs: Mapping[str, int]  # How many of each benchmark's were scored.
    caption: str
    notes: tuple[str, ...]
    signature: str

    def rows(self) -> list[dict[str, Any]]:
        """One for each model on each benchmark, the best first. A dash in the table is None here."""
        rows = []
        for benchmark, pairs in self.pairs.items():
            scores = self._scores(benchmark)
            for model in dict.fromkeys([*scores, *self.coverage]):
                marked, estimate = scores.get(model, (Marked(0), (None, None, None)))
                figures = {
                    **dict(zip(("score", "low", "high"), estimate)),
                    "coverage": self.coverage[model][benchmark],
                }
                marks = {"pairs": pairs, "best": marked.best, "tied": marked.tied}
                rows.append(
                    {
                        "model": model,
                        "benchmark": benchmark,
                        **figures,
                        **marks,
                        **self._also(model, benchmark),
                    }
                )
        return rows

    def tables(self) -> list[Table]:
        scores = {benchmark: self._scores(benchmark) for benchmark in self.pairs}

        def cells(model: str, benchmark: str) -> list[Cell]:
            return [*scores[benchmark].get(model, (DASH, None)), f"{self.coverage[model][benchmark]:.1%}"]

        if len(self.pairs) <= BENCHMARKS_ACROSS:
            columns = [title for benchmark in self.pairs for title in (benchmark, "95% interval", "Covered")]
            rows = [
                [model, *(cell for b in self.pairs for cell in cells(model, b))] for model in self.coverage
            ]
            return [Table("Models by benchmarks", ["Model", *columns], rows, self._legend())]
        columns = [title for model in self.coverage for title in (model, "95% interval")]
        rows = [[b, *(cell for model in self.coverage for cell in cells(model, b)[:2])] for b in self.pairs]
        shares = [[b, self.pairs[b], *(cells(model, b)[2] for model in self.coverage)] for b in self.pairs]
        return [
            Table("Benchmarks by models", ["Benchmark", *columns], rows, self._legend()),
            Table(
                "The share of pairs that each model covers", ["Benchmark", "Pairs", *self.coverage], shares
            ),
        ]

    def blocks(self) -> list[Table | str]:
        return [*self.tables(), *self.also_tables(), self.signature]

    def also_tables(self) -> list[Table]:
        rows: list[list[Cell]] = [
            [b, m, *self._also(m, b).values()] for b in self.pairs for m in self.coverage
        ]
        return (
            [Table("Also reported", ["Benchmark", "Model", *self.also.values()], rows)] if self.also else []
        )

    def gist(self) -> list[str]:
        return [
            f"{s.run} on {title} {s.score.value:.6f}"
            for title, r in self.rankings.items()
            for s in r.standings
        ]

    def content(self) -> dict[str, Any]:
        pairs = {benchmark: pairs_json(ranking) for benchmark, ranking in self.rankings.items()}
        return {**super().content(), "caption": self.caption, "pairs": pairs, "notes": self.notes}

    def files(self, figures: bool) -> dict[str, str | bytes]:
        files: dict[str, str | bytes] = {
            f"comparison.{end}": self.as_text(form) for form, end in ENDINGS.items()
        }
        files.update(
            {"index.html": page_or_notice(lambda: _page(self)), "preview.tex": preview("comparison")}
        )
        if figures:
            files["comparison.pdf"] = intervals_pdf(self.rankings, "Score")
        return files

    def _also(self, model: str, benchmark: str) -> dict[str, float | None]:
        standings = self.rankings[benchmark].standings if benchmark in self.rankings else ()
        statistics: Mapping[str, float] = next((s.statistics for s in standings if s.run == model), {})
        return {name: statistics.get(name) for name in self.also}

    def _scores(self, benchmark: str) -> dict[str, tuple[Marked, Estimate]]:
        if benchmark not in self.rankings:
            return {}
        marks = marked_scores(self.rankings[benchmark])
        for model, marked in marks.items():
            marked.partial = self.coverage[model][benchmark] < LOW_COVERAGE
        return {s.run: (marks[s.run], s.score) for s in self.rankings[benchmark].standings}

    def _legend(self) -> str:
        rows = self.rows()
        legend = [self.caption, marks_legend("of models on that benchmark")]
        if any(row["score"] is not None and row["coverage"] < LOW_COVERAGE for row in rows):
            legend.append(f"{PARTIAL} The model covers under {LOW_COVERAGE:.0%} of the pairs.")
        if any(row["score"] is None for row in rows):
            legend.append(f"{DASH} Too few are covered for a score.")
        return " ".join(legend)


def _page(result: ModelComparison) -> str:
    main, *others = [*result.tables(), *result.also_tables()]
    differences = [folded(title, as_html(pairs_table(r))) for title, r in result.rankings.items() if r.pairs]
    return report_page(
        main.title,
        tag("header", tag("h1", main.title)),
        as_figure(main),
        *(folded(table.title, as_figure(table)) for table in others),
        section("Differences", *differences),
        section("Notes", bullets(result.notes)),
        signature=result.signature,
    )
