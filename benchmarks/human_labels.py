"""`change` on DWUG EN, against SemEval-2020's English gold.

Run: python benchmarks/human_labels.py [hf:NAME]
"""

from __future__ import annotations

import shutil
import sys
import tempfile
from functools import lru_cache
from pathlib import Path

import numpy as np
import timing
from scipy import stats

import lexscore
from lexscore.change.measure import Change
from lexscore.vectors.hub import TargetEncoder


def gold(subtask: int) -> dict[str, float]:
    text = (timing.data() / "semeval2020" / "truth" / f"task{subtask}" / "english.txt").read_text()
    return {word: float(value) for word, value in map(str.split, text.splitlines())}


def show(name: str, change: Change) -> None:
    graded, binary = (np.array([values[word] for word in change.words]) for values in (gold(2), gold(1)))

    def rho(scores: np.ndarray) -> float:
        return stats.spearmanr(graded, scores[:, 0])[0]

    print(
        f"{name}: distance {rho(change.distance):.3f}, controls "
        f"{np.mean(list(map(rho, change.in_controls))):.3f}, "
        f"change {rho(change.change):.3f}; {(change.p <= 0.05).sum()} with p <= 0.05, "
        f"{change.changed.sum():.0f} labelled "
        f"changed, accuracy {np.mean(change.changed[:, 0] == binary):.3f}; all stable "
        f"{np.mean(binary == 0):.3f}",
        flush=True,
    )


def main(scratch: Path) -> None:
    shutil.unpack_archive(timing.data() / "change" / "dwug-en-uses.tar.xz", scratch, filter="data")
    show("ppmi", lexscore.measure_change(scratch, gold(2)))
    for name in sys.argv[1:]:
        encode = lru_cache(maxsize=None)(TargetEncoder(name))  # Both distances take the same vectors.
        for distance in ("apd", "prototype"):
            change = lexscore.measure_change(
                scratch, gold(2), model=lambda uses, encode=encode: encode(tuple(uses)), distance=distance
            )
            show(f"{name}, {distance}", change)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
