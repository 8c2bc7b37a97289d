"""The result of `rank`: what it prints, and the files and pages of --out and --private.

No page shows a gold value or rank.
"""

from __future__ import annotations

from dataclasses import dataclass
from string import ascii_uppercase
from typing import TYPE_CHECKING, Any, Callable, Iterator, Mapping

import numpy as np

from lexscore.ranking import tables
from lexscore.ranking.admission import LeftOut
from lexscore.ranking.tables import overview, statistics_overview, teams_overview
from lexscore.reports.formats import TEXT_FORMATS, Block, Marked, as_csv, as_text, preview
from lexscore.reports.shown import Shown, as_figure, folded, page_or_notice, report_page, signed
from lexscore.reports.standings import intervals_pdf, pairs_csv_rows, pairs_json, pairs_table
from lexscore.stats.standings import Ranking, Standing
from lexscore_scorer.problems import LexscoreError, plural
from lexscore_scorer.reports.html import Cell, Html, Table, as_html, aside, bullets, join, section, tag
from lexscore_scorer.tasks import Subtask, Task

PAPER_TABLES: dict[str, Callable[[Rankings], list[Block]]] = {
    "overview": tables.overviews,
    "teams": tables.best_runs,
    "rankings": tables.every_ranking,
    "revision": tables.revisions,
}
_PAPER_FORMATS = {name: form.ending for name, form in TEXT_FORMATS.items() if name != "table"}
PRIVATE_FILES = [*(f"hardest.{ending}" for ending in _PAPER_FORMATS.values()), "reminders.txt"]


