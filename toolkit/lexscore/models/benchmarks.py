"""What models are run on: tables of rated pairs, word usage graphs and tasks, each as pairs of terms."""

from __future__ import annotations

import re
from functools import lru_cache, partial
from pathlib import Path
from typing import Mapping, NamedTuple, Sequence

import numpy as np

from lexscore.models import Term, TermPair
from lexscore.plumbing.questions import Form, Question
from lexscore.plumbing.streams import files_in, natural, streamed
from lexscore.tables.datasets import TableFile, TableSource, read_tables, with_codes
from lexscore.tables.grid import Grid
from lexscore.tables.ratings import Ratings
from lexscore.tables.reading import OptionsAsTyped, Reading, TableOptions, as_name, for_target, options_of
from lexscore.tables.resolve import Layout, resolve
from lexscore.tables.task import SubtaskPlan, TaskPlan, design, languages_in, list_order, unit_of
from lexscore_scorer.items import Array, Item, Items
from lexscore_scorer.problems import LexscoreError, Problem, clip, plural, quote, refuse, some
from lexscore_scorer.reading.archive import MAX_FILE_BYTES, File, within_limit
from lexscore_scorer.reading.gold import Reference
from lexscore_scorer.reading.public import Public
from lexscore_scorer.reading.sheet import decode, normalised

MOST_SUBSETS = 30  # Of one table. A column with more values is no part of speech, relation or band.
MOST_WITHOUT_USES = 0.1  # Of the judged pairs. If more lack a use, the files do not belong together.
_POS_TAG = re.compile(r"(?<=\S)[-_]([nvjar]|nn|vb|jj|(?i:noun|verb|adj|adv))$")
_LANGUAGE_PREFIX = re.compile(r"([a-z]{2,3})[_:/](?=.)")
_IDENTIFIERS = ["identifier1", "identifier2"]
_NAMES_AN_ID = re.compile(r"(.*[\W_\d])?(id|identifier)[\W_]?[12ab]?", re.I)
_JUDGMENTS = re.compile(r"(judgments|labels)\.[ct]sv", re.I)
_word = lru_cache(maxsize=1 << 14)(Term)  # A word stands in many pairs, and in many datasets.


class Lists(NamedTuple):
    """The pairs of some datasets, in the order of their lists."""

    pairs: dict[str, list[TermPair]]
    notes: list[str]
    settings: dict[str, str]  # How they were made, for the signature.


class Suite(NamedTuple):
    """Benchmarks that are resampled together: all tables of words, one of items in context, or one task."""

    name: str  # Empty for tables.
    reference: Reference
    lists: Lists
    subsets: Mapping[str, Mapping[str, Array]] = {}  # By dataset and value of --by: a mask of its gold.

    def title(self, key: str) -> str:
        """Of a dataset, or of a global score such as "subtask1_global"."""
        if self.name and len(self.reference.public.task.datasets) == 1:
            return self.name
        return f"{self.name} {key.replace('_global', ' global')}" if self.name else key


class TextColumns(NamedTuple):
    """--texts and --spans. Each holds for all datasets, or for the one of `codes` that it names."""

    typed: OptionsAsTyped
    codes: Sequence[str]

    def of(self, code: str) -> list[list[str]]:
        return [for_target(name, self.typed.get(name, []), code, self.codes) for name in ("texts", "spans")]


def task_lists(public: Public, columns: TextColumns) -> Lists:
    task, lists = public.task, Lists({}, [], {})
    if task.unit == "word":
        raise LexscoreError(f"{task.name} is not a task of pairs. See lexscore change measure.")
    unlisted = [d.list_file(public.split) for code, d in public.datasets.items() if code not in public.lists]
    if unlisted:
        raise LexscoreError(f"The reference data lacks the pairs: {some(unlisted)}.")
    for code, dataset in public.datasets.items():
        items = public.lists[code]
        if task.unit == "pair":
            lists.pairs[code] = word_pairs(items.ids, dataset.languages)
            continue
        texts, spans = columns.of(code)
        if not texts or not {*texts, *spans} <= set(items.fields):
            fields = [f"  {name}: {clip(cells[0])}" for name, cells in items.fields.items()]
            asked = Problem(code, "name the fields that hold an item's two texts", remedy="Its fields are:")
            about_spans = "For a target word in each text, also name its place with --spans."
            raise Question([asked, *fields], form=Form(["--texts", "FIRST", "SECOND"], [about_spans]))
        _add_items(lists, code, items, dataset.languages, texts, spans)
    return lists


