"""`lexscore compare`: every model on every benchmark, ranked as `rank` ranks runs."""

from __future__ import annotations

from typing import Any, Iterator, Mapping, NamedTuple, Sequence

import numpy as np

from lexscore.models.benchmarks import Suite
from lexscore.models.comparison import ModelComparison
from lexscore.models.interface import WHOLE_ROUTES, Model, PairScores
from lexscore.models.pair_scorers import PairScorer
from lexscore.models.predict import completed, lists_of, score_lists
from lexscore.stats.standings import Entrant, Ranking, rank_entrants, signature
from lexscore_scorer.bootstrap import caveats
from lexscore_scorer.items import Array, Gold
from lexscore_scorer.kinds import ON_SCALE
from lexscore_scorer.problems import LexscoreError, refuse, some
from lexscore_scorer.reading.gold import Reference
from lexscore_scorer.reading.public import Public
from lexscore_scorer.reading.run import Answer, Run
from lexscore_scorer.tasks import Subtask


class _Answers(NamedTuple):
    """One model's, on the datasets of one suite that it covers anything of."""

    values: Mapping[str, Array]
    is_covered: Mapping[str, Array]  # For each line of the list.


class _Benchmark(NamedTuple):
    title: str
    ranking: Ranking | None  # None if no model has a score.
    coverage: Mapping[str, float]
    pairs: int


def compare_models(models: Mapping[str, Model], suites: Sequence[Suite], covered: bool) -> ModelComparison:
    """With `covered`, only the pairs that all models cover are scored."""
    benchmarks = list(_all_benchmarks(models, suites, covered))
    notes = [
        note for suite in suites for note in (*suite.notes, *caveats(suite.reference, suite.reference.gold))
    ]
    gaps = list(_gaps(models, benchmarks))
    rankings = {benchmark.title: benchmark.ranking for benchmark in benchmarks if benchmark.ranking}
    if not rankings:
        raise LexscoreError(*gaps)
    if len({benchmark.title for benchmark in benchmarks}) < len(benchmarks):
        raise LexscoreError("Two benchmarks have the same name. Name them, as in first=a.csv second=b.csv.")
    return ModelComparison(
        rankings=rankings,
        coverage={name: {b.title: b.coverage.get(name, 0.0) for b in benchmarks} for name in models},
        also={
            metric.name: metric.title
            for suite in suites
            for s in suite.reference.public.subtasks
            for metric in s.metric.also
        },
        pairs={benchmark.title: benchmark.pairs for benchmark in benchmarks},
        caption=_caption(suites, covered),
        notes=tuple(dict.fromkeys([*notes, *gaps])),
        signature=_signature(suites, models),
    )


def _all_benchmarks(
    models: Mapping[str, Model], suites: Sequence[Suite], covered: bool
) -> Iterator[_Benchmark]:
    lists = [lists_of(suite.reference.public) for suite in suites]
    every_list = {(number, code): pairs for number, own in enumerate(lists) for code, pairs in own.items()}
    scored = {name: _scored(name, model, every_list) for name, model in models.items()}
    for number, suite in enumerate(suites):
        answers = {
            name: _answers(
                {code: own[number, code] for code in lists[number] if (number, code) in own}, covered
            )
            for name, own in scored.items()
        }
        for name in models:
            _require_fitting_answers(name, models[name], answers[name], suite.reference.public)
        yield from _benchmarks(suite, answers, covered)


def _require_fitting_answers(name: str, model: Model, answers: _Answers, public: Public) -> None:
    """Errors and labels mean nothing for scores on another scale than the gold's."""
    for code, values in answers.values.items():
        metric = public.datasets[code].metric
        is_off_scale = metric.kind.description == ON_SCALE.description and not isinstance(model, PairScorer)
        if is_off_scale or not metric.kind.accepts(values).all():
            refuse(
                name,
                f"on {code}, the metric needs {metric.kind.description} for each pair",
                "Use a correlation.",
            )


def _scored(
    name: str, model: Model, lists: Mapping[tuple[int, str], Any]
) -> dict[tuple[int, str], PairScores]:
    try:
        return score_lists(model, lists)
    except LexscoreError as error:
        raise LexscoreError(
            *(detail._replace(file=detail.file or name) for detail in error.details)
        ) from None