@dataclass(frozen=True, repr=False)
class Rankings(Shown):
    # The private ones are among these, so that a folder which once held them loses them.
    FILES = (
        *(f"{stem}.{ending}" for stem in PAPER_TABLES for ending in _PAPER_FORMATS.values()),
        *(f"{stem}.csv" for stem in ("rankings", "overview", "pairs", "left_out", "revision")),
        *("rankings.txt", "rankings.json", "index.html", "revision.html", "preview.tex", *PRIVATE_FILES),
    )

    task: Task
    split: str
    rankings: Mapping[str, Ranking]  # By dataset code, or such as "subtask1_global".
    left_out: tuple[LeftOut, ...]
    notes: tuple[str, ...]  # These may be published.
    reminders: tuple[str, ...]  # These are for the organiser alone.
    signature: str
    signature_before: str = ""

    @property
    def subtasks(self) -> list[Subtask]:
        return [subtask.in_split(self.split) for subtask in self.task.subtasks if self.rankings_of(subtask)]

    @property
    def has_teams(self) -> bool:
        return any(standing.team for ranking in self.rankings.values() for standing in ranking.standings)

    def rankings_of(self, subtask: Subtask) -> dict[str, Ranking]:
        keys = [subtask.global_key, *(dataset.code for dataset in subtask.datasets)]
        return {key: self.rankings[key] for key in keys if key in self.rankings}

    def main_ranking(self, subtask: Subtask) -> Ranking | None:
        """That of the global score, or of the only dataset that was ranked."""
        rankings = self.rankings_of(subtask)
        return next(iter(rankings.values())) if subtask.global_key in rankings or len(rankings) == 1 else None

    def remarks(self) -> list[str]:
        left_out = [
            f"Left out{f' of subtask {subtask}' if subtask else ''}: {run}. {reason}"
            for run, subtask, reason in self.left_out
        ]
        return [*left_out, *self.notes]

    def standings(self) -> list[tuple[str, Standing]]:
        """Each under the key of its ranking."""
        return [(key, standing) for key, ranking in self.rankings.items() for standing in ranking.standings]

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
            for key, s in self.standings()
        ]

    def blocks(self) -> list[Block]:
        return [
            *(tables.overview(subtask, self) for subtask in self.subtasks),
            *self.remarks(),
            self.signature,
        ]

    def printed_blocks(self, form: str) -> list[Block]:
        return (
            tables.on_one_screen(self)
            if form == "table"
            else [*tables.revisions(self), *tables.every_ranking(self)]
        )

    def gist(self) -> list[str]:
        return [f"{s.run} {s.score.value:.6f}" for s in next(iter(self.rankings.values())).standings]

    def to_latex(self, tables: str = "overview") -> str:
        """What --out writes as `overview.tex`, or as `teams.tex`, `rankings.tex` or `revision.tex`."""
        return as_text("latex", self._paper(tables))

    def to_markdown(self, tables: str = "overview") -> str:
        """What --out writes as `overview.md`, or as `teams.md`, `rankings.md` or `revision.md`."""
        return as_text("markdown", self._paper(tables))

    def content(self) -> dict[str, Any]:
        rankings = {
            key: {"title": r.title, "standings": r.standings, "pairs": pairs_json(r), "ceiling": r.ceiling}
            for key, r in self.rankings.items()
        }
        return {
            "signature": self.signature,
            "rankings": rankings,
            "left_out": self.left_out,
            "notes": self.notes,
        }

    def flat_table(self) -> Table:
        columns = ["Rank", "Team", "Run", "Score", "95% interval", "Rank range", "Status", "Uploaded"]
        rows = (
            [
                key,
                s.rank,
                s.team,
                s.run,
                s.score.value,
                s.score,
                tables.rank_range_text(s.rank_range),
                s.status,
                s.uploaded,
                *tables.place_cells(s.live),
            ]
            for key, s in self.standings()
        )
        return signed(["Ranking", *columns, "Live score", "Live rank"], rows, self.signature)

    def files(self, figures: bool) -> dict[str, str | bytes]:
        """None of these shows gold or a reminder."""
        papers = {stem: make(self) for stem, make in PAPER_TABLES.items()}
        pairs = (pairs_csv_rows(ranking, key, self.signature) for key, ranking in self.rankings.items())
        files: dict[str, str | bytes] = {
            "index.html": page_or_notice(lambda: results_page(self)),
            "rankings.txt": as_text("table", papers["rankings"]),
            "rankings.json": self.as_text("json"),
            "rankings.csv": self.as_text("csv"),
            "overview.csv": as_csv(self._flat_overview()),
            "pairs.csv": "Ranking,Run,Against,Difference,Low,High,p,Significant,Signature\n" + "".join(pairs),
            "left_out.csv": as_csv(Table("", ["Run", "Subtask", "Reason"], self.left_out)),
            "preview.tex": preview(*filter(papers.get, papers)),
        }
        for stem in filter(papers.get, papers):
            files.update(
                {f"{stem}.{end}": as_text(form, papers[stem]) for form, end in _PAPER_FORMATS.items()}
            )
        if self.signature_before:
            files["revision.html"] = page_or_notice(lambda: revision_page(self))
            files["revision.csv"] = as_csv(self._flat_revision())
        if figures:
            for subtask in self.subtasks:
                files[f"{subtask.name}.pdf"] = intervals_pdf(self.rankings_of(subtask), subtask.metric.title)
        return files

    def private_files(self) -> dict[str, str]:
        hardest = {
            f"hardest.{end}": as_text(form, tables.hardest_items(self))
            for form, end in _PAPER_FORMATS.items()
        }
        return {**hardest, "reminders.txt": as_text("table", self.reminders)}

    def _paper(self, stem: str) -> list[Block]:
        if stem not in PAPER_TABLES:
            raise LexscoreError(f"The tables are one of: {', '.join(PAPER_TABLES)}.")
        return PAPER_TABLES[stem](self)

    def _flat_revision(self) -> Table:
        columns = [
            "Rank after",
            "Team",
            "Run",
            "Status",
            "Score after",
            "Score before",
            "Rank before",
            "Change",
        ]
        rows = (
            [key, s.rank, s.team, s.run, s.status, s.score.value, *s.before, s.score.value - s.before.score]
            for key, s in self.standings()
            if s.before
        )
        return signed(["Ranking", *columns], rows, self.signature)

    def _flat_overview(self) -> Table:
        """All subtasks in one table, with each mark in a column of its own."""
        rows: dict[str, dict[str, Cell]] = {}
        ranks, marks = [], []
        scores: list[str] = []
        for subtask in self.subtasks:
            ranks.append(f"{subtask.name} rank" if len(self.subtasks) > 1 else "Rank")
            titles = {
                (key, name): key if name == "score" else f"{key} {name}"
                for key, name in tables.figure_columns(subtask, self)
            }
            scores += titles.values()
            marks += [f"{key} mark" for key in self.rankings_of(subtask)]
            for rank, standing, figures in tables.overview_lines(subtask, self):
                about = (
                    {"Team": standing.team, "Run": standing.run, "Status": standing.status}
                    if standing
                    else {"Run": tables.CEILING}
                )
                row = rows.setdefault(standing.run if standing else "", {})
                row.update(
                    {ranks[-1]: rank, **about},
                    **{title: figures.get(key, {}).get(name) for (key, name), title in titles.items()},
                )
                for key, found in figures.items():
                    if isinstance(found["score"], Marked):
                        row[f"{key} mark"] = found["score"].mark("best", "tied")
        columns = [*ranks, "Team", "Run", "Status", *scores, *marks]
        return signed(columns, (list(map(row.get, columns)) for row in rows.values()), self.signature)


