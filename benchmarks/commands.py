"""Every command against the last release. Run: python benchmarks/commands.py [PATTERN OF NAMES]"""

from __future__ import annotations

import re
import shlex
import sys
import tempfile
from pathlib import Path
from typing import Sequence

import numpy as np
import timing


def sparse_raters(path: Path, items: int = 5000, raters: int = 800, each: int = 10) -> Path:
    random = np.random.default_rng(0)
    rows = [
        f"a{item},b{item},w{rater},{np.clip(round(gold + random.normal()), 1, 7)}\n"
        for item, gold in enumerate(random.uniform(1, 7, items))
        for rater in random.choice(raters, each, replace=False)
    ]
    path.write_text("word1,word2,rater,rating\n" + "".join(rows))
    return path


def large_tables(scratch: Path, rows: int = 100_000) -> tuple[Path, Path]:
    """Of pairs with five raters, and a fifth as many items in context."""
    random = np.random.default_rng(0)
    ratings = (random.uniform(1, 5, (rows, 1)) + random.normal(size=(rows, 5))).round().clip(1, 5).astype(int)
    pairs = (f"a{n},b{n},{','.join(map(str, row))}\n" for n, row in enumerate(ratings.tolist()))
    (scratch / "pairs.csv").write_text("word1,word2,r1,r2,r3,r4,r5\n" + "".join(pairs))
    texts = (" ".join(f"w{word}" for word in row) for row in random.zipf(1.3, (rows // 5, 20)).tolist())
    items = (f's{n},"{text}, it says",{ratings[n].mean()}\n' for n, text in enumerate(texts))
    (scratch / "items.csv").write_text("id,text,score\n" + "".join(items))
    return scratch / "pairs.csv", scratch / "items.csv"


def commands(scratch: Path) -> dict[str, Sequence[object]]:
    data, speeches = timing.data(), timing.speeches(scratch)
    ref, runs = (
        ["--ref", data / "semeval2017" / "SemEval17-Task2"],
        sorted((data / "semeval2017" / "runs").iterdir()),
    )
    vectors, words = data / "vectors" / "multilingual-48.vec", scratch / "words.txt"
    text = (speeches / sorted(path.name for path in speeches.iterdir())[100]).read_text(encoding="utf-8")
    words.write_text("\n".join(list(dict.fromkeys(filter(str.isalpha, text.lower().split())))[:500]))
    two_words = scratch / "two-words.txt"
    two_words.write_text("power\nbank\n")
    measure, table = ["change", "measure", speeches], ["--table", scratch / "{}.csv"]
    made, (pairs, items) = scratch / "made-{}", large_tables(scratch)
    return {
        "--help": ["--help"],
        "check": ["check", runs[0], *ref],
        "score": ["score", runs[0], *ref, "--html", scratch / "{}.html"],
        "rank": ["rank", *runs, *ref, "--out", scratch / "rank-{}"],
        "predict": ["predict", vectors, *ref, "--out", scratch / "{}.zip"],
        "compare": ["compare", vectors, "--on", timing.ROOT / "examples" / "ratings.csv"],
        "new, 800 sparse raters": ["new", made, sparse_raters(scratch / "sparse.csv"), "--rater", "rater"],
        "new, 100,000 pairs": ["new", made, pairs],
        "bundle, 100,000 pairs": ["bundle", made / "competition.yaml"],
        "new, 20,000 items": ["new", made, items, "--id", "id", "--context", "text"],
        "bundle, 20,000 items": ["bundle", made / "competition.yaml"],
        "new": ["new", made, timing.ROOT / "examples" / "ratings.csv"],
        "bundle": ["bundle", made / "competition.yaml"],
        "change measure, two words": [*measure, "--bins", 3, "--words", two_words, *table],
        "change measure": [*measure, "--bins", 2, "--words", words, *table],
        "change measure --raw": [*measure, "--bins", 2, "--words", words, "--raw", *table],
        "change measure, svd": [*measure, "--bins", 2, "--words", words, "--model", "svd", *table],
        "change measure, skip-gram": [
            *measure,
            "--bins",
            2,
            "--words",
            words,
            "--model",
            "sgns",
            "--raw",
            *table,
        ],
        "change measure, whole vocabulary": [*measure, "--bins", 7, *table],
        "change report": ["change", "report", speeches, "--html", scratch / "report-{}.html"],
        "change control": ["change", "control", speeches, "--out", made],
        "change synth": ["change", "synth", speeches, "--seed", 1, "--out", made],
    }


def revision(scratch: Path, old: Sequence[object]) -> None:
    """From a correction to new bundles, which takes the release a second command."""
    (scratch / "fix.csv").write_text("gift,present,3.1\n")
    both = {}
    for name, lexscore in (
        ("revise", timing.lexscore()),
        ("revise and bundle, released", [*old, "-m", "lexscore"]),
    ):
        first, home = scratch / name / "first", scratch / name / "copy"
        timing.cost([*lexscore, "new", first / "t", timing.ROOT / "examples" / "ratings.csv"])
        steps = [["rm", "-rf", home], ["cp", "-R", first, home]]
        steps.append([*lexscore, "revise", home / "t", scratch / "fix.csv", "--absent", "keep"])
        if both:
            steps.append([*lexscore, "bundle", home / "t" / "competition.yaml"])
        both[name] = ["sh", "-c", " && ".join(shlex.join(map(str, step)) for step in steps)]
    timing.ratio(timing.interleaved(both, rounds=11), *both, target="1.1 at most")


def main(scratch: Path, only: str = "") -> None:
    old = timing.released(scratch)
    if re.search(only, "revise"):
        revision(scratch, old)
    for name, arguments in commands(scratch).items():
        both = timing.with_release(name, arguments, old)
        if scratch / "made-{}" in arguments:  # These commands never write over a folder.
            for key, version in zip(both, ("new", "old")):
                both[key] = ["sh", "-c", 'rm -rf "$0" && exec "$@"', scratch / f"made-{version}", *both[key]]
        if re.search(only, name):
            is_slow = "," in name or name.startswith("change")
            timing.ratio(
                timing.interleaved(both, rounds=7 if is_slow else 11),
                *both,
                target="1.1 at most",
            )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary), *sys.argv[1:])
