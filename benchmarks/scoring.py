"""evaluate.py against its floor, and against the last release. Run: python benchmarks/scoring.py"""

from __future__ import annotations

import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
from timing import ROOT, data, interleaved, ratio, released


def one_dataset(folder: Path, lines: int) -> Path:
    random = np.random.default_rng(0)
    gold = random.uniform(0, 4, lines)
    for name in ("ref", "res"):
        (folder / name).mkdir(parents=True)
    task = (
        f"name: t\nsubtasks:\n- metric: harmonic\n  datasets:\n    x:\n      lines:\n        test: {lines}\n"
    )
    (folder / "ref" / "task.yaml").write_text(task)
    np.savetxt(folder / "ref" / "x.test.gold.txt", gold, "%.2f")
    np.savetxt(folder / "res" / "x.output.txt", gold + random.normal(size=lines), "%.6f")
    return folder


def main(scratch: Path) -> None:
    real = scratch / "real"
    shutil.copytree(data() / "semeval2017" / "SemEval17-Task2", real / "ref")
    shutil.copytree(data() / "semeval2017" / "runs" / "minilm-multilingual", real / "res")
    # A platform unpacks the program anew for each run, so it has no compiled files.
    fresh = shutil.copytree(
        ROOT / "scoring_program", scratch / "fresh", ignore=shutil.ignore_patterns("__pycache__")
    )
    evaluate = [sys.executable, ROOT / "scoring_program" / "evaluate.py"]
    old = [*released(scratch), scratch / "released" / "scoring_program" / "evaluate.py"]
    commands = {
        "floor": [sys.executable, "-c", "import numpy, yaml"],
        "evaluate.py": [*evaluate, real, scratch / "out"],
        "evaluate.py uncompiled": [sys.executable, "-B", fresh / "evaluate.py", real, scratch / "out"],
        "10,000 lines": [*evaluate, one_dataset(scratch / "small", 10_000), scratch / "out"],
        "100,000 lines": [*evaluate, one_dataset(scratch / "large", 100_000), scratch / "out"],
        "released": [*old, real, scratch / "out"],
        "released, 100,000 lines": [*old, scratch / "large", scratch / "out"],
    }
    costs = interleaved(commands, rounds=21)
    ratio(costs, "evaluate.py", "floor", "2.5 at most")
    ratio(costs, "evaluate.py uncompiled", "floor")
    ratio(costs, "100,000 lines", "10,000 lines", "10 at most")
    ratio(costs, "evaluate.py", "released", "1 at most")
    ratio(costs, "100,000 lines", "released, 100,000 lines", "1.1 at most")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
