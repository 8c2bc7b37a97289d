"""The one step that decides how a corpus is read: its documents, their bins and their lines. Or it asks."""

from __future__ import annotations

import re
from collections import Counter
from pathlib import Path
from typing import Any, Iterator, NamedTuple, Sequence

import numpy as np

from lexscore.corpora import CorpusOptions
from lexscore.corpora.bins import (
    MOST_NAMED_BINS,
    Bin,
    Part,
    bin_over,
    cut_by_year,
    into_bins,
    names_below,
    year_of,
)
from lexscore.corpora.files import SAMPLE, USUAL_FIELDS, TableForm, opened, rows, table_form
from lexscore.corpora.uses import Use, holds_uses, read_uses
from lexscore.corpora.words import SENTENCE_END, STOP
from lexscore.plumbing.questions import Choice, Question
from lexscore.plumbing.streams import natural
from lexscore_scorer.items import Array
from lexscore_scorer.problems import LexscoreError, plural, printable, quote, refuse, some

WIDEST_WRAP = 200
WRAPPED = 0.1  # The least share of a wrapped text's lines that have a sentence's end within them.
_DOUBTFUL = 0.05, 0.2  # Shares so near to that one that a few full stops would decide.
_MOST_IN_DOUBT = 0.25  # Of the corpus.
_TAGGED_LINES = 0.7  # The rest of a file with a word on each line may be empty lines and markup.


class TextFile(NamedTuple):
    path: Path
    name: str = ""  # Within the corpus.
    form: TableForm | None = None  # None for running text.
    text_field: str = ""


class Plan(NamedTuple):
    """A document is a file of running text, a row of a table, or a use."""

    bins: Sequence[Bin]
    bin_of: Array  # By document, as are `years` and `is_wrapped`.
    notes: Sequence[str]
    files: Sequence[TextFile] = ()
    years: Any = ()
    is_wrapped: Any = ()
    size: int = 0
    uses: Sequence[Use] = ()  # In place of files.


def make_plan(parts: list[Part], options: CorpusOptions, are_listed: bool, timeless: bool = False) -> Plan:
    """`are_listed` says that the user named the parts one by one, and `timeless` asks for a single bin."""
    forms = {file: table_form(file, options) for part in parts for file in part.files}
    tables = list(filter(None, forms.values()))
    are_tables = len(tables) == len(forms)
    if are_tables and all(holds_uses(form.names) for form in tables):
        return _plan_of_uses(list(forms), options)
    by_rows = are_tables and not timeless and _is_dated_by_rows(parts, tables[0], options, are_listed)
    bins, bin_of_part = [Bin("all")], np.zeros(len(parts), int)
    if not (timeless or by_rows):
        parts, bins, bin_of_part = into_bins(parts, options, are_listed)

    files, documents = [], []
    for part, number in zip(parts, bin_of_part):
        for path in part.files:
            form = forms[path]
            text_field = _field(path, form, "text", options.text_field) if form else ""
            files.append(
                TextFile(path, printable("/".join(names_below(part.path.parent, path))), form, text_field)
            )
            documents += [(number, *found) for found in _documents(part, files[-1], options, by_rows)]
    if not documents:
        raise LexscoreError("No row of the corpus holds any text.")
    bin_of, years, sizes, inner_stops = map(np.array, zip(*documents))
    if by_rows:
        are_few = not options.cuts and len(np.unique(years)) <= MOST_NAMED_BINS
        bins, bin_of = cut_by_year(years[:, None], sizes, options._replace(years=1) if are_few else options)
    is_wrapped = _wrapped(inner_stops, sizes, options.lines)
    note = f"Found {plural(len(years), 'text')} in {plural(len(files), 'file')}"
    note += ", dated by their rows. " if by_rows else ". "
    if is_wrapped.any():
        note += f"In {is_wrapped.sum():,} of them, sentences run on from line to line (--lines)."
    else:
        note += "The end of a line ends a sentence (--lines)."
    return Plan(bins, bin_of, [note], files, years, is_wrapped, sizes.sum())


