"""How often equally good systems differ on a task that `new` made. Run: python benchmarks/groups.py [TRIALS]

Each trial draws 150 concept pairs in four languages, and two systems whose errors are mostly the concept's.
"""

from __future__ import annotations

import contextlib
import io
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np

import lexscore
from lexscore.cli import main as run_command

ROWS, LANGUAGES = 150, ("en", "de", "es", "it")


def trial(scratch: Path, seed: int) -> dict[str, bool]:
    random = np.random.default_rng(seed)
    concept = random.uniform(0, 4, ROWS)
    for language in LANGUAGES:
        gold = np.clip(concept + random.normal(0, 0.25, ROWS), 0, 4)
        rows = "".join(f"{language}a{n},{language}b{n},{value:.2f}\n" for n, value in enumerate(gold))
        (scratch / f"{language}.csv").write_text(f"word1,word2,score\n{rows}")
    tables = [f"{language}={scratch / language}.csv" for language in LANGUAGES]
    options = ["--group-by", "row", "--cross-lingual", "--scale", "0", "4", "--best", "3", "4"]
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        assert run_command(["new", str(scratch / "task"), *tables, *options]) == 0

    runs: dict[str, dict[str, list[float]]] = {"a": {}, "b": {}}
    for run in runs.values():
        belief = concept + random.normal(0, 1.2, ROWS)
        for path in sorted((scratch / "task" / "reference_data").glob("*.test.data.txt")):
            listed = [int(line.split()[0][3:]) for line in path.read_text().splitlines()]
            run[path.name.split(".")[0]] = (belief[listed] + random.normal(0, 0.6, len(listed))).tolist()
    rankings = lexscore.rank(runs, scratch / "task").rankings
    return {
        key: rankings[key].pairs[0].p <= 0.05 for key in ("en", "en-de", "subtask1_global", "subtask2_global")
    }


def main(trials: int) -> None:
    differ = defaultdict(list)
    for seed in range(trials):
        with tempfile.TemporaryDirectory() as temporary:
            for key, verdict in trial(Path(temporary), seed).items():
                differ[key].append(verdict)
    for key, verdicts in differ.items():
        print(f"{key}: {np.mean(verdicts):.1%} of {trials} (target: 6% at most)")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1000)
