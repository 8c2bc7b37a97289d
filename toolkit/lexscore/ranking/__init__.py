"""`lexscore rank`: from a heap of runs, by the competition's rules, to its results."""

from __future__ import annotations

from collections import Counter
from datetime import datetime
from pathlib import Path
from typing import Any, Collection, Iterable, Mapping, NamedTuple, Sequence, Union

from lexscore.kit.commands import dataset_advice
from lexscore.ranking import admission
from lexscore.ranking.admission import Admitted, LeftOut, apply_teams
from lexscore.ranking.rankings import Rankings
from lexscore.ranking.uploads import Entry, gather
from lexscore.stats.agreement import REST_PEARSON, REST_SPEARMAN, human_ceiling
from lexscore.stats.standings import Entrant, Ranking, places, rank_entrants, signature
from lexscore.tables.statistics import Statistics
from lexscore_scorer.bootstrap import caveats
from lexscore_scorer.metrics import Metric, harmonic, harmonic_mean, pearson, spearman
from lexscore_scorer.problems import LexscoreError, Rejected, plural, some
from lexscore_scorer.reading.gold import Reference
from lexscore_scorer.reading.public import Public

Runs = Union[Iterable[Union[str, Path]], Mapping[str, Any]]


class RankingGold(NamedTuple):
    final: Reference  # This decides the ranking. Places on the other two are shown beside it.
    live: Reference | None = None
    before: Reference | None = None
    statistics: Statistics = {}


class EntryRules(NamedTuple):
    """Which runs are ranked."""

    teams: Path | None = None
    submissions: Path | None = None
    phases: Collection[int] = ()
    dataset: str | None = None
    runs_counted: int | None = None
    deadline: datetime | None = None
    is_own_deadline: bool = False  # Whether the user gave it, and not the competition.


class _Field(NamedTuple):
    admitted: list[Admitted]
    left_out: list[LeftOut]
    notes: list[str]
    reminders: list[str]


def rank_runs(runs: Runs, gold: RankingGold, rules: EntryRules) -> Rankings:
    final = _narrowed(gold.final, rules.dataset)
    if gold.before:
        _require_same_lists(gold.before.public, final.public)
    admitted, left_out, notes, reminders = _admit(runs, final, rules)
    entrants = _entrants(admitted)
    rankings = rank_entrants(final, entrants, with_global=not rules.dataset)
    live, before = (places(other, entrants) if other else {} for other in (gold.live, gold.before))
    ceilings = _ceilings(final, gold.statistics)
    for key, ranking in rankings.items():
        rankings[key] = _with_places(ranking, live.get(key, {}), before.get(key, {}))._replace(
            ceiling=ceilings.get(key, {})
        )

    if gold.live:
        notes.append("Runs are ranked on the final part of the items. The live part is shown beside it.")
    if not rules.dataset:
        notes += _short_entries(final.public, entrants)
    notes += caveats(final, [code for code in final.gold if code in rankings])
    reminders += [*_mixed_subtasks(final.public, admitted), *admission.identical_predictions(admitted)]
    signatures = [signature(_narrowed(used, rules.dataset)) for used in (final, gold.before) if used]
    return Rankings(
        final.public.task,
        final.public.split,
        rankings,
        tuple(left_out),
        tuple(notes),
        tuple(reminders),
        *signatures,
    )


def _narrowed(reference: Reference, dataset: str | None) -> Reference:
    if dataset and dataset not in reference.gold:
        raise LexscoreError(f"There is no dataset {dataset}. Use one of: {', '.join(reference.gold)}.")
    return reference.only([reference.public.datasets[dataset]]) if dataset else reference


def _require_same_lists(earlier: Public, public: Public) -> None:
    differing = [
        c for c in public.datasets if c not in earlier.datasets or earlier.lists.get(c) != public.lists.get(c)
    ]
    if differing:
        raise LexscoreError(
            f"The earlier gold has other lists for {some(differing)}, so no run can answer both."
        )


