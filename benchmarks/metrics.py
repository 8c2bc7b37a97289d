"""`rank` by alpha and macro-F1, against scipy.stats.bootstrap over their libraries."""

from __future__ import annotations

import tempfile
import timeit
from functools import partial
from pathlib import Path
from typing import Callable

import krippendorff
import numpy as np
from scipy import stats
from sklearn.metrics import f1_score

import lexscore
from lexscore.cli import main
from lexscore_scorer.items import Array

ITEMS, SYSTEMS = 2444, 10
PEERS: dict[str, Callable[[Array, Array], float]] = {
    "alpha": lambda gold, system: krippendorff.alpha([gold, system], level_of_measurement="ordinal"),
    "macro_f1": partial(f1_score, average="macro"),
}


def against_the_peer(metric: str, scratch: Path) -> None:
    random = np.random.default_rng(0)
    gold = random.integers(1, 5, ITEMS)
    systems = (gold + random.normal(0, 1, (SYSTEMS, ITEMS))).round().clip(1, 4).astype(int)
    words = [f"word{number}" for number in range(ITEMS)]
    (scratch / "en.csv").write_text("word,label\n" + "".join(map("{},{}\n".format, words, gold)))
    main(["new", str(scratch / metric), str(scratch / "en.csv"), "--metric", metric, "--scale", "1", "4"])
    runs = {str(number): {"en": dict(zip(words, system.tolist()))} for number, system in enumerate(systems)}
    ours = min(timeit.repeat(partial(lexscore.rank, runs, scratch / metric), number=1, repeat=5))
    options = {"paired": True, "vectorized": False, "n_resamples": 10_000, "method": "percentile"}
    theirs = timeit.timeit(
        lambda: [stats.bootstrap((gold, s), PEERS[metric], **options) for s in systems], number=1
    )
    print(f"{metric}: rank {ours:.3f} s, SciPy {theirs:.1f} s, ratio {theirs / ours:.0f} (target: 100)")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        for name in PEERS:
            against_the_peer(name, Path(temporary))
