"""The datasets in the tables that a user names."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any, Mapping, Sequence, Tuple

import numpy as np
import yaml

from lexscore.plumbing.questions import Choice, Question
from lexscore.tables.columns import find_roles
from lexscore.tables.grid import Grid, Statement, read_grid
from lexscore.tables.ratings import Ratings, read_values
from lexscore_scorer.problems import LexscoreError, plural, refuse, some

NamedTable = Tuple[str, Path]  # A dataset's code, or "" to take it from the file's name.
Options = Mapping[str, Sequence[Sequence[str]]]  # For each field of a Statement, each time that it was given.
MAX_CODE = 27


def slug(text: str, limit: int = MAX_CODE) -> str:
    """A name or code from a file's name; empty if it has no Latin letter."""
    return re.sub(r"^[^a-z]+", "", re.sub(r"[^a-z0-9_]+", "-", text.lower()))[:limit].strip("-")


def with_codes(tables: Sequence[NamedTable]) -> dict[str, Path]:
    codes = [slug(code) or slug(path.stem) or f"set{n}" for n, (code, path) in enumerate(tables, 1)]
    if len(set(codes)) < len(codes):
        raise LexscoreError("Two tables would have the same code. Name them, as in en=a.csv de=b.csv.")
    return {code: path for code, (_, path) in zip(codes, tables)}


def options_from(given: Mapping[str, Any]) -> Options:
    """From keyword arguments."""

    def words(value: Any, prefix: str = "") -> list[str]:
        first, *rest = map(str, value if isinstance(value, (list, tuple, range)) else [value])
        return [prefix + first, *rest]

    unknown = sorted(set(given) - set(Statement._fields))
    if unknown:
        raise LexscoreError(f"Unknown options: {some(unknown)}. Tables take {', '.join(Statement._fields)}.")
    return {
        name: [words(own, f"{code}=") for code, own in value.items()]
        if isinstance(value, Mapping)
        else [words(value)]
        for name, value in given.items()
    }


def read_tables(tables: Mapping[str, Path], options: Options) -> dict[str, dict[str, Ratings]]:
    """Each table's datasets by code. The questions about all tables come together."""
    read, questions = {}, []
    for (code, path), statement in zip(tables.items(), _statements(list(tables), options)):
        try:
            prefix = f"{code}=" if len(tables) > 1 or any(statement) else ""
            parts = _read_table(path, statement, prefix)
            read[code] = {f"{code[: MAX_CODE - len(end)]}{end}": ratings for end, ratings in parts.items()}
        except Question as question:
            questions.append(question)
    if questions:
        choices = [
            Choice(
                choice.meaning
                if len(questions) == 1
                else f"in {getattr(asked.found[0], 'file', '')} {choice.meaning}",
                [word for q in questions for word in (choice if q is asked else q.choices[0]).options],
            )
            for asked in questions
            for choice in asked.choices
        ]
        raise Question([line for question in questions for line in question.found], choices)
    codes = [code for datasets in read.values() for code in datasets]
    if len(set(codes)) < len(codes):
        raise LexscoreError(
            "Two datasets would have the same code. Give the tables short ones, as in en=a.csv."
        )
    return read


def read_datasets(tables: Mapping[str, Path], options: Options) -> dict[str, Ratings]:
    return {
        code: ratings for table in read_tables(tables, options).values() for code, ratings in table.items()
    }


def _statements(codes: list[str], options: Options) -> list[Statement]:
    """An option holds for every table, for each in turn if it is repeated, or for one after CODE=."""
    fields: list[dict[str, Sequence[str]]] = [{} for _ in codes]
    for name, groups in options.items():
        own = [
            (group[0].partition("="), group[1:])
            for group in groups
            if group[0].partition("=")[0] in codes and "=" in group[0]
        ]
        plain = [group for group in groups if not ("=" in group[0] and group[0].partition("=")[0] in codes)]
        if len(plain) not in (0, 1, len(codes)):
            raise LexscoreError(
                f"Give --{name} once, once for each table, or after a code, as in --{name} {codes[0]}=..."
            )
        for field, group in zip(fields, plain * len(codes)):
            field[name] = group
        for (code, _, first), rest in own:
            fields[codes.index(code)][name] = [first, *rest]
    return [Statement(**field) for field in fields]


