"""The commands `bundle`, `revise` and `data`."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from lexscore.competition.bundle import bundle as build_bundles
from lexscore.competition.revise import revise as revise_gold
from lexscore.kit.locating import HOME
from lexscore.kit.options import PathLike, takes
from lexscore.kit.terminal import tell
from lexscore_scorer.problems import printable
from lexscore_scorer.tasks import built_in_task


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
