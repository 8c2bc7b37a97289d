"""Commands that prepare a competition."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from lexscore.cli.options import Arguments, add_command, tell
from lexscore.output import write_files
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

    parser = add_command(commands, "bundle", bundle, "bundle", "bundle my-task/competition.yaml --reveal")
    parser.add_argument(
        "competition", metavar="COMPETITION.yaml", nargs="?", type=Path, default=Path("competition.yaml")
    )
    parser.add_argument(
        "--out", metavar="DIR", type=Path, help="where to write (default: dist, beside that file)"
    )
    parser.add_argument(
        "--reveal", action="store_true", help="build the scored reference data to upload after the deadline"
    )


def data(arguments: Arguments) -> None:
    """Install a task's official data, verified by checksum."""
    from lexscore.organise.install import install

    print(install(arguments.task, arguments.source, arguments.to or HOME / arguments.task))


def bundle(arguments: Arguments) -> None:
    """Build, check and dry-run the Codabench and CodaLab bundles."""
    from lexscore.organise.bundle import build_bundles, build_revealed
    from lexscore.organise.competition import read_competition

    path = (
        arguments.competition / "competition.yaml"
        if arguments.competition.is_dir()
        else arguments.competition
    )
    competition = read_competition(path)
    files = build_revealed(competition) if arguments.reveal else build_bundles(competition)
    folder = arguments.out or path.parent / "dist"
    write_files(folder, files)
    print(*(folder / name for name in files), sep="\n")
    official = competition.task.stands_in_for
    if official:
        tell([f"Built from the demo data, whose gold is public. For the real data: lexscore data {official}"])
    if arguments.reveal and any(phase.is_secret for phase in competition.phases):
        tell(["A blind phase has not ended. Do not upload these files before its deadline."])
    if not arguments.reveal:
        tell(["Every bundle passed its dry run. Bundles hold the gold: upload them, and keep them private."])
