"""The rankings of admitted runs, all from one set of resamples."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Collection, Iterable, Mapping, NamedTuple

import numpy as np

from lexscore.checker import dataset_advice
from lexscore.progress import progress
from lexscore.ranking import rules
from lexscore.ranking.entries import Entry, gather
from lexscore.ranking.rules import Admitted, LeftOut
from lexscore.ranking.teams import apply_teams
from lexscore.reports.shown import Shown
from lexscore.stats.significance import compare, rank_ranges, with_exact_test
from lexscore_scorer import scoring
from lexscore_scorer.intervals.bootstrap import Estimate, estimate
from lexscore_scorer.intervals.rows import caveats
from lexscore_scorer.kinds import Array
from lexscore_scorer.problems import LexscoreError, Rejected
from lexscore_scorer.reading.gold import Reference
from lexscore_scorer.reading.run import Run
from lexscore_scorer.reports.tables import Table
from lexscore_scorer.result import DECIMALS
from lexscore_scorer.scoring import Scored
from lexscore_scorer.tasks import Subtask, Task

RANKING_RESAMPLES = 10_000


class Standing(NamedTuple):
    run: str
    team: str
    status: str  # "baseline" and "late" runs are shown without a rank.
    score: Estimate
    statistics: Mapping[str, float]
    rank: int | None
    rank_range: tuple[int, int] | None


class Pair(NamedTuple):
    first: str  # The run that stands higher.
    second: str
    difference: Estimate
    p: float  # For this pair alone.
    significant: bool  # At 5%, allowing for all pairs of the ranking.


class Ranking(NamedTuple):
    title: str
    standings: tuple[Standing, ...]
    pairs: tuple[Pair, ...]


@dataclass(frozen=True, repr=False)
class Rankings(Shown):
    task: Task
    rankings: Mapping[str, Ranking]  # By dataset code, or such as "subtask1_global".
    left_out: tuple[LeftOut, ...]
    notes: tuple[str, ...]
    signature: str

    def rows(self) -> list[dict[str, Any]]:
        """One for each run in each ranking."""
        return [
            {
                "ranking": key,
                "run": s.run,
                "team": s.team,
                "status": s.status,
                "rank": s.rank,
                "score": s.score.value,
                "low": s.score.low,
                "high": s.score.high,
                **s.statistics,
            }
            for key, ranking in self.rankings.items()
            for s in ranking.standings
        ]

    def blocks(self) -> list[Table | str]:
        from lexscore.ranking.report import blocks

        return blocks(self)

    def gist(self) -> list[str]:
        return [f"{s.run} {s.score.value:.6f}" for s in next(iter(self.rankings.values())).standings]


def rank_runs(
    runs: Iterable[str | Path] | Mapping[str, Any],
    reference: Reference,
    teams: Path | None,
    phases: Collection[int],
    dataset: str | None = None,
) -> Rankings:
    if dataset in reference.gold:
        reference = reference.only([reference.public.datasets[dataset]])
    elif dataset:
        raise LexscoreError(f"There is no dataset {dataset}. Use one of: {', '.join(reference.gold)}.")
    public, paths = reference.public, [] if isinstance(runs, Mapping) else list(map(Path, runs))
    notes: list[str] = []
    if isinstance(runs, Mapping):
        entries = [_named(name, run) for name, run in runs.items()]
    else:
        entries, notes = gather(paths, public.task, phases, lone=bool(dataset))
    if not entries:
        raise LexscoreError("No runs were found. Name zips, folders of answers, or a platform's download.")
    if teams:
        entries, idle = apply_teams(teams, entries)
        notes += idle
    admitted, left_out = rules.admit(entries, public, phases, dataset)
    if not admitted:
        raise Rejected(
            *(f"{run}: {reason}" for run, _, reason in left_out), *dataset_advice(paths, public, dataset)
        )

    answers = [run.answers for run in admitted]
    with progress("Resampling", "score", total=RANKING_RESAMPLES * sum(map(len, answers))) as bar:
        scored = scoring.score_datasets(reference, list(map(Run, answers)), RANKING_RESAMPLES, bar.update)
    titles = {}
    for subtask in public.subtasks:
        if len(subtask.datasets) > 1 and not dataset:
            titles[subtask.global_key] = f"{subtask.title}: global score"
            notes += _add_global_scores(subtask, admitted, scored)
        titles.update({d.code: f"{subtask.title}: {d.title}" for d in subtask.datasets})

    rankings = {}
    for key, title in progress("Comparing", "ranking", titles.items()):
        field = [
            (run.entry, scores[key], _correct(reference, run, key))
            for run, scores in zip(admitted, scored)
            if key in scores
        ]
        if field:
            rankings[key] = _ranking(title, field)
    entered = {
        public.datasets[code].subtask
        for run in admitted
        if run.entry.number is not None
        for code in run.answers
    }
    if len(entered) > 1:
        notes.append(
            "Uploads count in every subtask that they hold files for. To rank one competition, use --subtask."
        )
    notes += rules.identical_predictions(admitted)
    notes += caveats(reference, [code for code in public.datasets if code in rankings])
    signature = scoring.signature(public, RANKING_RESAMPLES) + scoring.gold_signature(
        reference, shows_gold=False
    )
    return Rankings(public.task, rankings, tuple(left_out), tuple(notes), signature)


def _add_global_scores(subtask: Subtask, runs: list[Admitted], scored: list[dict[str, Scored]]) -> list[str]:
    """Returns a note on the runs that entered the subtask and get none."""
    short = []
    for run, scores in zip(runs, scored):
        overall = scoring.score_global(subtask, scores)
        if overall:
            scores[subtask.global_key] = overall
        elif any(dataset.code in scores for dataset in subtask.datasets):
            short.append(run.entry.name)
    note = f"Not in the global ranking of subtask {subtask.number}, which needs {subtask.best} datasets"
    return [f"{note}: {', '.join(short)}."] if short else []


def _named(name: str, run: Any) -> Entry:
    return Entry(str(name), lambda: run, str(name))


def _correct(reference: Reference, run: Admitted, key: str) -> Array | None:
    """Which labels are right, where the gold is labels."""
    if key not in reference.gold or not reference.public.datasets[key].metric.kind.classifies:
        return None
    return scoring.compared(reference, Run(run.answers), key) == reference.gold[key].values


def _ranking(title: str, field: list[tuple[Entry, Scored, Array | None]]) -> Ranking:
    field.sort(key=lambda run: (-round(run[1].score, DECIMALS), run[0].name))
    compared = compare(np.array([m.score for _, m, _ in field]), np.array([m.resampled for _, m, _ in field]))
    if field[0][2] is not None:
        compared = with_exact_test(compared, np.array([correct for _, _, correct in field]))
    ranked = [index for index, (entry, _, _) in enumerate(field) if not entry.status]
    ranges = dict(zip(ranked, rank_ranges(compared.beats[np.ix_(ranked, ranked)])))
    # Scores that are equal as published share a rank.
    published = [round(field[index][1].score, DECIMALS) for index in ranked]
    ranks = {index: published.index(score) + 1 for index, score in zip(ranked, published)}
    standings = tuple(
        Standing(
            e.name,
            e.team,
            e.status,
            estimate(m.score, m.resampled),
            m.statistics,
            ranks.get(i),
            ranges.get(i),
        )
        for i, (e, m, _) in enumerate(field)
    )
    difference, low, high, p, beats = (matrix.tolist() for matrix in compared)
    pairs = tuple(
        Pair(first.run, second.run, Estimate(difference[i][j], low[i][j], high[i][j]), p[i][j], beats[i][j])
        for i, first in enumerate(standings)
        for j, second in enumerate(standings[i + 1 :], i + 1)
    )
    return Ranking(title, standings, pairs)
