"""The `lexscore` command. It imports only the module of the command that is run."""

from __future__ import annotations

import argparse
import sys
from importlib import import_module
from typing import Sequence

from lexscore.kit import commands as kit
from lexscore.kit.options import add_command
from lexscore.plumbing.questions import Question

_MODULES = {
    "runs": ("check", "score", "rank"),
    "models": ("compare", "predict"),
    "competitions": ("new", "bundle", "revise", "data"),
    "change": ("measure", "report", "uses", "control", "synth"),
}
_GROUPS = {
    "change": "Evaluate semantic change from a dated corpus."
}  # Their commands follow the group's name.


def build_parser(wanted: str = "") -> argparse.ArgumentParser:
    parser, commands = kit.build_parser()
    chosen = {module: names for module, names in _MODULES.items() if wanted in (module, *names)} or _MODULES
    for module, names in chosen.items():
        functions, parent = import_module(f"lexscore.cli.{module}"), commands
        if module in _GROUPS:
            group = commands.add_parser(module, help=_GROUPS[module], description=_GROUPS[module])
            parent = group.add_subparsers(title="commands", metavar="COMMAND", required=True)
        for name in names:
            add_command(parent, getattr(functions, name))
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
