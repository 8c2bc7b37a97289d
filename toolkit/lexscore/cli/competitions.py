"""Commands that prepare a competition."""

from __future__ import annotations

from pathlib import Path
from typing import Any, Sequence

from lexscore.cli.options import add_metric, add_table_options, named_path, positive, share, table_options
from lexscore.kit.commands import Arguments, Parser, add_command
from lexscore.kit.locating import HOME
from lexscore.kit.output import Outputs
from lexscore.kit.terminal import as_terminal, command_line, tell
from lexscore_scorer.problems import printable
from lexscore_scorer.tasks import BUILT_IN, SPLITS


def add_commands(commands: Any) -> None:
    examples = (
        "new my-task ratings.csv",
        "new my-task en=a.csv de=b.csv --group-by row --cross-lingual --scale 0 4",
    )
    _add_new(add_command(commands, new, *examples))

    parser = add_command(commands, bundle, "bundle", "bundle my-task --reveal")
    about = "its folder or YAML file (default: competition.yaml)"
    parser.add_argument(
        "competition",
        metavar="COMPETITION",
        nargs="?",
        type=Path,
        default=Path("competition.yaml"),
        help=about,
    )
    parser.add_argument(
        "--out", metavar="DIR", type=Path, help="where to write (default: dist, beside that file)"
    )
    parser.add_argument(
        "--reveal", action="store_true", help="after the deadline: build the gold to upload and to publish"
    )

    parser = add_command(
        commands, revise, "revise my-task en=corrected.csv", "revise . de=fixes.tsv --absent keep"
    )
    parser.add_argument(
        "folder", metavar="DIR", type=Path, help="a competition's folder, or a reference folder"
    )
    parser.add_argument(
        "tables", metavar="TABLE", nargs="+", type=named_path, help="a corrected table, as CODE=FILE"
    )
    parser.add_argument(
        "--absent", choices=("withdraw", "keep"), help="what becomes of items that a table lacks"
    )
    about = "allow N changed values in a dataset (default: a tenth of them)"
    parser.add_argument("--changes", metavar="N", type=positive, default=0, help=about)
    parser.add_argument("--split", choices=SPLITS, default="test", help="default: test")
    parser.add_argument(
        "--out", metavar="DIR", type=Path, help="where to write what to upload (default: dist)"
    )
    add_table_options(parser, "id")

    parser = add_command(commands, data, "data semeval2017", "data nlpcc2016 --from pku-500.tsv")
    parser.add_argument("task", metavar="TASK", choices=BUILT_IN, help=", ".join(BUILT_IN))
    parser.add_argument(
        "--from", dest="source", help="a zip, folder, file or URL (default: the official address)"
    )
    parser.add_argument(
        "--to", metavar="DIR", type=Path, help="where to install (default: reference_data/TASK)"
    )


def _add_new(parser: Parser) -> None:
    tables: dict[str, Any] = {"nargs": "+", "type": named_path, "default": []}
    parser.add_argument("folder", metavar="DIR", type=Path, help="the folder to create")
    parser.add_argument(
        "tables", metavar="TABLE", help="test data in CSV, TSV, .xlsx or JSON, as FILE or CODE=FILE", **tables
    )
    parser.add_argument(
        "--trial", metavar="TABLE", help="rated items for a practice phase; their gold is public", **tables
    )
    parser.add_argument("--dev", metavar="TABLE", help="rated items for a development phase", **tables)
    parser.add_argument("--title", default="", help="the competition's title (default: the folder's name)")
    add_metric(parser, "harmonic for pairs, accuracy for labels, else spearman")
    about = "for each subtask: its global score is the mean of the best K datasets (default: all)"
    parser.add_argument("--best", metavar="K", nargs="+", type=positive, default=[], help=about)
    parser.add_argument(
        "--cross-lingual", action="store_true", help="also derive a dataset for each two languages"
    )
    parser.add_argument(
        "--run-limit",
        metavar="N",
        type=positive,
        default=2,
        help="runs of a team that are ranked (default: 2)",
    )
    about = "show a live leaderboard on this share of the items, and rank by the rest"
    parser.add_argument("--live", metavar="SHARE", type=share, help=about)
    about = "hide the rated pairs among N new pairings of their words"
    parser.add_argument("--fillers", metavar="N", type=positive, default=0, help=about)
    parser.add_argument("--filler-list", metavar="FILE", help="hide them among these unrated items", **tables)
    add_table_options(parser, "group_by", "id", "context")


def new(arguments: Arguments) -> None:
    """Make a competition from your own ratings of pairs, words or items in context."""
    from lexscore.competition.new.create import NewOptions, create
    from lexscore.tables.statistics import on_one_screen

    options = NewOptions(**{name: getattr(arguments, name) for name in NewOptions._fields})
    created = create(arguments.folder, options, table_options(arguments))
    tell(_merged(created.notes))
    kept = f"More figures, with intervals, are in {arguments.folder / 'reference_data'}: see statistics.md."
    print(as_terminal([*on_one_screen(created.statistics, created.raters), kept]), end="")
    competition = arguments.folder / "competition.yaml"
    print(f"Set the dates in {competition}, then run: {command_line('lexscore', 'bundle', competition)}")


def _merged(notes: Sequence[str]) -> list[str]:
    """Each note starts with a table's name. What holds for several is said once."""
    tables: dict[str, list[str]] = {}
    for name, colon, text in (note.partition(": ") for note in notes):
        tables.setdefault(colon + text if text else name, []).append(name if text else "")
    return [", ".join(names) + text for text, names in tables.items()]


def bundle(arguments: Arguments) -> None:
    """Build the Codabench and CodaLab bundles of a competition, and try them out."""
    from lexscore.competition.bundle import build, reveal
    from lexscore.competition.bundle.contents import read_contents

    path = arguments.competition
    folder = arguments.out or (path if path.is_dir() else path.parent) / "dist"
    with Outputs() as outputs:
        outputs.mention(*folder.glob("*.zip"))
        contents = read_contents(path)
        files = reveal.build_revealed(contents) if arguments.reveal else build.build_bundles(contents)
        outputs.inputs += contents.sources
        stale = []
        if not arguments.reveal and any(map(contents.secrecy.is_secret, contents.competition.phases)):
            stale = reveal.zips_with_gold(
                outputs, folder, contents.competition.task.name, "test", with_bundles=False
            )
        outputs.unnamed(*(folder / name for name in files), *stale)
        for name, data in files.items():
            outputs.write(folder / name, data)
    print(*(folder / name for name in files), sep="\n", flush=True)
    tell(f"Removed {path}, whose gold is secret until the deadline." for path in stale)
    tell(reveal.advice(contents) if arguments.reveal else build.advice(contents))


def revise(arguments: Arguments) -> None:
    """Correct gold or withdraw items. The public lists stay, so every run stays valid."""
    from lexscore.competition.revise import revision

    options = revision.ReviseOptions(
        **{name: getattr(arguments, name) for name in revision.ReviseOptions._fields}
    )
    print(*map(printable, revision.revise(arguments.folder, options, table_options(arguments))), sep="\n")


def data(arguments: Arguments) -> None:
    """Install a task's official data, verified by checksum."""
    from lexscore.competition.install import install

    print(install(arguments.task, arguments.source, arguments.to or HOME / arguments.task))
