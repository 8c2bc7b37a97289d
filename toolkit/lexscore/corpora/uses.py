"""Uses of target words, in the tables that DWUG, NorDiaChange and CoMeDi publish."""

from __future__ import annotations

import re
from collections import Counter
from pathlib import Path
from typing import Collection, Iterable, Iterator, NamedTuple, Sequence, Tuple

from lexscore.corpora import CorpusOptions
from lexscore.corpora.bins import USES_FILE, Bin, year_of
from lexscore.corpora.files import rows, table_form
from lexscore.plumbing.streams import files_in
from lexscore_scorer.problems import plural, quote, refuse, some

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
    year: int = 0  # If it is known.
    grouping: str = ""  # The period that its table states.
    source: str = ""  # Its document.
    bin: int = 0
    sentence: int = 0  # Its number in the corpus.


def holds_uses(columns: Collection[str]) -> bool:
    return "lemma" in columns and "context" in columns and any(name in columns for name in SPAN_COLUMNS)


def read_uses(
    paths: Sequence[Path], separator: str | None = None, quotes: str | None = None
) -> tuple[dict[tuple[str, str], Use], list[str]]:
    """The uses by lemma and identifier, and notes. A path is a table, or holds files named uses.csv."""
    found: dict[tuple[str, str], list[str]] = {}
    count, name = 0, some(list(map(str, paths)), 1)
    for file in (f for path in paths for f in files_in(path) if f == path or USES_FILE.fullmatch(f.name)):
        for lemma, identifier, *row in _rows_of_uses(file, CorpusOptions(separator=separator, quotes=quotes)):
            count += 1
            key = lemma.strip(), identifier.strip() or f"use{count}"
            if not key[0]:
                refuse(str(file), "a use without a lemma", found=quote(row[0]))
            if found.setdefault(key, row) != row:
                refuse(
                    str(file), f"which is also the identifier of another use of {key[0]}", found=quote(key[1])
                )
    if not found:
        refuse(name, "there is no use here, expected a table such as DWUG's uses.csv")
    texts, cells, *_ = zip(*found.values())
    checked, notes = check_spans(name, texts, cells, [lemma for lemma, _ in found])
    if count > len(found):
        notes.append(f"Left out {plural(count - len(found), 'row')} with a use that was read already.")
    uses = {
        key: Use(text, *spans[0], key[0], spans, key[1], year_of(date), grouping.strip())
        for (key, (text, _, grouping, date, _)), spans in zip(found.items(), checked)
        if spans
    }
    return uses, notes


def _rows_of_uses(file: Path, options: CorpusOptions) -> Iterator[list[str]]:
    form = table_form(file, options)
    if not (form and holds_uses(form.names)):
        refuse(str(file), f"expected uses, in the columns lemma, context and {SPAN_COLUMNS[0]}")
    span = next(column for column in SPAN_COLUMNS if column in form.names)
    return rows(file, form, ["lemma", "identifier", "context", span, "grouping", "date"])


def check_spans(
    name: str, texts: Sequence[str], cells: Sequence[str], lemmas: Sequence[str] = ()
) -> tuple[list[Spans], list[str]]:
    """Each text's spans, which are empty if they miss its target, and a note on those. Many are refused.

    A cell is like 4:10 or 4-10, or 4:10;17:19 for a split target. Offsets count characters from 0.
    """
    lemmas = lemmas or [""] * len(texts)
    parsed = list(map(_parsed, cells))
    checked = [
        spans if _is_target(text, spans, lemma) else () for text, spans, lemma in zip(texts, parsed, lemmas)
    ]
    bad = [row for row, spans in enumerate(checked) if not spans]
    if not bad:
        return checked, []
    # If one word's spans are shifted, those that happen to fit other words are as wrong as the rest.
    of_word, bad_of_word = Counter(lemmas), Counter(lemmas[row] for row in bad)
    shares = [(count, of_word[lemma]) for lemma, count in bad_of_word.items()] + [(len(bad), len(texts))]
    text = texts[bad[0]]
    example = (
        f"{quote(cells[bad[0]])} gives "
        f"{quote(' '.join(text[start:end] for start, end in parsed[bad[0]]))} in {quote(text)}"
    )
    if not any(checked) or any(count > max(1, MOST_BAD_SPANS * total) for count, total in shares):
        remedy = (
            "A span is like 4:10, in characters from 0: not bytes, UTF-16 units or words. Or state --quotes."
        )
        refuse(name, f"{len(bad):,} of {len(texts):,} spans miss their target, as {example}", remedy)
    return checked, [f"Left out {plural(len(bad), 'use')} whose span misses its target, as {example}."]


def _parsed(cell: str) -> Spans:
    parts = [re.fullmatch(r" *(\d{1,9})[:-](\d{1,9}) *", part) for part in re.split("[;,]", cell)]
    return tuple(sorted((int(part[1]), int(part[2])) for part in parts if part)) if all(parts) else ()


def _is_target(text: str, spans: Spans, lemma: str) -> bool:
    if any(end > len(text) or not text[start:end].strip() for start, end in spans):
        return False
    target = "".join(text[start:end] for start, end in spans).lower()
    word = re.sub(r"_[^\W_]+$", "", lemma.lower())  # Without a tag, as in plane_nn.
    if word == target:
        return True
    # Scripts without capitals often have no spaces either, or join particles to a word.
    around = (f" {text} "[edge : edge + 2] for span in spans for edge in span)
    if any(all(letter.lower() != letter.upper() for letter in pair) for pair in around):
        return False
    # An inflected form shares letters with its lemma. If it does not, the lemma must not stand elsewhere.
    is_alike = not word or any(word[n : n + 2] in target for n in range(len(word) - 1))
    return is_alike or not re.search(rf"(?<![a-z]){re.escape(word)}(?![a-z])", text.lower())


def uses_table(uses: Iterable[Use], bins: Sequence[Bin]) -> str:
    """Like DWUG's it has no quoting, so tabs and line breaks become spaces."""
    lines = [
        f"lemma\tpos\tdate\tgrouping\tidentifier\tdescription\tcontext\t{SPAN_COLUMNS[0]}\tindexes_target_sentence"
    ]
    for use in uses:
        spans = ";".join(f"{start}:{end}" for start, end in use.spans)
        cells = [use.word, "", use.year or "", use.bin + 1, use.identifier, bins[use.bin].label]
        cells += [use.text, spans, f"0:{len(use.text)}"]
        lines.append("\t".join(re.sub(r"[\t\r\n]", " ", str(cell)) for cell in cells))
    return "\n".join(lines) + "\n"