def _answers(scored: Mapping[str, PairScores], covered: bool) -> _Answers:
    is_covered = {code: np.isin(own.routes, WHOLE_ROUTES) for code, own in scored.items()}
    usable = {code: is_covered[code] if covered else np.isfinite(own.values) for code, own in scored.items()}
    return _Answers(
        {code: completed(scored[code].values) for code in scored if usable[code].any()}, is_covered
    )


def _benchmarks(suite: Suite, answers: Mapping[str, _Answers], covered: bool) -> Iterator[_Benchmark]:
    """Each subtask's global score and datasets, each dataset followed by its subsets."""
    reference = suite.reference
    masks = {code: _scored_pairs(code, gold, answers, covered) for code, gold in reference.gold.items()}
    rankings = _ranked(reference, masks, answers, with_global=bool(suite.name))
    for subtask in reference.public.subtasks:
        codes = [dataset.code for dataset in subtask.datasets if dataset.code in reference.gold]
        own = {
            c: _benchmark(suite.title(c), rankings.get(c), reference.gold[c].places, masks[c], c, answers)
            for c in codes
        }
        if suite.name and subtask.has_global:
            yield _global(suite.title(subtask.global_key), rankings.get(subtask.global_key), own, subtask)
        for code in codes:
            yield own[code]
            for value, mask in suite.subsets.get(code, {}).items():
                ranking = _ranked(reference, {code: mask & masks[code]}, answers, with_global=False).get(code)
                places = reference.gold[code].places[mask]
                yield _benchmark(
                    f"{suite.title(code)} ({value})", ranking, places, masks[code][mask], code, answers
                )


def _scored_pairs(code: str, gold: Gold, answers: Mapping[str, _Answers], covered: bool) -> Array:
    """A mask of the gold."""
    theirs = [own.is_covered[code][gold.places] for own in answers.values() if covered and code in own.values]
    return np.all([np.ones(len(gold.places), bool), *theirs], axis=0)


def _ranked(
    reference: Reference, masks: Mapping[str, Array], answers: Mapping[str, _Answers], with_global: bool
) -> dict[str, Ranking]:
    kept = reference.take(
        {c: mask for c, mask in masks.items() if reference.gold[c].take(mask).can_be_scored}
    )
    entrants = [
        Entrant(
            name,
            Run({code: Answer(values, False) for code, values in own.values.items() if code in kept.gold}),
        )
        for name, own in answers.items()
    ]
    return rank_entrants(kept, entrants, with_global)


def _benchmark(
    title: str,
    ranking: Ranking | None,
    places: Array,
    scored: Array,
    code: str,
    answers: Mapping[str, _Answers],
) -> _Benchmark:
    coverage = {
        name: float(own.is_covered[code][places].mean())
        for name, own in answers.items()
        if code in own.is_covered
    }
    return _Benchmark(title, ranking, coverage, int(scored.sum()))


def _global(
    title: str, ranking: Ranking | None, datasets: Mapping[str, _Benchmark], subtask: Subtask
) -> _Benchmark:
    """A global score is covered as well as the least covered dataset that counts towards it."""
    scores: dict[str, dict[str, float]] = {}
    for code, benchmark in datasets.items():
        for standing in benchmark.ranking.standings if benchmark.ranking else ():
            scores.setdefault(standing.run, {})[code] = standing.score.value
    coverage = {
        name: min((datasets[code].coverage[name] for code in subtask.counted(own)), default=0.0)
        for name, own in scores.items()
    }
    return _Benchmark(title, ranking, coverage, sum(benchmark.pairs for benchmark in datasets.values()))


def _gaps(models: Mapping[str, Model], benchmarks: Sequence[_Benchmark]) -> Iterator[str]:
    """Why a cell has a dash."""
    for name, model in models.items():
        lacking = [b for b in benchmarks if not (b.ranking and name in b.ranking.pairs.names)]
        uncovered = [benchmark.title for benchmark in lacking if not benchmark.coverage.get(name)]
        if uncovered:
            yield f"{name} covers no pair of {some(uncovered)}. {model.advice()}".strip()
    too_few = [b.title for b in benchmarks if not b.ranking and any(b.coverage.values())]
    if too_few:
        yield f"Too few pairs, or too little variation in their gold, to score: {some(too_few)}."


def _caption(suites: Sequence[Suite], covered: bool) -> str:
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
    return " ".join([*sentences, scope])


def _signature(suites: Sequence[Suite], models: Mapping[str, Model]) -> str:
    revisions = dict.fromkeys(f"model:{own}" for model in models.values() for own in model.signatures)
    return " ".join([*(signature(suite.reference) for suite in suites), *revisions])
