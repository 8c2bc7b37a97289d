"""Rankings as tables, JSON and a static results page."""

from __future__ import annotations

import json
from string import ascii_uppercase

from lexscore.ranking.standings import Ranking, Rankings
from lexscore.reports.formats import as_csv, as_text, without_empty_columns
from lexscore_scorer.reports.html import Html, aside, bullets, join, page, section, tag
from lexscore_scorer.reports.tables import Cell, Table, as_html

FILES = [f"rankings.{ending}" for ending in ("txt", "json", "csv", "md", "tex")]
FILES += ["preview.tex", "pairs.csv", "left_out.csv", "index.html"]
FEW_RUNS = 5  # With more, the pairs would drown the rankings in a text table.
LEGEND = (
    "A rank range holds the ranks that significant differences leave open. Significant means at 5%, "
    "allowing for all pairs in that ranking; p is for the one pair alone."
)
_LATEX_DOCUMENT = r"""\documentclass{article}
\usepackage[margin=2cm]{geometry}
\usepackage{booktabs}
\begin{document}
\input{rankings}
\end{document}
"""


def render(result: Rankings, form: str) -> str:
    if form == "json":
        return json.dumps(_json(result), indent=1, ensure_ascii=False) + "\n"
    if form == "csv":
        return as_csv(_stacked(result, {key: _standings(r) for key, r in result.rankings.items()}))
    return as_text(form, blocks(result))


def blocks(result: Rankings) -> list[Table | str]:
    blocks: list[Table | str] = []
    for ranking in result.rankings.values():
        blocks.append(without_empty_columns(_standings(ranking)))
        if 1 < len(ranking.standings) <= FEW_RUNS:
            blocks.append(_pairs(ranking))
    if any(len(ranking.standings) > FEW_RUNS for ranking in result.rankings.values()):
        blocks.append("The JSON format and pairs.csv (from --out) compare every pair of runs.")
    return [*blocks, *remarks(result), LEGEND, result.signature]


def remarks(result: Rankings) -> list[str]:
    where = {entry: f" of subtask {entry.subtask}" if entry.subtask else "" for entry in result.left_out}
    return [
        *(f"Left out{where[entry]}: {entry.run}. {entry.reason}" for entry in result.left_out),
        *result.notes,
    ]


def all_files(result: Rankings) -> dict[str, bytes]:
    endings = {"txt": "table", "json": "json", "csv": "csv", "md": "markdown", "tex": "latex"}
    texts = {f"rankings.{ending}": render(result, form) for ending, form in endings.items()}
    texts["preview.tex"] = _LATEX_DOCUMENT
    texts["pairs.csv"] = as_csv(_stacked(result, {key: _pairs(r) for key, r in result.rankings.items()}))
    texts["left_out.csv"] = as_csv(Table("", ["Run", "Subtask", "Reason"], result.left_out))
    try:
        texts["index.html"] = results_page(result)
    except Exception as error:  # A fault in the page must not cost the tables.
        texts["index.html"] = page(
            "Results", aside(f"The page could not be drawn ({type(error).__name__}). See rankings.txt.")
        )
    return {name: text.encode() for name, text in texts.items()}


def results_page(result: Rankings) -> str:
    title = f"Results of {result.task.title}"
    links = [tag("a", key.replace("_", " "), href=f"#{key}") for key in result.rankings]
    return page(
        title,
        tag("header", tag("h1", title), aside(LEGEND), tag("nav", *(join(link, " ") for link in links))),
        *(tag("div", _ranking_section(ranking), id=key) for key, ranking in result.rankings.items()),
        section("Notes", bullets(remarks(result))),
        signature=result.signature,
    )


def _ranking_section(ranking: Ranking) -> Html:
    table = as_html(without_empty_columns(_standings(ranking)))
    if not ranking.pairs:
        return section(ranking.title, table)
    key = "Who beats whom: ▲ the row's run is significantly better, ▽ significantly worse, · neither."
    matrix = tag("figure", as_html(_matrix(ranking)), tag("figcaption", key))
    pairs = tag("details", tag("summary", "Differences and p-values"), as_html(_pairs(ranking)))
    return section(ranking.title, table, matrix, pairs)


def _standings(ranking: Ranking) -> Table:
    rows: list[list[Cell]] = []
    for standing in ranking.standings:
        span = " to ".join(map(str, sorted(set(standing.rank_range or ()))))
        rows.append(
            [
                standing.rank,
                standing.run,
                standing.team,
                standing.score.value,
                standing.score,
                span,
                standing.status,
            ]
        )
    return Table(
        ranking.title, ["Rank", "Run", "Team", "Score", "95% interval", "Rank range", "Status"], rows
    )


def _pairs(ranking: Ranking) -> Table:
    rows: list[list[Cell]] = [
        [
            pair.first,
            pair.second,
            pair.difference.value,
            pair.difference,
            pair.p,
            "yes" if pair.significant else "no",
        ]
        for pair in ranking.pairs
    ]
    columns = ["Run", "Against", "Difference", "95% interval", "p", "Significant"]
    return Table(f"{ranking.title}, differences", columns, rows)


def _matrix(ranking: Ranking) -> Table:
    marks = {}
    for pair in ranking.pairs:
        marks[pair.first, pair.second], marks[pair.second, pair.first] = (
            ("▲", "▽") if pair.significant else ("·", "·")
        )
    runs = [standing.run for standing in ranking.standings]
    # Letters, since numbers would pass for ranks.
    letters = [ascii_uppercase[n % 26] + str(n // 26 or "") for n in range(len(runs))]
    rows = [
        [letter, run, *(marks.get((run, other), "") for other in runs)] for letter, run in zip(letters, runs)
    ]
    return Table("", ["", "Run", *letters], rows)


def _stacked(result: Rankings, tables: dict[str, Table]) -> Table:
    rows = [[key, *row, result.signature] for key, table in tables.items() for row in table.rows]
    return Table("", ["Ranking", *next(iter(tables.values())).columns, "Signature"], rows)


def _json(result: Rankings) -> dict[str, object]:
    rankings = {
        key: {
            "title": ranking.title,
            "standings": [{**s._asdict(), "score": s.score._asdict()} for s in ranking.standings],
            "pairs": [{**pair._asdict(), "difference": pair.difference._asdict()} for pair in ranking.pairs],
        }
        for key, ranking in result.rankings.items()
    }
    left_out = [entry._asdict() for entry in result.left_out]
    return {"signature": result.signature, "rankings": rankings, "left_out": left_out, "notes": result.notes}
