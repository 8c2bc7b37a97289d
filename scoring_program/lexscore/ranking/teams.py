"""The organiser's CSV that maps accounts to teams and marks runs that are not ranked."""

from __future__ import annotations

from pathlib import Path

from lexscore.problems import LexscoreError, Problem, quote, some
from lexscore.ranking.entries import Entry
from lexscore.reading.table import number, padded, read_rows

COLUMNS = ("account", "team", "status", "run")
STATUSES = ("baseline", "late", "excluded")


def apply_teams(path: Path, entries: list[Entry]) -> tuple[list[Entry], list[str]]:
    entries = list(entries)
    problems, idle = [], []
    given: dict[tuple[str, str, str], str] = {}
    # A row about one run outranks a row about its whole account.
    for line, row in sorted(_read(path), key=lambda numbered: bool(numbered[1]["run"])):
        account, run, status = row["account"].casefold(), row["run"].lstrip("#"), row["status"].lower()
        team = " ".join(row["team"].split())
        matches = [
            index
            for index, entry in enumerate(entries)
            if entry.account.casefold() == account and (not run or number(run) == entry.number is not None)
        ]
        changes = {key: value for key, value in (("team", team), ("status", status)) if value}
        if status and status not in STATUSES:
            problems.append(
                Problem(path.name, f"expected {', '.join(STATUSES)} or nothing", line, quote(status))
            )
        elif any(given.setdefault((account, run, key), value) != value for key, value in changes.items()):
            problems.append(
                Problem(path.name, "which an earlier row describes differently", line, quote(account))
            )
        elif not matches and (status or run):
            found = quote(f"{row['account']} {run}".strip())
            problems.append(
                Problem(path.name, "which matches no run", line, found, "Correct or remove the row.")
            )
        elif not matches:
            idle.append(row["account"])
        for index in matches:
            entry = entries[index]
            entries[index] = entry._replace(team=team or entry.team, status=status or entry.status)
    if problems:
        raise LexscoreError(*problems)
    return entries, [f"In {path.name} but without a run: {some(idle, 20)}."] if idle else []


def _read(path: Path) -> list[tuple[int, dict[str, str]]]:
    rows = [row for row in read_rows(path.name, path.read_bytes(), spaces_split=False) if row[1]]
    while rows and "account" not in map(str.lower, rows[0][1]):
        rows.pop(0)  # Titles.
    names = [cell.lower() for cell in rows[0][1]] if rows else []
    unknown = [name for name in names if name not in (*COLUMNS, "note", "")]
    if not rows or unknown:
        message = "expected a header with account and any of team, status, run and note"
        raise LexscoreError(Problem(path.name, message, found=quote(unknown[0]) if unknown else ""))
    cells = padded(path.name, rows[1:], len(names))
    return [
        (line, {**dict.fromkeys(COLUMNS, ""), **dict(zip(names, row))})
        for (line, _), row in zip(rows[1:], cells)
    ]
