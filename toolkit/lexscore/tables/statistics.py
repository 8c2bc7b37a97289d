"""What a dataset paper reports: each dataset's figures, and its raters' agreement."""

from __future__ import annotations

import json
from typing import Any, Mapping

import numpy as np

from lexscore.reports.formats import as_csv, as_text, without_empty_columns
from lexscore.stats.agreement import ALPHA, REST_SPEARMAN, against_the_rest, agreement
from lexscore.tables.ratings import Ratings
from lexscore_scorer.bootstrap import Estimate
from lexscore_scorer.problems import refuse
from lexscore_scorer.reading.archive import read_file
from lexscore_scorer.reading.folder import Folder
from lexscore_scorer.reports.html import Cell, Table

FILE = "statistics.json"
RATERS_SHOWN = 8
Statistics = Mapping[str, Mapping[str, Any]]  # By dataset: its `figures`, and its `agreement`.


def describe(ratings: Ratings) -> dict[str, Any]:
    terms, values = {term for item in ratings.items for term in item}, ratings.gold.values
    single = values[:, None] if ratings.gold.ratings is None else ratings.gold.ratings
    figures = {
        "Items": len(ratings.items),
        "Terms": None if ratings.reading.by_id else len(terms),
        "Phrases": None if ratings.reading.by_id else sum(" " in term for term in terms),
        "Raters": len(ratings.raters) if len(ratings.raters) > 1 else None,
        "Ratings": int(np.isfinite(single).sum()),
        **{
            name: float(f(values)) for name, f in (("Lowest", np.min), ("Highest", np.max), ("Mean", np.mean))
        },
        "SD": float(values.std(ddof=1)),
    }
    return {
        "figures": figures,
        "agreement": {name: e._asdict() for name, e in agreement(single).items()},
    }


def described_anew(earlier: Mapping[str, Any], ratings: Ratings) -> dict[str, Any]:
    """Where the single ratings are not known, what is said of the raters stays."""
    described = describe(ratings)
    if ratings.gold.ratings is None:
        described["figures"].update({name: earlier["figures"].get(name) for name in ("Raters", "Ratings")})
        described["agreement"] = earlier["agreement"]
    return {**described, "figures": {name: described["figures"].get(name) for name in earlier["figures"]}}


def raters_table(datasets: Mapping[str, Ratings]) -> Table:
    """Those who agree least come first. It names people, so it is for the organiser alone."""
    rows: list[list[Cell]] = []
    for code, ratings in datasets.items():
        if len(ratings.raters) > 1 and ratings.gold.ratings is not None:
            counts, agreed = (
                np.isfinite(ratings.gold.ratings).sum(axis=0),
                against_the_rest(ratings.gold.ratings),
            )
            rows += [
                [code, rater, count, r if np.isfinite(r) else None]
                for rater, count, r in zip(ratings.raters, counts.tolist(), agreed.tolist())
            ]
    rows.sort(key=lambda row: row[3] if isinstance(row[3], float) else np.inf)
    return Table("Each rater against the rest", ["Dataset", "Rater", "Ratings", "Pearson"], rows)


def raters_files(datasets: Mapping[str, Ratings]) -> dict[str, bytes]:
    tables = {code: raters_table({code: ratings}) for code, ratings in datasets.items()}
    return {f"{code}.raters.csv": as_csv(table).encode() for code, table in tables.items() if table.rows}


def tables(statistics: Statistics) -> list[Table]:
    names = list(next(iter(statistics.values()))["figures"])
    figures: list[list[Cell]] = [[code, *entry["figures"].values()] for code, entry in statistics.items()]
    agreed: list[list[Cell]] = [
        [code, name, estimate["value"], Estimate(**estimate)]
        for code, entry in statistics.items()
        for name, estimate in entry["agreement"].items()
    ]
    both = [
        Table("The datasets, and the range of their gold", ["Dataset", *names], figures),
        Table("Agreement of the raters", ["Dataset", "Measure", "Value", "95% interval"], agreed),
    ]
    return [without_empty_columns(table) for table in both if table.rows]


def on_one_screen(statistics: Statistics, raters: Table) -> list[Table | str]:
    """Each dataset's main figures, and the raters who agree least."""
    names, measures = ("Items", "Raters", "Lowest", "Highest"), (REST_SPEARMAN, ALPHA)
    rows: list[list[Cell]] = [
        [
            code,
            *map(entry["figures"].get, names),
            *(entry["agreement"].get(m, {}).get("value") for m in measures),
        ]
        for code, entry in statistics.items()
    ]
    columns = ["Dataset", *names, "Rater against rest, Spearman", "Krippendorff's alpha"]
    blocks: list[Table | str] = [without_empty_columns(Table("The test data", columns, rows))]
    if raters.rows:
        blocks.append(raters._replace(rows=raters.rows[:RATERS_SHOWN]))
    if len(raters.rows) > RATERS_SHOWN:
        blocks.append(f"These agree least. All {len(raters.rows):,} are in the files named CODE.raters.csv.")
    return blocks


def statistics_files(statistics: Statistics) -> dict[str, bytes]:
    texts = {
        f"statistics.{end}": as_text(form, tables(statistics))
        for end, form in (("md", "markdown"), ("tex", "latex"))
    }
    return {
        name: text.encode() for name, text in {FILE: json.dumps(statistics, indent=1) + "\n", **texts}.items()
    }


def read_statistics(folder: Folder) -> dict[str, Any]:
    """Those of the test data, or none."""
    paths = folder.find(FILE)
    try:
        statistics = dict(json.loads(read_file(paths[0]))) if paths else {}
        if statistics:
            tables(statistics)
    except (ValueError, TypeError, KeyError, AttributeError):
        refuse(FILE, "this is not as lexscore wrote it", "Restore or remove it.")
    return statistics
