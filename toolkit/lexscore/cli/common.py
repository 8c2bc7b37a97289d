"""What several commands share."""

from __future__ import annotations

from pathlib import Path
from typing import Any, Mapping, NamedTuple, Sequence

from lexscore.competition.locating import locate
from lexscore.kit.locating import Where
from lexscore.kit.options import PathLike, split_off
from lexscore.kit.output import Outputs
from lexscore.kit.terminal import tell
from lexscore.plumbing import require
from lexscore.reports.formats import Format
from lexscore.reports.shown import Shown, claim_folder, write_folder
from lexscore_scorer.problems import LexscoreError


class Report(NamedTuple):
    """The options of a command whose result is a folder of tables.

    Args:
        out: A folder for every format, and a page.
        figures: With --out, also PDF figures. They need matplotlib.
        format: Of what is printed. By default table.
    """

    out: PathLike | None = None
    figures: bool = False
    format: Format = "table"

    def claim(self, outputs: Outputs, names: Sequence[str]) -> None:
        if self.figures and not self.out:
            raise LexscoreError("--figures needs a folder to write to: add --out DIR.")
        if self.figures:
            require("matplotlib", "--figures")
        if self.out:
            claim_folder(outputs, Path(self.out), names)

    def show(self, outputs: Outputs, result: Shown, notes: Sequence[str]) -> None:
        print(result.as_text(self.format), end="", flush=True)
        tell(notes)
        if self.out:
            write_folder(outputs, Path(self.out), result.files(self.figures))

    def tell_where(self) -> None:
        if self.out:
            tell([f"The results page is {Path(self.out) / 'index.html'}; the tables are beside it."])


def reference_path(options: Mapping[str, Any]) -> Path | None:
    """Of the data that the command reads, so that no output is put inside it."""
    return locate(split_off(Where, dict(options)))
