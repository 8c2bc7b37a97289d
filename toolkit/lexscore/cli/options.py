"""What several commands share."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import Any

from lexscore.checker import Arguments, Parser
from lexscore.reports.formats import FORMATS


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


def named_path(text: str) -> tuple[str, Path]:
    """NAME=FILE, or a bare FILE with an empty name."""
    name, equals, path = text.partition("=")
    return (name, Path(path).expanduser()) if equals and not Path(text).exists() else ("", Path(text))
