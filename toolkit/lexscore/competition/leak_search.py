"""Opening what participants can download, and finding the items and numbers in it for `leaks` to test."""

from __future__ import annotations

import html
import io
import itertools
import json
import math
import re
import tarfile
import zipfile
from collections import Counter
from contextlib import suppress
from functools import partial
from importlib import import_module
from itertools import chain
from typing import IO, Any, Collection, Iterable, Iterator, NamedTuple, Sequence

import numpy as np

from lexscore.competition.leaks import ENOUGH_ITEMS, ITEMS_TRIED, Mention, Secret
from lexscore.competition.reference_files import list_files
from lexscore.competition.stored import text_files
from lexscore.plumbing.streams import PACKINGS
from lexscore.tables.workbook import read_sheets
from lexscore_scorer.problems import LexscoreError, refuse
from lexscore_scorer.reading.archive import MAX_FILE_BYTES, other_archive
from lexscore_scorer.reading.cells import Row
from lexscore_scorer.reading.gold import Reference
from lexscore_scorer.reading.numbers import COMMA_NUMBER, LABELS, is_number, numbers
from lexscore_scorer.reading.sheet import (
    MAX_COLUMNS,
    MAX_HEADING_LINES,
    MAX_LINE_LENGTH,
    normalised,
    read_sheet,
)

_DEEPEST = 4  # Archives within archives.
_PIECE = 1 << 20  # Characters. A longer line is searched in pieces.
_ROWS_AT_ONCE = 50_000
_ROWS_KEPT = 200  # For each item.
_APART = r"""\s,;:|="'<>{}\[\]()*`&$\\"""
_TOKEN = re.compile(f"[^{_APART}]*[^{_APART}.!?]")
_JOINING = re.compile(r"[-_/](?=[^\W\d_])")  # As in cup-mug, or cup_n.
_MARKUP = re.compile(r"</?[a-z][\w:-]*|<!--|-->|\\[nt]", re.I)  # Attributes and comments stay.
_ESCAPE = re.compile(r"\\(u[\da-fA-F]{4}|x[\da-fA-F]{2})")  # As YAML writes letters outside ASCII.
_END_OF_ROW = re.compile(r"\}|</tr>|/>|\\n")
_LONGEST_RECORD = 60  # Lines.
_BY_ID, _BY_TEXT = -1, -2  # How a row names its item. Any other number is the place of a numeric ID.
_HTML_CELL = re.compile(r"<t[dh]\b[^<>]*>([^<]*)")
_STRAY_BYTES = 20  # Too few that are not UTF-8 to hide a table.
_DIGIT = re.compile(r"\d")
_OTHER_TABLES = re.compile(
    r"(?i).*\.(xls[bm]?|ods|numbers|parquet|feather|arrow|npy|pkl|pickle|sqlite3?|db|h5|rds|rdata|sav|dta|mat|zst|lz4)"
)


class Key(NamedTuple):
    """The tokens by which a row may name an item."""

    secret: Secret
    naming: int
    item: int
    tokens: list[str]


