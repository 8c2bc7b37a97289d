"""Commands that take or make runs."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from lexscore import api
from lexscore.cli import options
from lexscore.cli.options import Arguments, add_command, reference_options, tell
from lexscore.output import write_file
from lexscore.problems import LexscoreError, Rejected
from lexscore.reading.locate import find_reference
from lexscore.reading.run import read_run
from lexscore.reports import scores
from lexscore.reports.page import failure_page, result_page
from lexscore.scoring import check_run
from lexscore.writing import run_zip

RUN_HELP = "a zip, a folder or one answer file"


def add_commands(commands: Any) -> None:
    parser = add_command(commands, "check", check, "check run.zip", "check answers/ --pack upload.zip")
    parser.add_argument("run", metavar="RUN", type=Path, help=RUN_HELP)
    parser.add_argument(
        "--pack", metavar="OUT.zip", type=options.zip_path, help="write a clean zip to upload"
    )
    options.add_reference(parser)

    parser = add_command(
        commands, "score", score, "score run.zip --html run.html", "score zh.txt --task nlpcc2016"
    )
    parser.add_argument("run", metavar="RUN", type=Path, help=RUN_HELP)
    parser.add_argument("--html", metavar="FILE", type=Path, help="write the detail page, which shows gold")
    options.add_format(parser)
    options.add_reference(parser)


def check(arguments: Arguments) -> None:
    """Validate a run without gold."""
    options.protect(arguments.pack, arguments.run)
    reference = find_reference(**reference_options(arguments), need_gold=False, optional=True)
    run = read_run(arguments.run, reference)
    result = check_run(reference, run)
    tell([*result.notes, *scores.hint_lines(result)])
    if run.unmatched:
        need = (
            f"{', '.join(run.unmatched)}: rows keyed by words need the task's {reference.task.unit}s to be "
            "checked in full or packed. Name the starting kit or the data folder with --ref."
        )
        if arguments.pack:
            raise LexscoreError(need)
        tell([need])
    print("Names and counts are valid.\n" if run.unmatched else "The run is valid.\n")
    print(scores.render(result, "table"), end="")
    if arguments.pack:
        write_file(arguments.pack, run_zip(run.answers, reference))
        tell([f"Wrote {arguments.pack}."])


def score(arguments: Arguments) -> None:
    """Score a run, with confidence intervals."""
    options.protect(arguments.html, arguments.run)
    try:
        result = api.score(arguments.run, **reference_options(arguments))
    except Rejected as error:
        if arguments.html:  # An earlier run's page must not pass for this one's.
            write_file(arguments.html, failure_page(error))
        raise
    if arguments.html:
        write_file(arguments.html, result_page(result))
    tell([*result.notes, *scores.hint_lines(result)])
    print(scores.render(result, arguments.format), end="")
