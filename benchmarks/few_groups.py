"""Intervals and tests on 5 to 99 groups, in simulation. Run: python benchmarks/few_groups.py [TRIALS]"""

from __future__ import annotations

import sys

import numpy as np

from lexscore.stats.significance import compare
from lexscore_scorer import bootstrap
from lexscore_scorer.items import Array, Gold
from lexscore_scorer.metrics import METRICS

GROUPS = (5, 8, 15, 30, 55, 99)
MEAN_SIZE = 20


def world(metric: str, sizes: Array, random: np.random.Generator) -> tuple[Array, list[Array], Array]:
    """Gold and two equally good systems. A group shares part of its gold, and of each system's error."""
    group = np.repeat(np.arange(len(sizes)), sizes)

    def partly_shared() -> Array:
        return 0.6 * random.normal(size=len(sizes))[group] + 0.8 * random.normal(size=len(group))

    gold = partly_shared()
    values = [gold, *(0.7 * gold + 0.7 * partly_shared() for _ in range(2))]
    cuts = {"accuracy": [0], "alpha": [-0.8, 0, 0.6]}.get(metric)
    gold, *systems = (np.digitize(row, cuts) * 1.0 for row in values) if cuts else values
    return gold, systems, group


def rates(name: str, groups: int, are_equal: bool, trials: int) -> tuple[float, float]:
    """The percentages of false differences, and of intervals that hold the truth."""
    metric, random = METRICS[name], np.random.default_rng([groups, are_equal])
    gold, systems, _ = world(name, np.full(100_000, 5), random)
    truth, different, covered = metric.function(gold, systems[0]), 0, 0
    for _ in range(trials):
        sizes = np.full(groups, MEAN_SIZE) if are_equal else 2 + random.geometric(1 / (MEAN_SIZE - 2), groups)
        gold, systems, group = world(name, sizes, random)
        scores = [metric.function(gold, system) for system in systems]
        clusters = bootstrap.Clusters("", groups, group)
        sample = bootstrap.Sample(metric, clusters, Gold(gold, np.arange(len(gold))), systems, scores)
        [resampled] = bootstrap.resample_scores([sample], bootstrap.RESAMPLES)
        different += compare(np.array(scores), resampled).p[0, 1] <= 0.05
        _, low, high = bootstrap.estimate(scores[0], resampled[0])
        covered += low <= truth <= high
    return 100 * different / trials, 100 * covered / trials


if __name__ == "__main__":
    trials = int(sys.argv[1]) if sys.argv[1:] else 2000
    print("False differences (target: 6.5 at most) and coverage (93 at least), for groups:", *GROUPS)
    for name in ("spearman", "accuracy", "alpha"):
        for are_equal in (True, False):
            cells = ("{:.1f}, {:.1f}".format(*rates(name, groups, are_equal, trials)) for groups in GROUPS)
            print(name, "equal" if are_equal else "unequal", *cells, sep=" | ", flush=True)
