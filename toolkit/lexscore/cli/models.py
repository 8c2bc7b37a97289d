"""The commands `predict` and `compare`."""

from __future__ import annotations

from pathlib import Path
from typing import Any, Iterable

from lexscore import api
from lexscore.cli import options
from lexscore.kit.commands import Arguments, Parser, add_command, add_reference, folder_of, reference_path
from lexscore.kit.output import Outputs
from lexscore.kit.packing import run_zip
from lexscore.kit.terminal import as_terminal, tell
from lexscore.plumbing.streams import holder
from lexscore.reports.saving import write_folder
from lexscore_scorer.problems import LexscoreError
from lexscore_scorer.reading.public import read_public

_MODEL = "a vector file, hf:NAME for a Hugging Face model, or scores:FILE for a table of scores"


def add_commands(commands: Any) -> None:
    examples = (
        "compare glove.txt hf:sentence-transformers/all-MiniLM-L6-v2 --on SimLex-999.txt semeval2017",
        "compare a=a.npy judge=scores:judge.tsv --on SimLex-999.txt --by POS --out results",
    )
    parser = add_command(commands, compare, *examples)
    parser.add_argument(
        "models", metavar="MODEL", nargs="+", type=options.named, help=f"{_MODEL}; NAME= names it"
    )
    about = "a table of rated pairs, a reference folder or an installed task; CODE= names it"
    parser.add_argument("--on", metavar="BENCHMARK", nargs="+", type=options.named, required=True, help=about)
    options.add_metric(parser, "spearman; a task has its own")
    parser.add_argument("--by", metavar="COLUMN", help="also score each value of this column, such as POS")
    parser.add_argument("--covered", action="store_true", help="score only the pairs that all models cover")
    _add_model_options(parser)
    options.add_report_options(parser)
    options.add_table_options(parser)

    examples = (
        "predict numberbatch.txt.gz --out run.zip",
        "predict en=wiki.en.vec de=wiki.de.vec --out run.zip",
    )
    parser = add_command(commands, predict, *examples)
    about = f"{_MODEL}; or LANGUAGE=FILE for each of several aligned spaces"
    parser.add_argument("models", metavar="MODEL", nargs="+", type=options.named, help=about)
    parser.add_argument("--out", metavar="RUN.zip", type=Path, required=True, help="the run to write")
    _add_model_options(parser)
    add_reference(parser)


def _add_model_options(parser: Parser) -> None:
    parser.add_argument(
        "--limit", metavar="N", type=options.positive, help="read only the first N vectors of each file"
    )
    parser.add_argument(
        "--prompt", metavar="TEXT", help="what an encoder reads before each term, such as 'query: '"
    )


def compare(arguments: Arguments) -> None:
    """Compare models on benchmarks, in one table with intervals and significance."""
    from lexscore.models import comparison

    with Outputs(*_files([*arguments.models, *arguments.on])) as outputs:
        options.claim_report(outputs, arguments, comparison.FILES)
        chosen = {
            name: getattr(arguments, name)
            for name in ("metric", "also", "lower_is_better", "by", "covered", "limit", "prompt")
        }
        result = api.compare_named(arguments.models, arguments.on, options.table_options(arguments), **chosen)
        print(comparison.printed(result, arguments.format), end="", flush=True)
        tell(result.notes)
        if arguments.out:
            write_folder(outputs, arguments.out, comparison.all_files(result, arguments.figures))
    options.tell_of_report(arguments)


def predict(arguments: Arguments) -> None:
    """Make a run for a task from a model, and report how its terms were found."""
    by_language = dict(arguments.models)
    if len(by_language) < len(arguments.models) or ("" in by_language and len(by_language) > 1):
        raise LexscoreError("Give one model, or one file for each language, as in en=wiki.en.vec.")
    with Outputs(*_files(arguments.models), reference_path(arguments)) as outputs:
        outputs.named(arguments.out, ".zip")
        public = read_public(folder_of(arguments))
        prediction = api.predict_lists(
            by_language.get("", by_language), public, arguments.limit, arguments.prompt
        )
        outputs.write(arguments.out, run_zip(prediction.run, public))
    print(as_terminal(prediction.blocks()), end="", flush=True)
    tell([*prediction.notes, f"Wrote {arguments.out}."])


def _files(named: Iterable[tuple[str, str]]) -> list[Path]:
    from lexscore.models.choosing import path_of

    return [holder(path_of(text)) for _, text in named]
