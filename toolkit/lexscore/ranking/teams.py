"""The organiser's CSV that maps accounts to teams and marks runs that are not ranked."""

from __future__ import annotations

from pathlib import Path

from lexscore.ranking.entries import Entry
from lexscore.tables.cells import open_sheet, padded
from lexscore_scorer.problems import LexscoreError, Problem, quote, some
from lexscore_scorer.reading.numbers import numbers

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
            if account in (entry.account.casefold(), entry.name.casefold())
            and entry.status != "no run"
            and (not run or numbers([run])[0] == entry.number)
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
    _, heading, rows, _, _ = open_sheet(path, r"(.*\|)?account(\|.*)?", separators="\t;,")
    names = [cell.lower() for cell in heading[-1][1]] if heading else []
    unknown = [name for name in names if name not in (*COLUMNS, "note", "")]
    if not names or unknown:
        message = "expected a header with account and any of team, status, run and note"
        raise LexscoreError(Problem(path.name, message, found=quote(unknown[0]) if unknown else ""))
    cells = padded(path.name, rows, len(names))
    return [
        (line, {**dict.fromkeys(COLUMNS, ""), **dict(zip(names, row))}) for (line, _), row in zip(rows, cells)
    ]
