"""Systems ranked on each dataset and global score, all from one set of resamples."""

from __future__ import annotations

from typing import Mapping, NamedTuple, Sequence

import numpy as np
from threadpoolctl import threadpool_limits

from lexscore.plumbing import progress
from lexscore.stats.significance import Comparisons, Pairs, compare, rank_ranges, with_exact_test
from lexscore_scorer import scoring
from lexscore_scorer.bootstrap import Estimate, estimate
from lexscore_scorer.items import Array, Item
from lexscore_scorer.metrics import METRICS, Metric, ranks
from lexscore_scorer.problems import Rejected
from lexscore_scorer.reading.gold import Reference
from lexscore_scorer.reading.run import Run
from lexscore_scorer.result import DECIMALS
from lexscore_scorer.scoring import Scored

RANKING_RESAMPLES = 10_000  # So that p can be as small as 0.0002.
HARDEST_SHOWN = 10


class Entrant(NamedTuple):
    name: str
    run: Run
    team: str = ""
    status: str = ""  # "baseline" and "late" runs are compared, but have no rank.
    uploaded: str = ""
    within_team: str = ""  # What tells it from the team's other runs, such as "#525".


class Place(NamedTuple):
    """A run's result on other gold."""

    score: float
    rank: int | None


class Standing(NamedTuple):
    run: str
    team: str
    status: str
    score: Estimate
    statistics: Mapping[str, float]
    rank: int | None
    rank_range: tuple[int, int] | None
    uploaded: str = ""
    live: Place | None = None  # On the live part of the items.
    before: Place | None = None  # On the gold before a correction.
    within_team: str = ""

    @property
    def label(self) -> str:
        """How a paper names it."""
        return f"{self.team} {self.within_team}".strip() if self.team else self.run


class HardItem(NamedTuple):
    item: Item
    gold: float  # Its rank from the top, or its label.
    systems: float  # The median of the runs' ranks, or the share of runs that are wrong.


class Ranking(NamedTuple):
    title: str
    standings: tuple[Standing, ...]
    pairs: Pairs
    ceiling: Mapping[str, float] = {}  # The human one: its score, and its statistics.
    hardest: tuple[HardItem, ...] = ()


def rank_entrants(
    reference: Reference, entrants: Sequence[Entrant], with_global: bool = True
) -> dict[str, Ranking]:
    """By dataset code, or such as "subtask1_global"."""
    runs = [entrant.run for entrant in entrants]
    scored = [scoring.score_datasets(reference, run) for run in runs]
    total = RANKING_RESAMPLES * sum(len(run.answers) for run in runs)
    # The idle threads of BLAS would take the cores from ours.
    with progress("Resampling", "score", total=total) as bar, threadpool_limits(1, "blas"):
        scoring.add_resamples(reference, runs, scored, RANKING_RESAMPLES, bar.update)
    titles, metrics = {}, _metrics(reference)
    for subtask in reference.public.subtasks:
        if with_global and subtask.has_global:
            titles[subtask.global_key] = f"{subtask.title}: global score"
            for scores in scored:
                overall = scoring.score_global(subtask, scores)
                if overall:
                    scores[subtask.global_key] = overall
        titles.update({dataset.code: f"{subtask.title}: {dataset.title}" for dataset in subtask.datasets})

    rankings = {}
    for key, title in progress("Comparing", "ranking", titles.items()):
        field = [(entrant, scores.pop(key)) for entrant, scores in zip(entrants, scored) if key in scores]
        field.sort(key=lambda entry: (-metrics[key].sign * round(entry[1].score, DECIMALS), entry[0].name))
        if field:
            rankings[key] = _ranking(title, field, reference, key, metrics[key])
    return rankings


def places(reference: Reference, entrants: Sequence[Entrant]) -> dict[str, dict[str, Place]]:
    """For each ranking, each run's score and rank alone."""
    fields: dict[str, list[tuple[Entrant, float]]] = {}
    metrics = _metrics(reference)
    for entrant in entrants:
        for key, score in _plain_scores(reference, entrant.run).items():
            fields.setdefault(key, []).append((entrant, score))
    return {
        key: {e.name: Place(score, rank) for (e, score), rank in zip(field, _ranks(field, metrics[key].sign))}
        for key, field in fields.items()
    }


