"""Commands that take or make runs."""

from __future__ import annotations

from contextlib import contextmanager
from pathlib import Path
from typing import Any, Iterator, Sequence

from lexscore import api
from lexscore.cli import options
from lexscore.kit.commands import Arguments, Parser, add_command, add_reference, folder_of
from lexscore.kit.locating import locate
from lexscore.kit.output import Outputs
from lexscore.kit.packing import run_zip
from lexscore.kit.terminal import as_terminal, tell
from lexscore.plumbing.extras import require
from lexscore.plumbing.streams import holder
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
    parser.add_argument(
        "--deadline",
        metavar="DATE",
        help="'YYYY-MM-DD HH:MM:SS' in UTC, or none (default: the competition's)",
    )
    parser.add_argument("--before", metavar="OLD_REF", type=Path, help="also score on this earlier gold")
    parser.add_argument("--dataset", metavar="CODE", help="the dataset that files of any name answer")
    _add_report_options(parser)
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
    _add_limit(parser)
    add_reference(parser)

    examples = (
        "compare glove.txt cc.en.300.vec.gz --on SimLex-999.txt combined.csv",
        "compare a=a.npy b=b.bin --on rw.txt --columns 1 2 3 --covered --out results",
    )
    parser = add_command(commands, compare, *examples)
    parser.add_argument(
        "models", metavar="MODEL", nargs="+", type=options.named_path, help="a vector file, or NAME=FILE"
    )
    parser.add_argument(
        "--on",
        metavar="TABLE",
        nargs="+",
        type=options.named_path,
        required=True,
        help="rated pairs, or CODE=FILE",
    )
    parser.add_argument(
        "--metric", choices=("spearman", "pearson", "harmonic"), default="spearman", help="default: spearman"
    )
    parser.add_argument("--covered", action="store_true", help="score only the pairs that all models cover")
    _add_limit(parser)
    _add_report_options(parser)
    options.add_table_options(parser)


def _add_limit(parser: Parser) -> None:
    parser.add_argument(
        "--limit", metavar="N", type=options.positive, help="read only the first N vectors of each file"
    )


def _add_report_options(parser: Parser) -> None:
    parser.add_argument("--out", metavar="DIR", type=Path, help="write every format, and a page")
    parser.add_argument(
        "--figures", action="store_true", help="with --out, also PDF figures (needs matplotlib)"
    )
    options.add_format(parser)


@contextmanager
def _report_folder(
    arguments: Arguments, names: Sequence[str], *inputs: Path | None
) -> Iterator[dict[str, str | bytes]]:
    """Claims --out before the work. The files that are put in the mapping are written after it."""
    folder = arguments.out
    files: dict[str, str | bytes] = {}
    if arguments.figures and not folder:
        raise LexscoreError("--figures needs a folder to write to: add --out DIR.")
    if arguments.figures:
        require("matplotlib", "--figures")
    with Outputs(*inputs) as outputs:
        if folder:
            outputs.unnamed(*(folder / name for name in names), *outputs.recorded(folder, "*.pdf"))
        yield files
        outputs.unnamed(*(folder / name for name in files if folder / name not in outputs.claimed))
        for name, content in files.items():
            outputs.write(folder / name, content)
    if folder:
        tell([f"The results page is {folder / 'index.html'}; the tables are beside it."])


def rank(arguments: Arguments) -> None:
    """Rank runs, and tell which differences are real."""
    from lexscore.ranking import files, report

    inputs = [*arguments.runs, arguments.teams, arguments.before, locate(arguments.ref, arguments.task)]
    with _report_folder(arguments, files.NAMES, *inputs) as written:
        chosen = {
            name: getattr(arguments, name) for name in ("teams", "phase", "dataset", "deadline", "before")
        }
        result = api.rank(arguments.runs, **chosen, **options.reference_options(arguments))
        if arguments.format == "csv":  # One table has no room for them.
            tell(report.remarks(result))
        print(report.render(result, arguments.format), end="", flush=True)
        written.update(files.all_files(result, arguments.figures) if arguments.out else {})


def compare(arguments: Arguments) -> None:
    """Compare word vectors on tables of rated pairs."""
    from lexscore.models import compare
    from lexscore.vectors import loading as models

    inputs = [holder(path) for _, path in [*arguments.models, *arguments.on]]
    with _report_folder(arguments, compare.FILES, *inputs) as written:
        reading = options.table_options(arguments)
        result = compare.compare_models(
            models.named(arguments.models),
            arguments.on,
            reading,
            arguments.metric,
            arguments.covered,
            arguments.limit,
        )
        tell(result.notes)
        print(compare.render(result, arguments.format), end="", flush=True)
        written.update(compare.all_files(result, arguments.figures) if arguments.out else {})


def predict(arguments: Arguments) -> None:
    """Make a run from word vectors, and report how its terms were found."""
    from lexscore.models.predict import predict_run

    named = [options.named_path(text) for text in arguments.vectors]
    files = dict(named)
    if len(files) < len(named) or ("" in files and len(files) > 1):
        raise LexscoreError("Give one shared file, or one file for each language, as in en=wiki.en.vec.")
    with Outputs(*map(holder, files.values()), locate(arguments.ref, arguments.task)) as outputs:
        outputs.named(arguments.out, ".zip")
        public = read_public(folder_of(arguments))
        prediction = predict_run(files, public, arguments.limit)
        outputs.write(arguments.out, run_zip(prediction.run, public))
    print(as_terminal(prediction.blocks()), end="")
    tell([*prediction.notes, f"Wrote {arguments.out}."])