def _read_table(path: Path, statement: Statement, prefix: str) -> dict[str, Ratings]:
    """Its datasets, each under the ending that its code takes."""
    grid = read_grid(path, prefix)
    layout = _layout_of(grid)
    if layout and not (statement.columns or statement.separate):
        return _read_layout(path, grid, layout, statement)
    roles = find_roles(grid, statement.separate or statement.columns, statement)
    if not statement.separate:
        return {"": read_values(grid, roles, statement)}
    endings = [slug(grid.header[column], 16) for column in roles.ratings]
    if not all(endings) or len(set(endings)) < len(endings):
        endings = [str(n + 1) for n in range(len(endings))]
    return {
        f"_{end}": read_values(grid, roles._replace(ratings=[c]), statement)
        for end, c in zip(endings, roles.ratings)
    }


def _layout_of(grid: Grid) -> dict[str, Any] | None:
    for layout in yaml.safe_load(Path(__file__).with_name("layouts.yaml").read_bytes()):
        names = layout["header"].split("|")
        extra = {"", *layout.get("extra", ())}
        if grid.header[: len(names)] == names and set(grid.header[len(names) :]) <= extra:
            return layout
    return None


def _read_layout(path: Path, grid: Grid, layout: dict[str, Any], given: Statement) -> dict[str, Ratings]:
    stated = {name: [layout[name]] if name in layout else () for name in ("rater", "swapped")}
    stated["scale"] = layout.get("scale", ())
    statement = given._replace(
        missing=[*given.missing, *layout.get("missing", ())],
        **{k: getattr(given, k) or v for k, v in stated.items()},
    )
    notes = [f"{grid.name}: known by its header as {layout['name']}."]
    datasets = {f"_{end}": columns for end, columns in layout.get("datasets", {}).items()} or {
        "": layout["columns"]
    }
    if "companion" in layout and path.with_name(layout["companion"]).is_file():
        grid = _joined(grid, path.with_name(layout["companion"]))
    if "companion" in layout:
        absent = [end for end, columns in datasets.items() if not set(columns) <= set(grid.header)]
        datasets = {end: columns for end, columns in datasets.items() if end not in absent}
        lacking_words = some([end[1:] for end in absent], 20)
        notes += [f"{grid.name}: {lacking_words} need {layout['companion']} beside it."] if absent else []
    read = {}
    for end, columns in datasets.items():
        roles, own = find_roles(grid, columns, statement), grid
        told = [
            f"words from {grid.titles(roles.words)}; "
            f"gold from {layout.get('gold') or grid.titles(roles.ratings)}"
        ]
        if "companion" in layout:
            own = grid.only(
                [row for row, words in enumerate(zip(*(grid.cells[c] for c in roles.words))) if all(words)]
            )
            lacking = len(grid.lines) - len(own.lines)
            told += [f"left out for want of a translation: {plural(lacking, 'pair')}"] if lacking else []
        ratings = read_values(own, roles, statement)
        gold = (
            read_values(own, roles._replace(ratings=own.find([layout["gold"]])), statement).gold
            if "gold" in layout
            else ratings.gold
        )
        read[end] = ratings._replace(
            gold=gold, notes=[*notes, f"{grid.name}: {'; '.join(told)}.", *ratings.notes[1:]]
        )
    return read


def _joined(grid: Grid, path: Path) -> Grid:
    other = read_grid(path)
    if other.cells[0] != grid.cells[0]:
        refuse(path.name, f"its IDs are not those of {grid.name}, in the same order")
    new = [column for column, title in enumerate(other.header) if title not in grid.header]
    return grid._replace(
        header=grid.header + [other.header[column] for column in new],
        cells=grid.cells + [other.cells[column] for column in new],
        values=np.vstack([grid.values, other.values[new]]),
    )
