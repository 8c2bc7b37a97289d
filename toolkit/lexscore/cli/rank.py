"""The command `rank`."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from lexscore import api
from lexscore.cli import options
from lexscore.kit.commands import Arguments, add_command, add_reference, reference_path
from lexscore.kit.output import Outputs
from lexscore.kit.terminal import tell
from lexscore.reports.saving import write_folder
from lexscore_scorer.problems import LexscoreError


def add_commands(commands: Any) -> None:
    examples = (
        "rank a.zip b.zip c.zip",
        "rank bulk_submissions.zip --phase 12 --subtask 1 --teams teams.csv --out results",
    )
    parser = add_command(commands, rank, *examples)
    parser.add_argument(
        "runs", metavar="RUN", nargs="+", type=Path, help="a run, a folder of runs, or a bulk download"
    )
    parser.add_argument(
        "--phase", metavar="ID", type=int, action="append", default=[], help="the PhaseId to rank; repeatable"
    )
    parser.add_argument(
        "--teams", metavar="CSV", type=Path, help="a table with the columns account, team, status and run"
    )
    parser.add_argument(
        "--deadline",
        metavar="DATE",
        help="'YYYY-MM-DD HH:MM:SS' in UTC, or none (default: the competition's)",
    )
    parser.add_argument("--before", metavar="OLD_REF", type=Path, help="also score on this earlier gold")
    parser.add_argument("--dataset", metavar="CODE", help="the dataset that files of any name answer")
    options.add_report_options(parser)
    parser.add_argument(
        "--private", metavar="DIR", type=Path, help="write the hardest items, which show gold"
    )
    add_reference(parser)


def rank(arguments: Arguments) -> None:
    """Rank runs, and tell which differences are real."""
    from lexscore.ranking import files, tables

    out, private = arguments.out, arguments.private
    if out and private and out.resolve() in (private.resolve(), *private.resolve().parents):
        raise LexscoreError("--private shows gold, so it cannot be inside --out, which is for publishing.")
    with Outputs(*arguments.runs, arguments.teams, arguments.before, reference_path(arguments)) as outputs:
        options.claim_report(outputs, arguments, files.NAMES)
        outputs.unnamed(*(private / name for name in files.PRIVATE_NAMES if private))
        chosen = {
            name: getattr(arguments, name) for name in ("teams", "phase", "dataset", "deadline", "before")
        }
        result = api.rank(arguments.runs, **chosen, **options.reference_options(arguments))
        print(files.printed(result, arguments.format), end="", flush=True)
        tell(tables.remarks(result) if arguments.format == "csv" else [])  # One table has no room for them.
        tell(result.reminders)
        if out:
            write_folder(outputs, out, files.public_files(result, arguments.figures))
        if private:
            write_folder(outputs, private, files.private_files(result))
    options.tell_of_report(arguments)
