"""False verdicts and planted change on the State of the Union corpus.

Run: python benchmarks/change_quality.py steps|frequency|figures|planted [FIRST_SEED [TRIALS [MODEL...]]]
"""

from __future__ import annotations

import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Callable, Mapping, Sequence

import numpy as np
import timing
from scipy import stats

from lexscore.change import ModelOptions, report
from lexscore.change.controls import LEVEL
from lexscore.change.evaluations import WordLists, evaluate
from lexscore.change.lists import Shift
from lexscore.change.measure import Change, measure_words
from lexscore.change.method import MODELS, Method, Model, load_model, open_method
from lexscore.corpora import CorpusOptions
from lexscore.corpora.bins import Bin
from lexscore.corpora.corpus import Corpus, Sentences, Text
from lexscore.corpora.words import is_number
from lexscore_scorer.items import Array

RELATED = (
    "army navy; war peace; tax taxes; house senate; gold silver; men women; exports imports; "
    "revenue expenditures; court courts; laws law; france spain; land lands; labor capital; debt treasury"
)
SHIFTS = np.array([1, 2, 4, 8])
BANDS = [(0, 60), (60, 300), (300, 1000), (1000, 2500)]  # Ranks by frequency.
THINNED = [3, 9, 18, 30]  # Words of each band.
WORDS = 100
Random = np.random.RandomState
Figures = Mapping[str, Sequence[float]]  # Each is averaged over all trials.


def method_on(text: Text, bin_of: Array, model: Model = MODELS["ppmi"]) -> Method:
    bins = [Bin(str(n), 1900.0 + n) for n in range(bin_of.max() + 1)]
    return Method(bins, Corpus(text, bins, bin_of)).using(model)


def all_ids(text: Text) -> tuple[Array, Array]:
    """Each token's id, and its sentence."""
    numbers = np.arange(len(text.document_of))
    ids = np.concatenate([block for _, block, _ in text.tokens.blocks(numbers)])
    return ids, np.repeat(numbers, np.diff(text.tokens.bounds))


def with_ids(text: Text, ids: Array) -> Text:
    tokens = Sentences()
    tokens.append(ids)
    tokens.bounds = text.tokens.bounds
    return text._replace(tokens=tokens)


def at_random(count: int, shares: Array, random: Random) -> Array:
    return random.permutation(
        np.searchsorted(shares.cumsum() / shares.sum(), np.arange(count) / count, "right")
    )


def verdicts(title: str, change: Change, rows: Array | slice) -> Figures:
    p, figure = change.p[rows, 0], change.change[rows, 0]
    return {
        f"{title}, p <= 0.05": p[np.isfinite(p)] <= LEVEL,
        f"{title}, change": figure[np.isfinite(figure)],
    }


def quiet_step(corpus: Corpus, count: int, model: Model, random: Random) -> Figures:
    """The speeches in `count` real periods, of which two are mixed, so that nothing changes between those."""
    text, step = corpus.text, random.randint(count - 1)
    of_speech = np.arange(len(text.documents)) * count // len(text.documents)
    mixed = np.flatnonzero(np.isin(of_speech, [step, step + 1]))
    of_speech[mixed] = random.permutation(of_speech[mixed])
    method = method_on(text, of_speech[text.document_of], model)
    common = method.on([step, step + 1]).commonest(BANDS[-1][1])
    samples = [random.choice(common[first:last], 60, replace=False).tolist() for first, last in BANDS]
    change = measure_words(
        method, [word for sample in samples for word in sample], [(step, step + 1)], labels=False
    )

    # Then some become 2, 4 or 8 times rarer, at single places or in whole speeches. If many of the commonest
    # did so at once, the contexts of all words would really change.
    ids, sentences = all_ids(text)
    speeches, rare = text.document_of[sentences], corpus.ranked[-5000:]
    band_of = np.repeat(range(len(BANDS)), THINNED)
    words = [word for sample, size in zip(samples, THINNED) for word in sample[:size]]
    for word in corpus.ids(words):
        places = np.flatnonzero((ids == word) & (of_speech[speeches] == step + 1))
        draws = (
            random.rand(len(places)) if random.randint(2) else random.rand(len(of_speech))[speeches[places]]
        )
        lost = places[draws > 1 / random.choice(SHIFTS[1:])]
        ids[lost] = random.choice(rare, len(lost))
    method = method_on(with_ids(text, ids), of_speech[text.document_of], model)
    rarer, found = measure_words(method, words, [(step, step + 1)], labels=False), {}
    for number, (first, last) in enumerate(BANDS):
        found.update(verdicts(f"ranks {first + 1} to {last}", change, slice(60 * number, 60 * number + 60)))
        found.update(verdicts(f"ranks {first + 1} to {last}, rarer", rarer, band_of == number))
    return found


