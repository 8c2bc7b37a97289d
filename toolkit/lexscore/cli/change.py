"""The `change` commands that measure."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any, Sequence

from lexscore.change.catalogue import DISTANCES, MODELS, ModelOptions
from lexscore.cli import corpora, options
from lexscore.cli.common import reference_path
from lexscore.cli.options import Arguments, Parser, add_command, add_reference, folder_of
from lexscore.kit.locating import Where
from lexscore.kit.output import Outputs, zip_bytes
from lexscore.kit.packing import run_zip, value_lines
from lexscore.kit.terminal import as_terminal, tell
from lexscore.plumbing.streams import holder
from lexscore.reports.data import as_csv, as_json
from lexscore.reports.formats import as_text
from lexscore_scorer.items import Items
from lexscore_scorer.kinds import CURVE
from lexscore_scorer.problems import LexscoreError
from lexscore_scorer.reading.folder import Folder
from lexscore_scorer.reading.public import Public, read_public

if TYPE_CHECKING:
    from lexscore.change.answers import Job
    from lexscore.change.periods import Sources
    from lexscore.change.report.study import WordLists
    from lexscore.change.result import Change

_MODEL_NAMES = f"{', '.join(MODELS)} or hf:NAME; -tr is temporally referenced (default: ppmi)"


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
        "change measure dwug_en --model hf:google-bert/bert-base-uncased --table change.csv",
        "change measure semeval2020_ulscd_eng.zip semeval2020_ulscd_ger.zip --out answer.zip",
    ]
    parser = add_command(commands, measure, *examples)
    corpora.add_corpus(parser)
    _add_method(parser)
    parser.add_argument("--out", metavar="RUN.zip", type=Path, help="write a run")
    parser.add_argument("--table", metavar="FILE.csv", type=Path, help="write a row for each word and step")
    parser.add_argument(
        "--words", metavar="FILE", type=Path, help="one on each line (default: a task's, or all)"
    )
    parser.add_argument("--model", default="ppmi", help=_MODEL_NAMES)
    parser.add_argument("--raw", action="store_true", help="plain distances, with no controls")
    parser.add_argument("--dataset", metavar="CODE", help="which list to answer, if the task has several")
    add_reference(parser)

    parser = add_command(
        commands, report, "change report texts --years 20 --model ppmi svd-tr --html change.html"
    )
    corpora.add_corpus(parser)
    _add_method(parser)
    parser.add_argument("--html", metavar="FILE", type=Path, required=True, help="the page to write")
    parser.add_argument(
        "--json", metavar="FILE", type=Path, help="the same as JSON (default: beside the page)"
    )
    parser.add_argument("--model", nargs="+", default=["ppmi"], help=f"one or more of {_MODEL_NAMES}")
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


def _add_method(parser: Parser) -> None:
    parser.add_argument(
        "--distance", choices=DISTANCES, help="between the uses of a contextual model (default: apd)"
    )
    corpora.add_uses(parser)
    corpora.add_seed(parser)
    parser.add_argument(
        "--texts",
        metavar="PATH",
        nargs="+",
        type=Path,
        default=[],
        help="the corpus behind vector files, for its counts",
    )
    parser.add_argument(
        "--aligned", action="store_true", help="CORPUS is a vector file for each bin, all in one space"
    )
    parser.add_argument(
        "--controls",
        metavar="N",
        type=options.positive,
        help="how many shuffled corpora (default: 3 for svd and sgns, else 199)",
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

    with Outputs(*_inputs(arguments), arguments.words, reference_path(vars(arguments))) as outputs:
        outputs.named(arguments.out, ".zip")
        outputs.named(arguments.table, ".csv")
        jobs, public = _jobs(arguments)
        [model] = _models(arguments, [arguments.model]).values()
        changes = [_measured(job, model, arguments) for job in jobs]
        if arguments.table:
            outputs.write(arguments.table, as_csv(answers.joined(jobs, changes)))
        if arguments.out:
            outputs.write(arguments.out, _run(jobs, changes, public))
    blocks = [] if arguments.out else [block for change in changes for block in change.blocks()]
    blocks += _beside_gold(jobs, changes, arguments) if public and arguments.ref else []
    print(as_terminal(blocks) if blocks else "", end="")
    tell(f"Wrote {path}." for path in (arguments.out, arguments.table) if path)


def _measured(job: Job, model: ModelOptions, arguments: Arguments) -> Change:
    from lexscore.change import answers
    from lexscore.change.method import method_for
    from lexscore.change.words import measure_words

    periods = corpora.opened(_sources(job.paths, arguments), arguments, keep_text=model.is_contextual)
    answers.require_bins(job.datasets, len(periods.bins))
    kinds = job.kinds(len(periods.steps))
    only_run = arguments.out and not arguments.table
    if arguments.raw or (only_run and all(kind is CURVE for kind in kinds)):  # Peaks need plain distances.
        model = model._replace(controls=0)
    labels = not only_run or any(kind.labels for kind in kinds)
    change = measure_words(method_for(periods, model), job.words, labels)
    tell(change.notes)
    return change


def _run(jobs: Sequence[Job], changes: Sequence[Change], public: Public | None) -> bytes:
    from lexscore.change.answers import answer

    if not public:
        [kind] = jobs[0].kinds(len(changes[0].steps))
        lines = value_lines(answer(changes[0], kind), [(word,) for word in changes[0].words], kind)
        return zip_bytes({"change.output.txt": lines})
    answered = [(dataset, change) for job, change in zip(jobs, changes) for dataset in job.datasets]
    run = {dataset.code: answer(change, dataset.metric.kind) for dataset, change in answered}
    return run_zip(
        run,
        public._replace(lists={d.code: Items([(word,) for word in change.words]) for d, change in answered}),
    )


def _beside_gold(jobs: Sequence[Job], changes: Sequence[Change], arguments: Arguments) -> list[str]:
    """For each graded dataset whose gold the folder holds."""
    from lexscore.change.answers import beside_control
    from lexscore.competition.locating import part_to_score

    folder, lines = folder_of(arguments, optional=True), []
    for job, change in zip(jobs, changes):
        for dataset in job.datasets if len(change.in_controls) else ():
            has_gold = any(folder.gold_files(dataset, split) for split in folder.task.splits)
            reference = (
                part_to_score(folder, None)[0] if has_gold and not dataset.metric.kind.labels else None
            )
            if reference and dataset.code in reference.gold:
                lines.append(beside_control(change, dataset, reference))
    return lines


def report(arguments: Arguments) -> None:
    """Report on change: every evaluation beside its control, for one model or several."""
    from lexscore.change.lists import KNOWN_SHIFTS, KNOWN_SHIFTS_NOTE, read_shifts
    from lexscore.change.report.evaluations import MIN_POINTS
    from lexscore.change.report.page import change_page
    from lexscore.change.report.sentences import model_tables, summary
    from lexscore.change.report.study import investigate
    from lexscore.reports.shown import page_or_notice

    json_path = arguments.json or arguments.html.parent / f"{arguments.html.stem}.json"
    with Outputs(
        *_inputs(arguments), arguments.words, arguments.shifts, arguments.attested, arguments.ratings
    ) as outputs:
        outputs.named(arguments.html, ".html", ".htm")
        outputs.named(arguments.json, ".json")
        outputs.unnamed(*([] if arguments.json else [json_path]))
        lists, models = _word_lists(arguments), _models(arguments, arguments.model)
        periods = corpora.opened(_sources(arguments.corpus, arguments), arguments, keep_text=True)
        with_known_shifts = not arguments.shifts and len(periods.bins) >= MIN_POINTS
        lists = lists._replace(shifts=read_shifts(KNOWN_SHIFTS)) if with_known_shifts else lists
        found = investigate(
            periods, {"vectors" if periods.vectors else n: m for n, m in models.items()}, lists
        )
        found.notes.extend([KNOWN_SHIFTS_NOTE] if with_known_shifts else [])
        outputs.write(arguments.html, page_or_notice(lambda: change_page(found)))
        outputs.write(json_path, as_json(found))
    lines = [
        line for own in found.models.values() for line in (f"{own.method}. {own.controls}", *summary(own))
    ]
    print(
        as_text(arguments.format, [*lines, *model_tables(found), f"Wrote {arguments.html} and {json_path}."]),
        end="",
    )


def _word_lists(arguments: Arguments) -> WordLists:
    from lexscore.change import lists
    from lexscore.change.report.study import WordLists
    from lexscore.tables.datasets import read_datasets

    ratings = None
    if arguments.ratings:
        ratings, *_ = read_datasets({"ratings": arguments.ratings}, options.table_options(arguments)).values()
        tell(ratings.notes)
    return WordLists(
        lists.read_words(arguments.words) if arguments.words else [],
        lists.read_shifts(arguments.shifts) if arguments.shifts else [],
        lists.read_attested(arguments.attested) if arguments.attested else {},
        ratings,
    )


def _models(arguments: Arguments, names: Sequence[str]) -> dict[str, ModelOptions]:
    from lexscore.change.method import loaded, require_use_for

    stated = {
        name: ModelOptions(name, arguments.controls, arguments.distance, arguments.uses, arguments.seed)
        for name in names
    }
    require_use_for(list(stated.values()))
    return {name: loaded(own) for name, own in stated.items()}


def _sources(paths: Sequence[Path], arguments: Arguments) -> Sources:
    from lexscore.change.periods import Sources

    return Sources(paths, arguments.aligned, arguments.control, arguments.texts)


def _jobs(arguments: Arguments) -> tuple[list[Job], Public | None]:
    from lexscore.change import answers, lists
    from lexscore.corpora.parts import semeval_folders

    roots = [] if arguments.words else semeval_folders(arguments.corpus)
    if roots:
        public = read_public(Folder(None, answers.SEMEVAL, subtask=arguments.subtask))
        return [answers.semeval_job(root, public) for root in roots], public
    has_task = arguments.ref or arguments.task or (arguments.out and Where().place())
    if has_task and not arguments.words:
        public = read_public(folder_of(arguments, optional=True))
        return [answers.task_job(arguments.corpus, public, arguments.dataset)], public
    if arguments.ref or arguments.task:
        tell(["The words are those of --words, so the task is not used."])
    if arguments.dataset:
        raise LexscoreError("--dataset names a list of the task that --ref or --task gives.")
    return [answers.Job(arguments.corpus, arguments.words and lists.read_words(arguments.words))], None


def _inputs(arguments: Arguments) -> list[Path]:
    return [
        holder(path) for paths in (arguments.corpus, arguments.texts, *arguments.control) for path in paths
    ]
