"""The `change` commands that measure."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from lexscore.cli import corpora, options
from lexscore.kit.commands import Arguments, Parser, add_command, add_reference, folder_of, reference_path
from lexscore.kit.locating import locate
from lexscore.kit.output import Outputs, zip_bytes
from lexscore.kit.packing import run_zip, value_lines
from lexscore.kit.terminal import as_terminal, tell
from lexscore.plumbing.streams import holder
from lexscore.reports.data import as_csv, as_json
from lexscore.reports.formats import as_text
from lexscore_scorer.kinds import CURVE, NUMBER
from lexscore_scorer.problems import LexscoreError
from lexscore_scorer.reading.folder import Folder
from lexscore_scorer.reading.public import Public, read_public

if TYPE_CHECKING:
    from lexscore.change.answers import Job

MODELS = ("ppmi", "ppmi-tr", "svd", "svd-tr", "sgns", "sgns-tr")


def add_commands(commands: Any) -> None:
    about = "Evaluate semantic change from a dated corpus."
    group = commands.add_parser(
        "change",
        help=about,
        description=about,
        epilog="example: lexscore change report texts --html change.html",
    )
    commands = group.add_subparsers(title="commands", metavar="COMMAND", required=True)
    corpora.add_commands(commands)

    examples = [
        "change measure texts --bins 2 --table change.csv",
        "change measure planted/corpus --ref planted/reference_data --out run.zip",
        "change measure semeval2020_ulscd_eng.zip semeval2020_ulscd_ger.zip --out answer.zip",
    ]
    parser = add_command(commands, measure, *examples)
    corpora.add_corpus(parser)
    _add_controls(parser)
    parser.add_argument("--out", metavar="RUN.zip", type=Path, help="write a run")
    parser.add_argument("--table", metavar="FILE.csv", type=Path, help="write a row for each word and step")
    parser.add_argument(
        "--words", metavar="FILE", type=Path, help="one on each line (default: a task's, or all)"
    )
    parser.add_argument(
        "--model", choices=MODELS, default="ppmi", help="-tr is temporally referenced (default: ppmi)"
    )
    parser.add_argument("--raw", action="store_true", help="plain distances, with no controls")
    parser.add_argument("--dataset", metavar="CODE", help="which list to answer, if the task has several")
    add_reference(parser)

    parser = add_command(
        commands, report, "change report texts --years 20 --model ppmi svd-tr --html change.html"
    )
    corpora.add_corpus(parser)
    _add_controls(parser)
    parser.add_argument("--html", metavar="FILE", type=Path, required=True, help="the page to write")
    parser.add_argument(
        "--json", metavar="FILE", type=Path, help="the same as JSON (default: beside the page)"
    )
    parser.add_argument(
        "--model", choices=MODELS, nargs="+", default=["ppmi"], help="those to compare (default: ppmi)"
    )
    parser.add_argument(
        "--format", choices=("table", "markdown", "latex"), default="table", help="of the printed tables"
    )
    for name, meaning in (
        ("words", "words to show in detail (default: five that changed most)"),
        ("shifts", "word, other, towards or away, year (default: 28 English pairs)"),
        ("attested", "a word, and changed or stable, on each line"),
        ("ratings", "a table of words with graded ratings of change"),
    ):
        parser.add_argument(f"--{name}", metavar="FILE", type=Path, help=meaning)
    options.add_table_options(parser)


def _add_controls(parser: Parser) -> None:
    parser.add_argument(
        "--aligned", action="store_true", help="CORPUS is a vector file for each bin, all in one space"
    )
    parser.add_argument(
        "--controls",
        metavar="N",
        type=options.positive,
        help="how many to deal (default: 199 for PPMI, else 3)",
    )
    parser.add_argument(
        "--control",
        metavar="PATH",
        nargs="+",
        type=Path,
        action="append",
        default=[],
        help="your own control corpus or its vectors; repeatable",
    )


def measure(arguments: Arguments) -> None:
    """Measure each word's change against its noise, for a table or a run."""
    from lexscore.change import answers
    from lexscore.change.measuring import words

    with Outputs(*_inputs(arguments), arguments.words, reference_path(arguments)) as outputs:
        outputs.named(arguments.out, ".zip")
        outputs.named(arguments.table, ".csv")
        jobs, public = _jobs(arguments)
        changes, run, lists = [], {}, {}
        for paths, stated, listed, datasets in jobs:
            source = corpora.opened(paths, stated, arguments.control)
            answers.require_bins(datasets, len(source.bins))
            kinds = [dataset.metric.kind for dataset in datasets] or [
                NUMBER if len(source.bins) == 2 else CURVE
            ]
            only_run = arguments.out and not arguments.table
            raw = arguments.raw or (
                only_run and all(kind.shape for kind in kinds)
            )  # Peaks need plain distances.
            labels = not only_run or any(kind.classifies for kind in kinds)
            changes.append(
                words.measure_words(source, listed, arguments.model, 0 if raw else arguments.controls, labels)
            )
            tell(changes[-1].notes)
            for dataset in datasets if arguments.out else ():
                run[dataset.code] = answers.answer(changes[-1], dataset.metric.kind)
                lists[dataset.code] = [(word,) for word in changes[-1].words]
        if arguments.table:
            outputs.write(arguments.table, as_csv(answers.joined(jobs, changes)))
        if arguments.out and public:
            outputs.write(arguments.out, run_zip(run, public._replace(lists=dict(lists))))
        elif arguments.out:
            values = value_lines(
                answers.answer(changes[0], kinds[0]), [(word,) for word in changes[0].words], kinds[0]
            )
            outputs.write(arguments.out, zip_bytes({"change.output.txt": values}))
    if not arguments.out:
        print(as_terminal([block for change in changes for block in change.blocks()]), end="")
    tell(f"Wrote {path}." for path in (arguments.out, arguments.table) if path)


