"""The `change` commands."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any, Sequence

from lexscore.checker import Arguments, Parser, add_command, add_reference, folder_of
from lexscore.cli import options
from lexscore.locating import locate
from lexscore.output import Outputs, zip_bytes
from lexscore.packing import run_zip, value_lines
from lexscore.reading.streams import holder
from lexscore.reports.formats import as_csv, as_json, as_text
from lexscore.terminal import as_terminal, tell
from lexscore_scorer.intervals.bootstrap import SEED
from lexscore_scorer.kinds import CURVE, NUMBER
from lexscore_scorer.problems import LexscoreError
from lexscore_scorer.reading.folder import Folder
from lexscore_scorer.reading.public import Public, read_public

if TYPE_CHECKING:
    from lexscore.change.answers import Job
    from lexscore.change.layout import Options
    from lexscore.change.source import Source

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

    parser = add_command(
        commands,
        synth,
        "change synth texts --out planted",
        "change synth texts --pairs pairs.tsv --out planted",
    )
    _add_corpus(parser, dated=False)
    parser.add_argument("--out", metavar="DIR", type=Path, required=True, help="the folder to create")
    which = parser.add_mutually_exclusive_group()
    which.add_argument(
        "--changed", metavar="N", type=options.positive, default=50, help="words to change (default: 50)"
    )
    which.add_argument("--pairs", metavar="FILE", type=Path, help="a donor and its recipient on each line")
    parser.add_argument(
        "--seed", type=options.natural, help="for experiments only (default: secret and random)"
    )

    examples = [
        "change control texts --out shuffled",
        "change control texts --years 50 --subsample 1900-1949 --out one",
    ]
    parser = add_command(commands, control, *examples)
    _add_corpus(parser)
    parser.add_argument("--out", metavar="DIR", type=Path, required=True, help="the folder to create")
    parser.add_argument(
        "--subsample", metavar="BIN", help="draw every bin from this one (default: shuffle all)"
    )
    parser.add_argument("--seed", type=options.natural, default=SEED, help=f"default: {SEED}")

    examples = [
        "change measure texts --bins 2 --table change.csv",
        "change measure planted/corpus --ref planted/reference_data --out run.zip",
        "change measure semeval2020_ulscd_eng.zip semeval2020_ulscd_ger.zip --out answer.zip",
    ]
    parser = add_command(commands, measure, *examples)
    _add_corpus(parser)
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
    _add_corpus(parser)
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


def _add_corpus(parser: Parser, dated: bool = True) -> None:
    parser.add_argument(
        "corpus",
        metavar="CORPUS",
        nargs="+",
        type=Path,
        help="a folder, zip or table of texts, or one for each bin",
    )
    group = parser.add_argument_group("reading the corpus")
    group.add_argument(
        "--skip",
        metavar="NAME",
        nargs="+",
        action="append",
        default=[],
        help="files or folders to leave out; * matches any text",
    )
    group.add_argument("--text-field", metavar="NAME", help="of a CSV or JSONL file (default: text)")
    if dated:
        group.add_argument("--date-field", metavar="NAME", help="likewise (default: year or date)")
        cut = group.add_mutually_exclusive_group()
        cut.add_argument(
            "--bins",
            metavar="N",
            type=options.positive,
            help="cut dated texts into N bins of about equal size",
        )
        cut.add_argument("--years", metavar="N", type=options.positive, help="cut them into bins of N years")
        cut.add_argument(
            "--order", choices=("dates", "given"), help="each file or folder is a bin, in this order"
        )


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


def synth(arguments: Arguments) -> None:
    """Plant changes in a corpus, and write a whole competition.

    Anyone who has the source corpus can find the planted words by comparing sentences,
    so a secret competition needs an unpublished corpus.
    """
    import secrets

    from lexscore.change import layout, lists, reading, synth
    from lexscore.ratings.tables import slug

    pairs = lists.read_pairs(arguments.pairs) if arguments.pairs else arguments.changed
    seed = secrets.randbits(128) if arguments.seed is None else arguments.seed
    folder, stated = arguments.out, _options(arguments)
    with Outputs(*map(holder, arguments.corpus)) as outputs:
        draft = outputs.folder(folder)
        corpus = reading.read_corpus(
            layout.find_parts(arguments.corpus, stated), stated, named=False, timeless=True
        )
        sizes = synth.write_competition(
            corpus, slug(folder.resolve().name, 40) or "change", draft, pairs, seed
        )
    print(f"Wrote a competition in {folder}, with a corpus of {sum(sizes):,} words in {len(sizes)} bins.")
    print(f"The gold and the seed are in {folder / 'reference_data'}; keep that private.")
    tell([synth.SECRECY])


def control(arguments: Arguments) -> None:
    """Write a control corpus, in which nothing changes over time."""
    from lexscore.change.dealing import write_control

    with Outputs(*map(holder, arguments.corpus)) as outputs:
        draft = outputs.folder(arguments.out)
        corpus = _open(arguments.corpus, _options(arguments), []).corpus
        if not corpus:
            raise LexscoreError("A control is dealt from texts, not from vectors.")
        sizes = write_control(corpus, draft, arguments.subsample, arguments.seed % 2**32)
    print(
        f"Wrote {arguments.out}, dealing {corpus.unit}. Words in each bin: "
        f"{'; '.join(f'{n:,}' for n in sizes)}."
    )


def measure(arguments: Arguments) -> None:
    """Measure each word's change against its noise, for a table or a run."""
    from lexscore.change import answers, words

    with Outputs(*_inputs(arguments), arguments.words, locate(arguments.ref, arguments.task)) as outputs:
        outputs.named(arguments.out, ".zip")
        outputs.named(arguments.table, ".csv")
        jobs, public = _jobs(arguments)
        changes, run, lists = [], {}, {}
        for paths, stated, listed, datasets in jobs:
            source = _open(paths, stated, arguments.control)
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
            table = changes[0].table()
            outputs.write(
                arguments.table, as_csv(table._replace(rows=[row for c in changes for row in c.table().rows]))
            )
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
    from lexscore.change import findings, lists, page, report
    from lexscore.ratings.tables import read_datasets
    from lexscore.reports.pages import page_or_notice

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
        source = _open(arguments.corpus, _options(arguments), arguments.control)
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

    stated = _options(arguments)
    roots = [] if arguments.words else answers.semeval_folders(arguments.corpus)
    if roots:
        public = read_public(Folder(None, answers.SEMEVAL, subtask=arguments.subtask))
        return [answers.semeval_job(root, public, stated) for root in roots], public
    if arguments.words or not (arguments.ref or arguments.task or (arguments.out and locate(None, None))):
        return [
            answers.Job(arguments.corpus, stated, arguments.words and lists.read_words(arguments.words))
        ], None
    public = read_public(folder_of(arguments, optional=True))
    return [answers.task_job(arguments.corpus, public, arguments.dataset, stated)], public


def _inputs(arguments: Arguments) -> list[Path]:
    return [holder(path) for paths in (arguments.corpus, *arguments.control) for path in paths]


def _options(arguments: Arguments) -> Options:
    from lexscore.change.layout import Options

    given = {name: getattr(arguments, name) for name in Options._fields if hasattr(arguments, name)}
    return Options(**{**given, "skip": [pattern for group in arguments.skip for pattern in group]})


def _open(paths: Sequence[Path], stated: Options, controls: Sequence[Sequence[Path]]) -> Source:
    from lexscore.change.source import open_source

    source = open_source(paths, stated, controls)
    tell([f"Time bins: {', '.join(period.label for period in source.bins)}."])
    return source
