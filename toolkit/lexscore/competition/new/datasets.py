"""From the organiser's tables to the datasets of each split: read, grouped, crossed and kept apart."""

from __future__ import annotations

from itertools import combinations
from pathlib import Path
from typing import Mapping, NamedTuple, Sequence

from lexscore.competition.cross_lingual import cross
from lexscore.competition.new.groups import groups_question, unlike_translations, with_groups
from lexscore.competition.new.splits import without_shared
from lexscore.competition.records import Origin
from lexscore.plumbing.questions import Form, Question, together
from lexscore.tables.datasets import TableFile, read_tables
from lexscore.tables.options import BY_ROW, NO_GROUPS, OptionsAsTyped, options_of
from lexscore.tables.ratings import Ratings
from lexscore.tables.task import unit_of
from lexscore_scorer.problems import LexscoreError, plural, some


class Datasets(NamedTuple):
    splits: dict[str, dict[str, Ratings]]
    origins: dict[str, dict[str, Origin]]
    languages: dict[str, Sequence[str]]  # Of the cross-lingual ones.
    links: list[tuple[str, str]]  # Groups that give the same cross-lingual test pair.
    notes: list[str]


def read_splits(
    paths: Mapping[str, Mapping[str, Path]],
    typed: OptionsAsTyped,
    languages: Mapping[str, Sequence[str]],
    cross_lingual: bool,
) -> Datasets:
    """`paths` are by split and table, with the most secret split first."""
    files = [TableFile(code, split, path) for split, own in paths.items() for code, path in own.items()]
    codes = list(paths["test"])
    stated = ["".join(options_of(file.code, file.split, codes, typed).group_by) for file in files]
    tables = _read(files, typed, _open_questions(len(codes), stated, typed, cross_lingual))

    found = Datasets({}, {}, dict(languages), [], [])
    for split in paths:
        own = [
            (file.code, table, how) for file, table, how in zip(files, tables, stated) if file.split == split
        ]
        datasets = _grouped(split, own, found)
        if cross_lingual:
            datasets.update(_crossed(split, datasets, found))
        _add_split(split, datasets, found)
    return found


def _open_questions(
    tables: int, stated: Sequence[str], typed: OptionsAsTyped, crossing: bool
) -> list[Question]:
    questions = []
    if (tables > 1 and not all(stated)) or (crossing and NO_GROUPS in stated):
        questions.append(groups_question(can_be_none=not crossing))
    if crossing and not typed.get("scale"):
        why = (
            "--cross-lingual needs the scale: "
            "it leaves out rows on which two languages differ by over a quarter."
        )
        questions.append(Question([why], form=Form(["--scale", "LOW", "HIGH"])))
    return questions


def _read(
    files: Sequence[TableFile], typed: OptionsAsTyped, others: list[Question]
) -> list[dict[str, Ratings]]:
    try:
        tables = read_tables(files, typed)
    except Question as question:
        raise together([question, *others]) from None
    if others:
        raise together(others)
    if any(r.reading.by_id and not r.contexts for table in tables for r in table.values()):
        raise LexscoreError("--id needs --context: the columns of text that participants are given.")
    return tables


def _grouped(
    split: str, tables: Sequence[tuple[str, Mapping[str, Ratings], str]], found: Datasets
) -> dict[str, Ratings]:
    datasets, stated, origins = {}, {}, {}
    for table_code, table, how in tables:
        for code, ratings in table.items():
            # A lone table states its groups itself: the datasets in it share its rows.
            stated[code] = how or (BY_ROW if len(table) > 1 else NO_GROUPS)
            datasets[code], origins[code] = ratings, Origin(table_code, ratings.reading)
            found.notes.extend(ratings.notes)
    found.origins[split] = origins
    grouped = with_groups(datasets, stated, split, found.languages)
    found.notes.extend(unlike_translations(grouped))
    return grouped


def _crossed(split: str, datasets: Mapping[str, Ratings], found: Datasets) -> dict[str, Ratings]:
    scales = {tuple(ratings.reading.scale) for ratings in datasets.values()}
    if len(datasets) < 2 or unit_of(datasets.values()) != "pair" or set(datasets) & set(found.languages):
        raise LexscoreError("--cross-lingual needs monolingual tables of pairs, in two languages or more.")
    if len(scales) > 1:
        raise LexscoreError("--cross-lingual needs the same --scale for every language.")
    crossed, scale = {}, scales.pop()
    for languages in combinations(datasets, 2):
        code = "-".join(languages)
        crossed[code], lacking, apart, links = cross(datasets[languages[0]], datasets[languages[1]], scale)
        found.languages[code], found.origins[split][code] = languages, Origin(crossed_from=languages)
        found.links.extend(links if split == "test" else [])
        lost = f"{plural(apart, 'row')} on which the languages disagree"
        lost += f", and {lacking:,} that one of them lacks" if lacking else ""
        size = plural(len(crossed[code].items), f"{split} pair")
        found.notes.append(
            f"{code}: {size}. It lost {lost}." if apart or lacking else f"{code}: {size}, from every row."
        )
    return crossed


def _add_split(split: str, datasets: dict[str, Ratings], found: Datasets) -> None:
    if found.splits:
        expected = list(found.splits["test"])
        if list(datasets) != expected:
            raise LexscoreError(
                f"The {split} tables give the datasets {some(list(datasets))}, not {some(expected)}."
            )
        datasets, notes = without_shared(split, datasets, found.splits)
        found.notes.extend(notes)
    found.splits[split] = datasets