class LeakSearch:
    def __init__(self, references: Sequence[Reference], clean: Iterable[bytes]) -> None:
        """`clean` are contents that need no search."""
        self.secrets = [Secret(reference, code) for reference in references for code in reference.gold]
        self.clean = set(clean)
        for reference in references:  # The lists themselves are tested by `telling_items`.
            self.clean.update(list_files(reference).values(), text_files(reference.public).values())
        self.unsearched: list[str] = []
        keys = [key for secret in self.secrets for key in _keys(secret) if key.tokens]
        self.uses = Counter(chain.from_iterable(key.tokens for key in keys))
        self.by_rarest_token: dict[str, list[Key]] = {}
        for key in keys:
            self.by_rarest_token.setdefault(min(key.tokens, key=self.uses.__getitem__), []).append(key)
        # In another encoding, only items that are written in ASCII can be found.
        in_ascii = Counter((key.secret, "".join(key.tokens).isascii()) for key in keys)
        self.are_ascii = all(in_ascii[secret, True] >= in_ascii[secret, False] for secret in self.secrets)
        self.pairs: set[frozenset[str]] = set()  # Their tokens, once a file looks like a matrix.
        self.longest_key = max((len(" ".join(key.tokens)) for key in keys), default=0)

    def find(self, files: Collection[tuple[str, bytes]]) -> dict[tuple[str, bytes], list[str]]:
        """The leaks in each file. All are searched again if one showed a new order of the items."""
        leaks: dict[tuple[str, bytes], list[str]] = {file: [] for file in files}
        orders = 0
        while orders < sum(len(secret.orders) for secret in self.secrets) and not any(leaks.values()):
            orders, self.unsearched = sum(len(secret.orders) for secret in self.secrets), []
            for name, data in leaks:
                if data not in self.clean:
                    leaks[name, data] += dict.fromkeys(self._in_file(name, io.BytesIO(data), 0))
        return leaks

    def _in_file(self, name: str, stream: IO[bytes], depth: int) -> Iterator[str]:
        try:
            start = stream.read(1 << 13)
            encoding = json.detect_encoding(start)
            stream.seek(0)
            if depth > _DEEPEST or other_archive(start) in ("rar", "7z") or _OTHER_TABLES.fullmatch(name):
                refuse(name, "", "lexscore does not read this kind of table or archive.")
            if other_archive(start) or start.startswith(b"PK"):
                for inner, member in _members(name, stream, other_archive(start)):
                    if isinstance(member, list):
                        yield from self._in_table(inner, member)
                    else:
                        yield from self._in_file(inner, member, depth + 1)
            elif encoding.startswith("utf-8") and (
                b"\0" in start or start.startswith((b"%PDF", b"\xff\xd8"))
            ):
                self.unsearched.append(name)
            else:
                yield from self._in_text(name, stream, encoding)
        # Each library has its own ways to fail, and a file that fails is not clean.
        except Exception as error:
            why = "It is not UTF-8" if isinstance(error, UnicodeError) else "It is damaged or encrypted"
            if isinstance(error, LexscoreError):
                why = " ".join(error.problems).partition(": ")[2].rstrip(".")
            yield (
                f"{name} cannot be opened, so it may hold gold ({why}). Give it as Unicode text, "
                "or host it elsewhere"
            )

    def _in_text(self, name: str, stream: IO[bytes], encoding: str) -> Iterator[str]:
        data, rows = stream.read(MAX_FILE_BYTES + 1), []
        if len(data) <= MAX_FILE_BYTES and re.search(rb'["\d]', data):
            with suppress(LexscoreError):  # It is then searched line by line.
                has_ids = self.secrets[0].unit == "item"
                sheet = read_sheet(name, data, "", False, "\t;,", MAX_LINE_LENGTH, has_ids)
                rows = [*sheet.heading, *sheet.rows] if sheet.width > 1 else []
        if rows:
            yield from self._in_table(name, rows)
        yield from self._in_rows(name, _rows_of_json_columns(data))
        is_legible = self.are_ascii or (
            len(data) <= MAX_FILE_BYTES and data.decode(encoding, "replace").count("\ufffd") <= _STRAY_BYTES
        )
        text = io.TextIOWrapper(stream, encoding, "replace" if is_legible else "strict")
        if len(rows) < ENOUGH_ITEMS:
            yield from self._in_rows(name, _split_at_ends(_lines(text)))
            printed = ((number, line.split("|" if "|" in line else None)) for number, line in _lines(text))
            yield from self._in_matrix(name, printed)
        for table in data.split(b"<table")[1:]:
            html_rows = table.decode(errors="replace").split("<tr")
            yield from self._in_matrix(name, enumerate(map(_HTML_CELL.findall, html_rows)))
        if re.search(rb"\n[ \t]+\S|</td>", data):
            yield from self._in_rows(name, _split_at_ends(_records(_lines(text))))

    def _in_table(self, name: str, rows: Sequence[Row]) -> Iterator[str]:
        found = list(self._in_rows(name, ((line, "\t".join(cells)) for line, cells in rows)))
        is_wide = min(len(cells) for _, cells in rows if cells) >= ENOUGH_ITEMS and len(rows) <= ITEMS_TRIED
        if is_wide and not found:  # A survey has an item in each column.
            columns = itertools.zip_longest(*(cells for _, cells in rows), fillvalue="")
            found = list(self._in_rows(name, enumerate(map("\t".join, columns), 1)))
        yield from found or self._in_matrix(name, iter(rows))

    def _in_matrix(self, name: str, rows: Iterator[Row]) -> Iterator[str]:
        """It has a cell for every pair, so a single one that equals its gold is chance."""
        if self.secrets[0].unit == "pair":
            yield from self._in_rows(name, self._cells_of_matrix(rows), may_be_examples=False)

    def _cells_of_matrix(self, rows: Iterator[Row]) -> Iterator[tuple[int, str]]:
        """A pivot table has one word of a pair at the start of a row, and the other over a column."""

        def terms(cells: Sequence[str]) -> dict[int, frozenset[str]]:
            words = ((n, frozenset(_tokens(cell))) for n, cell in enumerate(cells) if not is_number(cell))
            return {column: tokens for column, tokens in words if tokens and tokens <= self.uses.keys()}

        top = list(itertools.islice(rows, MAX_HEADING_LINES + 1))
        header = max((cells for _, cells in top), key=lambda cells: len(terms(cells)), default=[])
        titles = terms(header)
        if len(titles) < ENOUGH_ITEMS:
            return
        if not self.pairs:
            self.pairs = {frozenset(key.tokens) for keys in self.by_rarest_token.values() for key in keys}
        width = 2 if 0 in titles else 1  # R leaves out the cell above the rows' names, which shifts the rest.
        for line, cells in chain(top, rows):
            for start, first in terms(cells[:2]).items():
                for column in (column for column, second in titles.items() if first | second in self.pairs):
                    yield line, "\t".join([cells[start], header[column], *cells[column : column + width]])

    def _in_rows(
        self, name: str, rows: Iterable[tuple[int, str]], may_be_examples: bool = True
    ) -> Iterator[str]:
        mentions: dict[tuple[Secret, int], dict[int, list[Mention]]] = {}
        block: list[list[float]] = []
        found: dict[Secret, str] = {}
        longest = max(len(order) for secret in self.secrets for order in secret.orders)
        for row, (line, text) in enumerate(rows):
            # Running text without a digit holds no clue, and a corpus is mostly that.
            if len(text) > self.longest_key + 40 and not _DIGIT.search(text):
                continue
            tokens = _tokens(text)
            for key in self._named(tokens):
                earlier = mentions.setdefault((key.secret, key.naming), {}).setdefault(key.item, [])
                if len(earlier) < _ROWS_KEPT:
                    earlier.append(Mention(line, row, *_values_and_words(tokens, key.tokens)))
            block.append(_values_and_words(tokens, [])[0])
            if len(block) >= _ROWS_AT_ONCE + longest:
                found.update(self._runs(block))
                del block[:-longest]
        found.update(self._runs(block))
        for (secret, _), named in mentions.items():
            found[secret] = secret.beside_its_items(named, may_be_examples) or found.get(secret, "")
            secret.learn_order(named)
        yield from (f"{name} holds the secret {secret.name}, {how}" for secret, how in found.items() if how)

    def _named(self, tokens: list[str]) -> Iterator[Key]:
        """The keys whose tokens are all in the row, unless another's cover more of it."""
        held = set(tokens)
        candidates = (
            key for token in held & self.by_rarest_token.keys() for key in self.by_rarest_token[token]
        )
        named = [key for key in candidates if held.issuperset(key.tokens)]
        for key in named:
            if all(map(is_number, key.tokens)):
                # Any of the row's numbers may be the ID, so each of the first places is tried by itself.
                places = (n for n in range(3) if tokens[n : n + len(key.tokens)] == key.tokens)
                yield from (key._replace(naming=place) for place in places)
            elif not any(
                other.secret is key.secret and set(key.tokens) < set(other.tokens) for other in named
            ):
                yield key

    def _runs(self, block: Sequence[list[float]]) -> dict[Secret, str]:
        """In each column, counted from the right, and in all numbers one after the other."""
        columns = itertools.zip_longest(
            *(values[: -MAX_COLUMNS - 1 : -1] for values in block if values), fillvalue=np.nan
        )
        runs = [column[np.isfinite(column)] for column in map(np.array, columns)]
        is_matrix = len(block) > ITEMS_TRIED and sum(map(len, block)) > _PIECE
        if len(runs) > 1 and not is_matrix:
            runs.append(np.array(list(chain(*block))))
        return {secret: "in its order" for secret in self.secrets if any(map(secret.is_in_run, runs))}