def word_pairs(items: Sequence[Item], languages: Sequence[str]) -> list[TermPair]:
    """A tag or a prefix is a property of the whole list, never of one term.

    So `sun-n` is `sun` in MEN, where every word has a tag, but `vitamin-a` elsewhere is no `vitamin`.
    """
    are_tagged = all(_POS_TAG.search(text) for item in items for text in item)
    prefixes = [_shared_prefix(side) for side in zip(*items)]
    sides = []
    for side, prefix, language in zip(zip(*items), prefixes, (languages[0], languages[-1])):
        start, language = (len(prefix) + 1, prefix) if all(prefixes) else (0, language)
        bare = [_POS_TAG.sub("", text[start:]) if are_tagged else text[start:] for text in side]
        sides.append(list(map(partial(_word, language), side, bare)))
    return list(map(TermPair, items, zip(*sides)))


def _shared_prefix(texts: Sequence[str]) -> str:
    """Such as the en of en_lamp."""
    first = _LANGUAGE_PREFIX.match(texts[0])
    return first[1] if first and all(text.startswith(first[0]) for text in texts) else ""


def _add_items(
    lists: Lists,
    code: str,
    items: Items,
    languages: Sequence[str],
    texts: Sequence[str],
    spans: Sequence[str],
) -> None:
    """Pairs of sentences or, with `spans`, of uses. Both name fields of the items."""
    from lexscore.corpora.uses import check_spans

    sentences = [items.fields[name] for name in texts]
    if len(sentences) == 1:  # As in SemRel, where one cell holds both.
        halves = [re.split(r"\r?\n|\t", cell.strip()) for cell in sentences[0]]
        sentences = list(zip(*halves)) if set(map(len, halves)) == {2} and not spans else []
    if len(sentences) != 2 or len(spans) not in (0, 2, 4):
        remedy = "--spans takes two like 4:10, or four: start, end, start, end."
        refuse(code, "--texts takes two columns, or one whose cells each have two lines", remedy)
    places = [[as_name(cell.strip()) for cell in items.fields[name]] for name in spans]
    if len(places) == 4:
        places = [list(map(":".join, zip(*ends))) for ends in (places[:2], places[2:])]
    sides: list[list[Term]] = []
    for side, language in enumerate((languages[0], languages[-1])):
        if places:
            checked, notes = check_spans(f"{code}, {texts[side]}", sentences[side], places[side])
            lists.notes.extend(f"{code}: {note} Its pair counts as not covered." for note in notes)
            sides.append(list(map(partial(_use, language), sentences[side], checked)))
        else:
            sides.append([Term(language, text, text.strip(), is_sentence=True) for text in sentences[side]])
    lists.pairs[code] = [
        TermPair(item, terms if all(term.bare for term in terms) else ())
        for item, terms in zip(items, zip(*sides))
    ]
    lists.settings["texts"] = ",".join(texts)
    if spans:
        lists.settings["spans"] = ",".join(spans)


def _use(language: str, text: str, spans: tuple[tuple[int, int], ...]) -> Term:
    return Term(language, text, " ".join(text[start:end].strip() for start, end in spans), spans)


def judgment_files(path: Path) -> list[Path]:
    """Those of a folder or zip in DWUG's or CoMeDi's layout. Deeper copies, as in DWUG DE, are left out."""
    if not (path.is_dir() or (path.suffix.lower() == ".zip" and path.is_file())):
        return []
    files = files_in(path)
    if any(file.name == "task.yaml" for file in files):
        return []
    found = sorted(file for file in files if _JUDGMENTS.fullmatch(file.name))
    depth = min((len(file.parts) for file in found), default=0)
    words = {file.parent.name for file in found if len(file.parts) == depth}
    strays = [str(file) for file in found if file.parent.name not in words]
    if strays:
        refuse(
            path.name,
            f"{some(strays, 2)} lie deeper than other judgments",
            "Name the folder of each benchmark.",
        )
    return [file for file in found if len(file.parts) == depth]


