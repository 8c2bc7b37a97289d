"""Which files a corpus has, and which time bin each goes to. In doubt, the user is asked."""

from __future__ import annotations

import re
from fnmatch import fnmatch
from functools import lru_cache
from itertools import compress
from pathlib import Path
from typing import Iterable, Mapping, NamedTuple, Sequence

import numpy as np

from lexscore.corpora import CorpusOptions
from lexscore.plumbing.questions import Choice, Question
from lexscore.plumbing.streams import files_in, natural, streamed
from lexscore.stats import cut_in_order
from lexscore.vectors.files import companions
from lexscore_scorer.items import Array
from lexscore_scorer.problems import LexscoreError, plural, refuse, some

DEFAULT_BINS = 7  # As in planted change.
MOST_NAMED_BINS = 24  # More files or years than this are single texts, to be cut into bins.
MAX_BINS = 1000
USES_FILE = re.compile(r"uses\.[ct]sv(\.\w+)?", re.I)
_LAYERS = {"lemma", "token"}
_NO_TEXT = re.compile(r"(readme|licen[cs]e)(\.\w+)*", re.I)
_REPORTS = (".html", ".json", ".pdf", ".zip", ".yaml", ".md", ".py")
_LONGEST_PERIOD, _LAST_YEAR = 200, 2100  # Past these, the second number of 1900-2345 is an ID.
# A name may start with a year from 1000. Further in, where IDs stand, one counts only from 1400.
_YEAR = re.compile(
    r"(^1\d{3}|1[4-9]\d\d|20\d\d)(?:[01]\d[0-3]\d|(s)(?![a-z])|(?:[-–]|_(?=\d{4}(?:$|\.|-w\.)))(\d{4}))?(?!\d)"
)
_EACH_A_BIN = Choice("every file or folder is a bin, in this order", ["--order", "given"])


class Bin(NamedTuple):
    label: str
    year: float = 0  # Its middle, if it is dated.


class Part(NamedTuple):
    """A file or folder that is a time bin, or one dated text."""

    path: Path
    files: Mapping[Path, int]  # Each with its size.
    first: int = 0  # The years in its name.
    last: int = 0

    @property
    def is_file(self) -> bool:
        return self.path in self.files


def names_below(folder: Path, file: Path) -> tuple[str, ...]:
    """`relative_to` takes twenty times as long."""
    return file.parts[len(folder.parts) :]


def list_parts(paths: Sequence[Path], skip: Sequence[str]) -> list[Part]:
    """The paths themselves or, of a single folder or zip, what it holds."""
    parts = list(map(_with_files, paths))
    every, names = [file for part in parts for file in part.files], _names_within(parts)
    for pattern in skip:
        if not _matches(names, [pattern]):
            raise LexscoreError(
                f"No file or folder of the corpus is named {pattern}, so that cannot be skipped."
            )
    roots = semeval_folders(every)
    if roots[1:]:
        raise LexscoreError(f"Name one of these corpora: {some(list(map(str, roots)))}.")
    if roots:
        parts = [_with_files(roots[0] / name) for name in ("corpus1", "corpus2")]
        skip = skip if _LAYERS & set(skip) else [*skip, "token"]  # Its targets are lemmas.
    # The rest of a DWUG folder is judgments, graphs and plots.
    only_uses = not roots and any(USES_FILE.fullmatch(file.name) for file in every)
    parts = [
        _texts(part, skip, only_uses)
        for part in parts
        if not (parts[1:] and _matches([part.path.name], skip))
    ]
    if not parts:
        raise LexscoreError("Name a corpus, and do not skip all of it.")
    return _dated(_opened_out(parts))


def semeval_folders(files: Sequence[Path]) -> list[Path]:
    """Those that hold targets.txt, corpus1 and corpus2."""
    roots = [file.parent for file in files if file.name == "targets.txt"]
    folders = {folder for file in files for folder in file.parents} if roots else set()
    return [root for root in roots if {root / "corpus1", root / "corpus2"} <= folders]


def _with_files(path: Path) -> Part:
    """With those of the zips among them."""
    found = {}
    for file, size in files_in(path).items():
        found.update(files_in(file) if file.suffix.lower() == ".zip" else {file: size})
    return Part(path, found)


def _names_within(parts: Sequence[Part]) -> set[str]:
    return {name for path, files, *_ in parts for file in files for name in names_below(path.parent, file)}


def _matches(names: Iterable[str], patterns: Sequence[str]) -> bool:
    return any(name == pattern or fnmatch(name, pattern) for name in names for pattern in patterns)


def _texts(part: Part, skip: Sequence[str], only_uses: bool) -> Part:
    beside_matrices, kept = companions(part.files), {}
    for file, size in part.files.items():
        is_text = USES_FILE.fullmatch(file.name) if only_uses else not _NO_TEXT.fullmatch(file.name)
        if part.is_file or (
            is_text and file not in beside_matrices and not _matches(names_below(part.path, file), skip)
        ):
            kept[file] = size
    if not kept:
        refuse(str(part.path), "there is no text here")
    return Part(part.path, kept)