def signature(reference: Reference) -> str:
    gold = scoring.gold_signature(reference, shows_gold=False)
    return scoring.signature(reference.public, RANKING_RESAMPLES) + gold


def _plain_scores(reference: Reference, run: Run) -> dict[str, float]:
    try:
        scored = scoring.score_datasets(reference, run)
    except Rejected:  # The metric is undefined on this gold.
        return {}
    for subtask in reference.public.subtasks:
        overall = scoring.score_global(subtask, scored)
        if overall:
            scored[subtask.global_key] = overall
    return {key: entry.score for key, entry in scored.items()}


def _metrics(reference: Reference) -> dict[str, Metric]:
    """By the key of a ranking."""
    overall = {subtask.global_key: subtask.metric for subtask in reference.public.subtasks}
    return {**overall, **{code: dataset.metric for code, dataset in reference.public.datasets.items()}}


def _ranks(field: Sequence[tuple[Entrant, float]], sign: int) -> list[int | None]:
    """Scores that are equal as published share a rank."""
    merits = np.array([sign * round(score, DECIMALS) for _, score in field])
    ranked = merits[[not entrant.status for entrant, _ in field]]
    return [None if e.status else 1 + int((ranked > merit).sum()) for (e, _), merit in zip(field, merits)]


def _ranking(
    title: str, field: list[tuple[Entrant, Scored]], reference: Reference, key: str, metric: Metric
) -> Ranking:
    entrants, scored = zip(*field)
    compared = compare(
        np.array([s.score for s in scored]), np.array([s.resampled for s in scored]), metric.sign
    )
    ranked = [index for index, entrant in enumerate(entrants) if not entrant.status]
    hardest: tuple[HardItem, ...] = ()
    if key in reference.gold:
        systems = np.array([scoring.compared(reference, entrant.run, key) for entrant in entrants])
        hardest = _hardest(reference, key, systems[ranked]) if ranked else ()
        if metric.kind.labels:
            is_accuracy = metric.function is METRICS["accuracy"].function
            compared = with_exact_test(compared, reference.gold[key].values, systems, is_accuracy)
    pairs = Pairs([entrant.name for entrant in entrants], compared)
    return Ranking(title, _standings(field, compared, ranked, metric.sign), pairs, hardest=hardest)


def _standings(
    field: list[tuple[Entrant, Scored]], compared: Comparisons, ranked: list[int], sign: int
) -> tuple[Standing, ...]:
    places = _ranks([(entrant, scored.score) for entrant, scored in field], sign)
    ranges = dict(zip(ranked, rank_ranges(compared.beats[np.ix_(ranked, ranked)])))
    return tuple(
        Standing(
            run=entrant.name,
            team=entrant.team,
            status=entrant.status,
            score=estimate(scored.score, scored.resampled),
            statistics=scored.statistics,
            rank=places[index],
            rank_range=ranges.get(index),
            uploaded=entrant.uploaded,
            within_team=entrant.within_team,
        )
        for index, (entrant, scored) in enumerate(field)
    )


def _hardest(reference: Reference, code: str, systems: Array) -> tuple[HardItem, ...]:
    """The items that most runs label wrongly, or whose median rank is furthest from the gold's."""
    gold, places = reference.gold[code].values, reference.gold[code].places
    items = reference.public.lists.get(code)
    if reference.public.datasets[code].metric.kind.labels:
        found = (systems != gold).mean(axis=0)
        error = np.where(found > 0.5, found, 0)
    else:
        gold, found = ranks(-gold), np.median([ranks(-system) for system in systems], axis=0)
        error = np.abs(found - gold)
    return tuple(
        HardItem(items[places[n]] if items else (f"line {places[n] + 1}",), float(gold[n]), float(found[n]))
        for n in np.argsort(-error, kind="stable")[:HARDEST_SHOWN]
        if error[n]
    )