def plan_of_vectors(parts: list[Part], options: CorpusOptions, are_listed: bool) -> Plan:
    if options.cuts or any(len(part.files) > 1 for part in parts):
        raise LexscoreError("Give one vector file for each time bin, without --bins or --years.")
    if not (are_listed or options.order) and any(part.first for part in parts):
        options = options._replace(order="dates")  # However many there are, each is a bin.
    parts, bins, bin_of = into_bins(parts, options, are_listed)
    files = [TextFile(path) for part in parts for path in part.files]
    return Plan(bins, bin_of, [f"Found {len(files)} vector files."], files)


def _is_dated_by_rows(
    parts: Sequence[Part], form: TableForm, options: CorpusOptions, are_listed: bool
) -> bool:
    """Otherwise each table belongs to a bin by its name, like a file of text."""
    if options.date_field or len(parts) == 1:
        return True
    if options.order or (are_listed and not options.cuts):
        return False
    if not all(part.first for part in parts):
        return True
    dates = [name for name in form.names if name.lower() in USUAL_FIELDS["date"]]
    if dates and not options.cuts:
        choices = [
            Choice("the rows' dates count", ["--date-field", dates[0]]),
            Choice("each file or folder is a bin", ["--order", "dates"]),
        ]
        raise Question(["Both the names and the rows of these tables hold dates."], choices)
    return bool(dates)


def _field(path: Path, form: TableForm, role: str, given: str | None) -> str:
    found = [name for name in form.names if (name == given if given else name.lower() in USUAL_FIELDS[role])]
    if len(found) == 1:
        return found[0]
    row = next(rows(path, form, form.names), None) or refuse(str(path), "there is no row here")
    first = dict(zip(form.names, row))
    fitting = [name for name in form.names if role == "text" or year_of(first[name])]
    choices = [
        Choice(f"it is {quote(name)}, such as {quote(first[name])}", [f"--{role}-field", name])
        for name in found or (fitting or form.names)[:8]
    ]
    raise Question(
        [f"{path}: which field holds the {role}? There are {some(list(map(quote, form.names)), 10)}."],
        choices,
    )


def _documents(
    part: Part, file: TextFile, options: CorpusOptions, by_rows: bool
) -> Iterator[tuple[int, int, float]]:
    """Each one's year, its size, and its share of lines with inner stops."""
    path, name, form, text_field = file
    named_year = part.first if part.first == part.last else 0
    if not form:
        with opened(path) as stream:
            start = stream.read(SAMPLE)
        if sum("\t" in line and " " not in line for line in start.split("\n")) > _TAGGED_LINES * (
            start.count("\n") + 1
        ):
            remedy = "Keep one column, with a sentence on each line."
            refuse(name, "this has a word and its tags on each line, expected running text", remedy)
        yield named_year, part.files[path], _inner_stops(start)
        return
    date_field = _field(path, form, "date", options.date_field) if by_rows else ""
    for number, (date, text) in enumerate(rows(path, form, [date_field], text_field), 1):
        if by_rows and not year_of(date):
            remedy = "Write dates like 1960-01-15, and put quotes around a text that spans lines."
            refuse(name, f"expected a year in {date_field} of row {number:,}", remedy, found=quote(date))
        if text:
            yield year_of(date) or named_year, len(text), _inner_stops(text)


def _inner_stops(text: str) -> float:
    """The share of lines with a sentence's end within them, or 0 if they cannot be wrapped ones."""
    lines = list(filter(str.strip, text[:SAMPLE].split("\n")))
    if len(lines) < 2 or max(map(len, lines)) > WIDEST_WRAP:
        return 0
    with_stop = (line.rsplit(None, 1)[0] for line in lines if re.search(rf"{STOP} +\S", line))
    return sum(bool(SENTENCE_END.search(line)) for line in with_stop) / len(lines)


