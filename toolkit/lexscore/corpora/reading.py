"""A corpus, read exactly as its plan says."""

from __future__ import annotations

from typing import Iterable, Iterator, Sequence

import numpy as np

from lexscore.corpora import plain_text, records
from lexscore.corpora.corpus import Corpus, Document, Texts
from lexscore.corpora.dates import MOST_NAMED_BINS, Bin, cut
from lexscore.corpora.dwug import read_collection
from lexscore.corpora.options import CorpusOptions
from lexscore.corpora.plain_text import Advance
from lexscore.corpora.resolve import CorpusPlan, Dating, TextFile
from lexscore.corpora.tokenise import Tokeniser
from lexscore.plumbing.progress import progress
from lexscore_scorer.items import Array
from lexscore_scorer.parallel import reuse_memory
from lexscore_scorer.problems import LexscoreError, printable


def read_corpus(plan: CorpusPlan, keep_text: bool) -> Corpus:
    """`keep_text` also keeps each sentence as it was written."""
    reuse_memory()
    if plan.dating is Dating.USES:
        return read_collection(plan)
    tokeniser, documents, periods = Tokeniser(plan.options.language, keep_text), [], []
    with progress("Reading", "B", total=sum(file.size for file in plan.files)) as bar:
        for file in plan.files:

            def advance(position: int, before: int = bar.n) -> None:
                bar.update(before + position - bar.n)

            for document, pieces in _documents(file, plan.options.lines, advance):
                periods.append(document.year if plan.dating is Dating.ROWS else file.bin)
                documents += [document] if keep_text else []
                tokeniser.start_document()
                for piece in pieces:
                    tokeniser.add(piece)
            advance(file.size)
    starts, written = tokeniser.finish()
    if not periods:
        raise LexscoreError("No row of the corpus holds any text.")
    bins, bin_of = plan.bins, np.array(periods)
    if plan.dating is Dating.ROWS:
        bins, bin_of = _by_year(bin_of, np.diff(starts, append=tokeniser.tokens.length), plan.options)
    texts = Texts(written.sentences, documents, starts) if written else None
    return Corpus(tokeniser.tokens, bins, starts, bin_of, texts, plan.options.language)


def _documents(
    file: TextFile, lines: str | None, advance: Advance
) -> Iterator[tuple[Document, Iterable[str]]]:
    name = printable(file.path.name)
    if not file.form:
        yield Document(name, file.year), plain_text.pieces(file.path, lines, advance)
        return
    for number, year, text in records.documents(file.path, file.form, advance):
        prose = plain_text.unwrapped(text) if plain_text.is_wrapped(text, lines) else text
        yield Document(f"{name}, row {number}", year or file.year), [prose]


def _by_year(years: Array, sizes: Array, options: CorpusOptions) -> tuple[Sequence[Bin], Array]:
    are_few = not options.cuts and len(set(years.tolist())) <= MOST_NAMED_BINS
    return cut(list(zip(years, years)), sizes.tolist(), options.bins, 1 if are_few else options.years)
