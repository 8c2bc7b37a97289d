"""`rank` against scipy.stats.bootstrap, and on hundreds of runs. Run: python benchmarks/ranking.py"""

from __future__ import annotations

import statistics
import tempfile
import timeit
from functools import partial
from pathlib import Path

import numpy as np
import timing
from scipy import stats

import lexscore
from lexscore_scorer.items import Array

ROUNDS = 3


def scipy_intervals(gold: Array, systems: Array, batch: int) -> Array:
    def correlation(x: Array, y: Array) -> Array:
        x, y = x - x.mean(-1, keepdims=True), y - y.mean(-1, keepdims=True)
        dot = partial(np.einsum, "...i,...i")
        return dot(x, y) / np.sqrt(dot(x, x) * dot(y, y))

    def score(rows: Array, axis: int) -> Array:
        x, y = gold[rows], systems[:, rows]
        r, rho = correlation(x, y), correlation(stats.rankdata(x, axis=-1), stats.rankdata(y, axis=-1))
        return 2 * r * rho / (r + rho)

    rows = (np.arange(len(gold)),)
    result = stats.bootstrap(
        rows, score, n_resamples=10_000, batch=batch, vectorized=True, method="percentile"
    )
    return np.array(result.confidence_interval).T


def against_scipy(ref: Path) -> None:
    gold = np.loadtxt(next(ref.rglob("en.test.gold.txt")))
    systems = gold + np.random.default_rng(0).normal(0, 1.3, (10, len(gold)))
    ours = partial(
        lexscore.rank, {str(n): {"en": system} for n, system in enumerate(systems)}, ref, subtask=1
    )
    intervals = [s.score[1:] for s in sorted(ours().rankings["en"].standings, key=lambda s: s.run)]
    print(f"intervals differ by at most {np.abs(intervals - scipy_intervals(gold, systems, 64)).max():.4f}")

    calls = {
        "rank": ours,
        **{f"SciPy, batch {n}": partial(scipy_intervals, gold, systems, n) for n in (16, 64, 512)},
    }
    rounds = [{name: timeit.timeit(call, number=1) for name, call in calls.items()} for _ in range(ROUNDS)]
    seconds = {name: statistics.median(times[name] for times in rounds) for name in calls}
    print(*(f"{name}: {value:.3f} s" for name, value in seconds.items()), sep="\n")
    of_rank = seconds.pop("rank")
    print(f"  fastest SciPy / rank = {min(seconds.values()) / of_rank:.1f} (target: 40)")


def many_runs(ref: Path, scratch: Path) -> None:
    random = np.random.default_rng(0)
    golds = {path.name.split(".")[0]: np.loadtxt(path) for path in ref.rglob("*.test.gold.txt")}
    runs = [scratch / f"run{n}" for n in range(300)]
    for run in runs:
        run.mkdir()
        noise = random.uniform(0.8, 3)
        for code, gold in golds.items():
            np.savetxt(run / f"{code}.output.txt", gold + random.normal(0, noise, len(gold)), "%.6f")
    for form, options in (("printed", []), ("with --out", ["--out", scratch / "out"])):
        commands = {
            f"{n} runs, {form}": timing.lexscore("rank", *runs[:n], "--ref", ref, *options) for n in (300, 30)
        }
        timing.ratio(timing.interleaved(commands, rounds=1), *commands, target="12 at most")


if __name__ == "__main__":
    official = timing.data() / "semeval2017" / "SemEval17-Task2"
    against_scipy(official)
    with tempfile.TemporaryDirectory() as temporary:
        many_runs(official, Path(temporary))
