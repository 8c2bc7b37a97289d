"""False verdicts and planted change on the State of the Union corpus.

Run: python benchmarks/change_quality.py frequency|figures|planted [FIRST_SEED [TRIALS [MODEL...]]]
"""

from __future__ import annotations

import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Callable, Sequence

import numpy as np
import timing
from scipy import stats

from lexscore.change.catalogue import MODELS, ModelOptions
from lexscore.change.controls import LEVEL, p_values
from lexscore.change.lists import Shift
from lexscore.change.method import Method, loaded, method_for
from lexscore.change.periods import Periods, Sources, open_periods
from lexscore.change.planting.plant import plant
from lexscore.change.report import evaluations
from lexscore.change.report.planted import contest
from lexscore.change.words import measure_words
from lexscore.corpora.corpus import Corpus, Document, Texts
from lexscore.corpora.dates import Bin
from lexscore.corpora.options import CorpusOptions
from lexscore.corpora.storage import END, Tokens
from lexscore_scorer.items import Array

RELATED = (
    "army navy; war peace; tax taxes; house senate; gold silver; men women; exports imports; "
    "revenue expenditures; court courts; laws law; france spain; land lands; labor capital; debt treasury"
)
SHIFTS = np.array([1, 2, 4, 8])
WORDS = 100
Random = np.random.RandomState


def assembled(corpus: Corpus, bins: Sequence[Sequence[Array]], documents: bool = True) -> Periods:
    """A new corpus, from each bin's texts as ids."""
    tokens, periods = Tokens(corpus.words), [Bin(str(n), 1900.0 + n) for n in range(len(bins))]
    texts = [list(own) if documents else [np.concatenate(own)] for own in bins]
    lengths = np.array([len(text) for own in texts for text in own])
    ids, starts = np.concatenate([text for own in texts for text in own]), lengths.cumsum() - lengths
    tokens.append(ids)
    bounds, words = np.append(0, tokens.sentence_ends()), np.array(corpus.words, object)

    def sentences(numbers: Array) -> list[str]:
        return [" ".join(words[ids[bounds[n] : bounds[n + 1] - 1]]) for n in numbers]

    written = Texts(sentences, [Document("", None)] * len(starts), starts)
    return Periods(
        periods,
        Corpus(tokens, periods, starts, np.repeat(np.arange(len(bins)), list(map(len, texts))), written),
    )


def dealt(texts: Sequence[Array], shares: Array, random: Random) -> list[list[Array]]:
    edges = (shares.cumsum()[:-1] / shares.sum() * len(texts)).astype(int)
    return [[texts[n] for n in own.tolist()] for own in np.split(random.permutation(len(texts)), edges)]


def thinned(
    speeches: Sequence[Array], words: Array, shifts: Array, by_documents: bool, random: Random
) -> list[Array]:
    """Each word becomes that many times rarer, by losing single sentences, or all of its own in a speech."""
    kept = []
    for speech in speeches:
        sentence_of = np.append(0, (speech == END).cumsum()[:-1])
        dropped = []
        for word, shift in zip(words, shifts):
            own = np.unique(sentence_of[speech == word])
            dropped.append(
                own[np.broadcast_to(random.rand(1 if by_documents else len(own)) > 1 / shift, len(own))]
            )
        kept.append(speech[~np.isin(sentence_of, np.concatenate(dropped))])
    return [speech for speech in kept if len(speech)]


