"""The `lexscore` command: a starting kit's two commands, and all the others."""

from __future__ import annotations

from typing import Sequence

from lexscore import checker
from lexscore.cli import change, options, organise, runs
from lexscore.reports.scores import render


def build_parser() -> checker.Parser:
    parser, commands = checker.build_parser()
    options.add_format(commands.choices["score"])
    commands.choices["score"].set_defaults(render=lambda result, arguments: render(result, arguments.format))
    for module in (runs, organise, change):
        module.add_commands(commands)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    return checker.run_command(build_parser(), argv)
