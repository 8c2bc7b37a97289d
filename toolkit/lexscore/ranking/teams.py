"""The organiser's CSV that maps accounts to teams and marks runs that are not ranked."""

from __future__ import annotations

import difflib
from pathlib import Path
from typing import Iterator, NamedTuple, Sequence

from lexscore.ranking.uploads import FAILED, NO_RUN, Entry
from lexscore.tables.grid import open_sheet, padded
from lexscore_scorer.problems import LexscoreError, Problem, printable, quote, refuse, some
from lexscore_scorer.reading.numbers import numbers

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
