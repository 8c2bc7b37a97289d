"""`lexscore compare`: every model on every benchmark, ranked as `rank` ranks runs, and the table of that."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Iterator, Mapping, NamedTuple, Sequence

import numpy as np

from lexscore.models import (
    WHOLE_ROUTES,
    PairScores,
    System,
    completed,
    needs_scale,
    require_fitting_answers,
    score_lists,
    unscaled_notes,
)
from lexscore.models.benchmarks import Suite
from lexscore.reports.formats import ENDINGS, PARTIAL, Marked, preview
from lexscore.reports.shown import Shown, as_figure, folded, page_or_notice, report_page
from lexscore.reports.standings import intervals_pdf, marked_scores, marks_legend, pairs_json, pairs_table
from lexscore.stats.standings import Entrant, Ranking, rank_entrants, signature
from lexscore.vectors.hub import signature_of
from lexscore_scorer.bootstrap import Estimate, caveats
from lexscore_scorer.items import Array
from lexscore_scorer.metrics import METRICS, Metric
from lexscore_scorer.problems import LexscoreError, Problem, some
from lexscore_scorer.reading.run import Answer, Run
from lexscore_scorer.reports.html import Cell, Table, as_html, bullets, section, tag
from lexscore_scorer.scoring import score_datasets
from lexscore_scorer.tasks import Subtask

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
    failures: Mapping[str, str]  # Why a model could not be run, by its name.

    def rows(self) -> list[dict[str, Any]]:
        """One for each model on each benchmark, the best first. A dash in the table is None here."""
        rows = []
        for benchmark, pairs in self.pairs.items():
            scores = self._scores(benchmark)
            for model in dict.fromkeys([*scores, *self.coverage]):
                marked, estimate = scores.get(model, (Marked(0), (None, None, None)))
                row = {
                    "model": model,
                    "benchmark": benchmark,
                    **dict(zip(("score", "low", "high"), estimate)),
                }
                share = None if model in self.failures else self.coverage[model][benchmark]
                row.update(coverage=share, pairs=pairs, best=marked.best, tied=marked.tied)
                rows.append({**row, **self._also(model, benchmark)})
        return rows

    def tables(self) -> list[Table]:
        scores = {benchmark: self._scores(benchmark) for benchmark in self.pairs}

        def cells(model: str, benchmark: str) -> list[Cell]:
            share = DASH if model in self.failures else f"{self.coverage[model][benchmark]:.1%}"
            return [*scores[benchmark].get(model, (DASH, None)), share]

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
        return {
            **super().content(),
            "caption": self.caption,
            "pairs": pairs,
            "notes": self.notes,
            "failures": self.failures,
        }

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
        if self.failures:
            legend.append(f"{DASH} {some(list(self.failures))} could not be run.")
        if any(row["score"] is None and row["model"] not in self.failures for row in rows):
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
        section("Notes", bullets([*result.failures.values(), *result.notes])),
        signature=result.signature,
    )


class _Benchmark(NamedTuple):
    title: str
    ranking: Ranking | None  # None if no model has a score.
    coverage: Mapping[str, float]
    pairs: int


def compare_models(systems: Mapping[str, System], suites: Sequence[Suite], covered: bool) -> ModelComparison:
    """With `covered`, only the pairs that all models cover are scored."""
    if not all(system.chooses_scale for system in systems.values()):
        suites = list(map(_by_correlation, suites))
    answers, failures = _run_each(systems, suites)
    working = {name: system for name, system in systems.items() if name not in failures}
    benchmarks, notes, also = [], [], {}
    for suite, given in zip(suites, answers):
        benchmarks += list(_benchmarks(suite, given, covered))
        notes += [*suite.lists.notes, *caveats(suite.reference, suite.reference.gold)]
        for subtask in suite.reference.public.subtasks:
            also.update({metric.name: metric.title for metric in subtask.metric.also})
    notes += _remarks(working, benchmarks)
    rankings = {benchmark.title: benchmark.ranking for benchmark in benchmarks if benchmark.ranking}
    if not rankings:
        problems = [problem for error in failures.values() for problem in error.details]
        cause = next(iter(failures.values())).__cause__ if failures else None
        raise LexscoreError(*problems, *(notes if working else ())) from cause
    pairs = {benchmark.title: benchmark.pairs for benchmark in benchmarks}
    if len(pairs) < len(benchmarks):
        raise LexscoreError("Two benchmarks have the same name. Name them, as in first=a.csv second=b.csv.")
    return ModelComparison(
        rankings=rankings,
        coverage={name: {b.title: b.coverage.get(name, 0.0) for b in benchmarks} for name in systems},
        also=also,
        pairs=pairs,
        caption=_caption(suites, working, covered),
        notes=tuple(dict.fromkeys(notes)),
        signature=_signature(suites, working, covered),
        failures={name: str(error) for name, error in failures.items()},
    )


def _run_each(
    systems: Mapping[str, System], suites: Sequence[Suite]
) -> tuple[list[dict[str, dict[str, PairScores]]], dict[str, LexscoreError]]:
    """The scores by suite, model and dataset, and why some models have none. The others' results stand."""
    lists = {(n, code): pairs for n, suite in enumerate(suites) for code, pairs in suite.lists.pairs.items()}
    answers: list[dict[str, dict[str, PairScores]]] = [{} for _ in suites]
    failures = {}
    for name, system in systems.items():
        try:
            scored = {key: s for key, s in score_lists(system, lists).items() if np.isfinite(s.values).any()}
            for (n, code), scores in scored.items():
                reference = suites[n].reference
                metric = reference.public.datasets[code].metric
                values = completed(scores.values, metric.kind)
                require_fitting_answers(system, code, values, metric)
                score_datasets(reference, Run({code: Answer(values, False)}))  # The metric may be undefined.
        except LexscoreError as error:
            failures[name] = LexscoreError(*(p._replace(file=p.file or name) for p in error.details))
        except Exception as error:  # In a user's function.
            failures[name] = LexscoreError(Problem(name, f"it failed with {type(error).__name__}: {error}"))
            failures[name].__cause__ = error
        else:
            for (n, code), scores in scored.items():
                answers[n].setdefault(name, {})[code] = scores
    return answers, failures


