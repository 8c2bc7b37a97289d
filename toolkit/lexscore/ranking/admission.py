"""Whose each run is, by the organiser's table of teams; which runs count, and why the others do not."""

from __future__ import annotations

import difflib
import hashlib
from collections import Counter
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Collection, Iterator, NamedTuple, Sequence, cast

import numpy as np

from lexscore.plumbing import progress
from lexscore.plumbing.questions import Choice, Question
from lexscore.ranking.uploads import FAILED, NO_RUN, Entry
from lexscore.tables.answers import load_run
from lexscore.tables.grid import open_sheet, padded
from lexscore_scorer.problems import (
    BadReference,
    LexscoreError,
    Problem,
    Rejected,
    printable,
    quote,
    refuse,
    some,
)
from lexscore_scorer.reading.archive import File
from lexscore_scorer.reading.gold import Reference
from lexscore_scorer.reading.numbers import numbers
from lexscore_scorer.reading.run import Answer, NotEntered, Run, require_matched
from lexscore_scorer.scoring import score_datasets

COLUMNS = ("account", "team", "status", "run")
STATUSES = ("baseline", "late", "excluded")


class TeamRow(NamedTuple):
    line: int
    account: str
    team: str
    status: str
    run: str

    def matches(self, entry: Entry) -> bool:
        is_account = self.account.casefold() in (entry.account.casefold(), entry.name.casefold())
        return (
            is_account and entry.status != NO_RUN and (not self.run or numbers([self.run])[0] == entry.number)
        )


def apply_teams(path: Path, entries: Sequence[Entry]) -> tuple[list[Entry], list[str]]:
    """Also returns reminders."""
    rows, others = _read(path)
    unmatched = [row for row in rows if not any(map(row.matches, entries))]
    problems = list(_problems(path.name, rows, unmatched))
    if problems:
        raise LexscoreError(*problems)
    entries = list(entries)
    for row in sorted(rows, key=lambda row: bool(row.run)):  # A row about one run outranks its account's.
        for index, entry in enumerate(entries):
            if row.matches(entry):
                entries[index] = entry._replace(
                    team=row.team or entry.team,
                    status=entry.status if entry.status == FAILED else row.status or entry.status,
                )
    lists = {"but without a run": [row.account for row in unmatched], "but not used, the columns": others}
    return entries, [f"In {path.name} {what}: {some(names, 20)}." for what, names in lists.items() if names]


def _problems(name: str, rows: Sequence[TeamRow], unmatched: Sequence[TeamRow]) -> Iterator[Problem]:
    said: dict[tuple[str, str, str], str] = {}
    for row in rows:
        stated = [(key, value) for key, value in (("team", row.team), ("status", row.status)) if value]
        if row.status not in ("", *STATUSES):
            yield Problem(name, f"expected {', '.join(STATUSES)} or nothing", row.line, quote(row.status))
        elif any(
            said.setdefault((row.account.casefold(), row.run, key), value) != value for key, value in stated
        ):
            yield Problem(name, "which an earlier row describes differently", row.line, quote(row.account))
        elif row in unmatched and (row.status or row.run):
            found = quote(f"{row.account} {row.run}".strip())
            yield Problem(name, "which matches no run", row.line, found, "Correct or remove the row.")


def _read(path: Path) -> tuple[list[TeamRow], list[str]]:
    """The rows, and the names of any other columns."""
    sheet = open_sheet(path, r"(.*\|)?account(\|.*)?", separators="\t;,")
    names = [cell.lower() for cell in sheet.heading[-1][1]] if sheet.heading else []
    if not names:
        refuse(path.name, "expected a header with account and any of team, status and run")
    others = [name for name in names if name and name not in COLUMNS]
    # Passing over a misspelt `status` would rank the late runs.
    for absent in (column for column in COLUMNS if column not in names):
        near = difflib.get_close_matches(absent, others, cutoff=0.75) + [
            n for n in others if n.startswith(absent)
        ]
        if near:
            refuse(
                path.name,
                f"which may be meant as {absent}",
                "If it is, name it so. If not, give it another name.",
                found=quote(near[0]),
            )
    rows = []
    for (line, _), cells in zip(sheet.rows, padded(path.name, sheet.rows, len(names))):
        account, team, status, run = (dict(zip(names, cells)).get(column, "") for column in COLUMNS)
        rows.append(
            TeamRow(line, account, printable(" ".join(team.split())), status.lower(), run.lstrip("#"))
        )
    return rows, others


class LeftOut(NamedTuple):
    run: str
    subtask: int | None  # None if the reason holds for the whole run.
    reason: str


class Admitted(NamedTuple):
    entry: Entry
    run: Run


def apply_deadline(
    entries: list[Entry], deadline: datetime, is_default: bool
) -> tuple[list[Entry], list[str]]:
    """An upload's name gives no hour. Unless the platform's list does, those of the last day count."""
    day, dates = f"{deadline:%Y-%m-%d}", [entry.date for entry in entries if entry.date]
    if is_default and dates and min(dates) > day:
        shown = f"{deadline:%Y-%m-%d %H:%M:%S}"
        choices = [
            Choice("they are not of that evaluation", ["--deadline", "none"]),
            Choice("all are late", ["--deadline", shown]),
        ]
        raise Question([f"Every upload is later than the competition's deadline, {shown} UTC."], choices)
    timed = []
    for entry in entries:
        is_late = entry.time > deadline if entry.time else entry.date > day
        timed.append(entry._replace(status=entry.status or "late") if is_late else entry)
    return timed, _timing_reminders(entries, day, expects_dates=not is_default)


