"""The files that the user's paths hold, by the part that each belongs to: a time bin, or one dated text."""

from __future__ import annotations

import re
from fnmatch import fnmatch
from pathlib import Path
from typing import Mapping, NamedTuple, Sequence

from lexscore.corpora.dates import Span, year_spans
from lexscore.corpora.uses import USES_FILE
from lexscore.plumbing.questions import Choice, Question
from lexscore.plumbing.streams import files_in, natural
from lexscore.vectors.files import companions
from lexscore_scorer.problems import LexscoreError, refuse, some

LAYERS = ("lemma", "token")
_NO_TEXT = re.compile(r"(readme|licen[cs]e)(\.\w+)*", re.I)
Sizes = Mapping[Path, int]


class Part(NamedTuple):
    path: Path
    files: Sizes
    span: Span | None = None  # The years in its name.

    @property
    def is_file(self) -> bool:
        return self.path in self.files


def semeval_folders(paths: Sequence[Path]) -> list[Path]:
    """Those within these that hold targets.txt, corpus1 and corpus2."""
    return _semeval_roots([file for path in paths for file in files_in(path)])


def list_parts(paths: Sequence[Path], skip: Sequence[str]) -> list[Part]:
    """The paths themselves or, of a single folder or zip, what it holds."""
    held = {path: _files(path) for path in paths}
    _require_use_for(skip, held)
    uses = {
        file: size
        for files in held.values()
        for file, size in files.items()
        if USES_FILE.fullmatch(file.name)
    }
    roots = _semeval_roots([file for files in held.values() for file in files])
    if len(roots) > 1:
        raise LexscoreError(f"Name one of these corpora: {some(list(map(str, roots)))}.")
    if roots:
        held = {roots[0] / name: _files(roots[0] / name) for name in ("corpus1", "corpus2")}
        skip = skip if set(LAYERS) & set(skip) else [*skip, "token"]  # Its targets are lemmas.
    elif uses:  # The rest of a DWUG folder is judgments, graphs and plots.
        held = {path: {file: uses[file] for file in files if file in uses} for path, files in held.items()}
    return _parts(held, skip)


def _parts(held: Mapping[Path, Sizes], skip: Sequence[str]) -> list[Part]:
    kept = [path for path in held if len(held) == 1 or not _matches(path.name, skip)]
    parts = [Part(path, _texts(path, held[path], skip)) for path in kept]
    for empty in [part.path for part in parts if not part.files] if parts else held:
        refuse(str(empty), "there is no text here")
    while len(parts) == 1 and not parts[0].is_file:
        parts = _children(parts[0])
    _ask_about_layers(parts)
    spans = year_spans([part.path.name for part in parts])
    return [part._replace(span=span) for part, span in zip(parts, spans)]


def _files(path: Path) -> dict[Path, int]:
    """With those of the zips among them."""
    found = {}
    for file, size in files_in(path).items():
        found.update(files_in(file) if file.suffix.lower() == ".zip" else {file: size})
    return found


def _semeval_roots(files: Sequence[Path]) -> list[Path]:
    roots = [file.parent for file in files if file.name == "targets.txt"]
    folders = {folder for file in files for folder in file.parents} if roots else set()
    return [root for root in roots if {root / "corpus1", root / "corpus2"} <= folders]


def _require_use_for(skip: Sequence[str], held: Mapping[Path, Sizes]) -> None:
    names = {
        name for path in held if skip for file in held[path] for name in file.relative_to(path.parent).parts
    }
    idle = [pattern for pattern in skip if not any(_matches(name, [pattern]) for name in names)]
    if idle:
        raise LexscoreError(
            f"No file or folder of the corpus is named {some(idle)}, so that cannot be skipped."
        )


def _texts(path: Path, files: Sizes, skip: Sequence[str]) -> dict[Path, int]:
    beside_matrices = companions(files)

    def is_text(file: Path) -> bool:
        skipped = any(_matches(name, skip) for name in file.relative_to(path).parts)
        return file == path or not (skipped or file in beside_matrices or _NO_TEXT.fullmatch(file.name))

    return {file: size for file, size in files.items() if is_text(file)}


def _matches(name: str, patterns: Sequence[str]) -> bool:
    return any(name == pattern or fnmatch(name, pattern) for pattern in patterns)


def _children(folder: Part) -> list[Part]:
    held: dict[Path, dict[Path, int]] = {}
    for file, size in folder.files.items():
        held.setdefault(folder.path / file.relative_to(folder.path).parts[0], {})[file] = size
    return [Part(path, held[path]) for path in sorted(held, key=lambda path: natural(path.name))]


def _ask_about_layers(parts: Sequence[Part]) -> None:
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
