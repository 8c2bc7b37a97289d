"""A corpus in which one word drifts, and PPMI by its definition."""

import functools
import zlib
from collections import Counter

import numpy as np

from lexscore.change import ModelOptions
from lexscore.change.method import open_method
from lexscore.corpora import CorpusOptions
from tests.support import lines, topic_sentences, unzipped, write

YEARS = range(1900, 1980, 10)


def dense_ppmi(text, word, vocabulary, whole=None):
    """The textbook definition, by loops: window 5, context counts to the power 0.75.

    `whole` is the text that gives those counts, if it is another.
    """
    together = np.zeros(len(vocabulary))
    frequency = np.array(list(map(Counter((whole or text).split()).__getitem__, vocabulary)))
    for words in map(str.split, text.splitlines()):
        for i, centre in enumerate(words):
            for other in words[max(0, i - 5) : i] + words[i + 1 : i + 6] if centre == word else []:
                together[vocabulary.index(other)] += 1
    share = np.maximum(frequency, 1) ** 0.75 / (frequency**0.75).sum()
    return np.array([max(0, np.log(n / together.sum() / p)) if n else 0 for n, p in zip(together, share)])


def curves(path):
    rows = [
        line.split("\t") for line in unzipped(path.read_bytes())["change.output.txt"].decode().splitlines()
    ]
    return {row[0]: [float(value) for value in row[1:]] for row in rows}


def write_drifting(folder):
    """`drifter` moves from the topic of `aaa` to that of `aab`; `stayer` keeps to the first."""
    texts = {}
    for step, year in enumerate(YEARS):
        rows = [row.rsplit(" ", 1)[0] for row in topic_sentences(1500, year)]
        more = [row.rsplit(" ", 1)[0] for row in topic_sentences(3000, step)]
        old, new = ([row for row in more if row[2] == topic] for topic in "ab")
        rows += [f"drifter {row}" for row in old[: 105 - 15 * step] + new[: 15 * step]]
        rows += [f"stayer {row}" for row in old[105:210]]
        texts[f"{year}.txt"] = lines(np.random.RandomState(step).permutation(rows))
    write(folder, texts)
    return texts


def opened(*paths, **options):
    return open_method(paths, CorpusOptions(**options), ModelOptions(), True, list)


def bag_of_words(uses):
    """A contextual model that needs no download: a sum of random vectors for the words around a use."""
    contexts = (f"{use.text[: use.start]} {use.text[use.end :]}".lower().split() for use in uses)
    return [sum(map(_random_vector, words), np.zeros(32)) for words in contexts]


@functools.lru_cache(maxsize=None)
def _random_vector(word):
    return np.random.RandomState(zlib.crc32(word.encode())).normal(size=32)
