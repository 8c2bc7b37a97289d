"""Synthetic change on the State of the Union corpus. Run: python benchmarks/change.py"""

from __future__ import annotations

import json
import re
import shutil
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import timing
from scipy import stats
from timing import cost, interleaved, ratio

import lexscore
from lexscore_scorer.kinds import Array

SEEDS = range(1, 6)


def accuracies(texts: Path, folder: Path, seed: int) -> dict[str, float]:
    ref, run = folder / "reference_data", folder / "run.zip"
    cost(timing.lexscore("change", "synth", texts, "--out", folder, "--seed", seed))
    cost(timing.lexscore("change", "measure", folder / "corpus", "--ref", ref, "--out", run))
    words = (ref / "change.test.data.txt").read_text(encoding="utf-8").split()
    bins = [
        Counter(path.read_text(encoding="utf-8").split()) for path in sorted((folder / "corpus").iterdir())
    ]
    counts = np.array([[count[word] for count in bins] for word in words])

    def upper_half(values: Array) -> Array:
        return np.eye(6)[np.where(values > np.median(values), 2, 0)]

    runs = {
        "PPMI": run,
        "total count": {"change": upper_half(counts.sum(axis=1))},
        "last bin over first": {"change": upper_half(counts[:, -1] / counts[:, 0])},
        "peak of the count's change": {"change": np.abs(np.diff(counts))},
    }
    return {name: lexscore.score(given, ref).scores["change_accuracy"] for name, given in runs.items()}


def control_trends(texts: Path, scratch: Path) -> None:
    for seed in SEEDS:
        control, page = scratch / f"control{seed}", scratch / "report.html"
        cost(timing.lexscore("change", "control", texts, "--out", control, "--seed", seed))
        cost(timing.lexscore("change", "report", texts, "--control", control, "--html", page))
        found = json.loads(page.with_suffix(".json").read_text(encoding="utf-8"))["control"]
        for name in ("genuine", "control") if seed == SEEDS[0] else ("control",):
            curve, trend = [point["value"] for point in found[name]], found[f"{name}_trend"]
            slope = stats.linregress(range(len(curve)), curve).slope
            print(
                f"{name}, seed {seed}: {min(curve):.3f} to {max(curve):.3f}, slope {slope:+.4f} a step, "
                f"Spearman {trend['rho']:.2f} (p = {trend['p']:.2f}); noise share {found['noise_share']:.1%}"
            )


def scaling(texts: Path, scratch: Path) -> None:
    larger = scratch / "tenfold"
    larger.mkdir()
    for path in texts.iterdir():
        text = path.read_text(encoding="utf-8")
        for copy in range(10):  # Each copy respells the long words, so that the vocabulary grows too.
            respelled = re.sub(r"\w{10,}", rf"\g<0>{'x' * copy}", text)
            (larger / f"{path.stem}-{copy}.txt").write_text(respelled, encoding="utf-8")
    commands = {}
    for size, corpus in (("1x", texts), ("10x", larger)):
        planted = scratch / f"synth{size}"
        for name, arguments in {
            "control": [corpus, "--out", scratch / f"shuffled{size}"],
            "synth": [corpus, "--out", planted],
            "measure": [
                planted / "corpus",
                "--ref",
                planted / "reference_data",
                "--out",
                scratch / "run.zip",
            ],
            "report": [corpus, "--html", scratch / "report.html"],
        }.items():
            commands[f"{name} {size}"] = timing.lexscore("change", name, *arguments)
    costs = interleaved(commands, rounds=1)
    for name in ("control", "synth", "measure", "report"):
        ratio(costs, f"{name} 10x", f"{name} 1x")


def main(scratch: Path) -> None:
    shutil.unpack_archive(timing.data() / "change" / "sotu.tar.xz", scratch, filter="data")
    texts = scratch / "sotu"
    results = [accuracies(texts, scratch / f"seed{seed}", seed) for seed in SEEDS]
    for name in results[0]:
        values = [round(result[name], 2) for result in results]
        print(f"{name}: mean accuracy {np.mean(values):.3f}, by seed {values}", flush=True)
    control_trends(texts, scratch)
    scaling(texts, scratch)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
