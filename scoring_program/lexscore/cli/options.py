"""What several commands share."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path
from typing import Any, Callable, Iterable

from lexscore.problems import LexscoreError, printable
from lexscore.reports.tables import FORMATS

Arguments = argparse.Namespace
Parser = argparse.ArgumentParser


def add_command(commands: Any, name: str, run: Callable[[Arguments], None], *examples: str) -> Parser:
    """The function's docstring is the command's help."""
    parser: Parser = commands.add_parser(
        name,
        help=(run.__doc__ or "").splitlines()[0],
        description="\n".join(line.strip() for line in (run.__doc__ or "").splitlines()),
        epilog="examples:\n" + "\n".join(f"  lexscore {example}" for example in examples),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.set_defaults(command=run)
    return parser


def add_reference(parser: Parser) -> None:
    group = parser.add_argument_group("reference data")
    group.add_argument("--ref", metavar="DIR", help="its folder (default: reference_data/TASK)")
    group.add_argument("--task", help="a built-in task (default: the folder's own, or semeval2017)")
    group.add_argument("--split", help="trial or test (default: test, if it is there)")
    group.add_argument("--subtask", metavar="N", help="only this subtask")


def reference_options(arguments: Arguments) -> dict[str, Any]:
    return {name: getattr(arguments, name) for name in ("ref", "task", "split", "subtask")}


def add_format(parser: Parser) -> None:
    parser.add_argument("--format", choices=FORMATS, default="table", help="of the output (default: table)")


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number above 0, not {text!r}")
    return int(text)


def natural(text: str) -> int:
    return 0 if text == "0" else positive(text)


def zip_path(text: str) -> Path:
    if not text.lower().endswith(".zip"):
        raise argparse.ArgumentTypeError(f"expected a name that ends in .zip, not {text!r}")
    return Path(text)


def named_path(text: str) -> tuple[str, Path]:
    """NAME=FILE, or a bare FILE with an empty name."""
    name, equals, path = text.partition("=")
    return (name, Path(path).expanduser()) if equals and not Path(text).exists() else ("", Path(text))


def protect(output: Path | None, *inputs: Path) -> None:
    if output and any(output.resolve() == path.resolve() for path in inputs):
        raise LexscoreError(f"{output} is also an input, and would be overwritten. Name another file.")


def tell(lines: Iterable[str]) -> None:
    for line in lines:
        print(printable(line), file=sys.stderr)
