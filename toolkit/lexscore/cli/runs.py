"""Commands that take or make runs."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from lexscore import api
from lexscore.checker import Arguments, add_command, add_reference, folder_of
from lexscore.cli import options
from lexscore.locating import locate
from lexscore.output import Outputs
from lexscore.packing import run_zip
from lexscore.terminal import as_terminal, tell
from lexscore_scorer.problems import LexscoreError
from lexscore_scorer.reading.public import read_public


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
    parser.add_argument("--dataset", metavar="CODE", help="the dataset that files of any name answer")
    parser.add_argument("--out", metavar="DIR", type=Path, help="write every format, and a results page")
    options.add_format(parser)
    add_reference(parser)

    examples = (
        "predict numberbatch.txt.gz --out run.zip",
        "predict en=wiki.en.vec de=wiki.de.vec --out run.zip",
    )
    parser = add_command(commands, predict, *examples)
    parser.add_argument(
        "vectors", metavar="VECTORS", nargs="+", help="one shared file, or LANGUAGE=FILE for each aligned one"
    )
    parser.add_argument("--out", metavar="RUN.zip", type=Path, required=True, help="the run to write")
    parser.add_argument(
        "--limit", metavar="N", type=options.positive, help="read only the first N vectors of each file"
    )
    add_reference(parser)


def rank(arguments: Arguments) -> None:
    """Rank runs, and tell which differences are real."""
    from lexscore.ranking import report

    with Outputs(*arguments.runs, arguments.teams, locate(arguments.ref, arguments.task)) as outputs:
        if arguments.out:
            outputs.unnamed(*(arguments.out / name for name in report.FILES))
        chosen = {name: getattr(arguments, name) for name in ("teams", "phase", "dataset")}
        result = api.rank(arguments.runs, **chosen, **options.reference_options(arguments))
        if arguments.format == "csv":  # One table has no room for them.
            tell(report.remarks(result))
        print(report.render(result, arguments.format), end="", flush=True)
        for name, text in report.all_files(result).items() if arguments.out else ():
            outputs.write(arguments.out / name, text)
    if arguments.out:
        tell([f"The results page is {arguments.out / 'index.html'}; the tables are beside it."])


def predict(arguments: Arguments) -> None:
    """Make a run from word vectors, and report how its terms were found."""
    from lexscore.vectors.predict import coverage_table, predict_run

    named = [options.named_path(text) for text in arguments.vectors]
    files = dict(named)
    if len(files) < len(named) or ("" in files and len(files) > 1):
        raise LexscoreError("Give one shared file, or one file for each language, as in en=wiki.en.vec.")
    with Outputs(*files.values(), locate(arguments.ref, arguments.task)) as outputs:
        outputs.named(arguments.out, ".zip")
        public = read_public(folder_of(arguments))
        prediction = predict_run(files, public, arguments.limit)
        outputs.write(arguments.out, run_zip(prediction.run, public))
    print(as_terminal([coverage_table(prediction)]), end="")
    tell([*prediction.notes, f"Wrote {arguments.out}."])