def _by_correlation(suite: Suite) -> Suite:
    """A similarity is no label or rating, so such a task is scored by its correlation or Spearman's."""
    public = suite.reference.public
    suite.lists.notes.extend(unscaled_notes(subtask.metric for subtask in public.subtasks))
    replaced = [subtask.metric for subtask in public.subtasks if needs_scale(subtask.metric)]
    if not (suite.name and replaced):
        return suite

    def correlation(metric: Metric) -> Metric:
        if not needs_scale(metric):
            return metric
        is_correlation = not metric.digest and METRICS[metric.name].kind.any_scale
        return METRICS[metric.name if is_correlation else "spearman"]

    def rescored(part: Any) -> Any:
        return part._replace(metric=correlation(part.metric))

    subtasks = tuple(
        rescored(s)._replace(datasets=tuple(map(rescored, s.datasets))) for s in public.task.subtasks
    )
    task = public.task._replace(subtasks=subtasks)
    public = public._replace(task=task, datasets={code: task.datasets[code] for code in public.datasets})
    used = correlation(replaced[0])
    suite.lists.settings["metric"] = used.name
    suite.lists.notes.append(
        f"{suite.name} needs answers on the gold's scale, so the score here is {used.title} alone. "
        "For all of the task's own figures, make a run with lexscore predict."
    )
    return suite._replace(reference=suite.reference._replace(public=public))