def _timing_reminders(entries: list[Entry], day: str, expects_dates: bool) -> list[str]:
    reminders = []
    last_day = ", ".join(
        entry.name for entry in entries if entry.date == day and not (entry.status or entry.time)
    )
    if last_day:
        reminders.append(
            f"Uploaded on the deadline's day, and counted as in time: {last_day}. "
            "Check their hours on the platform, or add --submissions."
        )
    undated = [entry for entry in entries if not entry.date]
    if any(entry.number is not None for entry in undated) or (expects_dates and undated == entries):
        reminders.append("Runs without a date were not held to the deadline. Mark late ones with --teams.")
    return reminders


def admit(
    entries: list[Entry],
    reference: Reference,
    phases: Collection[int],
    dataset: str | None = None,
    limit: int | None = None,
) -> tuple[list[Admitted], list[LeftOut]]:
    admitted, left_out = [], []
    used: Counter[tuple[str, object]] = Counter()
    originals = _originals_of_reruns(entries)
    for entry in progress("Reading", "run", entries[::-1]):  # The latest first.
        reason = _reason_unread(entry, phases, originals)
        if reason:
            left_out.append(LeftOut(entry.name, None, reason))
            continue
        valid, faults = _by_subtask(entry, reference, dataset)
        left_out += faults[::-1]
        kept = {}
        for number, answers in valid.items():
            # Where each dataset is ranked by itself, so is each counted by itself.
            is_apart = not reference.public.task.subtasks[number - 1].best
            displaced = []
            if limit and entry.team and not entry.status:
                keys = {code: (entry.team.casefold(), code if is_apart else number) for code in answers}
                used.update(set(keys.values()))
                displaced = [code for code in answers if used[keys[code]] > limit]
            if displaced:
                where = f" on {', '.join(displaced)}" if is_apart else ""
                reason = f"{entry.team} has later valid runs{where}, and only the last {limit} count."
                left_out.append(LeftOut(entry.name, number, reason))
            kept.update({code: answer for code, answer in answers.items() if code not in displaced})
        if kept:
            admitted.append(Admitted(entry, Run(kept)))
    return admitted[::-1], left_out[::-1]


def identical_predictions(runs: list[Admitted]) -> list[str]:
    """A note for each group of runs from different teams that agree to the last digit."""
    sharers: dict[tuple[str, bytes], list[Entry]] = {}
    for entry, run in runs:
        for code, answer in run.answers.items():
            sharers.setdefault((code, hashlib.sha256(answer.values + 0.0).digest()), []).append(entry)
    codes: dict[str, list[str]] = {}
    for (code, _), group in sharers.items():
        if len({entry.team.casefold() or entry.name for entry in group}) > 1:
            codes.setdefault(", ".join(entry.name for entry in group), []).append(code)
    return [f"Identical predictions on {', '.join(shared)}: {names}." for names, shared in codes.items()]


def _reason_unread(entry: Entry, phases: Collection[int], originals: dict[str, str]) -> str:
    if phases and entry.phase is not None and entry.phase not in phases:
        return f"It is from phase {entry.phase}."
    if entry.name in originals:
        return f"It is the platform's re-run of {originals[entry.name]}."
    reasons = {
        "excluded": "The organiser excluded it.",
        FAILED: "It failed on the platform.",
        NO_RUN: "It is no run, by its name.",
    }
    return reasons.get(entry.status, "")


def _originals_of_reruns(entries: list[Entry]) -> dict[str, str]:
    """Codabench lists a re-run under a new number, which would push the team's other run out."""
    uploads = Counter(entry.upload for entry in entries if entry.upload)
    first: dict[tuple[str, bytes], str] = {}
    originals = {}
    for entry in (entry for entry in entries if uploads[entry.upload] > 1 and entry.status != FAILED):
        with suppress(LexscoreError):  # It is reported when it is read as a run.
            content = hashlib.sha256(cast(File, entry.load()).data).digest()
            if first.setdefault((entry.upload, content), entry.name) != entry.name:
                originals[entry.name] = first[entry.upload, content]
    return originals


def _by_subtask(
    entry: Entry, reference: Reference, dataset: str | None
) -> tuple[dict[int, dict[str, Answer]], list[LeftOut]]:
    """Each subtask is its own competition, so a fault in one does not cost the other."""
    valid, faults, public = {}, [], reference.public
    try:
        source = entry.load()
        for subtask in public.subtasks:
            try:
                run = load_run(source, public.only(subtask.datasets), dataset)
                require_matched(run, public)
                if np.isnan(subtask.metric.if_undefined):
                    score_datasets(reference, run)  # Rejects a run that has no score.
                valid[subtask.number] = run.answers
            except NotEntered:
                continue
            except Rejected as error:
                faults.append(LeftOut(entry.name, subtask.number, " ".join(error.problems)))
        if not valid:
            load_run(source, public, dataset)  # Raises with the reasons that hold for the whole run.
    except BadReference as error:  # The organiser's to mend, and no reason to publish: it may quote gold.
        raise type(error)(*error.details, f"It was met in scoring {entry.name}.") from None
    except LexscoreError as error:
        return {}, [LeftOut(entry.name, None, " ".join(error.problems))]
    except OSError as error:
        return {}, [LeftOut(entry.name, None, f"It cannot be read: {error.strerror}.")]
    return valid, faults
