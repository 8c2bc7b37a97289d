"""The rankings of admitted runs, all from one set of resamples."""

from __future__ import annotations

from pathlib import Path
from typing import Any, Collection, Iterable, Mapping, NamedTuple

import numpy as np

from lexscore import measuring
from lexscore.measuring import Measured
from lexscore.problems import LexscoreError, Rejected
from lexscore.progress import progress
from lexscore.ranking import rules
from lexscore.ranking.entries import Entry, gather
from lexscore.ranking.rules import Admitted, LeftOut
from lexscore.ranking.teams import apply_teams
from lexscore.reading.reference import Reference
from lexscore.result import DECIMALS
from lexscore.stats.resampling import Estimate, estimate
from lexscore.stats.significance import compare, rank_ranges, with_exact_test
from lexscore.tasks import Subtask, Task

RESAMPLES = 10_000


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


class Rankings(NamedTuple):
    task: Task
    rankings: Mapping[str, Ranking]  # By dataset code, or such as "subtask1_global".
    left_out: tuple[LeftOut, ...]
    notes: tuple[str, ...]
    signature: str


def rank_runs(
    runs: Iterable[str | Path] | Mapping[str, Any],
    reference: Reference,
    teams: Path | None,
    phases: Collection[int],
) -> Rankings:
    measuring.require_varied_gold(reference)
    notes: list[str] = []
    if isinstance(runs, Mapping):
        entries = [_named(name, run) for name, run in runs.items()]
    else:
        entries, notes = gather([Path(run) for run in runs], reference.task, phases)
    if not entries:
        raise LexscoreError("No runs were found. Name zips, folders of answers, or a platform's download.")
    if teams:
        entries, idle = apply_teams(teams, entries)
        notes += idle
    admitted, left_out = rules.admit(entries, reference, phases)
    if not admitted:
        raise Rejected(*(f"{run}: {reason}" for run, _, reason in left_out))

    answers = [run.answers for run in admitted]
    with progress("Resampling", "score", total=RESAMPLES * sum(map(len, answers))) as bar:
        measured = measuring.measure(reference, answers, RESAMPLES, bar.update)
    titles = {}
    for subtask in reference.subtasks:
        if len(subtask.datasets) > 1:
            titles[subtask.global_key] = f"{subtask.title}: global score"
            notes += _add_global_scores(subtask, admitted, measured)
        titles.update({dataset.code: f"{subtask.title}: {dataset.title}" for dataset in subtask.datasets})

    rankings = {}
    for key, title in progress("Comparing", "ranking", titles.items()):
        field = [(run.entry, scores[key]) for run, scores in zip(admitted, measured) if key in scores]
        if field:
            rankings[key] = _ranking(title, field)
    entered = {
        reference.datasets[code].subtask
        for run in admitted
        if run.entry.number is not None
        for code in run.answers
    }
    if len(entered) > 1:
        notes.append(
            "Uploads count in every subtask that they hold files for. To rank one competition, use --subtask."
        )
    notes += rules.identical_predictions(admitted)
    notes += measuring.interval_caveats(reference, [code for code in reference.datasets if code in rankings])
    signature = measuring.signature_of(reference, RESAMPLES, "scores")
    return Rankings(reference.task, rankings, tuple(left_out), tuple(notes), signature)


def _add_global_scores(
    subtask: Subtask, runs: list[Admitted], measured: list[dict[str, Measured]]
) -> list[str]:
    """Returns a note on the runs that entered the subtask and get none."""
    short = []
    for run, scores in zip(runs, measured):
        overall = measuring.measure_global(subtask, scores)
        if overall:
            scores[subtask.global_key] = overall
        elif any(dataset.code in scores for dataset in subtask.datasets):
            short.append(run.entry.name)
    note = f"Not in the global ranking of subtask {subtask.number}, which needs {subtask.best} datasets"
    return [f"{note}: {', '.join(short)}."] if short else []


def _named(name: str, run: Any) -> Entry:
    return Entry(str(name), lambda: run, str(name))


def _ranking(title: str, field: list[tuple[Entry, Measured]]) -> Ranking:
    field.sort(key=lambda run: (-round(run[1].score, DECIMALS), run[0].name))
    compared = compare(np.array([m.score for _, m in field]), np.array([m.resampled for _, m in field]))
    if field[0][1].correct is not None:
        compared = with_exact_test(compared, np.array([m.correct for _, m in field]))
    ranked = [index for index, (entry, _) in enumerate(field) if not entry.status]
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
        for i, (e, m) in enumerate(field)
    )
    difference, low, high, p, beats = (matrix.tolist() for matrix in compared)
    pairs = tuple(
        Pair(first.run, second.run, Estimate(difference[i][j], low[i][j], high[i][j]), p[i][j], beats[i][j])
        for i, first in enumerate(standings)
        for j, second in enumerate(standings[i + 1 :], i + 1)
    )
    return Ranking(title, standings, pairs)
