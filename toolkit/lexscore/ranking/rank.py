"""`lexscore rank`: from a heap of runs, by the competition's rules, to its results."""

from __future__ import annotations

from datetime import datetime, timezone
from pathlib import Path
from typing import Any, Collection, Iterable, Mapping, NamedTuple

from lexscore.competition import live
from lexscore.competition.bundle.pages import DATE_FORMAT, find_rules
from lexscore.kit.commands import dataset_advice
from lexscore.ranking import report, rules
from lexscore.ranking.entries import Entry, gather
from lexscore.ranking.results import Ranking, Results
from lexscore.ranking.standings import RANKING_RESAMPLES, places, rank_admitted, with_places
from lexscore.ranking.teams import apply_teams
from lexscore.reports.shown import Shown
from lexscore.tables.statistics import human_ceiling, read_statistics
from lexscore_scorer import metrics, scoring
from lexscore_scorer.intervals.rows import caveats
from lexscore_scorer.problems import LexscoreError, Rejected, quote, some
from lexscore_scorer.reading.folder import Folder
from lexscore_scorer.reading.gold import Reference, read_reference
from lexscore_scorer.reading.public import Public
from lexscore_scorer.reports.tables import Table


class Request(NamedTuple):
    teams: Path | None = None
    phases: Collection[int] = ()
    dataset: str | None = None
    deadline: str | None = None  # Or "none".
    before: Path | None = None


class Rankings(Shown, Results):
    def rows(self) -> list[dict[str, Any]]:
        """One for each run in each ranking."""
        return [
            {
                "ranking": key,
                "run": s.run,
                "team": s.team,
                "status": s.status,
                "rank": s.rank,
                **dict(zip(("score", "low", "high"), s.score)),
                **s.statistics,
            }
            for key, ranking in self.rankings.items()
            for s in ranking.standings
        ]

    def blocks(self) -> list[Table | str]:
        return [*report.overview_tables(self), *report.remarks(self), self.signature]

    def gist(self) -> list[str]:
        return [f"{s.run} {s.score.value:.6f}" for s in next(iter(self.rankings.values())).standings]


def rank_runs(runs: Iterable[str | Path] | Mapping[str, Any], folder: Folder, request: Request) -> Rankings:
    whole = read_reference(folder)
    live_part, final = live.parts(_narrowed(whole, request.dataset), folder.source)
    before = _earlier_gold(request.before, final.public) if request.before else None
    admitted, left_out, notes = _admit(runs, folder, final.public, request)

    rankings = rank_admitted(final, admitted, with_global=not request.dataset)
    others = [places(other, admitted) if other else {} for other in (live_part, before)]
    rankings = {key: with_places(r, *(found.get(key, {}) for found in others)) for key, r in rankings.items()}
    _add_ceilings(rankings, final.public, read_statistics(folder.source))

    if live_part:
        notes.append("Runs are ranked on the final part of the items. The live part is shown beside it.")
    notes += [] if request.dataset else _entry_notes(final.public, admitted)
    notes += rules.identical_predictions(admitted)
    notes += caveats(final, [code for code in final.gold if code in rankings])
    signatures = [signature(reference) for reference in (final, before) if reference]
    return Rankings(final.public.task, rankings, tuple(left_out), tuple(notes), *signatures)


def signature(reference: Reference) -> str:
    return scoring.signature(reference.public, RANKING_RESAMPLES) + scoring.gold_signature(
        reference, shows_gold=False
    )


def _narrowed(reference: Reference, dataset: str | None) -> Reference:
    if dataset and dataset not in reference.gold:
        raise LexscoreError(f"There is no dataset {dataset}. Use one of: {', '.join(reference.gold)}.")
    return reference.only([reference.public.datasets[dataset]]) if dataset else reference


def _earlier_gold(source: Path, public: Public) -> Reference:
    earlier = read_reference(Folder(source, public.task.name, public.split)).only(public.datasets.values())
    differing = [
        code
        for code in public.datasets
        if code not in earlier.gold or earlier.public.lists.get(code) != public.lists.get(code)
    ]
    if differing:
        raise LexscoreError(
            f"{source} has other lists for {some(differing)}, so the same runs cannot answer both."
        )
    return live.parts(earlier, source)[1]


def _admit(
    runs: Iterable[str | Path] | Mapping[str, Any], folder: Folder, public: Public, request: Request
) -> tuple[list[rules.Admitted], list[rules.LeftOut], list[str]]:
    paths = [] if isinstance(runs, Mapping) else list(map(Path, runs))
    entries, notes = gather(paths, public.task, request.phases, lone=bool(request.dataset))
    if isinstance(runs, Mapping):
        entries = [named_entry(name, run) for name, run in runs.items()]
    if not entries:
        raise LexscoreError("No runs were found. Name zips, folders of answers, or a platform's download.")
    if request.teams:
        entries, idle = apply_teams(request.teams, entries)
        notes += idle

    stated = find_rules(folder.source, public.split) if any(entry.team for entry in entries) else None
    limit = stated.run_limit if stated else public.task.run_limit
    notes += [f"A team's last {limit} valid runs count, by {stated.file}."] if stated else []
    deadline = _parsed(request.deadline) if request.deadline else stated and stated.deadline
    if deadline:
        entries, timing = rules.apply_deadline(entries, deadline, is_default=not request.deadline)
        notes += timing
    admitted, left_out = rules.admit(entries, public, request.phases, request.dataset, limit)
    if not admitted:
        raise Rejected(
            *(f"{run}: {reason}" for run, _, reason in left_out),
            *dataset_advice(paths, public, request.dataset),
        )
    return admitted, left_out, notes


def named_entry(name: str, run: Any) -> Entry:
    return Entry(str(name), lambda: run, str(name))


def _parsed(deadline: str) -> datetime | None:
    try:
        return (
            None
            if deadline == "none"
            else datetime.strptime(deadline, DATE_FORMAT).replace(tzinfo=timezone.utc)
        )
    except ValueError:
        raise LexscoreError(
            f"--deadline {quote(deadline)}: expected 'YYYY-MM-DD HH:MM:SS' in UTC, or none."
        ) from None


def _add_ceilings(rankings: dict[str, Ranking], public: Public, statistics: Mapping[str, Any]) -> None:
    for subtask in public.subtasks:
        ceilings = {d.code: human_ceiling(statistics, d.code, d.metric) for d in subtask.datasets}
        if all(ceilings.values()):
            scores = {code: ceiling["score"] for code, ceiling in ceilings.items()}
            ceilings[subtask.global_key] = {"score": metrics.global_score(scores, subtask.best)}
        rankings.update(
            {key: rankings[key]._replace(ceiling=c) for key, c in ceilings.items() if key in rankings}
        )


def _entry_notes(public: Public, admitted: list[rules.Admitted]) -> list[str]:
    notes = []
    for subtask in public.subtasks:
        counts = {entry.name: sum(d.code in run.answers for d in subtask.datasets) for entry, run in admitted}
        short = ", ".join(name for name, count in counts.items() if 0 < count < subtask.best)
        if short:
            notes.append(
                f"Not in the global ranking of subtask {subtask.number}, "
                f"which needs {subtask.best} datasets: {short}."
            )
    uploaded = (code for entry, run in admitted if entry.number is not None for code in run.answers)
    if len({public.datasets[code].subtask for code in uploaded}) > 1:
        notes.append(
            "Uploads count in every subtask that they hold files for. To rank one competition, use --subtask."
        )
    return notes
