"""Which part goes to which time bin: as its name and the options state, or else a question."""

from __future__ import annotations

import re
from pathlib import Path
from typing import NamedTuple, Sequence

from lexscore.corpora.dates import (
    DEFAULT_BINS,
    MOST_NAMED_BINS,
    Bin,
    Span,
    cut,
    within_bin_limit,
    year_spans,
    years_in,
)
from lexscore.corpora.options import CorpusOptions
from lexscore.corpora.parts import Part
from lexscore.plumbing.questions import Choice, Question
from lexscore.plumbing.streams import streamed
from lexscore_scorer.problems import LexscoreError, some

_REPORTS = (".html", ".json", ".pdf", ".zip", ".yaml", ".md", ".py")
_EACH_A_BIN = Choice("every file or folder is a bin, in this order", ["--order", "given"])


class Binned(NamedTuple):
    bins: Sequence[Bin]
    parts: Sequence[Part]
    bin_of: Sequence[int]  # For each part.


def into_bins(parts: list[Part], options: CorpusOptions, are_listed: bool) -> Binned:
    """`are_listed` says that the user named the parts one by one."""
    if options.order == "given":
        return _each_a_bin(parts)
    if options.cuts:
        parts = [text for part, inner in zip(parts, _inner_texts(parts)) for text in _finest(part, inner)]
    _ask_about_strays(parts, need_dates=options.cuts or options.order == "dates", are_listed=are_listed)
    if not parts[0].span:
        if not are_listed:
            _ask_about_inner_dates(parts)
        return _each_a_bin(parts)
    if are_listed and not (options.cuts or options.order):
        _ask_about_order(parts)
        return _each_a_bin(parts)
    parts = sorted(parts, key=_span)
    return (
        _cut(parts, options)
        if options.cuts or (not options.order and _are_single_texts(parts))
        else _each_a_bin(parts)
    )


def _span(part: Part) -> Span:
    return part.span or (0, 0)


def _single_years(parts: Sequence[Part]) -> list[int]:
    return [first for first, last in map(_span, parts) if first == last]


def _are_single_texts(parts: Sequence[Part]) -> bool:
    years = _single_years(parts)
    return len(set(years)) < len(years) or len(years) > MOST_NAMED_BINS


def _cut(parts: list[Part], options: CorpusOptions) -> Binned:
    sizes = [sum(part.files.values()) for part in parts]
    bins, bin_of = cut(list(map(_span, parts)), sizes, options.bins, options.years)
    return Binned(bins, parts, bin_of.tolist())


def _each_a_bin(parts: list[Part]) -> Binned:
    within_bin_limit(len(parts))
    labels = list(map(_label, parts))
    if len(set(labels)) < len(labels):
        labels = [f"{part.path.resolve().parent.name}-{label}" for part, label in zip(parts, labels)]
    bins = [Bin(label, sum(part.span) / 2 if part.span else None) for part, label in zip(parts, labels)]
    return Binned(bins, parts, range(len(parts)))


def _label(part: Part) -> str:
    name = part.path.resolve().name
    has_endings = part.is_file or part.path.is_file()
    return re.sub(r"(-[wuc](?=\.npy))?(\.[a-z]\w*)+$", "", name, flags=re.I) if has_endings else name


def _inner_texts(parts: Sequence[Part]) -> list[list[Part]]:
    """Each part's files, dated by the first name within the part that holds a year."""
    paths = (file.relative_to(part.path).parts for part in parts for file in part.files)
    spans = iter(year_spans([next(filter(years_in, names), "") for names in paths]))
    return [[Part(file, {file: size}, next(spans)) for file, size in part.files.items()] for part in parts]


def _finest(part: Part, texts: list[Part]) -> list[Part]:
    """A decade's folder is cut up only if its files' years fit it. Otherwise they are IDs."""
    if not part.span:
        return texts if any(text.span for text in texts) else [part]
    first, last = part.span
    return texts if all(first <= _span(text)[0] <= last for text in texts) else [part]


def _ask_about_inner_dates(parts: Sequence[Part]) -> None:
    """Undated folders are periods, in the order of their names. Years within them may say otherwise."""
    years = [[text.span[0] for text in texts if text.span] for texts in _inner_texts(parts)]
    if all(years) and any(max(earlier) >= min(later) for earlier, later in zip(years, years[1:])):
        names = some([part.path.name for part in parts])
        found = f"The names within {names} seem to hold years, which do not rise from folder to folder."
        bins = min(DEFAULT_BINS, len({year for own in years for year in own}))
        raise Question([found], [_EACH_A_BIN, Choice("those years date the texts", ["--bins", bins])])


def _ask_about_order(parts: Sequence[Part]) -> None:
    spans, years = list(map(_span, parts)), _single_years(parts)
    if len(set(years)) < len(years):
        by_date = Choice("they are texts to cut into bins", ["--bins", min(DEFAULT_BINS, len(set(spans)))])
    elif spans != sorted(spans):
        by_date = Choice("their years give the order", ["--order", "dates"])
    else:
        return
    found = f"The years in the names do not rise: {some([part.path.name for part in parts])}."
    raise Question([found], [by_date, _EACH_A_BIN] if len(set(spans)) > 1 else [_EACH_A_BIN])


def _ask_about_strays(parts: Sequence[Part], need_dates: bool, are_listed: bool) -> None:
    if need_dates and not any(part.span for part in parts):
        names = some([part.path.name for part in parts])
        raise LexscoreError(f"No name holds a year, so nothing can be put in order of time: {names}.")
    strays = list(dict.fromkeys(part.path.name for part in _strays(parts, are_listed)))
    if strays:
        skip = Choice("they are no part of the corpus", ["--skip", *strays])
        found = f"These are undated, or unlike the other time bins: {some(strays, 10)}."
        raise Question([found], [skip] if need_dates else [skip, _EACH_A_BIN])


def _strays(parts: Sequence[Part], are_listed: bool) -> list[Part]:
    """Reports among texts, undated parts among dated ones, files beside folders, and word lists."""
    files = [part for part in parts if part.is_file]
    reports = [part for part in files if part.path.suffix.lower() in _REPORTS]
    reports = reports if len(reports) < len(parts) else []
    if any(part.span for part in parts):
        return reports + [part for part in parts if not part.span]
    if not are_listed and len(parts) - len(files) > 1:
        return files
    return reports + [part for part in files if _is_word_list(part.path)]


def _is_word_list(path: Path) -> bool:
    with streamed(path) as (stream, _):
        lines = stream.read(4096).split(b"\n")
    return len(lines) > 1 and all(len(line.split()) < 2 for line in lines)
