"""Do intervals cover, and are tests honest? Run: python benchmarks/simulation.py [TRIALS]

Each trial draws 500 concept pairs in five languages, with ten cross-lingual sets of two lines a
row. A system errs on the concept, on each language's words, and on the single line. The truth is
SciPy's score on 400,000 rows.
"""

from __future__ import annotations

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # The trials run in parallel instead.

import itertools
import sys
from collections import defaultdict
from functools import partial
from multiprocessing import Pool

import numpy as np
from scipy import stats

from lexscore.stats.significance import compare
from lexscore_scorer import bootstrap
from lexscore_scorer.items import Array, Gold
from lexscore_scorer.metrics import METRICS

ROWS, RESAMPLES = 500, 1000
SETS = [(a, a) for a in range(5)] + list(itertools.combinations(range(5), 2))
GLOBALS = {"global, best 4": (slice(0, 5), 4), "global, best 6": (slice(5, 15), 6)}
SINGLES = {"monolingual": 0, "cross-lingual": 5}
# Each language's error, and the shares of its variance that belong to the concept and the words.
WORLDS = {
    "languages differ": ([1.25, 1.6, 1.75, 1.9, 2.1], 0.45, 0.4),
    "languages tie": ([1.75] * 5, 0.45, 0.4),
    "languages tie, errors mostly unshared": ([1.75] * 5, 0.1, 0.4),
}
BETTER = 0.85  # The better system's error, relative to the others'.


def draw(world: str, rows: int, errors: list[float], seed: int, sets: int) -> list[bootstrap.Sample]:
    random = np.random.default_rng(seed)
    scale, concept_share, word_share = WORLDS[world]
    concept = random.uniform(0, 4, rows)
    golds = np.round(np.clip(concept + random.normal(0, 0.25, (5, rows)), 0, 4) * 12) / 12
    on_concept = random.normal(size=(len(errors), rows)) * concept_share**0.5
    on_words = random.normal(size=(5, len(errors), rows)) * word_share**0.5
    samples = []
    for a, b in SETS[:sets]:
        row = np.tile(np.arange(rows), 1 if a == b else 2)
        words = on_words[a] if a == b else (on_words[a] + on_words[b]) / 2**0.5
        on_line = random.normal(size=(len(errors), len(row))) * (1 - concept_share - word_share) ** 0.5
        error = ((on_concept + words)[:, row] + on_line) * (scale[a] + scale[b]) / 2
        systems = list(concept[row] + error * np.array(errors)[:, None])
        gold = (golds[a] + golds[b])[row] / 2
        samples.append(
            bootstrap.Sample(
                METRICS["harmonic"],
                bootstrap.Clusters("", rows, row),
                Gold(gold, row),
                systems,
                [METRICS["harmonic"].function(gold, system) for system in systems],
            )
        )
    return samples


def truth(world: str, error: float) -> dict[str, float]:
    scores = [
        stats.hmean(
            [stats.pearsonr(s.gold.values, s.systems[0])[0], stats.spearmanr(s.gold.values, s.systems[0])[0]]
        )
        for s in draw(world, 400_000, [error], 10**9, 15)
    ]
    best = {name: np.mean(sorted(scores[part])[-k:]) for name, (part, k) in GLOBALS.items()}
    return {**{name: scores[index] for name, index in SINGLES.items()}, **best}


def measure(samples: list[bootstrap.Sample]) -> dict[str, tuple[Array, Array, Array]]:
    """Each system's score, its resamples, and those without the correction for choosing the best."""
    points = np.array([[s.metric.score(s.gold, system) for system in s.systems] for s in samples])
    draws = np.array(bootstrap.resample_scores(samples, RESAMPLES))
    measured = {name: (points[i], draws[i], draws[i]) for name, i in SINGLES.items() if i < len(samples)}
    for name, (part, k) in GLOBALS.items():
        if part.stop <= len(samples):
            runs = range(points.shape[1])
            corrected = [bootstrap.resample_best_mean(points[part, r], draws[part, r], k) for r in runs]
            plain = np.sort(draws[part], axis=0)[-k:].mean(axis=0)
            measured[name] = (np.sort(points[part], axis=0)[-k:].mean(axis=0), np.array(corrected), plain)
    return measured


def three_systems(world: str, true: dict[str, float], seed: int) -> dict[tuple[str, str], float]:
    outcome = {}
    for name, (scores, draws, plain) in measure(draw(world, ROWS, [1, 1, BETTER], seed, 15)).items():
        for label, resampled in (("coverage", draws), ("uncorrected", plain)):
            intervals = [bootstrap.estimate(scores[r], resampled[r]) for r in (0, 1)]
            outcome[name, label] = np.mean([low <= true[name] <= high for _, low, high in intervals])
        p = compare(scores, draws).p
        outcome[name, "false positives"] = p[0, 1] <= 0.05
        outcome[name, "power"] = p[2, 0] <= 0.05 and scores[2] > scores[0]
    return outcome


def ten_systems(world: str, seed: int) -> dict[tuple[str, str], float]:
    measured = measure(draw(world, ROWS, [1] * 10, seed, 15))
    return {(name, "ten split"): compare(s, draws).beats.any() for name, (s, draws, _) in measured.items()}


def main(trials: int) -> None:
    for world in WORLDS:
        true, better = truth(world, 1), truth(world, BETTER)
        with Pool() as pool:
            outcomes = pool.map(partial(three_systems, world, true), range(trials))
            outcomes += pool.map(partial(ten_systems, world), range(trials, trials + trials // 2))
        rates: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
        for outcome in outcomes:
            for (name, label), value in outcome.items():
                rates[name][label].append(value)
        print(f"{world} ({trials} trials; half as many of ten systems)")
        for name, figures in rates.items():
            shares = ", ".join(f"{label} {np.mean(values):.1%}" for label, values in figures.items())
            print(
                f"  {name}: {shares}; true score {true[name]:.3f}, gap {better[name] - true[name]:.3f}",
                flush=True,
            )


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 2000)