def _keys(secret: Secret) -> Iterator[Key]:
    namings = {_BY_ID: secret.items.ids}
    if secret.unit == "item":
        namings[_BY_TEXT] = secret.items.texts()
    for naming, names in namings.items():
        tokens = {cell: _tokens(cell) for cell in set(chain.from_iterable(names))}  # Sentences repeat.
        for item, name in enumerate(names):
            yield Key(secret, naming, item, list(chain.from_iterable(map(tokens.__getitem__, name))))


def _members(name: str, stream: IO[bytes], kind: str) -> Iterator[tuple[str, Any]]:
    """Each as a stream. A workbook gives the rows of its sheets, hidden ones too."""
    if kind in PACKINGS:
        yield (
            re.sub(r"\.(gz|bz2|xz)$", "", name) if _OTHER_TABLES.match(name) else name,
            import_module(PACKINGS[kind]).open(stream),
        )
    elif kind == "tar":
        with tarfile.open(fileobj=stream, mode="r:") as tar:
            yield from (
                (f"{name}/{member.name}", tar.extractfile(member)) for member in tar if member.isfile()
            )
    else:
        with zipfile.ZipFile(stream) as archive:
            if "xl/workbook.xml" in archive.namelist():
                stream.seek(0)
                yield from (
                    (name, sheet.rows)
                    for sheet in read_sheets(name, stream.read(), with_hidden=True).values()
                )
            elif "word/document.xml" in archive.namelist():
                yield name, io.BytesIO(re.sub(rb"</w:tr>", b"\n", archive.read("word/document.xml")))
            else:
                members = [member for member in archive.infolist() if not member.is_dir()]
                yield from ((f"{name}/{member.filename}", archive.open(member)) for member in members)