def table_suites(
    tables: Sequence[tuple[str, TableSource]],
    typed: OptionsAsTyped,
    columns: TextColumns,
    scoring: SubtaskPlan,
    by: str | None,
) -> list[Suite]:
    """A table may also be a folder or zip of judgments."""
    sources, files = with_codes(tables), []
    for code, source in sources.items():
        judgments = judgment_files(source) if isinstance(source, Path) else []
        texts, spans = ([], []) if judgments else columns.of(code)
        joined = _joined(source.name, judgments) if judgments else source
        files.append(TableFile(code, "test", joined, partial(_resolve, [*texts, *spans], by)))
    words: dict[str, Ratings] = {}
    suites = []

    def designed(rated: Mapping[str, Ratings]) -> Suite:
        subtasks, languages = [scoring._replace(codes=list(rated))], languages_in(dict(tables))
        reference = design(TaskPlan("comparison", "Comparison", subtasks, {"test": rated}, languages))["test"]
        notes = [note for ratings in rated.values() for note in ratings.notes]
        return Suite("", reference, Lists({}, notes, {"metric": Path(scoring.metric).name}), subsets)

    read = read_tables(files, typed)
    subsets = _subsets(read_tables(files, {**typed, "group_by": [[by]]}), by) if by else {}
    for file, table in zip(files, read):
        for code, ratings in table.items():
            reading = ratings.reading
            has_ids = all(_NAMES_AN_ID.fullmatch(reading.header[column]) for column in reading.key[:2])
            if reading.context:
                suites.append(designed({code: ratings}))
                _add_columns(suites[-1], code, *columns.of(file.code))
            elif reading.by_id or has_ids:
                if len(reading.key) == 3 and reading.group is None:
                    ratings = ratings.with_groups([lemma for _, _, lemma in ratings.items])
                suites.append(designed({code: ratings}))
                _add_uses(
                    suites[-1], code, sources[file.code], options_of(file.code, "test", list(sources), typed)
                )
            else:
                words[code] = ratings
    if not words:
        return suites
    if unit_of(words.values()) != "pair":
        raise LexscoreError("Models are compared on tables of pairs, but these hold single words.")
    suite = designed(words)
    suite.lists.pairs.update(task_lists(suite.reference.public, columns).pairs)
    return [suite, *suites]


def _joined(name: str, files: Sequence[Path]) -> File:
    """A word usage graph has a table for each target word."""
    tables = []
    for file in files:
        with streamed(file) as (stream, _):
            tables.append(decode(str(file), within_limit(str(file), stream.read(MAX_FILE_BYTES + 1))))
    headers, _, rows = zip(*(table.strip("\r\n").partition("\n") for table in tables))
    is_one_graph = all(
        file.stem.lower() == "judgments" and file.parents[1] == files[0].parents[1] for file in files[1:]
    )
    if not is_one_graph or len(set(map(str.strip, headers))) > 1:
        found = some(list(map(str, files)), 3)
        refuse(name, "which are not the tables of one benchmark", "Name the folder of each.", found=found)
    title = f"{name}/{files[0].name}" + (", joined" if files[1:] else "")
    return File(title, title, within_limit(title, "\n".join([headers[0], *filter(None, rows)]).encode()))


