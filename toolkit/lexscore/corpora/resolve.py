"""The one step that decides how a corpus is read: its files, their dates and its bins, or else a question."""

from __future__ import annotations

from enum import Enum
from pathlib import Path
from typing import Mapping, NamedTuple, Sequence

from lexscore.corpora.binning import Binned, into_bins
from lexscore.corpora.dates import Bin
from lexscore.corpora.options import CorpusOptions
from lexscore.corpora.parts import Part
from lexscore.corpora.records import RecordForm, record_form, with_fields
from lexscore.corpora.uses import holds_uses
from lexscore.plumbing.questions import Choice, Question


class Dating(Enum):
    """What tells the bin of a text."""

    NAMES = "by the names and order of the files and folders"
    ROWS = "by the date in each row"
    USES = "as the table of uses states"
    NONE = "not at all"


class TextFile(NamedTuple):
    path: Path
    size: int
    form: RecordForm | None = None  # None for running text.
    bin: int = 0
    year: int | None = None


class CorpusPlan(NamedTuple):
    files: Sequence[TextFile]
    dating: Dating
    bins: Sequence[Bin]  # Empty where rows give them.
    options: CorpusOptions


def resolve(
    parts: list[Part], options: CorpusOptions, are_listed: bool, timeless: bool = False
) -> CorpusPlan:
    """`are_listed` says that the user named the parts one by one, and `timeless` asks for a single bin."""
    sizes = {file: size for part in parts for file, size in part.files.items()}
    forms = {file: record_form(file, options) for file in sizes}
    tables = [form for form in forms.values() if form]
    are_tables = len(tables) == len(forms)
    if are_tables and all(holds_uses(form.names) for form in tables):
        return CorpusPlan(
            [TextFile(file, sizes[file], forms[file]) for file in sizes], Dating.USES, [], options
        )
    if timeless:
        whole = Binned([Bin("all", None)], parts, [0] * len(parts))
        return CorpusPlan(_files(whole, forms, options, by_rows=False), Dating.NONE, whole.bins, options)
    if are_tables and _is_dated_by_rows(parts, tables[0], options, are_listed):
        files = _files(Binned([], parts, [0] * len(parts)), forms, options, by_rows=True)
        return CorpusPlan(files, Dating.ROWS, [], options)
    binned = into_bins(parts, options, are_listed)
    return CorpusPlan(_files(binned, forms, options, by_rows=False), Dating.NAMES, binned.bins, options)


def _files(
    binned: Binned, forms: Mapping[Path, RecordForm | None], options: CorpusOptions, by_rows: bool
) -> list[TextFile]:
    files = []
    for part, number in zip(binned.parts, binned.bin_of):
        year = part.span[0] if part.span and part.span[0] == part.span[1] else None
        for path, size in part.files.items():
            form = forms[path]
            files.append(
                TextFile(path, size, form and with_fields(path, form, options, by_rows), number, year)
            )
    return files


def _is_dated_by_rows(
    parts: Sequence[Part], form: RecordForm, options: CorpusOptions, are_listed: bool
) -> bool:
    """Otherwise each table belongs to a bin by its name, like a file of text."""
    if options.date_field or len(parts) == 1:
        return True
    if options.order or (are_listed and not options.cuts):
        return False
    if not all(part.span for part in parts):
        return True
    if form.date_fields and not options.cuts:
        choices = [
            Choice("the rows' dates count", ["--date-field", form.date_fields[0]]),
            Choice("each file or folder is a bin", ["--order", "dates"]),
        ]
        raise Question(["Both the names and the rows of these tables hold dates."], choices)
    return bool(form.date_fields)