def _benchmarks(
    suite: Suite, answers: Mapping[str, Mapping[str, PairScores]], covered: bool
) -> Iterator[_Benchmark]:
    """Each subtask's global score and datasets, each dataset followed by its subsets."""
    reference = suite.reference
    is_covered: dict[str, dict[str, Array]] = {code: {} for code in reference.gold}  # Masks of its gold.
    runs: dict[str, dict[str, Answer]] = {name: {} for name in answers}
    for name, by_code in answers.items():
        for code, scores in by_code.items():
            mask = np.isin(scores.routes, WHOLE_ROUTES)[reference.gold[code].places]
            if mask.any() or not covered:
                values = completed(scores.values, reference.public.datasets[code].metric.kind)
                is_covered[code][name], runs[name][code] = mask, Answer(values, False)
    whole = {code: np.ones(len(gold.places), bool) for code, gold in reference.gold.items()}
    scored = {c: np.all([whole[c], *is_covered[c].values()], axis=0) for c in whole} if covered else whole

    def ranked(masks: Mapping[str, Array], with_global: bool) -> dict[str, Ranking]:
        kept = reference.take(
            {c: mask for c, mask in masks.items() if reference.gold[c].take(mask).can_be_scored}
        )
        entrants = [
            Entrant(name, Run({c: run[c] for c in run if c in kept.gold})) for name, run in runs.items()
        ]
        return rank_entrants(kept, entrants, with_global)

    def benchmark(title: str, code: str, subset: Array, rankings: Mapping[str, Ranking]) -> _Benchmark:
        coverage = {name: float(mask[subset].mean()) for name, mask in is_covered[code].items()}
        return _Benchmark(title, rankings.get(code), coverage, int(scored[code][subset].sum()))

    rankings = ranked(scored, with_global=bool(suite.name))
    for subtask in reference.public.subtasks:
        codes = [dataset.code for dataset in subtask.datasets if dataset.code in reference.gold]
        datasets = {code: benchmark(suite.title(code), code, whole[code], rankings) for code in codes}
        if suite.name and subtask.has_global:
            yield _global(
                suite.title(subtask.global_key), rankings.get(subtask.global_key), datasets, subtask
            )
        for code in codes:
            yield datasets[code]
            for value, subset in suite.subsets.get(code, {}).items():
                of_subset = ranked({code: subset & scored[code]}, with_global=False)
                yield benchmark(f"{suite.title(code)} ({value})", code, subset, of_subset)


def _global(
    title: str, ranking: Ranking | None, datasets: Mapping[str, _Benchmark], subtask: Subtask
) -> _Benchmark:
    """A global score is covered as well as the least covered dataset that counts towards it."""
    scores: dict[str, dict[str, float]] = {}
    for code, benchmark in datasets.items():
        for standing in benchmark.ranking.standings if benchmark.ranking else ():
            scores.setdefault(standing.run, {})[code] = standing.score.value
    coverage = {
        name: min((datasets[code].coverage[name] for code in subtask.counted(by_code)), default=0.0)
        for name, by_code in scores.items()
    }
    return _Benchmark(title, ranking, coverage, sum(benchmark.pairs for benchmark in datasets.values()))


def _remarks(systems: Mapping[str, System], benchmarks: Sequence[_Benchmark]) -> Iterator[str]:
    """The models' own notes, and why a cell has a dash."""
    for name, system in systems.items():
        yield from system.notes
        lacking = [b for b in benchmarks if not (b.ranking and name in b.ranking.pairs.names)]
        uncovered = [benchmark.title for benchmark in lacking if not benchmark.coverage.get(name)]
        if uncovered:
            yield f"{name} covers no pair of {some(uncovered)}. {system.advice()}".strip()
    too_few = [b.title for b in benchmarks if not b.ranking and any(b.coverage.values())]
    if too_few:
        yield f"Too few pairs, or too little variation in their gold, to score: {some(too_few)}."


def _caption(suites: Sequence[Suite], systems: Mapping[str, System], covered: bool) -> str:
    rules: dict[str, list[str]] = {}
    for suite in suites:
        for subtask in suite.reference.public.subtasks:
            rules.setdefault(subtask.metric.definition, []).append(suite.name or "the tables")
    sentences = [
        f"On {' and '.join(dict.fromkeys(names))}, the score is {rule}."
        if len(rules) > 1
        else f"The score is {rule}."
        for rule, names in rules.items()
    ]
    sentences += [
        f"{suite.title(subtask.global_key)} is {subtask.global_rule}."
        for suite in suites
        for subtask in suite.reference.public.subtasks
        if suite.name and subtask.has_global
    ]
    scope = (
        "Only the pairs that all models cover are scored. A model's coverage is its share of all pairs."
        if covered
        else "Every pair counts. Where a model lacks one, it gets the midpoint of its scores."
    )
    for name, system in systems.items():
        if system.settings:
            sentences.append(f"{name}: {'; '.join(map(' '.join, system.settings.items()))}.")
    return " ".join([*sentences, scope])


def _signature(suites: Sequence[Suite], systems: Mapping[str, System], covered: bool) -> str:
    parts = []
    for suite in suites:
        settings = {**suite.lists.settings, "pairs": "covered"} if covered else suite.lists.settings
        parts.append(f"{signature(suite.reference)}|{signature_of(settings)}".rstrip("|"))
    for name, system in systems.items():
        if system.settings:
            parts.append(signature_of({"model": name, **system.settings}))
    return " ".join(dict.fromkeys(parts))