def report(arguments: Arguments) -> None:
    """Report on change: every evaluation beside its control, for one model or several."""
    from lexscore.change import lists
    from lexscore.change.report import page
    from lexscore.change.report import sentences as report
    from lexscore.change.report import study as findings
    from lexscore.reports.pages import page_or_notice
    from lexscore.tables.datasets import read_datasets

    json_path = arguments.json or arguments.html.parent / f"{arguments.html.stem}.json"
    given = [arguments.words, arguments.shifts, arguments.attested, arguments.ratings]
    with Outputs(*_inputs(arguments), *given) as outputs:
        outputs.named(arguments.html, ".html", ".htm")
        outputs.named(arguments.json, ".json")
        outputs.unnamed(*([] if arguments.json else [json_path]))
        rated = (
            read_datasets({"ratings": arguments.ratings}, options.table_options(arguments))
            if arguments.ratings
            else {}
        )
        ratings = next(iter(rated.values()), None)
        tell(ratings.notes if ratings else [])
        material = findings.Material(
            lists.read_words(arguments.words) if arguments.words else [],
            lists.read_shifts(arguments.shifts or lists.KNOWN_SHIFTS),
            lists.read_attested(arguments.attested) if arguments.attested else {},
            ratings,
        )
        source = corpora.opened(arguments.corpus, corpora.reading_options(arguments), arguments.control)
        found = findings.investigate(source, arguments.model, arguments.controls, material)
        outputs.write(arguments.html, page_or_notice(lambda: page.findings_page(found)))
        outputs.write(json_path, as_json(found))
    lines = [
        line
        for own in found.models.values()
        for line in (f"{own.method}. {own.controls}", *report.summary(own))
    ]
    print(
        as_text(
            arguments.format,
            [*lines, *report.model_tables(found), f"Wrote {arguments.html} and {json_path}."],
        ),
        end="",
    )


def _jobs(arguments: Arguments) -> tuple[list[Job], Public | None]:
    from lexscore.change import answers, lists
    from lexscore.corpora import resolve as layout

    stated = corpora.reading_options(arguments)
    roots = [] if arguments.words else layout.semeval_folders(arguments.corpus)
    if roots:
        public = read_public(Folder(None, answers.SEMEVAL, subtask=arguments.subtask))
        return [answers.semeval_job(root, public, stated) for root in roots], public
    if arguments.dataset and (arguments.words or not (arguments.ref or arguments.task or arguments.out)):
        raise LexscoreError("--dataset names a list of the task that --ref or --task gives.")
    if arguments.words or not (arguments.ref or arguments.task or (arguments.out and locate(None, None))):
        return [
            answers.Job(arguments.corpus, stated, arguments.words and lists.read_words(arguments.words))
        ], None
    public = read_public(folder_of(arguments, optional=True))
    return [answers.task_job(arguments.corpus, public, arguments.dataset, stated)], public


def _inputs(arguments: Arguments) -> list[Path]:
    return [holder(path) for paths in (arguments.corpus, *arguments.control) for path in paths]
