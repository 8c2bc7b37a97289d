"""Which files make which time bin: as their names and the options state, or else a question."""

from __future__ import annotations

import re
from fnmatch import fnmatch
from pathlib import Path
from typing import Mapping, NamedTuple, Sequence

import numpy as np

from lexscore.corpora.periods import DEFAULT_BINS, MAX_BINS, Bin, Span, cut, year_spans, years_in
from lexscore.plumbing.questions import Choice, Question
from lexscore.plumbing.streams import files_in, natural, streamed
from lexscore.vectors.matrices import companions
from lexscore_scorer.problems import LexscoreError, refuse, some

MOST_NAMED_BINS = 24  # In a folder, more files than this, each of one year, are single texts.
LAYERS = ("lemma", "token")
ORDERS = ("dates", "given")
_NO_TEXT = re.compile(r"(readme|licen[cs]e)(\.\w+)*", re.I)
_REPORTS = (".html", ".json", ".pdf", ".zip", ".yaml", ".md", ".py")


class Options(NamedTuple):
    bins: int | None = None
    years: int | None = None
    order: str | None = None  # "dates" or "given": every part is a bin, in that order.
    skip: Sequence[str] = ()  # Patterns of file or folder names.
    text_field: str | None = None
    date_field: str | None = None
    aligned: bool = False

    def check(self) -> None:
        cuts = [value for value in (self.bins, self.years) if value is not None]
        if len(cuts) + bool(self.order) > 1 or min(cuts, default=1) < 1 or self.order not in (None, *ORDERS):
            raise LexscoreError("Give at most one of bins or years, above 0, and order, as dates or given.")


class Part(NamedTuple):
    """A file or folder that is one bin, or one dated text."""

    path: Path
    files: Mapping[Path, int]  # With their sizes.
    span: Span | None = None

    @property
    def as_bin(self) -> Bin:
        name = self.path.resolve().name
        label = (
            re.sub(r"(-w)?(\.[a-z]\w*)+$", "", name, flags=re.I)
            if self.path.is_file() or self.path in self.files
            else name
        )
        return Bin(label, sum(self.span) / 2 if self.span else None)


class Layout(NamedTuple):
    bins: Sequence[Bin]
    files: Sequence[Sequence[Path]]  # By bin.


def semeval_folders(paths: Sequence[Path]) -> list[Path]:
    """Those within these that hold targets.txt, corpus1 and corpus2."""
    files = [file for path in paths for file in files_in(path)]
    roots = [file.parent for file in files if file.name == "targets.txt"]
    folders = {folder for file in files for folder in file.parents} if roots else set()
    return [root for root in roots if {root / "corpus1", root / "corpus2"} <= folders]


