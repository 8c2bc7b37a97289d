"""Parsers of the `change` commands."""

from __future__ import annotations

import argparse
from typing import Any, Callable

from lexscore.competition.locating import open_folder
from lexscore.kit.locating import Where
from lexscore.kit.options import split_off
from lexscore.tables.options import OptionsAsTyped, TableOptions
from lexscore_scorer.reading.folder import Folder

Arguments = argparse.Namespace
Parser = argparse.ArgumentParser


def add_command(commands: Any, run: Callable[[Arguments], None], *examples: str) -> Parser:
    """The function gives the command its name, and its docstring the help."""
    lines = [line.strip() for line in (run.__doc__ or "").split("\n")]
    parser: Parser = commands.add_parser(run.__name__, help=lines[0], description="\n".join(lines))
    parser.epilog = "examples:\n" + "\n".join(f"  lexscore {example}" for example in examples)
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.set_defaults(command=run)
    return parser


def add_reference(parser: Parser) -> None:
    group = parser.add_argument_group("reference data")
    group.add_argument(
        "--ref",
        metavar="DIR",
        help="its folder, or a competition's (default: the kit's, or the installed task)",
    )
    group.add_argument("--task", help="a built-in task (default: the folder's own, or semeval2017)")
    group.add_argument("--split", help="test, dev or trial (default: test, if it is there)")
    group.add_argument("--subtask", metavar="N", help="only this subtask")


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number above 0, not {text!r}")
    return int(text)


def whole_number(text: str) -> int:
    return 0 if text == "0" else positive(text)


def folder_of(arguments: Arguments, optional: bool = False) -> Folder:
    return open_folder(split_off(Where, dict(vars(arguments))), optional)


def add_table_options(parser: Parser) -> None:
    for name in (
        "columns",
        "separate",
        "rater",
        "missing",
        "scale",
        "reverse",
        "swapped",
        "sheet",
        "keep",
        "drop",
    ):
        parser.add_argument(f"--{name}", nargs="+", action="append")


def table_options(arguments: Arguments) -> OptionsAsTyped:
    return {
        name: getattr(arguments, name)
        for name in TableOptions._fields
        if name not in ("separator", "quotes") and getattr(arguments, name, None)
    }