def _admit(runs: Runs, reference: Reference, rules: EntryRules) -> _Field:
    public = reference.public
    paths = [] if isinstance(runs, Mapping) else list(map(Path, runs))
    entries, reminders = gather(paths, public.task, rules.phases, bool(rules.dataset), rules.submissions)
    if isinstance(runs, Mapping):
        entries = [_named_entry(str(name), run) for name, run in runs.items()]
    if not entries:
        raise LexscoreError("No runs were found. Name zips, folders of answers, or a platform's download.")
    if rules.teams:
        entries, idle = apply_teams(rules.teams, entries)
        reminders += idle
    if rules.deadline and (rules.is_own_deadline or any(entry.team for entry in entries)):
        entries, timing = admission.apply_deadline(entries, rules.deadline, not rules.is_own_deadline)
        reminders += timing
    admitted, left_out = admission.admit(entries, reference, rules.phases, rules.dataset, rules.runs_counted)
    if not admitted:
        reasons = (f"{run}: {reason}" for run, _, reason in left_out)
        raise Rejected(*reasons, *dataset_advice(paths, public, rules.dataset))
    return _Field(admitted, left_out, _rules_applied(entries, rules, public), reminders)


def _named_entry(name: str, run: Any) -> Entry:
    return Entry(name, lambda: run, name)


def _rules_applied(entries: Sequence[Entry], rules: EntryRules, public: Public) -> list[str]:
    notes = []
    if rules.runs_counted and any(entry.team for entry in entries):
        scope = (
            ""
            if all(subtask.best for subtask in public.subtasks)
            else " for each dataset that is ranked by itself"
        )
        notes.append(f"The ranking counts a team's last {plural(rules.runs_counted, 'valid run')}{scope}.")
    if rules.deadline and any(entry.date for entry in entries):
        notes.append(f"The deadline is {rules.deadline:%Y-%m-%d %H:%M:%S} UTC.")
    return notes


def _entrants(admitted: Sequence[Admitted]) -> list[Entrant]:
    """Within its team, an upload goes by its number, unless two accounts have the same."""
    uses = Counter((entry.team, entry.number) for entry, _ in admitted)

    def within_team(entry: Entry) -> str:
        has_number = entry.number is not None and uses[entry.team, entry.number] == 1
        return f"#{entry.number}" if has_number else "" if entry.name == entry.team else entry.name

    return [Entrant(e.name, run, e.team, e.status, e.date, within_team(e)) for e, run in admitted]


def _with_places(ranking: Ranking, live: Mapping[str, Any], before: Mapping[str, Any]) -> Ranking:
    standings = (s._replace(live=live.get(s.run), before=before.get(s.run)) for s in ranking.standings)
    return ranking._replace(standings=tuple(standings))


def _ceilings(reference: Reference, statistics: Statistics) -> dict[str, Mapping[str, float]]:
    ceilings: dict[str, Mapping[str, float]] = {}
    for subtask in reference.public.subtasks:
        codes = [dataset.code for dataset in subtask.datasets if dataset.code in reference.gold]
        for code in codes:
            gold, stored = reference.gold[code], statistics.get(code, {}).get("agreement", {})
            is_known = gold.ratings is not None
            ceilings[code] = (
                human_ceiling(subtask.metric, gold) if is_known else _stored_ceiling(subtask.metric, stored)
            )
        scores = {code: ceilings[code]["score"] for code in codes if ceilings[code]}
        overall = subtask.global_score(scores)
        if overall is not None and len(scores) == len(subtask.datasets):
            ceilings[subtask.global_key] = {"score": overall}
    return ceilings


def _stored_ceiling(metric: Metric, agreement: Mapping[str, Any]) -> dict[str, float]:
    """Format 2 kept no single ratings, only the raters' two mean correlations."""
    if REST_PEARSON not in agreement or metric.function not in (pearson, spearman, harmonic):
        return {}
    r, rho = agreement[REST_PEARSON]["value"], agreement[REST_SPEARMAN]["value"]
    score = {pearson: r, spearman: rho, harmonic: harmonic_mean(r, rho)}[metric.function]
    return {"score": score, "pearson": r, "spearman": rho}


def _short_entries(public: Public, entrants: Sequence[Entrant]) -> list[str]:
    notes = []
    for subtask in public.subtasks:
        counts = {
            e.name: sum(dataset.code in e.run.answers for dataset in subtask.datasets) for e in entrants
        }
        short = ", ".join(name for name, count in counts.items() if 0 < count < subtask.best)
        if short:
            needs = f"which needs {subtask.best} datasets"
            notes.append(f"Not in the global ranking of subtask {subtask.number}, {needs}: {short}.")
    return notes


def _mixed_subtasks(public: Public, admitted: Sequence[Admitted]) -> list[str]:
    uploaded = (code for entry, run in admitted if entry.number is not None for code in run.answers)
    if len({public.datasets[code].subtask for code in uploaded}) < 2:
        return []
    return [
        "Uploads count in every subtask that they hold files for. To rank one competition, use --subtask."
    ]