def _wrapped(inner_stops: Array, sizes: Array, stated: str | None) -> Array:
    if stated:
        return np.full(len(sizes), stated == "wrapped")
    if sizes[np.digitize(inner_stops, _DOUBTFUL) == 1].sum() > _MOST_IN_DOUBT * sizes.sum():
        choices = [
            Choice("each line is a sentence", ["--lines", "sentences"]),
            Choice("sentences run on from line to line", ["--lines", "wrapped"]),
        ]
        raise Question(["The lines are short, and about one in ten has a full stop within it."], choices)
    return inner_stops >= WRAPPED


def _plan_of_uses(paths: Sequence[Path], options: CorpusOptions) -> Plan:
    """The bins are the groupings, unless the options cut by date."""
    found, notes = read_uses(paths, options.separator, options.quotes)
    uses = list(found.values())
    years, groupings = np.array([[use.year] for use in uses]), [use.grouping for use in uses]
    if not all(years if options.cuts else groupings):
        raise LexscoreError("Every use needs a grouping or, with --bins or --years, a date. Some have none.")
    if options.cuts:
        bins, bin_of = cut_by_year(years, np.zeros(len(uses)), options)
    else:
        bins, bin_of = _by_grouping(groupings, years[:, 0], options.order)
    uses, origin = _in_documents(uses, bin_of)
    return Plan(bins, bin_of, [f"Found {plural(len(uses), 'use')}. {origin}", *notes], uses=uses)


def _by_grouping(groupings: Sequence[str], years: Array, order: str | None) -> tuple[list[Bin], Array]:
    """In the order of their names, if those have numbers or the dates agree."""
    _, firsts, bin_of = np.unique(list(map(natural, groupings)), return_index=True, return_inverse=True)
    names = [groupings[first] for first in firsts.tolist()]
    dates = [years[(bin_of == number) & (years > 0)] for number in range(len(names))]
    if not all(map(len, dates)):
        is_known = order == "given" or len(names) < 3 or all(re.search(r"\d", name) for name in names)
        if order == "dates" or not is_known:
            raise LexscoreError(f"The order of {some(names)} is not known. Number them, or date their uses.")
        return list(map(Bin, names)), bin_of
    bins = [Bin(f"{name} ({label})", middle) for name, (label, middle) in zip(names, map(bin_over, dates))]
    by_date = np.argsort([middle for _, middle in bins], kind="stable")
    if order == "dates":
        return [bins[number] for number in by_date.tolist()], by_date.argsort()[bin_of]
    if not order and (np.diff(by_date) < 0).any():
        choices = [
            Choice("the dates give the order", ["--order", "dates"]),
            Choice("the names do", ["--order", "given"]),
        ]
        raise Question([f"The dates of the groupings do not rise: {some([b.label for b in bins])}."], choices)
    return bins, bin_of


def _in_documents(uses: Sequence[Use], bin_of: Array) -> tuple[list[Use], str]:
    """In DWUG, an identifier is a document's name, and the numbers of a sentence and a token in it.

    A name that stands in several bins is no document's. Also returns a note.
    """
    places = [re.fullmatch(r"(.+)-(\d{1,15})-\d+", use.identifier) for use in uses]
    bins_with = Counter(name for name, _ in {(place[1], n) for place, n in zip(places, bin_of) if place})
    placed = [
        use._replace(source=place[1], sentence=int(place[2]))
        if place and bins_with[place[1]] == 1
        else use._replace(source=f"{use.word} {use.identifier}")
        for use, place in zip(uses, places)
    ]
    names = sorted(name for name, count in bins_with.items() if count == 1)
    if not names:
        return (
            placed,
            "Each counts as a document, since the identifiers do not name documents as in TEXT-1-1.",
        )
    return placed, f"Their identifiers name {plural(len(names), 'document')}, such as {quote(names[0])}."