def find_parts(paths: Sequence[Path], options: Options) -> list[Part]:
    """The paths themselves or, of a single folder or zip, what it holds."""
    options.check()
    held_files = {path: _files(path) for path in paths}
    names = {n for path in paths for file in held_files[path] for n in file.relative_to(path.parent).parts}
    idle = [pattern for pattern in options.skip if not any(_matches(name, [pattern]) for name in names)]
    if idle:
        raise LexscoreError(
            f"No file or folder of the corpus is named {some(idle)}, so that cannot be skipped."
        )
    roots, skip = semeval_folders(paths) if "targets.txt" in names else [], list(options.skip)
    if len(roots) > 1:
        raise LexscoreError(f"Name one of these corpora: {some(list(map(str, roots)))}.")
    if roots:  # Its targets are lemmas.
        paths = [roots[0] / "corpus1", roots[0] / "corpus2"]
        held_files = {path: _files(path) for path in paths}
        skip += [] if set(LAYERS) & set(skip) else ["token"]
    parts = [
        Part(path, _texts(path, held_files[path], skip))
        for path in paths
        if not _matches(path.name, skip) or len(paths) == 1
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
    if must_cut or not (named or options.order):
        parts = _by_inner_dates(parts, must_cut)
    if must_cut or options.order != "given":
        _ask_about_strays(parts, must_cut or options.order == "dates", named)
    spans = [part.span for part in parts if part.span]
    in_one_year = [span for span in spans if span[0] == span[1]]
    repeats = len(set(in_one_year)) < len(in_one_year)
    if named and not (must_cut or options.order) and (repeats or spans != sorted(spans)):
        by_date = (
            Choice("they are texts to cut into bins", ["--bins", min(DEFAULT_BINS, len(set(spans)))])
            if repeats
            else Choice("their years give the order", ["--order", "dates"])
        )
        found = f"The years in the names do not rise: {some([part.path.name for part in parts])}."
        as_given = Choice("each is a bin, in this order", ["--order", "given"])
        raise Question([found], [by_date, as_given] if len(set(spans)) > 1 else [as_given])
    if spans and (must_cut or options.order != "given"):
        parts = sorted(parts, key=lambda part: part.span or (0, 0))

    if must_cut or (not named and not options.order and (repeats or len(in_one_year) > MOST_NAMED_BINS)):
        sizes = [sum(part.files.values()) for part in parts]
        bins, bin_of = cut([part.span or (0, 0) for part in parts], sizes, options.bins, options.years)
    else:
        bins, bin_of = [part.as_bin for part in parts], np.arange(len(parts))
        if len({period.label for period in bins}) < len(bins):
            bins = [
                b._replace(label=f"{p.path.resolve().parent.name}-{b.label}") for b, p in zip(bins, parts)
            ]
    if len(bins) > MAX_BINS:
        raise LexscoreError(f"{len(bins):,} time bins are over the limit of {MAX_BINS:,}.")
    files: list[list[Path]] = [[] for _ in bins]
    for part, number in zip(parts, bin_of):
        files[number] += part.files
    return Layout(bins, files)


def _files(path: Path) -> dict[Path, int]:
    """With those of the zips among them."""
    found = {}
    for file, size in files_in(path).items():
        found.update(files_in(file) if file.suffix.lower() == ".zip" else {file: size})
    return found


def _texts(path: Path, files: Mapping[Path, int], skip: Sequence[str]) -> dict[Path, int]:
    """Without the word lists of any matrices of vectors."""
    lists = companions(files)

    def is_text(file: Path) -> bool:
        skipped = any(_matches(name, skip) for name in file.relative_to(path).parts)
        return file == path or not (skipped or file in lists or _NO_TEXT.fullmatch(file.name))

    return {file: size for file, size in files.items() if is_text(file)}


def _matches(name: str, patterns: Sequence[str]) -> bool:
    return any(name == pattern or fnmatch(name, pattern) for pattern in patterns)


def _dated(parts: list[Part]) -> list[Part]:
    return [
        part._replace(span=span) for part, span in zip(parts, year_spans([part.path.name for part in parts]))
    ]


def _by_inner_dates(parts: list[Part], must_cut: bool) -> list[Part]:
    """Undated folders of dated texts are periods if their years do not overlap, and else only genres."""

    def dated_name(file: Path, part: Part) -> str:
        return next(filter(years_in, file.relative_to(part.path).parts), "")

    if any(part.span for part in parts) and not must_cut:
        return parts
    inner = iter(year_spans([dated_name(file, part) for part in parts for file in part.files]))
    texts = [[Part(file, {file: size}, next(inner)) for file, size in part.files.items()] for part in parts]
    years = [[text.span[0] for text in own if text.span] for own in texts]
    if not all(years):
        return parts
    spans = [(min(own), max(own)) for own in years]
    if any(part.span for part in parts):  # A decade's folder is cut up only if its files' years fit it.
        fit = all(
            p.span and p.span[0] <= first <= last <= p.span[1] for p, (first, last) in zip(parts, spans)
        )
        return [text for own in texts for text in own] if fit else parts
    ordered = sorted(spans)
    if must_cut or any(later[0] <= earlier[1] for earlier, later in zip(ordered, ordered[1:])):
        return [text for own in texts for text in own]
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
    strays = [part for part in loose if part.path.suffix.lower() in _REPORTS]
    strays = strays if len(strays) < len(parts) else []
    strays += (
        undated
        if len(undated) < len(parts)
        else [p for p in loose if beside_folders or _is_word_list(p.path)]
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
