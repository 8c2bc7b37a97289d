"""Uses of target words in the columns of DWUG's uses.csv: as a corpus, and as an export."""

from __future__ import annotations

import re
import zlib
from typing import Iterable, Sequence

import numpy as np

from lexscore.corpora.corpus import Corpus, Document, Texts
from lexscore.corpora.dates import Bin, cut, within_bin_limit
from lexscore.corpora.options import CorpusOptions
from lexscore.corpora.resolve import CorpusPlan
from lexscore.corpora.tokenise import Tokeniser
from lexscore.corpora.uses import Use, read_uses
from lexscore.plumbing.streams import natural
from lexscore.tables.spelling import normalise
from lexscore_scorer.items import Array
from lexscore_scorer.problems import LexscoreError

COLUMNS = ("lemma", "pos", "date", "grouping", "identifier", "description", "context")
COLUMNS_OF_OFFSETS = ("indexes_target_token", "indexes_target_sentence")


def read_collection(plan: CorpusPlan) -> Corpus:
    """The bins are the groupings, unless the options cut by date."""
    read, _ = read_uses([file.path for file in plan.files], plan.options.separator, plan.options.quotes)
    found = [
        (use._replace(source=re.sub(r"-\d+-\d+$", "", use.identifier)), use.grouping) for use in read.values()
    ]
    bins, bin_of = _bins(found, plan.options)
    by_document: dict[tuple[int, str], list[Use]] = {}
    for (use, _), number in zip(found, bin_of.tolist()):
        by_document.setdefault((number, use.source), []).append(use._replace(bin=number))
    # Neighbours are dealt together, and the files are sorted by word, so the documents are shuffled.
    order = sorted(by_document, key=lambda key: zlib.crc32(key[1].encode(errors="replace")))

    tokeniser, ordered = (
        Tokeniser(plan.options.language, keep_text=True),
        [use for key in order for use in by_document[key]],
    )
    for use in ordered:
        tokeniser.start_document()  # So that the tokeniser tells where each use starts.
        # Counting models know the target by its lemma.
        tokeniser.add(f"{use.text[: use.start]} {use.word} {use.text[use.end :]}\n")
    offsets, written = tokeniser.finish()
    assert written
    uses: dict[str, list[Use]] = {normalise(use.word, plan.options.language): [] for use, _ in found}
    for use, offset in zip(ordered, offsets.tolist()):
        uses[normalise(use.word, plan.options.language)].append(use._replace(offset=offset))
    starts = offsets[np.cumsum([0, *(len(by_document[key]) for key in order[:-1])])]
    documents = [Document(key[1], by_document[key][0].year) for key in order]
    texts = Texts(written.sentences, documents, starts, uses)
    return Corpus(
        tokeniser.tokens, bins, starts, np.array([key[0] for key in order]), texts, plan.options.language
    )


def uses_file(uses: Iterable[Use], bins: Sequence[Bin]) -> str:
    """Like DWUG's own it has no quoting, which no cell needs: white space has become spaces."""
    rows = [(*COLUMNS, *COLUMNS_OF_OFFSETS)]
    for number, use in enumerate(uses, 1):
        about = (use.word, "", str(use.year or ""), str(use.bin + 1), f"{use.source}-{number}-{use.start}")
        rows.append((*about, bins[use.bin].label, use.text, f"{use.start}:{use.end}", f"0:{len(use.text)}"))
    return "".join("\t".join(row) + "\n" for row in rows)


def _bins(found: Sequence[tuple[Use, str]], options: CorpusOptions) -> tuple[Sequence[Bin], Array]:
    years = np.array([use.year or 0 for use, _ in found])
    if options.cuts and years.all():
        return cut(list(zip(years, years)), [1] * len(years), options.bins, options.years)
    groupings = sorted({grouping for _, grouping in found}, key=natural)
    if options.cuts or "" in groupings:
        raise LexscoreError(
            f"Every use needs a {'date' if options.cuts else 'grouping'}, but some have none."
        )
    within_bin_limit(len(groupings))
    bin_of = np.array([groupings.index(grouping) for _, grouping in found])
    return [_bin(name, years[bin_of == number]) for number, name in enumerate(groupings)], bin_of


def _bin(grouping: str, years: Array) -> Bin:
    if not years.all():
        return Bin(grouping, None)
    first, last = int(years.min()), int(years.max())
    return Bin(
        f"{grouping} ({first}-{last})" if last > first else f"{grouping} ({first})", (first + last) / 2
    )
