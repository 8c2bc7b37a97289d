"""The `lexscore` command. It imports only the module of the command that is run."""

from __future__ import annotations

import argparse
import sys
from importlib import import_module
from typing import Sequence

from lexscore.kit import commands as kit
from lexscore.kit.options import add_command
from lexscore.plumbing.questions import Question

# Each command's module, and its line in the list of commands.
_COMMANDS = {
    "check": ("runs", "Validate a run without gold."),
    "score": ("runs", "Score one run, with 95%% intervals."),
    "rank": ("runs", "Rank runs, and tell which differences are real."),
    "compare": ("models", "Compare models on benchmarks."),
    "predict": ("models", "Make a run for a task from a model."),
    "new": ("new", "Make a competition from your own ratings."),
    "bundle": ("competitions", "Build a competition for Codabench and CodaLab."),
    "revise": ("competitions", "Correct gold or withdraw items."),
    "data": ("competitions", "Install a task's official data."),
    "change": ("change", "Evaluate semantic change from a dated corpus."),
}
_OF_CHANGE = ("measure", "report", "uses", "control", "synth")


def build_parser(wanted: str) -> argparse.ArgumentParser:
    """With the options of one command."""
    parser, commands = kit.build_parser()
    for name, (module, summary) in _COMMANDS.items():
        if name != wanted:
            commands.add_parser(name, help=summary)
            continue
        functions = import_module(f"lexscore.cli.{module}")
        if name == "change":
            group = commands.add_parser(name, description=summary)
            inner = group.add_subparsers(title="commands", metavar="COMMAND", required=True)
            for inner_name in _OF_CHANGE:
                add_command(inner, getattr(functions, inner_name))
        else:
            add_command(commands, getattr(functions, name))
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    typed = sys.argv[1:] if argv is None else argv
    options = vars(build_parser(typed[0] if typed else "").parse_args(typed))

    def command() -> None:
        try:
            options.pop("command")(**options)
        except Question as question:
            asked = question.for_command(typed)
            vars(asked)["__notes__"] = getattr(question, "__notes__", [])
            raise asked from None

    return kit.exit_status(command)
