"""From the organiser's tables to the datasets of each split: read, grouped, crossed and kept apart."""

from __future__ import annotations

import itertools
import re
from itertools import combinations
from typing import Iterator, Mapping, NamedTuple, Sequence

import numpy as np

from lexscore.competition.cross_lingual import cross, crossed_pairs
from lexscore.competition.stored import Origin
from lexscore.plumbing.questions import Choice, Form, Question, together
from lexscore.tables.datasets import TableFile, TableSource, read_tables
from lexscore.tables.ratings import Ratings
from lexscore.tables.reading import BY_ROW, NO_GROUPS, OptionsAsTyped, options_of, unpadded
from lexscore.tables.spelling import identities
from lexscore.tables.task import unit_of
from lexscore_scorer.items import MIN_ITEMS, Array, Item, Items
from lexscore_scorer.metrics import spearman
from lexscore_scorer.problems import LexscoreError, plural, quote, some


class Datasets(NamedTuple):
    splits: dict[str, dict[str, Ratings]]
    origins: dict[str, dict[str, Origin]]
    languages: dict[str, Sequence[str]]  # Of the cross-lingual ones.
    links: list[tuple[Item, Item]]  # Items whose groups give the same cross-lingual test pair.
    notes: list[str]


def read_splits(
    paths: Mapping[str, Mapping[str, TableSource]],
    typed: OptionsAsTyped,
    languages: Mapping[str, Sequence[str]],
    cross_lingual: bool,
    may_share_groups: bool,
) -> Datasets:
    """`paths` are by split and table, with the most secret split first."""
    files = [TableFile(code, split, path) for split, tables in paths.items() for code, path in tables.items()]
    codes = list(dict.fromkeys(file.code for file in files))
    stated = ["".join(options_of(file.code, file.split, codes, typed).group_by) for file in files]
    tables = _read(files, typed, _open_questions(len(paths["test"]), stated, typed, cross_lingual))
    unit_of([ratings for table in tables for ratings in table.values()])
    found = Datasets({}, {}, dict(languages), [], [])
    for split in filter(paths.get, paths):
        in_split = [
            (file.code, table, how) for file, table, how in zip(files, tables, stated) if file.split == split
        ]
        datasets = _grouped(split, in_split, found)
        if cross_lingual and split != "train" and (split == "test" or len(datasets) > 1):
            # A pair that is crossed from a test item would give away that item's gold.
            datasets = _without_shared(split, datasets, found, may_share_groups)
            datasets.update(_crossed(split, datasets, found))
        untested = [code for code in datasets if code not in found.splits.get("test", datasets)]
        if untested and split != "train":
            raise LexscoreError(f"The {split} tables give {some(untested)}, which the test tables do not.")
        found.splits[split] = _without_shared(split, datasets, found, may_share_groups)
    found.origins.pop("train", None)
    return found


def _open_questions(
    tables: int, stated: Sequence[str], typed: OptionsAsTyped, crossing: bool
) -> list[Question]:
    questions = []
    if (tables > 1 and not all(stated)) or (crossing and NO_GROUPS in stated):
        questions.append(_groups_question(can_be_none=not crossing))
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
    if any(r.reading.by_id and not r.items.fields for table in tables for r in table.values()):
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
            raters = () if ratings.gold.ratings is None else ratings.raters
            datasets[code], origins[code] = ratings, Origin(table_code, ratings.reading, raters=raters)
            found.notes.extend(ratings.notes)
    found.origins[split] = origins
    grouped = _with_groups(datasets, stated, split, found.languages)
    remarks = _how_they_meet({code: grouped[code] for code in grouped if stated[code] != NO_GROUPS})
    found.notes.extend(remark if split == "test" else f"In the {split} data, {remark}" for remark in remarks)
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


