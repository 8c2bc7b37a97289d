"""Uses of target words, in the tables that DWUG, NorDiaChange and CoMeDi publish."""

from __future__ import annotations

import re
from collections import Counter
from pathlib import Path
from typing import Collection, NamedTuple, Sequence, Tuple

from lexscore.corpora.dates import year_of
from lexscore.corpora.options import CorpusOptions
from lexscore.corpora.records import record_form, records
from lexscore.plumbing.streams import files_in
from lexscore_scorer.problems import plural, quote, refuse, some

USES_FILE = re.compile(r"uses\.[ct]sv(\.\w+)?", re.I)
SPAN_COLUMNS = ("indexes_target_token", "indices_target_token")
MOST_BAD_SPANS = 0.1  # Of a word's uses. Published collections have up to one in eleven.
Spans = Tuple[Tuple[int, int], ...]


class Use(NamedTuple):
    """One occurrence of a word: `text[start:end]` is the word as it was written."""

    text: str
    start: int
    end: int
    word: str
    spans: Spans  # That span, and any further parts of a split target, as in "fangen ... an".
    identifier: str = ""
    year: int | None = None
    grouping: str = ""  # The period that its table states.
    source: str = ""  # Its document.
    bin: int = 0
    offset: int = 0


def holds_uses(columns: Collection[str]) -> bool:
    return "lemma" in columns and "context" in columns and any(name in columns for name in SPAN_COLUMNS)


def read_uses(
    paths: Sequence[Path], separator: str | None = None, quotes: str | None = None
) -> tuple[dict[tuple[str, str], Use], list[str]]:
    """The uses by lemma and identifier, and notes. A path is a table, or holds files named uses.csv."""
    rows: dict[tuple[str, str], list[str]] = {}
    repeated = 0
    for path in paths:
        files = [file for file in files_in(path) if file == path or USES_FILE.fullmatch(file.name)]
        for file in files or [path]:
            form = files and record_form(file, CorpusOptions(separator=separator, quotes=quotes))
            if not (form and holds_uses(form.names)):
                refuse(str(file), f"expected uses, in the columns lemma, context and {SPAN_COLUMNS[0]}")
            span = next(name for name in SPAN_COLUMNS if name in form.names)
            fields = ["lemma", "identifier", "context", span, "grouping", "date"]
            for number, record in records(file, form, fields):
                lemma, identifier, text, *others = (record.get(name, "") for name in fields)
                key = lemma.strip(), identifier.strip() or f"{file}, row {number}"
                row = [text, *map(str.strip, others)]
                repeated += key in rows
                if not key[0]:
                    refuse(str(file), f"expected a lemma in row {number:,}")
                if rows.setdefault(key, row) != row:
                    message = f"which is also the identifier of another use of {key[0]}"
                    refuse(str(file), message, "Give each use its own.", found=quote(key[1]))
    name = some([str(path) for path in paths], 1)
    if not rows:
        refuse(name, "there is no use here")
    texts, cells, groupings, dates = zip(*rows.values())
    checked, notes = check_spans(name, texts, cells, [lemma for lemma, _ in rows])
    if repeated:
        notes.append(f"Left out {plural(repeated, 'row')} with a use that was read already.")
    uses = {
        key: Use(text, *spans[0], key[0], spans, key[1], year_of(date), grouping)
        for key, text, spans, grouping, date in zip(rows, texts, checked, groupings, dates)
        if spans
    }
    return uses, notes


def check_spans(
    name: str, texts: Sequence[str], cells: Sequence[str], lemmas: Sequence[str] = ()
) -> tuple[list[Spans], list[str]]:
    """Each text's spans, which are empty if they miss its target, and a note on those. Many are refused.

    A cell is like 4:10 or 4-10, or 4:10;17:19 for a split target. Offsets count characters from 0.
    """
    lemmas = lemmas or [""] * len(texts)
    checked = list(map(_verified, texts, cells, lemmas))
    bad = [row for row, spans in enumerate(checked) if not spans]
    if not bad:
        return checked, []
    of_word, bad_of_word = Counter(lemmas), Counter(lemmas[row] for row in bad)
    # If one word's spans are shifted, those that happen to fit other words are as wrong as the rest.
    shifted = [row for row in bad if bad_of_word[lemmas[row]] > max(1, MOST_BAD_SPANS * of_word[lemmas[row]])]
    row = (shifted or bad)[0]
    marked = [texts[row][start:end] for start, end in _parsed(cells[row])]
    example = f"{quote(cells[row])} gives {quote(*marked or [''])} in {quote(texts[row])}"
    if shifted or len(bad) > max(1, MOST_BAD_SPANS * len(texts)) or len(bad) == len(texts):
        remedy = "A span counts characters from 0, not bytes, UTF-16 units or words. Or state --quotes."
        refuse(name, f"{len(bad):,} of {len(texts):,} spans miss their target, as {example}", remedy)
    return checked, [f"Left out {plural(len(bad), 'use')} whose span misses its target, as {example}."]


def _parsed(cell: str) -> Spans:
    parts = [re.fullmatch(r" *(\d{1,9})[:-](\d{1,9}) *", part) for part in re.split("[;,]", cell)]
    return tuple(sorted((int(part[1]), int(part[2])) for part in parts if part)) if all(parts) else ()


def _verified(text: str, cell: str, lemma: str) -> Spans:
    spans = _parsed(cell)
    if not spans or any(end > len(text) or not text[start:end].strip() for start, end in spans):
        return ()
    target = "".join(text[start:end] for start, end in spans).lower()
    word = re.sub(r"_[^\W_]+$", "", lemma.lower())  # Without a tag, as in plane_nn.
    if word == target:
        return spans
    # Scripts without capitals often have no spaces either, or join particles to a word.
    around = (text[edge - 1 : edge + 1] for span in spans for edge in span if 0 < edge < len(text))
    cuts_word = any(all(letter.lower() != letter.upper() for letter in pair) for pair in around)
    # An inflected form shares letters with its lemma. If it does not, the lemma must not stand elsewhere.
    is_alike = any(word[n : n + 2] in target for n in range(len(word) - 1))
    is_elsewhere = word and not is_alike and re.search(rf"(?<![a-z]){re.escape(word)}(?![a-z])", text.lower())
    return () if cuts_word or is_elsewhere else spans