def targets_and_donors(
    corpus: Corpus, least: int, most: int, count: int, random: Random
) -> tuple[Array, Array]:
    counts = corpus.counts[corpus.ranked]
    pool = corpus.ids(corpus.commonest(least_count=least)[int((counts > most).sum()) :])
    chosen = np.sort(random.choice(len(pool) // 2, count, replace=False)) * 2
    return pool[chosen + 1], pool[chosen]


def false_verdicts(
    corpus: Corpus, speeches: Sequence[Array], models: dict[str, ModelOptions], random: Random
) -> dict[str, float]:
    """Speeches go to two bins at random, and only the words' frequency changes."""
    found = {}
    for by_documents in (False, True):
        earlier, later = dealt(speeches, np.ones(2), random)
        ids, _ = targets_and_donors(corpus, 150, 400, WORDS, random)
        shifts = random.permutation(np.resize(SHIFTS, WORDS))
        periods = assembled(corpus, [earlier, thinned(later, ids, shifts, by_documents, random)])
        for name, options in models.items():
            p = measure_words(method_for(periods, options), [corpus.words[n] for n in ids], labels=False).p[
                :, 0
            ]
            title = f"{name}, by {'documents' if by_documents else 'sentences'}"
            found[title] = np.mean(np.nan_to_num(p, nan=1) <= LEVEL)
            found[f"  {title}, 4 or 8 times rarer"] = np.mean(np.nan_to_num(p[shifts > 2], nan=1) <= LEVEL)
            found[f"  {title}, without a verdict"] = np.isnan(p).mean()
    return found


def replacement(corpus: Corpus, speeches: Sequence[Array], shifts: Array, random: Random) -> dict[str, float]:
    """In the later bin, 0 to 100% of the uses of each word are another word's."""
    earlier, later = dealt(speeches, np.ones(2), random)
    targets, donors = targets_and_donors(corpus, 300, 2000, WORDS, random)
    shares, ids = random.permutation(np.linspace(0, 1, WORDS)), np.concatenate(later)
    for target, donor, share, shift in zip(
        targets, donors, shares, random.permutation(np.resize(shifts, WORDS))
    ):
        own, others = (random.permutation(np.flatnonzero(ids == word)) for word in (target, donor))
        count = len(own) // shift
        taken = min(round(share * count), len(others))
        ids[own[count - taken :]], ids[others[:taken]] = donor, target
    periods = assembled(corpus, [earlier, np.split(ids, np.cumsum(list(map(len, later)))[:-1])])
    change = measure_words(
        method_for(periods, ModelOptions()), [corpus.words[n] for n in targets], labels=False
    )
    return {
        name: stats.spearmanr(shares, getattr(change, name)[:, 0], nan_policy="omit")[0]
        for name in ("distance", "change")
    }


def figures(method: Method, random: Random) -> dict[str, float]:
    """How often each figure of the report is beyond noise."""
    periods = method.periods
    common = periods.commonest(3000)
    pools = ((common[2000:], 13), (common[100:400], 19), (common[400:2000], 40))
    words = [word for pool, count in pools for word in random.choice(pool, count, replace=False).tolist()]
    shifts = [Shift(a, b, 1, None) for a, b in map(str.split, RELATED.split(";"))] * (len(periods.bins) > 2)
    distances, cosines = method.measure(words, [shift[:2] for shift in shifts], range(method.controls + 1))
    curves, p = evaluations.WordCurves(words, distances, method.can_judge(words)), p_values(distances)
    classified = evaluations.WordCurves(words[:32], distances[:, :32], curves.can_judge[:32])
    curve = evaluations.mean_curve(curves)
    assert curve
    verdicts = {
        "mean distance": curve.overall,
        "13 rare words against 19 frequent": evaluations.attested(
            classified, np.arange(32) < 13
        ).relative_difference,
        "ratings that are only rarity": evaluations.graded(
            curves, -periods.counts(words).sum(axis=1), None
        ).spearman,
    }
    found = {"a word": np.mean(p[np.isfinite(p)] <= LEVEL)}
    if shifts:
        known = evaluations.known_shifts(periods.bins, shifts, cosines, np.ones(len(shifts), bool))
        verdicts.update({"slope": curve.slope, "all related pairs": known.expected_sign})
        found.update(
            {"a related pair": known.beyond_control, "(a pair, by its paper's test)": known.significant.value}
        )
    return {**found, **{name: figure.p <= LEVEL for name, figure in verdicts.items()}}


def planted(corpus: Corpus, models: dict[str, ModelOptions], seed: int) -> dict[str, float]:
    results = contest(*plant(corpus, 50, seed), models).models
    return {
        f"{name}, {title}": value
        for name in models
        for title, value in (("AUC", results[name].auc.value), ("peak", results[name].accuracy))
    }


def show(title: str, trial: Callable[[int], dict[str, float]], seeds: range) -> None:
    results = defaultdict(list)
    for seed in seeds:
        for name, value in trial(seed).items():
            results[name].append(float(value))
    print(f"{title}, {len(seeds)} seeds")
    for name, values in results.items():
        print(f"  {name}: {np.mean(values):.3f} +- {stats.sem(values):.3f}", flush=True)


def main(scratch: Path, part: str, first: str = "1000", trials: str = "10", *names: str) -> None:
    corpus = open_periods(Sources([timing.speeches(scratch)]), CorpusOptions(bins=2), keep_text=True).corpus
    assert corpus
    ids = np.concatenate([ids for _, ids in corpus.tokens.blocks()])
    speeches, seeds = np.split(ids, corpus.texts.starts[1:]), range(int(first), int(first) + int(trials))
    models = {name: loaded(ModelOptions(name, uses=30)) for name in names or MODELS}

    def unchanged(title: str, texts: Sequence[Array], shares: Array, documents: bool) -> None:
        def trial(seed: int) -> dict[str, float]:
            random = Random(seed)
            return figures(
                method_for(assembled(corpus, dealt(texts, shares, random), documents), ModelOptions()), random
            )

        show(title, trial, seeds)

    if part == "frequency":
        show("False verdicts", lambda seed: false_verdicts(corpus, speeches, models, Random(seed)), seeds)
    elif part == "figures":
        unchanged("Speeches at random in two bins", speeches, np.ones(2), documents=True)
        unchanged("The same, joined into one file for each bin", speeches, np.ones(2), documents=False)
        sentences = np.split(ids, corpus.sentence_ends[:-1])
        unchanged("Shuffled sentences in seven bins that grow by half", sentences, 1.5 ** np.arange(7), False)
    else:
        show(
            "Spearman with the share replaced",
            lambda seed: replacement(corpus, speeches, SHIFTS[:1], Random(seed)),
            seeds,
        )
        show(
            "The same, 1 to 8 times rarer",
            lambda seed: replacement(corpus, speeches, SHIFTS, Random(seed)),
            seeds,
        )
        show("Planted change", lambda seed: planted(corpus, models, seed), seeds)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary), *sys.argv[1:])
