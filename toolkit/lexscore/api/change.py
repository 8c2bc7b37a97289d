"""Measuring semantic change."""

from __future__ import annotations

import os
from typing import Any, Iterable

from lexscore.change.result import Change
from lexscore.kit.locating import as_path
from lexscore.kit.options import PathLike
from lexscore.tables.datasets import listed as _listed
from lexscore_scorer.bootstrap import SEED


def measure_change(
    corpus: PathLike | Iterable[PathLike],
    words: PathLike | Iterable[str] | None = None,
    *,
    model: Any = "ppmi",
    raw: bool = False,
    controls: int | None = None,
    distance: str | None = None,
    uses: int | None = None,
    seed: int = SEED,
    bins: int | None = None,
    years: int | None = None,
    order: str | None = None,
    skip: str | Iterable[str] = (),
    text_field: str | None = None,
    date_field: str | None = None,
    lines: str | None = None,
    language: str = "",
    separator: str | None = None,
    quotes: str | None = None,
    aligned: bool = False,
) -> Change:
    """Measure each word's change between time bins, against controls in which nothing changes.

    Args:
        corpus: A folder, zip or table of dated texts; or a text, folder or vector file for each bin.
        words: A list of words, or a file with one on each line. By default, the corpus's frequent words.
        model: "ppmi", "svd" or "sgns", each also with "-tr"; "hf:NAME"; or a function from a list of uses to
            a matrix with a row for each. A use has `text`, `start` and `end`.
        raw: Plain distances, with no controls.
        controls: How many. By default 3 for svd and sgns, and otherwise 199.
        distance: For a contextual model: "apd", which is the default, or "prototype".
        uses: For a contextual model: how many to sample for each word and bin. By default 100.
        seed: For the controls and the sample.
        bins: Cut dated texts into this many bins of about equal size.
        years: Cut them into bins of this many years.
        order: "dates" or "given": each file or folder is a bin, in that order.
        skip: Names of files or folders to leave out, in which * matches any text.
        text_field: The field of a CSV or JSONL file that holds the text.
        date_field: The field that holds the date.
        lines: "sentences" if each line is one, or "wrapped" for hard-wrapped prose.
        language: A code such as "tr" or "fa", for that language's spelling rules.
        separator: Of a table: "tab", "comma" and so on, where the file leaves a doubt.
        quotes: "csv", "none" or "backslash", likewise.
        aligned: The vector files are in one space already.

    Returns:
        A result whose `rows()` give each word's counts, distance, noise, change, p and label for each step.
        It has the same as arrays of words by steps, and `to_latex()` and `to_markdown()`.

    Example:
        >>> change = lexscore.measure_change("examples/texts.csv", ["mouse", "bread"], bins=2)
        >>> [row["p"] < 0.05 for row in change.rows()]
        [True, False]
    """
    from lexscore.change.catalogue import ModelOptions
    from lexscore.change.lists import read_words
    from lexscore.change.method import loaded, method_for, require_use_for
    from lexscore.change.periods import Sources, open_periods
    from lexscore.change.words import measure_words
    from lexscore.corpora.options import CorpusOptions

    options = ModelOptions(model, 0 if raw else controls, distance, uses, seed)
    require_use_for([options])
    listed = (
        None
        if words is None
        else read_words(as_path(words, ""))
        if isinstance(words, (str, os.PathLike))
        else list(map(str, _listed(words)))
    )
    paths = [as_path(path, "corpus is a path or a list of paths") for path in _listed(corpus)]
    reading = CorpusOptions(
        bins, years, order, _listed(skip), text_field, date_field, lines, language, separator, quotes
    )
    options = loaded(options)
    periods = open_periods(Sources(paths, aligned), reading, keep_text=options.is_contextual)
    return measure_words(method_for(periods, options), listed)
