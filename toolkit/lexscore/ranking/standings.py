"""The rankings of admitted runs, all from one set of resamples."""

from __future__ import annotations

from typing import Mapping, Sequence

import numpy as np
from threadpoolctl import threadpool_limits

from lexscore.plumbing.progress import progress
from lexscore.ranking.entries import Entry
from lexscore.ranking.results import HardItem, Pair, Place, Ranking, Standing
from lexscore.ranking.rules import Admitted
from lexscore.stats.significance import compare, rank_ranges, with_exact_test
from lexscore_scorer import metrics, scoring
from lexscore_scorer.intervals.bootstrap import Estimate, estimate
from lexscore_scorer.kinds import Array
from lexscore_scorer.reading.gold import Reference
from lexscore_scorer.result import DECIMALS
from lexscore_scorer.scoring import Scored

RANKING_RESAMPLES = 10_000
HARDEST_SHOWN = 10


def rank_admitted(
    reference: Reference, admitted: Sequence[Admitted], with_global: bool = True
) -> dict[str, Ranking]:
    runs = [run for _, run in admitted]
    total = RANKING_RESAMPLES * sum(len(run.answers) for run in runs)
    # The idle threads of BLAS would take the cores from ours.
    with progress("Resampling", "score", total=total) as bar, threadpool_limits(1, "blas"):
        scored = scoring.score_datasets(reference, runs, RANKING_RESAMPLES, bar.update)
    titles = {}
    for subtask in reference.public.subtasks:
        if with_global and len(subtask.datasets) > 1:
            titles[subtask.global_key] = f"{subtask.title}: global score"
            for scores in scored:
                overall = scoring.score_global(subtask, scores)
                scores.update({subtask.global_key: overall} if overall else {})
        titles.update({dataset.code: f"{subtask.title}: {dataset.title}" for dataset in subtask.datasets})

    rankings = {}
    for key, title in progress("Comparing", "ranking", titles.items()):
        field = [(run, scores[key]) for run, scores in zip(admitted, scored) if key in scores]
        field.sort(key=lambda entrant: (-round(entrant[1].score, DECIMALS), entrant[0].entry.name))
        if field:
            rankings[key] = _ranking(title, field, reference, key)
    return rankings


def places(reference: Reference, admitted: Sequence[Admitted]) -> dict[str, dict[str, Place]]:
    """For each ranking, each run's score and rank alone."""
    scores: dict[str, dict[str, float]] = {}
    for entry, run in admitted:
        for subtask in reference.public.subtasks:
            own = {
                d.code: d.metric.score(
                    reference.gold[d.code].values, scoring.compared(reference, run, d.code)
                )
                for d in subtask.datasets
                if d.code in run.answers and d.code in reference.gold
            }
            for key, score in {**own, subtask.global_key: metrics.global_score(own, subtask.best)}.items():
                if np.isfinite(score):
                    scores.setdefault(key, {})[entry.name] = score
    entries = {entry.name: entry for entry, _ in admitted}
    return {
        key: dict(
            zip(
                by_run,
                map(Place, by_run.values(), _ranks([entries[n] for n in by_run], list(by_run.values()))),
            )
        )
        for key, by_run in scores.items()
    }


def with_places(ranking: Ranking, live: Mapping[str, Place], before: Mapping[str, Place]) -> Ranking:
    standings = (s._replace(live=live.get(s.run), before=before.get(s.run)) for s in ranking.standings)
    return ranking._replace(standings=tuple(standings))


def _ranks(entries: Sequence[Entry], scores: Sequence[float]) -> list[int | None]:
    """Scores that are equal as published share a rank."""
    published = [round(score, DECIMALS) for score in scores]
    ranked = np.array([score for entry, score in zip(entries, published) if not entry.status])
    return [
        None if entry.status else 1 + int((ranked > score).sum()) for entry, score in zip(entries, published)
    ]


def _ranking(title: str, field: list[tuple[Admitted, Scored]], reference: Reference, key: str) -> Ranking:
    entries, scored = [run.entry for run, _ in field], [scores for _, scores in field]
    compared = compare(np.array([s.score for s in scored]), np.array([s.resampled for s in scored]))
    ranked = [index for index, entry in enumerate(entries) if not entry.status]
    hardest: tuple[HardItem, ...] = ()
    if key in reference.gold:
        systems = np.array([scoring.compared(reference, run.run, key) for run, _ in field])
        hardest = _hardest(reference, key, systems[ranked]) if ranked else ()
        if reference.public.datasets[key].metric.kind.classifies:
            compared = with_exact_test(compared, systems == reference.gold[key].values)
    ranges = dict(zip(ranked, rank_ranges(compared.beats[np.ix_(ranked, ranked)])))
    standings = tuple(
        Standing(
            e.name,
            e.team,
            e.status,
            estimate(s.score, s.resampled),
            s.statistics,
            rank,
            ranges.get(index),
            e.date,
        )
        for index, (e, s, rank) in enumerate(zip(entries, scored, _ranks(entries, [s.score for s in scored])))
    )
    difference, low, high, p, beats = (matrix.tolist() for matrix in compared)
    pairs = tuple(
        Pair(first.run, second.run, Estimate(difference[i][j], low[i][j], high[i][j]), p[i][j], beats[i][j])
        for i, first in enumerate(standings)
        for j, second in enumerate(standings[i + 1 :], i + 1)
    )
    return Ranking(title, standings, pairs, hardest=hardest)


def _hardest(reference: Reference, code: str, systems: Array) -> tuple[HardItem, ...]:
    """The items that most runs label wrongly, or whose median rank is furthest from the gold's."""
    (gold, places), items = reference.gold[code], reference.public.lists.get(code)
    if reference.public.datasets[code].metric.kind.classifies:
        found = (systems != gold).mean(axis=0)
        error = np.where(found > 0.5, found, 0)
    else:
        gold, found = metrics.ranks(-gold), np.median([metrics.ranks(-system) for system in systems], axis=0)
        error = np.abs(found - gold)
    return tuple(
        HardItem(items[places[n]] if items else (f"line {places[n] + 1}",), float(gold[n]), float(found[n]))
        for n in np.argsort(-error, kind="stable")[:HARDEST_SHOWN]
        if error[n]
    )