def _opened_out(parts: list[Part]) -> list[Part]:
    while len(parts) == 1 and not parts[0].is_file:
        folder = parts[0].path
        children: dict[Path, dict[Path, int]] = {}
        for file, size in parts[0].files.items():
            children.setdefault(folder / names_below(folder, file)[0], {})[file] = size
        parts = [Part(path, children[path]) for path in sorted(children, key=lambda path: natural(path.name))]
    if _names_within(parts) >= _LAYERS:
        choices = [
            Choice("the lemmas are meant", ["--skip", "token"]),
            Choice("the tokens are", ["--skip", "lemma"]),
        ]
        raise Question(["The folders lemma and token hold the same texts twice."], choices)
    return parts


@lru_cache(maxsize=1 << 16)
def year_of(date: str) -> int:
    """Of a table's cell, or 0. A bare number that is no year is some program's count of days or seconds."""
    date = re.sub(r"\d\d?:\d\d[\d:.]*( ?[+-]\d\d:?\d\d)?", "", date.strip())  # A time and its zone.
    search = re.fullmatch if re.fullmatch(r"-?\d+(\.\d+)?", date) else re.search
    match = search(r"(?<!\d)(1\d{3}|20\d\d)([01]\d[0-3]\d)?(\.\d*)?(?!\d)", date)
    return int(match[1]) if match else 0


def _years_in(name: str) -> dict[int, tuple[int, int]]:
    """The likes of 1900, 1900s, 1900-1909 or 19000131, by their place among the name's numbers."""
    found, end = {}, 0
    for place, number in enumerate(re.finditer(r"\d+", name)):
        match = _YEAR.match(name, number.start())
        if match and number.start() >= end:
            first = int(match[1])
            last = first + 9 if match[2] else int(match[3] or first)
            found[place] = first, first
            if first <= last <= min(first + _LONGEST_PERIOD, _LAST_YEAR):
                found[place], end = (first, last), match.end()
    return found


def _dated(parts: Sequence[Part], names: Sequence[str] = ()) -> list[Part]:
    """The year stands in the same place in all names, which an ID that looks like one rarely does."""
    names = names or [part.path.name for part in parts]
    found = list(map(_years_in, names))
    places = {place for years in found for place in years}.intersection(*filter(None, found))
    spans = [years[min(places or years)] if years else (0, 0) for years in found]
    # Periods do not overlap, so where they would, the second numbers are IDs.
    ordered = sorted(set(spans))
    overlap = any(later[0] < earlier[1] for earlier, later in zip(ordered, ordered[1:]))
    fewest = min(map(_numbers_in, compress(names, found)), default=0)
    for name, years in zip(names, found):
        candidates = {years[place][0] for place in places if years}
        if _numbers_in(name) > fewest and not name[0].isdigit():  # As with a year in a title.
            candidates = {year for span in years.values() for year in (span if overlap else span[:1])}
        if len(candidates) > 1:
            refuse(name, "two numbers in these names could be the year", "Rename them, or use a dated table.")
    return [part._replace(first=a, last=a if overlap else b) for part, (a, b) in zip(parts, spans)]


def _numbers_in(name: str) -> int:
    return len(re.findall(r"\d+", name))


def cut_by_year(years: Array, sizes: Array, options: CorpusOptions) -> tuple[list[Bin], Array]:
    """Whole years, in bins of a fixed length or of about equal size. Returns those, and each text's.

    Each text has a row of `years`, which starts with its first.
    """
    distinct, place_of = np.unique(years[:, 0], return_inverse=True)
    count = options.bins or min(DEFAULT_BINS, len(distinct))
    if len(distinct) < count:
        raise LexscoreError(f"The texts are from only {plural(len(distinct), 'year')}. Ask for fewer --bins.")
    numbers = (
        distinct // options.years
        if options.years
        else cut_in_order(np.bincount(place_of, sizes + 1), np.ones(count))
    )
    bin_of = np.unique(numbers, return_inverse=True)[1][place_of]
    return [bin_over(years[bin_of == number]) for number in range(bin_of.max() + 1)], bin_of


def bin_over(years: Array) -> Bin:
    first, last = int(years.min()), int(years.max())
    return Bin(f"{first}-{last}" if last > first else str(first), (first + last) / 2)