_SPLIT_NAMES = {"trial": "public trial", "dev": "development", "train": "training"}
_UNRELATED = 0.2  # The gold of translations correlates far above this.
_ENOUGH_ROWS = 30  # To tell such a correlation from chance.
_BY_COLUMN = "Add a column that names each row's concept in every table, and give it to --group-by."


def _groups_question(can_be_none: bool) -> Question:
    choices = [
        Choice("the same row of each table is the same item, as in translations", ["--group-by", BY_ROW]),
        Choice("a column, such as an ID, tells which rows go together", ["--group-by", "COLUMN"]),
        Choice("the tables have nothing to do with each other", ["--group-by", NO_GROUPS]),
    ]
    found = "Which items of these tables go together? Intervals and a live leaderboard depend on it."
    return Question([found], choices if can_be_none else choices[:2])


def _with_groups(
    datasets: Mapping[str, Ratings],
    stated: Mapping[str, str],
    split: str,
    languages: Mapping[str, Sequence[str]],
) -> dict[str, Ratings]:
    """`stated` is what --group-by says for each dataset. All datasets get groups, or none does."""
    if set(stated.values()) == {NO_GROUPS}:
        return dict(datasets)
    by_row = [code for code in datasets if stated[code] == BY_ROW]
    crossed = [code for code in by_row if set(languages.get(code, "?")) <= set(by_row)]
    _require_same_rows({code: datasets[code] for code in by_row if code not in crossed})
    grouped = {
        code: ratings.with_groups(_names(ratings, stated[code], code, split))
        for code, ratings in datasets.items()
    }
    for code in crossed:
        first, second = (grouped[language] for language in languages[code])
        grouped[code] = _by_source_rows(code, grouped[code], first, second)
    return grouped


def _how_they_meet(datasets: Mapping[str, Ratings]) -> Iterator[str]:
    """Notes on the groups that each dataset lacks, and on gold that does not follow the first one's."""
    names = {code: set(ratings.groups) for code, ratings in datasets.items()}
    every: set[str] = set().union(*names.values())
    _refuse_near_misses(names)
    first = next(iter(datasets), "")
    for code, ratings in datasets.items():
        if (
            not any(names[code] & theirs for other, theirs in names.items() if other != code)
            and len(names) > 1
        ):
            yield f"{code}: it shares no group with another table."
        elif every - names[code]:
            yield f"{code}: it lacks {len(every - names[code]):,} of the {plural(len(every), 'group')}."
        gold_of = dict(zip(datasets[first].groups, datasets[first].gold.values))
        shared = np.array(
            [(gold_of[g], value) for g, value in zip(ratings.groups, ratings.gold.values) if g in gold_of]
        )
        is_one_each = len(gold_of) == len(datasets[first].items)
        if is_one_each and len(shared) >= _ENOUGH_ROWS and abs(spearman(*shared.T)) < _UNRELATED:
            yield f"{code}: its gold is unrelated to that of {first}. Are the groups right?"


def _refuse_near_misses(names: Mapping[str, set[str]]) -> None:
    """Groups that differ only in punctuation, or in the zeros that end a decimal number."""
    alike: dict[str, dict[str, str]] = {}
    for code, name in sorted(
        (table, group) for table in names for group in names[table] if "\0" not in group
    ):
        is_decimal = re.fullmatch(r"\d+[.,]\d+", name)
        loosely = (
            name.rstrip("0").replace(",", ".")
            if is_decimal
            else re.sub(r"(?<!\d)[\W_]+|[\W_]+(?!\d)", "", name)
        )
        alike.setdefault(loosely, {}).setdefault(name, code)
    for spellings in alike.values():
        # Two that one table has are two groups, as 1.1 and 1.10 may be.
        if not any(known >= set(spellings) for known in names.values()):
            shown = " and ".join(f"{quote(name)} in {code}" for name, code in spellings.items())
            raise LexscoreError(f"The groups {shown} may be one. Spell each group alike in all tables.")


