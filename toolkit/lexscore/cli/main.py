"""The `lexscore` command: a starting kit's two commands, and all the others."""

from __future__ import annotations

import sys
from typing import Sequence

from lexscore.cli import change, competitions, models, options, rank
from lexscore.competition import locating
from lexscore.kit import commands as kit
from lexscore.plumbing.questions import Question
from lexscore.reports.scores import render


def build_parser() -> kit.Parser:
    parser, commands = kit.build_parser()
    parser.set_defaults(locate=locating.locate, open_folder=locating.open_folder)
    parser.set_defaults(read_gold=lambda folder, arguments: locating.part_to_score(folder, arguments.part))
    score = commands.choices["score"]
    score.add_argument(
        "--part", choices=locating.PARTS, help="of a live competition's items (default: final)"
    )
    options.add_format(score)
    score.set_defaults(render=lambda result, arguments: render(result, arguments.format))
    for module in (rank, models, competitions, change):
        module.add_commands(commands)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    typed = sys.argv[1:] if argv is None else argv
    arguments = build_parser().parse_args(typed)

    def command() -> None:
        try:
            arguments.command(arguments)
        except Question as question:
            asked = question.for_command(typed)
            vars(asked)["__notes__"] = getattr(question, "__notes__", [])
            raise asked from None

    return kit.exit_status(command)
