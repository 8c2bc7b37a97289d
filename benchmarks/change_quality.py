"""False verdicts and planted change on the State of the Union corpus.

Run: python benchmarks/change_quality.py [FIRST_SEED [TRIALS]]
"""

from __future__ import annotations

import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Callable, Sequence

import numpy as np
import timing
from lexscore.change.measuring.fitted import MODELS
from lexscore.change.measuring.periods import Source, open_source
from lexscore.change.measuring.words import measure_words
from lexscore.corpora.periods import Bin
from scipy import stats

from lexscore.change.answers import complete_curves
from lexscore.change.controls import LEVEL, corrected, mean, p_values
from lexscore.change.lists import Shift
from lexscore.change.measuring.counts import occurrences
from lexscore.change.planting import plant as synth
from lexscore.change.report import evaluations
from lexscore.corpora.corpus import END, Corpus, Tokens
from lexscore.corpora.resolve import Options
from lexscore_scorer.kinds import Array, peak_labels

RELATED = (
    "army navy; war peace; tax taxes; house senate; gold silver; men women; exports imports; "
    "revenue expenditures; court courts; laws law; france spain; land lands; labor capital; debt treasury"
)
SEEDS = 10
Random = np.random.RandomState


def assembled(corpus: Corpus, bins: Sequence[Sequence[Array]], documents: bool) -> Source:
    """A new corpus, from each bin's texts as ids."""
    tokens, periods = Tokens(corpus.words), [Bin(str(n), 1900.0 + n) for n in range(len(bins))]
    texts = [list(own) if documents else [np.concatenate(own)] for own in bins]
    lengths = np.array([len(text) for own in texts for text in own])
    tokens.append(np.concatenate([text for own in texts for text in own]))
    bin_of = np.repeat(np.arange(len(bins)), list(map(len, texts)))
    return Source(periods, Corpus(tokens, periods, lengths.cumsum() - lengths, bin_of, documents))


def dealt(texts: Sequence[Array], shares: Array, random: Random) -> list[list[Array]]:
    edges = (shares.cumsum()[:-1] / shares.sum() * len(texts)).astype(int)
    return [[texts[n] for n in own.tolist()] for own in np.split(random.permutation(len(texts)), edges)]


def verdicts(source: Source, random: Random) -> dict[str, float]:
    """How often each is "changed", and how word scores go with frequency."""
    corpus = source.corpus
    assert corpus
    common = corpus.frequent(3000)
    rare, frequent, others = (
        random.choice(pool, count, replace=False).tolist()
        for pool, count in ((common[2000:], 13), (common[100:400], 19), (common[400:2000], 40))
    )
    words = rare + frequent + others
    shifts = [Shift(a, b, 1, None) for a, b in map(str.split, RELATED.split(";"))] * (len(source.bins) > 2)
    distances, cosines, _ = source.measure("ppmi", 199, words, [shift[:2] for shift in shifts])
    counts, p = corpus.counts[corpus.ids(words)], p_values(distances)
    curve = evaluations.mean_curve(distances)
    assert curve
    attested = evaluations.attested(words[:32], np.arange(32) < 13, distances[:, :32])
    found = {
        "a word": np.mean(p[np.isfinite(p)] <= LEVEL),
        "mean distance": curve.overall.p <= LEVEL,
        "13 rare words against 19 frequent": attested.relative_difference.p <= LEVEL,
        "ratings that are only rarity": evaluations.graded(words, -counts, distances, None).spearman.p
        <= LEVEL,
    }
    if shifts:
        known = evaluations.known_shifts(source.bins, shifts, cosines)
        found["slope"] = curve.slope.p <= LEVEL
        found["a related pair"] = known.beyond_control
        found["all related pairs"] = known.expected_sign.p <= LEVEL
        found["(a pair, by its paper's test)"] = known.significant.value
    for name, scores in (
        ("distance", distances[0]),
        ("change", corrected(distances[0], mean(distances[1:]))),
    ):
        found[f"(Spearman of {name} with frequency)"] = stats.spearmanr(
            counts, mean(scores, 1), nan_policy="omit"
        )[0]
    return found


