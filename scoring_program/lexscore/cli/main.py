"""The `lexscore` command: parse, run, and turn every expected failure into a message."""

from __future__ import annotations

import argparse
import io
import os
import sys
from typing import Sequence

from lexscore.cli import change, organise, runs
from lexscore.problems import LexscoreError, printable
from lexscore.version import VERSION

INTERRUPTED = 130
BROKEN_PIPE = 141


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="lexscore",
        description="Score, check and rank submissions to lexical semantics shared tasks.",
        epilog="Each command has examples: lexscore score --help. "
        "Exit status: 0 done, 1 submission rejected, 2 bad usage or bad reference data.",
    )
    parser.add_argument("--version", action="version", version=f"lexscore {VERSION}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in (runs, organise, change):
        module.add_commands(commands)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # Windows would redirect in its own code page.
    arguments = build_parser().parse_args(argv)
    try:
        arguments.command(arguments)
        sys.stdout.flush()
    except LexscoreError as error:
        print(error, file=sys.stderr)
        return error.exit_status
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes again on exit.
        return BROKEN_PIPE
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        print(printable(f"{place}{error.strerror or error}."), file=sys.stderr)
        return LexscoreError.exit_status
    except ModuleNotFoundError as error:
        print(f"This command needs the package {error.name}. Install it with pip.", file=sys.stderr)
        return LexscoreError.exit_status
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return INTERRUPTED
    return 0
