"""Commands that prepare a competition."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from lexscore.cli.options import Arguments, add_command
from lexscore.reading.locate import HOME
from lexscore.tasks import built_in_names


def add_commands(commands: Any) -> None:
    parser = add_command(commands, "data", data, "data semeval2017", "data nlpcc2016 --from pku-500.tsv")
    parser.add_argument("task", metavar="TASK", choices=built_in_names(), help=", ".join(built_in_names()))
    parser.add_argument(
        "--from", dest="source", help="a zip, folder, file or URL (default: the official address)"
    )
    parser.add_argument(
        "--to", metavar="DIR", type=Path, help="where to install (default: reference_data/TASK)"
    )


def data(arguments: Arguments) -> None:
    """Install a task's official data, verified by checksum."""
    from lexscore.organise.install import install

    print(install(arguments.task, arguments.source, arguments.to or HOME / arguments.task))
