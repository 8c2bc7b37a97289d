"""The commands that prepare a competition."""

from __future__ import annotations

from pathlib import Path
from typing import Any, Sequence

from lexscore.competition.bundle import bundle as build_bundles
from lexscore.competition.new import new as new_competition
from lexscore.competition.revise import revise as revise_gold
from lexscore.kit.locating import HOME
from lexscore.kit.options import PathLike, takes
from lexscore.kit.terminal import as_terminal, command_line, tell
from lexscore.tables import statistics
from lexscore_scorer.problems import printable
from lexscore_scorer.tasks import built_in_task


@takes(new_competition)
def new(**options: Any) -> None:
    """
    Examples:
        lexscore new my-task ratings.csv
        lexscore new my-task en=a.csv de=b.csv --group-by row --cross-lingual --scale 0 4
    """
    created, folder = new_competition(**options), Path(options["folder"])
    tell(_merged(created.notes))
    kept = f"More figures, with intervals, are in {folder / 'reference_data'}: see statistics.md."
    print(as_terminal([*statistics.on_one_screen(created.statistics, created.raters), kept]), end="")
    competition = folder / "competition.yaml"
    print(f"Set the dates in {competition}, then run: {command_line('lexscore', 'bundle', competition)}")


def _merged(notes: Sequence[str]) -> list[str]:
    """Each note starts with a table's name. What holds for several is said once."""
    tables: dict[str, list[str]] = {}
    for name, colon, text in (note.partition(": ") for note in notes):
        tables.setdefault(colon + text if text else name, []).append(name if text else "")
    return [", ".join(names) + text for text, names in tables.items()]


@takes(build_bundles)
def bundle(competition: PathLike = "competition.yaml", **options: Any) -> None:
    """
    Examples:
        lexscore bundle
        lexscore bundle my-task --reveal
    """
    built = build_bundles(competition, **options)
    print(*built.paths, sep="\n", flush=True)
    tell(built.notes)


@takes(revise_gold)
def revise(**options: Any) -> None:
    """
    Examples:
        lexscore revise my-task en=corrected.csv
        lexscore revise . de=fixes.tsv --absent keep
    """
    print(*map(printable, revise_gold(**options)), sep="\n")


def data(task: str, *, from_: str | None = None, to: PathLike | None = None) -> None:
    """Install a task's official data, verified by checksum.

    Args:
        task: semeval2017, nlpcc2016 or semeval2020.
        from_: A zip, folder, file or URL. By default the official address.
        to: Where to install. By default reference_data/TASK.

    Examples:
        lexscore data semeval2017
        lexscore data nlpcc2016 --from pku-500.tsv
    """
    from lexscore.competition.install import install

    print(install(built_in_task(task).name, from_, Path(to or HOME / task)))