def targets_and_donors(corpus: Corpus, least: int, most: int, random: Random) -> tuple[Array, Array]:
    ranked = np.argsort(-corpus.counts, kind="stable")[: (corpus.counts >= least).sum()]
    pool = np.array(
        [n for n in ranked if not is_number(corpus.text.words[n])][(corpus.counts > most).sum() :]
    )
    chosen = np.sort(random.choice(len(pool) // 2, WORDS, replace=False)) * 2
    return pool[chosen + 1], pool[chosen]


def rarer_words(corpus: Corpus, models: Mapping[str, Model], random: Random) -> Figures:
    """Speeches go to two bins at random. Later, words lose single sentences, or all of theirs in a speech."""
    text, found = corpus.text, {}
    for by_speech in (False, True):
        bin_of = at_random(len(text.documents), np.ones(2), random)[text.document_of]
        ids, shifts = (
            targets_and_donors(corpus, 150, 400, random)[0],
            random.permutation(np.resize(SHIFTS, WORDS)),
        )
        rows, sentences = corpus.sentences_with(ids)
        draws = random.rand(WORDS, len(bin_of))[rows, text.document_of[sentences] if by_speech else sentences]
        bin_of[sentences[(draws > 1 / shifts[rows]) & (bin_of[sentences] == 1)]] = -1
        for name, model in models.items():
            change = measure_words(method_on(text, bin_of, model), [text.words[n] for n in ids], labels=False)
            title = f"{name}, by {'speeches' if by_speech else 'sentences'}"
            found.update(
                {**verdicts(title, change, slice(None)), f"{title}, no verdict": np.isnan(change.p[:, 0])}
            )
    return found


def replacement(corpus: Corpus, shifts: Array, random: Random) -> Figures:
    """In the later bin, 0 to 100% of the uses of each word are another word's."""
    text, (ids, sentences) = corpus.text, all_ids(corpus.text)
    later = random.permutation(len(text.documents))[len(text.documents) // 2 :]
    bin_of, speech_of = 1 * np.isin(text.document_of, later), text.document_of[sentences]
    places = np.concatenate([np.flatnonzero(speech_of == speech) for speech in later])
    targets, donors = targets_and_donors(corpus, 300, 2000, random)
    shares = random.permutation(np.linspace(0, 1, WORDS))
    for target, donor, share, shift in zip(
        targets, donors, shares, random.permutation(np.resize(shifts, WORDS))
    ):
        kept, others = (random.permutation(places[ids[places] == word]) for word in (target, donor))
        count = len(kept) // shift
        taken = min(round(share * count), len(others))
        ids[kept[count - taken :]], ids[others[:taken]] = donor, target
    change = measure_words(
        method_on(with_ids(text, ids), bin_of), [text.words[n] for n in targets], labels=False
    )
    return {
        name: [stats.spearmanr(shares, getattr(change, name)[:, 0], nan_policy="omit")[0]]
        for name in ("distance", "change")
    }


def figures(method: Method, random: Random) -> Figures:
    """How often each figure of the report is beyond chance."""
    common, is_long = method.commonest(3000), len(method.bins) > 2
    pools = ((common[2000:], 13), (common[100:400], 19), (common[400:2000], 40))
    words = [word for pool, count in pools for word in random.choice(pool, count, replace=False).tolist()]
    lists = WordLists(
        [Shift(a, b, 1, None) for a, b in map(str.split, RELATED.split(";")) if is_long],
        {word: number < 13 for number, word in enumerate(words[:32])},  # The rare ones are called changed.
        dict(zip(words, -method.counts(words).sum(axis=1))),  # Ratings that are only rarity.
    )
    change, findings = (
        measure_words(method, words, labels=False),
        evaluate(method, words if is_long else [], lists),
    )
    p = {"a word": change.p, "mean distance": [step.p for step in report.mean_curve(change)[0]]}
    p.update({name: finding.figure.p for name, finding in findings.items()})
    if is_long:
        table = findings["known_shifts"].table
        p["a related pair"] = [row[-1] for row in table.rows]
        p["a pair, by its paper's test"] = [row[-3] if row[-4] > 0 else 1 for row in table.rows]
    return {name: np.extract(np.isfinite(values), values) <= LEVEL for name, values in p.items()}


def contest(corpus: Corpus, models: Mapping[str, Model], seed: int) -> Figures:
    method = Method(corpus.bins, corpus, options=ModelOptions(seed=seed))
    rows = report.contest(list(map(method.using, models.values())))[0].rows
    return {f"{row[0]}, {title}": [row[n]] for row in rows for title, n in (("AUC", 1), ("peak", 3))}


def show(title: str, trial: Callable[[int], Figures], seeds: range) -> None:
    results = defaultdict(list)
    for seed in seeds:
        for name, values in trial(seed).items():
            results[name].append(values)
    print(f"{title}, {len(seeds)} seeds")
    for name, trials in results.items():
        means = [np.mean(values) for values in trials if len(values)]
        found = f"{np.concatenate(trials).mean():.3f} +- {stats.sem(means):.3f}" if means[1:] else "not given"
        print(f"  {name}: {found}", flush=True)


def main(scratch: Path, part: str, first: str = "1000", trials: str = "10", *names: str) -> None:
    corpus = open_method([timing.speeches(scratch)], CorpusOptions(bins=2), ModelOptions(), True, list).corpus
    assert corpus
    text, seeds, names = corpus.text, range(int(first), int(first) + int(trials)), names or ("ppmi",)
    models = {name: load_model(name, ModelOptions(uses=30)) for name in names}

    def unchanged(title: str, pieces: Array, shares: Array, documents: Array) -> None:
        def trial(seed: int) -> Figures:
            random = Random(seed)
            bin_of = at_random(pieces.max() + 1, shares, random)[pieces]
            return figures(method_on(text._replace(document_of=documents), bin_of), random)

        show(title, trial, seeds)

    if part == "steps":
        for name, count in ((name, count) for name in names for count in (2, 3, 7)):
            show(
                f"{name}, {count} bins",
                lambda seed, n=name, c=count: quiet_step(corpus, c, models[n], Random(seed)),
                seeds,
            )
    elif part == "frequency":
        show("False verdicts", lambda seed: rarer_words(corpus, models, Random(seed)), seeds)
    elif part == "figures":
        speeches = text.document_of
        unchanged("Speeches at random in two bins", speeches, np.ones(2), speeches)
        unchanged("The same, joined into one file for each bin", speeches, np.ones(2), 0 * speeches)
        unchanged(
            "Speeches at random in seven bins that grow by a quarter",
            speeches,
            1.25 ** np.arange(7),
            speeches,
        )
    else:
        show(
            "Spearman with the share replaced",
            lambda seed: replacement(corpus, SHIFTS[:1], Random(seed)),
            seeds,
        )
        show("The same, 1 to 8 times rarer", lambda seed: replacement(corpus, SHIFTS, Random(seed)), seeds)
        show("Planted change", lambda seed: contest(corpus, models, seed), seeds)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary), *sys.argv[1:])