def _rows_of_json_columns(data: bytes) -> Iterator[tuple[int, str]]:
    """Of an object with a list for each column, as pandas' `to_dict("list")` gives."""
    with suppress(ValueError, AttributeError):
        columns = [column for column in json.loads(data).values() if isinstance(column, list)]
        yield from ((1, "\t".join(map(str, cells))) for cells in zip(*columns))


def _lines(text: IO[str]) -> Iterator[tuple[int, str]]:
    text.seek(0)
    return enumerate(iter(partial(text.readline, _PIECE), ""), 1)


def _split_at_ends(lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    return ((number, row) for number, line in lines for row in _END_OF_ROW.split(line) if row.strip())


def _records(lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """As YAML, XML and HTML spread one over lines: it starts at <tr>, or where the next line is indented."""
    start, record, indent = 1, [""], 0
    for number, line in lines:
        before, indent = indent, len(line) - len(line.lstrip())
        if "<tr" in line or len(record) > _LONGEST_RECORD:
            yield start, " ".join(record)
            start, record = number, []
        elif indent > before:
            yield start, " ".join(record[:-1])
            start, record = number - 1, record[-1:]
        record.append(line.replace("\\n", " "))
    yield start, " ".join(record)


def _tokens(text: str) -> list[str]:
    if "<" in text or "\\" in text:
        text = _MARKUP.sub(" ", _ESCAPE.sub(lambda escape: chr(int(escape[0][2:], 16)), text))
    text = html.unescape(text)
    if "," in text:
        text = COMMA_NUMBER.sub(lambda number: number[0].replace(",", "."), text)
    return _TOKEN.findall(_JOINING.sub(" ", normalised(text).casefold()))


def _values_and_words(tokens: list[str], key: list[str]) -> tuple[list[float], list[str]]:
    """Without the key's own: the 4 in a pair such as `4, quarter` is no gold."""
    rest = list(tokens)
    for token in key:
        with suppress(ValueError):
            rest.remove(token)
    values = numbers([LABELS.get(token, token) for token in rest]).tolist()
    return list(filter(math.isfinite, values)), [
        token for token, value in zip(rest, values) if math.isnan(value)
    ]
