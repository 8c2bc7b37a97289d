"""The commands `check`, `score` and `rank`."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import Any

from lexscore.api import runs as api
from lexscore.cli.common import Report, reference_path
from lexscore.competition.locating import open_folder
from lexscore.kit import commands as kit
from lexscore.kit.locating import Where
from lexscore.kit.options import PathLike, split_off, takes
from lexscore.kit.output import Outputs
from lexscore.reports.formats import Format
from lexscore.reports.shown import write_folder
from lexscore_scorer.problems import LexscoreError


@takes(kit.check)
def check(run: PathLike, *, pack: PathLike | None = None, dataset: str | None = None, **where: Any) -> None:
    """Validate a run without gold.

    Examples:
        lexscore check run.zip
        lexscore check answers/ --pack upload.zip
    """
    kit.check_in(open_folder(Where(**where), optional=True), Path(run), pack, dataset)


@takes(api.score)
def score(*, html: PathLike | None = None, format: Format = "table", **options: Any) -> None:
    """
    Args:
        html: Write the detail page, which shows gold.
        format: Of what is printed. By default table.

    Examples:
        lexscore score run.zip --html run.html
        lexscore score model.txt --dataset en
    """
    inputs = [Path(options["run"]), reference_path(options)]
    kit.show_score(partial(api.score, **options), lambda result: result.as_text(format), html, inputs)


@takes(api.rank, Report)
def rank(*, private: PathLike | None = None, **options: Any) -> None:
    """
    Args:
        private: A folder for the hardest items, which show gold, and for reminders.

    Examples:
        lexscore rank a.zip b.zip c.zip
        lexscore rank bulk_submissions.zip --submissions submissions.csv --subtask 1 --out results
    """
    from lexscore.ranking import rankings

    report, secret = split_off(Report, options), Path(private) if private else None
    if report.out and secret and Path(report.out).resolve() in (secret.resolve(), *secret.resolve().parents):
        raise LexscoreError("--private shows gold, so it cannot be inside --out, which is for publishing.")
    tables = map(options.get, ("teams", "submissions", "before"))
    with Outputs(*map(Path, options["runs"]), *tables, reference_path(options)) as outputs:
        report.claim(outputs, rankings.Rankings.FILES)
        outputs.unnamed(*(secret / name for name in rankings.PRIVATE_FILES if secret))
        result = api.rank(**options)
        report.show(
            outputs, result, [*(result.remarks() if report.format == "csv" else ()), *result.reminders]
        )
        if secret:
            write_folder(outputs, secret, result.private_files())
    report.tell_where()
