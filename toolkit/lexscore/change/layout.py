"""Which files make which time bin: as their names and the options state, or else a question."""

from __future__ import annotations

import re
from fnmatch import fnmatch
from pathlib import Path
from typing import Mapping, NamedTuple, Sequence

import numpy as np

from lexscore.asking import Choice, Question
from lexscore.change.periods import MAX_BINS, Bin, Span, cut, year_span, year_spans
from lexscore.reading.streams import files_in, natural, streamed
from lexscore_scorer.problems import LexscoreError, refuse, some

MOST_NAMED_BINS = 24  # In a folder, more files than this, each of one year, are single texts.
LAYERS = ("lemma", "token")
_NO_TEXT = re.compile(r"(readme|licen[cs]e).*|.*-vocab\.pkl", re.I)
_REPORTS = (".html", ".json", ".pdf", ".zip", ".yaml", ".md", ".py")


class Options(NamedTuple):
    bins: int | None = None
    years: int | None = None
    order: str | None = None  # "dates" or "given": every part is a bin, in that order.
    skip: Sequence[str] = ()  # Patterns of file or folder names.
    text_field: str | None = None
    date_field: str | None = None
    aligned: bool = False


class Part(NamedTuple):
    """A file or folder that is one bin, or one dated text."""

    path: Path
    files: Mapping[Path, int]  # With their sizes.
    span: Span | None = None

    @property
    def as_bin(self) -> Bin:
        name = self.path.resolve().name
        label = re.sub(r"(-w)?(\.[a-z]\w*)+$", "", name, flags=re.I) if self.path in self.files else name
        return Bin(label, sum(self.span) / 2 if self.span else None)


class Layout(NamedTuple):
    bins: Sequence[Bin]
    files: Sequence[Sequence[Path]]  # By bin.


def find_parts(paths: Sequence[Path], options: Options) -> list[Part]:
    """The paths themselves or, of a single folder or zip, what it holds."""
    parts = [
        Part(path, _texts(path, options))
        for path in paths
        if not _is_skipped(path.name, options) or len(paths) == 1
    ]
    while len(parts) == 1 and parts[0].files and parts[0].path not in parts[0].files:
        root = parts[0].path
        held: dict[Path, dict[Path, int]] = {}
        for file, size in parts[0].files.items():
            held.setdefault(root / file.relative_to(root).parts[0], {})[file] = size
        parts = [Part(path, held[path]) for path in sorted(held, key=lambda path: natural(path.name))]
    if not parts or not all(part.files for part in parts):
        refuse(str(next((part.path for part in parts if not part.files), paths[0])), "there is no text here")
    folders = {
        name
        for part in parts
        for file in part.files
        for name in file.relative_to(part.path.parent).parts[:-1]
    }
    if folders >= set(LAYERS):
        choices = [
            Choice(f"the {kept}s are meant", ["--skip", other]) for kept, other in (LAYERS, LAYERS[::-1])
        ]
        raise Question(["The folders lemma and token hold the same texts twice."], choices)
    return _dated(parts)


def lay_out(parts: list[Part], options: Options, named: bool) -> Layout:
    """`named` says that the user listed the parts one by one."""
    must_cut = bool(options.bins or options.years)
    if not any(part.span for part in parts) and (must_cut or not (named or options.order)):
        parts = _by_inner_dates(parts, must_cut)
    if must_cut or options.order != "given":
        _ask_about_strays(parts, must_cut or options.order == "dates", named)
    spans = [part.span for part in parts if part.span]
    in_one_year = [span for span in spans if span[0] == span[1]]
    repeats = len(set(in_one_year)) < len(in_one_year)
    if named and not (must_cut or options.order) and (repeats or spans != sorted(spans)):
        by_date = (
            Choice("they are texts to cut into bins", ["--bins", min(7, len(set(spans)))])
            if repeats
            else Choice("their years give the order", ["--order", "dates"])
        )
        found = f"The years in the names do not rise: {some([part.path.name for part in parts])}."
        raise Question([found], [by_date, Choice("each is a bin, in this order", ["--order", "given"])])
    if spans and (must_cut or options.order != "given"):
        parts = sorted(parts, key=lambda part: part.span or (0, 0))

    if must_cut or (not named and not options.order and (repeats or len(in_one_year) > MOST_NAMED_BINS)):
        sizes = [sum(part.files.values()) for part in parts]
        bins, bin_of = cut([part.span or (0, 0) for part in parts], sizes, options.bins, options.years)
    else:
        bins, bin_of = [part.as_bin for part in parts], np.arange(len(parts))
    if len(bins) > MAX_BINS:
        raise LexscoreError(f"{len(bins):,} time bins are over the limit of {MAX_BINS:,}.")
    files: list[list[Path]] = [[] for _ in bins]
    for part, number in zip(parts, bin_of):
        files[number] += part.files
    return Layout(bins, files)


def _texts(path: Path, options: Options) -> dict[Path, int]:
    def is_text(file: Path) -> bool:
        skipped = any(_is_skipped(name, options) for name in file.relative_to(path).parts)
        return file == path or not (skipped or _NO_TEXT.fullmatch(file.name))

    return {file: size for file, size in files_in(path).items() if is_text(file)}


def _is_skipped(name: str, options: Options) -> bool:
    return any(name == pattern or fnmatch(name, pattern) for pattern in options.skip)


def _dated(parts: list[Part]) -> list[Part]:
    return [
        part._replace(span=span) for part, span in zip(parts, year_spans([part.path.name for part in parts]))
    ]


def _by_inner_dates(parts: list[Part], must_cut: bool) -> list[Part]:
    """Undated folders of dated texts are periods if their years do not overlap, and else only genres."""
    years = [[year_span(file.name) for file in part.files] for part in parts]
    if not all(any(found) for found in years):
        return parts
    spans = [(min(filter(None, found))[0], max(filter(None, found))[0]) for found in years]
    ordered = sorted(spans)
    if must_cut or any(later[0] <= earlier[1] for earlier, later in zip(ordered, ordered[1:])):
        return _dated([Part(file, {file: size}) for part in parts for file, size in part.files.items()])
    return [part._replace(span=span) for part, span in zip(parts, spans)]


def _ask_about_strays(parts: list[Part], need_dates: bool, named: bool) -> None:
    undated = [part for part in parts if not part.span]
    if need_dates and len(undated) == len(parts):
        raise LexscoreError(
            "No name holds a year, so nothing can be put in order of time: "
            f"{some([p.path.name for p in parts])}."
        )
    loose = [part for part in parts if part.path in part.files]
    beside_folders = loose if not named and len(parts) - len(loose) > 1 else []
    strays = [p for p in parts if p.path.suffix.lower() in _REPORTS and p in loose]
    strays += (
        undated
        if len(undated) < len(parts)
        else [p for p in loose if p in beside_folders or _is_word_list(p.path)]
    )
    names = list(dict.fromkeys(part.path.name for part in strays))
    if names:
        choices = [Choice("they are no part of the corpus", ["--skip", *names])]
        choices += (
            [] if need_dates else [Choice("every file or folder is a bin, in order", ["--order", "given"])]
        )
        raise Question([f"These are undated, or unlike the other time bins: {some(names, 10)}."], choices)


def _is_word_list(path: Path) -> bool:
    with streamed(path) as (stream, _):
        lines = stream.read(4096).split(b"\n")
    return len(lines) > 1 and all(len(line.split()) < 2 for line in lines)