def _resolve(
    context: Sequence[str], by: str | None, grid: Grid, options: TableOptions, layout: Layout | None
) -> dict[str, Reading]:
    options = options._replace(context=list(dict.fromkeys(context)))
    if by and list(options.group_by) == [by]:
        titles = [title.casefold() for title in grid.header] + [str(column + 1) for column in grid.columns]
        if by.casefold() not in titles:  # A table that lacks the column is scored whole.
            options = options._replace(group_by=())
    if "judgment" in grid.header and set(_IDENTIFIERS) <= set(grid.header):  # 0 means "cannot decide".
        options = options._replace(missing=[*options.missing, "0"], swapped=options.swapped or ["same"])
    if context or not {*_IDENTIFIERS, "lemma"} <= set(grid.header):
        return resolve(grid, options, layout)
    named = [name for name in (*_IDENTIFIERS, "judgment") if name in grid.header]
    readings = resolve(grid, options._replace(columns=options.columns or named, id=()), layout)
    for ending, reading in readings.items():
        if list(reading.key) == grid.find(_IDENTIFIERS):  # Some graphs repeat identifiers between words.
            readings[ending] = reading._replace(key=grid.find([*_IDENTIFIERS, "lemma"]))
    return readings


def _add_columns(suite: Suite, code: str, texts: Sequence[str], spans: Sequence[str]) -> None:
    """Of a table, whose fields were read in the order of --texts and --spans."""
    public, typed = suite.reference.public, dict.fromkeys([*texts, *spans])
    items = public.lists[code]
    if len(typed) != len(items.fields):
        refuse(code, "--texts and --spans take each column by itself, and no range")
    items = Items(items.ids, dict(zip(typed, items.fields.values())))
    _add_items(suite.lists, code, items, public.datasets[code].languages, texts, spans)


def _add_uses(suite: Suite, code: str, source: TableSource, options: TableOptions) -> None:
    """For a table of identifiers, from the tables of uses that lie beside it."""
    from lexscore.corpora.uses import read_uses

    public, lists = suite.reference.public, suite.lists
    paths = _uses_files(source) if isinstance(source, Path) else []
    items, languages = public.lists[code], public.datasets[code].languages
    if not paths or len(items[0]) < 3:
        lists.pairs[code] = [TermPair(item[:2], ()) for item in items]
        lists.notes.append(
            f"{code} holds IDs and no text, so only scores:FILE can be scored on it. "
            "Name its texts with --texts, or put DWUG's uses.csv beside it."
        )
        return
    uses, notes = read_uses(paths, "".join(options.separator), "".join(options.quotes))
    term_of = {
        tuple(map(normalised, key)): _use(languages[0], use.text, use.spans) for key, use in uses.items()
    }
    lists.pairs[code], lacking = [], []
    for *identifiers, lemma in items:
        terms = tuple(term_of[lemma, name] for name in identifiers if (lemma, name) in term_of)
        lists.pairs[code].append(TermPair(tuple(identifiers), terms if len(terms) == 2 else ()))
        if len(terms) < 2:
            lacking.append(quote(lemma, *identifiers))
    lists.notes.extend(f"{code}: {note}" for note in notes)
    if lacking:
        gap = f"a use is missing for {len(lacking):,} of {plural(len(items), 'pair')}, such as {lacking[0]}"
        if len(lacking) > MOST_WITHOUT_USES * len(items):
            refuse(code, gap, "The judgments and the uses must be of one release.")
        lists.notes.append(f"{code}: {gap}. These count as not covered.")


def _uses_files(source: Path) -> list[Path]:
    from lexscore.corpora.bins import USES_FILE

    folders = {file.parent for file in judgment_files(source)}
    files = files_in(source) if folders else source.parent.iterdir()
    return sorted(
        f for f in files if f.parent in (folders or {source.parent}) and USES_FILE.fullmatch(f.name)
    )


def _subsets(tables: Sequence[Mapping[str, Ratings]], by: str) -> dict[str, dict[str, Array]]:
    """From the tables as they are read with the column of --by as their groups."""
    subsets = {}
    labelled = {code: ratings for table in tables for code, ratings in table.items() if ratings.groups}
    for code, ratings in labelled.items():
        values, names = np.array(ratings.groups)[list_order(ratings.items)], set(ratings.groups)
        if len(names) > MOST_SUBSETS:
            raise LexscoreError(
                f"{code}: the column of --by has {len(names):,} values, over the limit of {MOST_SUBSETS}. "
                "Add a column that puts them into bands."
            )
        subsets[code] = {name: values == name for name in sorted(names, key=natural)}
    if not subsets:
        raise LexscoreError(f"No table has a column {quote(by)}.")
    return subsets