def into_bins(
    parts: list[Part], options: CorpusOptions, are_listed: bool
) -> tuple[list[Part], list[Bin], Array]:
    """The parts in order, the bins, and each part's. `are_listed`: the user named them one by one."""
    if options.order == "given":
        return _each_a_bin(parts)
    if options.cuts:
        parts = [text for part, texts in zip(parts, _inner_texts(parts)) for text in _finest(part, texts)]
    by_date = options.cuts or bool(options.order)
    _ask_about_strays(parts, by_date, are_listed)
    if are_listed and not by_date:
        _ask_about_order(parts, [{part.first} - {0} for part in parts])
        return _each_a_bin(parts)
    if not parts[0].first:
        _ask_about_order(parts, [{text.first for text in texts} - {0} for texts in _inner_texts(parts)])
    parts = sorted(parts, key=lambda part: part.first)
    if options.cuts or (not by_date and _are_single_texts(parts)):
        sizes = np.array([sum(part.files.values()) for part in parts])
        return (parts, *cut_by_year(np.array([part[2:] for part in parts]), sizes, options))
    return _each_a_bin(parts)


def _are_single_texts(parts: Sequence[Part]) -> bool:
    """Bins would not share a date, nor be so many single years."""
    starts = [part.first for part in parts if part.first]
    return len(set(starts)) < len(starts) or sum(p.first == p.last > 0 for p in parts) > MOST_NAMED_BINS


def _each_a_bin(parts: list[Part]) -> tuple[list[Part], list[Bin], Array]:
    labels = list(map(_label, parts))
    if len(set(labels)) < len(labels):
        labels = [f"{part.path.resolve().parent.name}-{label}" for part, label in zip(parts, labels)]
    return (
        parts,
        [Bin(label, (p.first + p.last) / 2) for p, label in zip(parts, labels)],
        np.arange(len(parts)),
    )


def _label(part: Part) -> str:
    name = part.path.resolve().name
    has_endings = part.is_file or part.path.is_file()
    return re.sub(r"(-[wuc](?=\.npy))?(\.[a-z]\w*)+$", "", name, flags=re.I) if has_endings else name


def _inner_texts(parts: Sequence[Part]) -> list[list[Part]]:
    """Each part's files, dated by the first name within the part that holds a year."""
    texts = [Part(file, {file: size}) for part in parts for file, size in part.files.items()]
    paths = (names_below(part.path, file) for part in parts for file in part.files)
    dated = iter(_dated(texts, [next(filter(_years_in, names), "") for names in paths]))
    return [[next(dated) for _ in part.files] for part in parts]


def _finest(part: Part, texts: list[Part]) -> list[Part]:
    """A decade's folder is cut up only if its files' years fit it. Otherwise they are IDs."""
    if not part.first:
        return texts if any(text.first for text in texts) else [part]
    if all(part.first <= text.first <= part.last for text in texts):
        return texts
    if all(part.first <= text.first < part.first + 100 for text in texts):  # As in a century's folder.
        remedy = "If those are years, name the files themselves. If not, give --order dates alone."
        refuse(part.path.name, "its files' names hold later years than its own", remedy)
    return [part]


def _names(parts: Iterable[Part]) -> list[str]:
    return list(dict.fromkeys(part.path.name for part in parts))


def _ask_about_order(parts: Sequence[Part], years: Sequence[set[int]]) -> None:
    """Each part is a bin, in the order given. The years of its name, or within it, may say otherwise."""
    if all(years) and any(max(earlier) >= min(later) for earlier, later in zip(years, years[1:])):
        count = len(set.union(*years))
        by_date = Choice("those years date texts, to be cut into bins", ["--bins", min(DEFAULT_BINS, count)])
        if parts[0].first and count == len(parts):
            by_date = Choice("those years give the order", ["--order", "dates"])
        found = f"The names of or within {some(_names(parts))} seem to hold years, which do not rise."
        raise Question([found], [by_date, _EACH_A_BIN] if count > 1 else [_EACH_A_BIN])


def _ask_about_strays(parts: Sequence[Part], need_dates: bool, are_listed: bool) -> None:
    """Reports among texts, undated parts among dated ones, files beside folders, and word lists."""
    files = [part for part in parts if part.is_file]
    strays = [part for part in files if part.path.suffix.lower() in _REPORTS]
    if len(strays) == len(parts):
        strays = []
    if any(part.first for part in parts):
        strays += [part for part in parts if not part.first]
    elif need_dates:
        raise LexscoreError(
            f"No name holds a year, so nothing can be put in order of time: {some(_names(parts))}."
        )
    elif not are_listed and len(parts) - len(files) > 1:
        strays = files
    else:
        strays += filter(_is_word_list, files)
    if strays:
        skip = Choice("they are no part of the corpus", ["--skip", *_names(strays)])
        found = f"These are undated, or unlike the other time bins: {some(_names(strays), 10)}."
        raise Question([found], [skip] if need_dates else [skip, _EACH_A_BIN])


def _is_word_list(part: Part) -> bool:
    with streamed(part.path) as (stream, _):
        lines = stream.read(4096).split(b"\n")
    return len(lines) > 1 and all(len(line.split()) < 2 for line in lines)
