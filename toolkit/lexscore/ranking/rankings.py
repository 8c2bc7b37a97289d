"""The result of `rank` as Python users get it."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from lexscore.ranking import files, tables
from lexscore.ranking.overview import overview
from lexscore.ranking.result import RankResult
from lexscore.reports import saving
from lexscore.reports.formats import as_text
from lexscore.reports.shown import Shown
from lexscore_scorer.problems import LexscoreError


class Rankings(Shown, RankResult):
    def rows(self) -> list[dict[str, Any]]:
        """One for each run in each ranking, as `pandas.DataFrame` takes them."""
        return [
            {
                "ranking": key,
                "run": s.run,
                "team": s.team,
                "status": s.status,
                "rank": s.rank,
                **dict(zip(("score", "low", "high"), s.score)),
                **s.statistics,
            }
            for key, ranking in self.rankings.items()
            for s in ranking.standings
        ]

    def to_latex(self, tables: str = "overview") -> str:
        """What --out writes as `overview.tex`, or as `teams.tex`, `rankings.tex` or `revision.tex`."""
        return self._paper("latex", tables)

    def to_markdown(self, tables: str = "overview") -> str:
        """What --out writes as `overview.md`, or as `teams.md`, `rankings.md` or `revision.md`."""
        return self._paper("markdown", tables)

    def save(self, folder: str | Path, figures: bool = False) -> Path:
        """Write the folder of --out, with PDF `figures` if asked. Returns its path."""
        return saving.save(Path(folder), files.NAMES, files.public_files(self, figures))

    def blocks(self) -> tables.Blocks:
        return [
            *(overview(subtask, self) for subtask in self.subtasks),
            *tables.remarks(self),
            self.signature,
        ]

    def gist(self) -> list[str]:
        return [f"{s.run} {s.score.value:.6f}" for s in next(iter(self.rankings.values())).standings]

    def _paper(self, form: str, stem: str) -> str:
        if stem not in files.PAPER_TABLES:
            raise LexscoreError(f"The tables are one of: {', '.join(files.PAPER_TABLES)}.")
        return as_text(form, files.PAPER_TABLES[stem](self))