if TYPE_CHECKING:
    pass

# Beyond these numbers of runs, nobody could read the table, and pairs.csv has it all.
MOST_RUNS_FOR_PAIRS = 20
MOST_RUNS_FOR_MATRIX = 60


def results_page(result: Rankings) -> str:
    title = f"Results of {result.task.title}"
    runs = {standing.run for _, standing in result.standings()}
    winners = (winner for subtask in result.subtasks for winner in _winners(subtask, result))
    return report_page(
        title,
        tag("header", tag("h1", title), *winners, aside(f"{plural(len(runs), 'run')}.")),
        *(_subtask(subtask, result) for subtask in result.subtasks),
        section("Notes", bullets([*result.remarks(), tables.LEGEND])),
        signature=result.signature,
    )


def revision_page(result: Rankings) -> str:
    title = f"{result.task.title}: the gold was corrected"
    moved = {s.run for _, s in result.standings() if s.before and s.before.rank != s.rank}
    summary = f"Every run stays valid, and was scored again. Runs with another rank anywhere: {len(moved)}."
    parts = []
    for subtask in result.subtasks:
        rankings = list(result.rankings_of(subtask).values())
        first, *others = (as_html(tables.revision_table(ranking, result.has_teams)) for ranking in rankings)
        rest = (folded(_short(ranking.title, subtask), table) for ranking, table in zip(rankings[1:], others))
        parts.append(section(rankings[0].title, first, *rest))
    header = tag("header", tag("h1", title), tag("p", summary))
    return report_page(
        title, header, *parts, aside(f"Before: {result.signature_before}"), signature=result.signature
    )


def _winners(subtask: Subtask, result: Rankings) -> Iterator[Html]:
    main = result.main_ranking(subtask)
    for ranking in [main] if main else result.rankings_of(subtask).values():
        best = [standing for standing in ranking.standings if standing.rank == 1]
        if best:
            names = tag("strong", tag("bdi", ", ".join(dict.fromkeys(s.team or s.run for s in best))))
            title = subtask.title if len(subtask.datasets) == 1 else ranking.title
            if not main and len(result.subtasks) == 1:
                title = _short(title, subtask)
            yield tag("p", f"{title}: ", names, f" with {best[0].score.value:.3f}")


def _subtask(subtask: Subtask, result: Rankings) -> Html:
    others = [teams_overview(subtask, result)] if result.has_teams else []
    if len(subtask.metric.statistics) > 1:
        others.append(statistics_overview(subtask, result))
    parts = [folded(_short(table.title, subtask), as_figure(table)) for table in others if table.rows]
    for key, ranking in result.rankings_of(subtask).items():
        title = "Global score" if key == subtask.global_key else ranking.title[len(subtask.title) + 2 :]
        parts.append(folded(title, _ranking(ranking, result.has_teams), id=key))
    return section(subtask.title, as_figure(overview(subtask, result)), *parts)


def _short(title: str, subtask: Subtask) -> str:
    return title[len(subtask.title) + 2 :].replace("each team", "Each team", 1)


def _ranking(ranking: Ranking, has_teams: bool) -> Html:
    parts, runs = [as_html(tables.standings_table(ranking, has_teams))], len(ranking.standings)
    if 1 < runs <= MOST_RUNS_FOR_MATRIX:
        key = aside("▲ The row's run is significantly better, ▽ significantly worse, · neither.")
        parts.append(folded("Who beats whom", tag("div", _matrix(ranking), class_="matrix"), key))
    if 1 < runs <= MOST_RUNS_FOR_PAIRS:
        parts.append(folded("Differences and p-values", as_html(pairs_table(ranking))))
    return join(*parts, aside("pairs.csv compares every pair.") if runs > MOST_RUNS_FOR_PAIRS else "")


def _matrix(ranking: Ranking) -> Html:
    beats = ranking.pairs.compared.beats
    marks = np.select([beats, beats.T, np.eye(len(beats), dtype=bool)], ["▲", "▽", ""], "·").tolist()
    # Letters, because numbers would pass for ranks.
    letters = [ascii_uppercase[n % 26] + str(n // 26 or "") for n in range(len(marks))]
    cells = {mark: tag("td", mark) for mark in ("▲", "▽", "·", "")}
    rows = (
        tag("tr", tag("td", letter), tag("td", tag("bdi", standing.label)), *map(cells.__getitem__, row))
        for letter, standing, row in zip(letters, ranking.standings, marks)
    )
    head = tag("tr", *(tag("th", title) for title in ["", "Run", *letters]))
    return tag("div", tag("table", tag("thead", head), tag("tbody", *rows)), class_="scroll")