def _names(ratings: Ratings, stated: str, code: str, split: str) -> list[str]:
    """No cell holds a NUL, so those that are made up here meet none of a column's."""
    if stated in (BY_ROW, NO_GROUPS):
        return [f"{split}\0{'' if stated == BY_ROW else code}\0{row}" for row in ratings.gold.places.tolist()]
    return list(map(unpadded, ratings.groups))


def _require_same_rows(datasets: Mapping[str, Ratings]) -> None:
    counts = {ratings.row_count for ratings in datasets.values()}
    if len(counts) > 1:
        lengths = some([f"{code} {ratings.row_count:,}" for code, ratings in datasets.items()], 20)
        raise LexscoreError(f"--group-by row needs equally many rows, but there are: {lengths}.", _BY_COLUMN)
    if len({ratings.gaps for ratings in datasets.values()} - {()}) > 1:
        raise LexscoreError(
            "The tables have empty rows in different places, so their rows may be out of step.", _BY_COLUMN
        )
    if len(datasets) > 1 and any(ratings.reading.rater is not None for ratings in datasets.values()):
        raise LexscoreError("With a row for each rating, a row's number does not tell its item.", _BY_COLUMN)


def _by_source_rows(code: str, crossed: Ratings, first: Ratings, second: Ratings) -> Ratings:
    """The pairs of an en-de table belong to the row of en and de whose words they join."""
    translation = dict(zip(second.groups, second.items))
    group_of = {
        pair: group
        for item, group in zip(first.items, first.groups)
        if group in translation and len(item) == 2
        for pair in crossed_pairs(item, translation[group])
    }
    strays = [quote(*item) for item in crossed.items if item not in group_of]
    if strays:
        raise LexscoreError(f"{code}: no row of its two languages gives {some(strays, 3)}.", _BY_COLUMN)
    return crossed.with_groups([group_of[item] for item in crossed.items])


def _without_shared(
    split: str, datasets: Mapping[str, Ratings], found: Datasets, may_share_groups: bool
) -> dict[str, Ratings]:
    """Without any item of a more secret split nor, unless groups may be shared, any item of such a group."""
    secret_splits = [name for name in found.splits if name != "trial"]
    if not secret_splits:
        return dict(datasets)
    secret = [ratings for name in secret_splits for ratings in found.splits[name].values()]
    secret_items = {key for ratings in secret for key in identities(ratings.items)}
    is_shared = {
        code: np.array([key in secret_items for key in identities(r.items)]) for code, r in datasets.items()
    }
    taken = {group for ratings in secret for group in ratings.groups}
    for code, ratings in datasets.items():
        taken.update(itertools.compress(ratings.groups, is_shared[code]))
    kept = {}
    for code, ratings in datasets.items():
        by_group = bool(ratings.groups) and not may_share_groups
        left_out = np.array([group in taken for group in ratings.groups]) if by_group else is_shared[code]
        kept[code] = ratings.take(~left_out)
        if left_out.any():
            found.notes.append(
                _note_on_shared(split, secret_splits, code, ratings.items, left_out, is_shared[code])
            )
    return kept


def _note_on_shared(
    split: str, secret_splits: Sequence[str], code: str, items: Items, left_out: Array, is_shared: Array
) -> str:
    named, remedy = some([" ".join(item) for item in items.take(left_out)]), ""
    how = f"for being in the {' or '.join(secret_splits)} data"
    if (left_out & ~is_shared).any():
        how, remedy = (
            f"{how}, or in a group that is",
            " To keep those that only share a group, add --overlap keep.",
        )
    if (~left_out).sum() < MIN_ITEMS:
        fault = f"the {split} gold is not secret, but these, or items of their groups, are test items too"
        raise LexscoreError(f"{code}: {fault}: {named}.{remedy}")
    return (
        f"{code}: left out of the {_SPLIT_NAMES[split]} set {how}, "
        f"{plural(int(left_out.sum()), 'item')}: {named}.{remedy}"
    )