def replacement(corpus: Corpus, speeches: Sequence[Array], least: int, random: Random) -> dict[str, float]:
    """In the later bin, 0 to 100% of the uses of each of 100 words are another word's."""
    earlier, later = dealt(speeches, np.ones(2), random)
    pool = corpus.ranked[100:][corpus.counts[corpus.ranked[100:]] >= least]
    chosen = np.sort(random.choice(len(pool) // 2, 100, replace=False)) * 2
    targets, donors, shares = pool[chosen + 1], pool[chosen], random.permutation(np.linspace(0, 1, 100))
    ids = np.concatenate(later)
    for target, donor, share in zip(targets, donors, shares):
        own, others = (random.permutation(np.flatnonzero(ids == word)) for word in (target, donor))
        count = round(share * len(own))
        ids[own[:count]], ids[others[:count]] = donor, target
    later = np.split(ids, np.cumsum(list(map(len, later)))[:-1])
    source = assembled(corpus, [earlier, later], documents=True)
    change = measure_words(source, [corpus.words[n] for n in targets], "ppmi", None, labels=False)
    return {
        name: stats.spearmanr(shares, getattr(change, name)[:, 0], nan_policy="omit")[0]
        for name in ("distance", "change")
    }


def planted(corpus: Corpus, seed: int) -> dict[str, float]:
    text, plants = synth.plant(corpus, 50, seed)
    words, gold = synth.targets(plants)
    bins = np.split(all_ids(text), text.starts[np.flatnonzero(np.diff(text.deal[text.unit_of])) + 1])
    ends = assembled(text, [bins[:2], bins[5:]], documents=False)
    labels = measure_words(ends, words, "ppmi", None).changed[:, 0]
    counts = occurrences(text, text.ids(words), text.deal)
    growth = counts[:, -1] / counts[:, 0]
    found = {
        "labels, bins 1-2 against 6-7": np.mean(labels == gold),
        "(stable words labelled changed)": labels[gold == 0].mean(),
        "by total count": np.mean((counts.sum(1) > np.median(counts.sum(1))) == gold),
        "by growth in count": np.mean((growth > np.median(growth)) == gold),
    }
    for model in MODELS:
        curves = Source(text.bins, text).measure(model, 0, words).distances[0]
        found[f"peak, {model}"] = np.mean(peak_labels(complete_curves(curves)) == gold)
    return found


def all_ids(corpus: Corpus) -> Array:
    return np.concatenate([ids for _, ids in corpus.tokens.blocks()])


def show(title: str, trial: Callable[[int], dict[str, float]], seeds: range) -> None:
    results = defaultdict(list)
    for seed in seeds:
        for name, value in trial(seed).items():
            results[name].append(float(value))
    print(f"{title}, {len(seeds)} seeds")
    for name, values in results.items():
        print(f"  {name}: {np.mean(values):.3f} +- {stats.sem(values):.3f}", flush=True)


def main(scratch: Path, first: int = 1000, trials: int = 400) -> None:
    corpus = open_source([timing.speeches(scratch)], Options(bins=2)).corpus
    assert corpus
    ids = all_ids(corpus)
    speeches, sentences = np.split(ids, corpus.starts[1:]), np.split(ids, np.flatnonzero(ids == END)[:-1] + 1)
    few = range(first, first + SEEDS)
    for least in (100, 300):
        title = f"Spearman with the share replaced, in words of {least} occurrences or more"
        show(title, lambda seed, least=least: replacement(corpus, speeches, least, Random(seed)), few)
    show("Planted change", lambda seed: planted(corpus, seed), few)

    def unchanged(title: str, texts: Sequence[Array], shares: Array, documents: bool) -> None:
        def trial(seed: int) -> dict[str, float]:
            random = Random(seed)
            return verdicts(assembled(corpus, dealt(texts, shares, random), documents), random)

        show(title, trial, range(first, first + trials))

    unchanged("Speeches at random in two bins", speeches, np.ones(2), documents=True)
    unchanged("The same, joined into one file for each bin", speeches, np.ones(2), documents=False)
    unchanged("Shuffled sentences in seven bins that grow by half", sentences, 1.5 ** np.arange(7), False)
    print(f"Five points in order: p = {evaluations.trend(np.arange(5.0), np.arange(5.0)).p:.3f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary), *map(int, sys.argv[1:]))
