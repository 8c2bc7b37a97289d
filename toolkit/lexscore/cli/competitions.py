"""Commands that prepare a competition."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from lexscore.cli.options import add_table_options, named_path, positive, share, table_options
from lexscore.kit.commands import Arguments, add_command
from lexscore.kit.locating import HOME
from lexscore.kit.output import Outputs
from lexscore.kit.terminal import as_terminal, tell
from lexscore_scorer.metrics import METRICS
from lexscore_scorer.problems import printable
from lexscore_scorer.tasks import BUILT_IN


def add_commands(commands: Any) -> None:
    parser = add_command(commands, data, "data semeval2017", "data nlpcc2016 --from pku-500.tsv")
    parser.add_argument("task", metavar="TASK", choices=BUILT_IN, help=", ".join(BUILT_IN))
    parser.add_argument(
        "--from", dest="source", help="a zip, folder, file or URL (default: the official address)"
    )
    parser.add_argument(
        "--to", metavar="DIR", type=Path, help="where to install (default: reference_data/TASK)"
    )

    parser = add_command(commands, bundle, "bundle", "bundle my-task/competition.yaml --reveal")
    parser.add_argument(
        "competition", metavar="COMPETITION.yaml", nargs="?", type=Path, default=Path("competition.yaml")
    )
    parser.add_argument(
        "--out", metavar="DIR", type=Path, help="where to write (default: dist, beside that file)"
    )
    parser.add_argument(
        "--reveal", action="store_true", help="build the scored reference data to upload after the deadline"
    )

    examples = (
        "new my-task ratings.csv",
        "new my-task en=a.csv de=b.csv --metric spearman --best 1 --fillers 2000",
    )
    parser = add_command(commands, new, *examples)
    parser.add_argument("folder", metavar="DIR", type=Path, help="the folder to create")
    parser.add_argument(
        "tables", metavar="TABLE", nargs="+", type=named_path, help="a CSV or TSV file, or CODE=FILE"
    )
    parser.add_argument(
        "--trial",
        metavar="TABLE",
        nargs="+",
        type=named_path,
        default=[],
        help="other rated items, for a practice phase",
    )
    parser.add_argument("--title", default="", help="the competition's title (default: the folder's name)")
    parser.add_argument(
        "--metric",
        choices=METRICS,
        default="",
        help="default: harmonic for pairs, spearman for words, accuracy for 0 and 1",
    )
    parser.add_argument(
        "--best", metavar="K", type=positive, help="the global score is the mean of the best K (default: all)"
    )
    parser.add_argument(
        "--run-limit", metavar="N", type=positive, default=2, help="runs per team (default: 2)"
    )
    parser.add_argument(
        "--fillers",
        metavar="N",
        type=positive,
        default=0,
        help="hide the gold pairs among N new pairings of their words",
    )
    parser.add_argument(
        "--filler-list",
        metavar="FILE",
        nargs="+",
        type=named_path,
        default=[],
        help="hide them among these unrated items",
    )
    parser.add_argument(
        "--live", metavar="SHARE", type=share, help="score this share live, and rank by the rest"
    )
    add_table_options(parser)

    parser = add_command(
        commands, revise, "revise my-task en=corrected.csv", "revise . de=fixes.tsv --absent keep"
    )
    parser.add_argument(
        "folder", metavar="DIR", type=Path, help="a competition's folder, or a reference folder"
    )
    parser.add_argument(
        "tables",
        metavar="TABLE",
        nargs="+",
        type=named_path,
        help="a dataset's corrected table, as CODE=FILE",
    )
    parser.add_argument(
        "--absent",
        choices=("withdraw", "keep"),
        help="what becomes of items that a table lacks (default: withdraw)",
    )
    parser.add_argument("--split", choices=("trial", "test"), default="test", help="default: test")
    parser.add_argument(
        "--out", metavar="DIR", type=Path, help="where to write what to upload (default: dist)"
    )
    add_table_options(parser)


def data(arguments: Arguments) -> None:
    """Install a task's official data, verified by checksum."""
    from lexscore.competition.install import install

    print(install(arguments.task, arguments.source, arguments.to or HOME / arguments.task))


def bundle(arguments: Arguments) -> None:
    """Build, check and dry-run the Codabench and CodaLab bundles."""
    from lexscore.competition.bundle.build import advice, build_bundles, build_revealed, open_competition

    path = arguments.competition
    folder = arguments.out or (path if path.is_dir() else path.parent) / "dist"
    with Outputs() as outputs:
        outputs.mention(*folder.glob("*.zip"))
        competition = open_competition(path)
        files = build_revealed(competition) if arguments.reveal else build_bundles(competition)
        outputs.inputs += competition.sources
        is_secret = not arguments.reveal and any(phase.is_secret for phase in competition.phases)
        stale = outputs.recorded(folder, f"{competition.task.name}-subtask*-revealed.zip") * is_secret
        outputs.unnamed(*(folder / name for name in files), *stale)
        for name, data in files.items():
            outputs.write(folder / name, data)
    print(*(folder / name for name in files), sep="\n")
    tell(f"Removed {path}, whose gold is secret until the deadline." for path in stale)
    tell(advice(competition, arguments.reveal))


def revise(arguments: Arguments) -> None:
    """Correct gold or withdraw items. The public lists stay, so every run stays valid."""
    from lexscore.competition.revise import revision as revise

    request = revise.Request(**{name: getattr(arguments, name) for name in revise.Request._fields})
    print(*map(printable, revise.revise(arguments.folder, request, table_options(arguments))), sep="\n")


def new(arguments: Arguments) -> None:
    """Make a competition from your own ratings of pairs or single words."""
    from lexscore.competition.new.create import Request, create

    request = Request(**{name: getattr(arguments, name) for name in Request._fields})
    tables, notes = create(arguments.folder, request, table_options(arguments))
    tell(notes)
    print(as_terminal(tables))
    competition = arguments.folder / "competition.yaml"
    print(f"Set the dates in {competition}, then run: lexscore bundle {competition}")
