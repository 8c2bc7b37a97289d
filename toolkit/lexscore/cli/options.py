"""What several commands share."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import Any, Sequence

from lexscore.kit.commands import Arguments, Parser
from lexscore.kit.output import Outputs
from lexscore.kit.terminal import tell
from lexscore.plumbing.extras import require
from lexscore.reports.formats import ENDINGS
from lexscore.reports.saving import claim_folder
from lexscore.tables.options import OptionsAsTyped, TableOptions
from lexscore_scorer.metrics import METRICS
from lexscore_scorer.problems import LexscoreError


def reference_options(arguments: Arguments) -> dict[str, Any]:
    return {name: getattr(arguments, name) for name in ("ref", "task", "split", "subtask")}


def add_format(parser: Parser) -> None:
    parser.add_argument(
        "--format", choices=list(ENDINGS.values()), default="table", help="of the output (default: table)"
    )


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number above 0, not {text!r}")
    return int(text)


def natural(text: str) -> int:
    return 0 if text == "0" else positive(text)


def named(text: str) -> tuple[str, str]:
    """NAME=VALUE, or a bare VALUE with an empty name."""
    name, equals, value = text.partition("=")
    return (name, value) if equals and not Path(text).exists() else ("", text)


def named_path(text: str) -> tuple[str, Path]:
    name, path = named(text)
    return name, Path(path).expanduser()


_TABLE_OPTIONS: dict[str, tuple[Any, Any, str]] = {
    "columns": ("+", "COLUMN", "the words, then the gold or the raters to average, as in 1 2 4-13"),
    "separate": ("+", "COLUMN", "the words, then columns that are each the gold of a dataset"),
    "rater": (1, "COLUMN", "who rated, in a table with a row for each rating"),
    "missing": ("+", "VALUE", "codes for no rating"),
    "scale": (2, ("LOW", "HIGH"), "refuse ratings outside this"),
    "reverse": ("+", "RATER", "raters who used the scale in reverse, or none"),
    "swapped": (1, "same|different", "whether, with --rater, a pair in the other order is the same item"),
    "sheet": (1, "NAME", "the sheet of a workbook"),
    "keep": (1, "COLUMN=VALUE", "read only rows with this value; repeatable"),
    "drop": (1, "COLUMN=VALUE", "leave out rows with this value; repeatable"),
}


_FURTHER_OPTIONS: dict[str, tuple[Any, Any, str]] = {
    "group_by": (1, "COLUMN|row|none", "what tells which items go together, such as translations"),
    "id": (1, "COLUMN", "for items in context: the column that answers are keyed by"),
    "context": ("+", "COLUMN", "the text that participants get for each ID"),
}


def add_table_options(parser: Parser, *further: str) -> None:
    about = (
        "Columns are names, or positions from 1. An option holds for every table.\n"
        "To give it for one table, put the table's code first, as in --columns en=1 2 3."
    )
    group = parser.add_argument_group("reading tables", about)
    for name, (count, metavar, meaning) in {
        **_TABLE_OPTIONS,
        **{n: _FURTHER_OPTIONS[n] for n in further},
    }.items():
        group.add_argument(
            f"--{name.replace('_', '-')}", nargs=count, metavar=metavar, action="append", help=meaning
        )


def table_options(arguments: Arguments) -> OptionsAsTyped:
    return {name: getattr(arguments, name) for name in TableOptions._fields if getattr(arguments, name, None)}


def share(text: str) -> float:
    value = float(text[:-1]) / 100 if text.endswith("%") else float(text)
    if not 0 < value < 1:
        raise argparse.ArgumentTypeError(f"expected a share between 0 and 1, such as 0.3, not {text!r}")
    return value


def add_report_options(parser: Parser) -> None:
    parser.add_argument("--out", metavar="DIR", type=Path, help="write every format, and a page")
    parser.add_argument(
        "--figures", action="store_true", help="with --out, also PDF figures (needs matplotlib)"
    )
    add_format(parser)


def claim_report(outputs: Outputs, arguments: Arguments, names: Sequence[str]) -> None:
    if arguments.figures and not arguments.out:
        raise LexscoreError("--figures needs a folder to write to: add --out DIR.")
    if arguments.figures:
        require("matplotlib", "--figures")
    if arguments.out:
        claim_folder(outputs, arguments.out, names)


def tell_of_report(arguments: Arguments) -> None:
    if arguments.out:
        tell([f"The results page is {arguments.out / 'index.html'}; the tables are beside it."])


def add_metric(parser: Parser, default: str) -> None:
    about = f"{', '.join(METRICS)}, or your own as FILE.py:NAME (default: {default})"
    parser.add_argument("--metric", default="", help=about)
    parser.add_argument(
        "--also", metavar="METRIC", nargs="+", default=[], help="report these beside the score"
    )
    parser.add_argument("--lower-is-better", action="store_true", help="for a --metric of your own")
