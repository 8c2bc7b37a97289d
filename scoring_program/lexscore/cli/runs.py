"""Commands that take or make runs."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from lexscore import api
from lexscore.cli import options
from lexscore.cli.options import Arguments, add_command, reference_options, tell
from lexscore.output import write_file, write_files
from lexscore.problems import LexscoreError, Rejected
from lexscore.reading.locate import find_reference
from lexscore.reading.run import read_run
from lexscore.reports import scores
from lexscore.reports.page import failure_page, result_page
from lexscore.reports.tables import as_text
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

    examples = (
        "rank a.zip b.zip c.zip",
        "rank bulk_submissions.zip --phase 12 --subtask 1 --teams teams.csv --out results",
    )
    parser = add_command(commands, "rank", rank, *examples)
    parser.add_argument(
        "runs", metavar="RUN", nargs="+", type=Path, help="a run, a folder of runs, or a bulk download"
    )
    parser.add_argument(
        "--phase", metavar="ID", type=int, action="append", default=[], help="the PhaseId to rank; repeatable"
    )
    parser.add_argument(
        "--teams", metavar="CSV", type=Path, help="a table with the columns account, team, status and run"
    )
    parser.add_argument("--out", metavar="DIR", type=Path, help="write every format, and a results page")
    options.add_format(parser)
    options.add_reference(parser)

    examples = (
        "predict numberbatch.txt.gz --out run.zip",
        "predict en=wiki.en.vec de=wiki.de.vec --out run.zip",
    )
    parser = add_command(commands, "predict", predict, *examples)
    parser.add_argument(
        "vectors", metavar="VECTORS", nargs="+", help="one shared file, or LANGUAGE=FILE for each aligned one"
    )
    parser.add_argument(
        "--out", metavar="RUN.zip", type=options.zip_path, required=True, help="the run to write"
    )
    parser.add_argument(
        "--limit", metavar="N", type=options.positive, help="read only the first N vectors of each file"
    )
    options.add_reference(parser)


def check(arguments: Arguments) -> None:
    """Validate a run without gold."""
    options.protect(arguments.pack, arguments.run)
    reference = find_reference(**reference_options(arguments), need_gold=False, optional=True)
    run = read_run(arguments.run, reference, skip=arguments.pack)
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


def rank(arguments: Arguments) -> None:
    """Rank runs, and tell which differences are real."""
    from lexscore.ranking import report

    options.protect(arguments.out, *arguments.runs)
    result = api.rank(
        arguments.runs, teams=arguments.teams, phase=arguments.phase, **reference_options(arguments)
    )
    if arguments.out:
        write_files(arguments.out, report.all_files(result))
    if arguments.format == "csv":  # One table has no room for them.
        tell(report.remarks(result))
    print(report.render(result, arguments.format), end="", flush=True)
    if arguments.out:
        tell([f"The results page is {arguments.out / 'index.html'}; the tables are beside it."])


def predict(arguments: Arguments) -> None:
    """Make a run from word vectors, and report how its terms were found."""
    from lexscore.vectors.predict import coverage_table, predict_run

    named = [options.named_path(text) for text in arguments.vectors]
    files = dict(named)
    if len(files) < len(named) or ("" in files and len(files) > 1):
        raise LexscoreError("Give one shared file, or one file for each language, as in en=wiki.en.vec.")
    reference = find_reference(**reference_options(arguments), need_gold=False)
    prediction = predict_run(files, reference, arguments.limit)
    write_file(arguments.out, run_zip(prediction.run, reference))
    print(as_text("table", [coverage_table(prediction)]), end="")
    tell([*prediction.notes, f"Wrote {arguments.out}."])
