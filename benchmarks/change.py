"""`change` against a peer, and on 100 million words. Run: python benchmarks/change.py [LSCDETECTION PYTHON]

The arguments are a checkout of Garrafao/LSCDetection and an interpreter that runs it.
"""

from __future__ import annotations

import os
import re
import shlex
import sys
import tempfile
from pathlib import Path

import numpy as np
import timing
from timing import interleaved, ratio

from lexscore.change import ModelOptions
from lexscore.change.method import open_method
from lexscore.corpora import CorpusOptions


def two_bins(texts: Path, scratch: Path) -> tuple[list[Path], list[str]]:
    """A folder for each half, in the form that all tools read, and 500 frequent words that both have."""
    method = open_method([texts], CorpusOptions(bins=2), ModelOptions(), False, list)
    corpus, halves = method.corpus, [scratch / "early", scratch / "late"]
    assert corpus
    for number, half in enumerate(halves):
        sentences = corpus.text.tokens.each(np.flatnonzero(corpus.bin_of == number))
        half.mkdir()
        lines = (" ".join(corpus.text.words[n] for n in ids[:-1]) + "\n" for ids in sentences)
        (half / "all.txt").write_text("".join(lines), encoding="utf-8")
    return halves, method.commonest(2500, least=1)[::4][:500]


def peer_command(
    checkout: str, python: str, halves: list[Path], words: list[str], scratch: Path
) -> list[str]:
    (scratch / "pairs.tsv").write_text("".join(f"{word}\t{word}\n" for word in words), encoding="utf-8")
    a, b = scratch / "a", scratch / "b"
    steps = [
        *(["representations/count.py", half, f"{name}.count", 5] for half, name in zip(halves, (a, b))),
        *(["representations/ppmi.py", f"{name}.count", f"{name}.ppmi", 1, 0.75] for name in (a, b)),
        ["alignment/ci_align.py", f"{a}.ppmi", f"{b}.ppmi", a, b],
        ["measures/cd.py", "-s", scratch / "pairs.tsv", a, b, scratch / "distances"],
    ]
    commands = [["cd", checkout], *([python, *step] for step in steps)]
    return ["sh", "-c", " && ".join(shlex.join(map(str, command)) for command in commands)]


def against_others(texts: Path, scratch: Path) -> None:
    halves, words = two_bins(texts, scratch)
    (scratch / "words.txt").write_text("\n".join(words), encoding="utf-8")
    measure = ["change", "measure", *halves, "--words", scratch / "words.txt", "--out", scratch / "run.zip"]
    commands = {
        "measure --raw": timing.lexscore(*measure, "--raw"),
        "measure": timing.lexscore(*measure, "--table", scratch / "table.csv"),
    }
    if sys.argv[1:]:
        commands["LSCDetection"] = peer_command(sys.argv[1], sys.argv[2], halves, words, scratch)
    costs = interleaved(commands, rounds=5)
    if sys.argv[1:]:
        ratio(costs, "LSCDetection", "measure --raw", "30")


def cores(texts: Path, scratch: Path) -> None:
    measure = timing.lexscore("change", "measure", texts, "--bins", 7, "--table", scratch / "table.csv")
    first, second = sorted(os.sched_getaffinity(0))[:2]
    allowed = {"vocabulary, one core": first, "vocabulary, two cores": f"{first},{second}"}
    costs = interleaved(
        {name: ["taskset", "-c", cpus, *measure] for name, cpus in allowed.items()}, rounds=11
    )
    ratio(costs, *allowed, "1.6")


def scaling(texts: Path, scratch: Path) -> None:
    commands = {}
    for copies in (5, 50):  # Of two million words.
        larger = scratch / f"copies{copies}"
        larger.mkdir()
        for path in texts.iterdir():
            text = path.read_text(encoding="utf-8")
            for copy in range(copies):  # Each respells the long words, so that the vocabulary grows too.
                respelled = re.sub(r"\w{10,}", rf"\g<0>{'x' * copy}", text)
                (larger / f"{path.stem}-{copy}.txt").write_text(respelled, encoding="utf-8")
        for name, arguments in {
            "measure": ["--bins", 2, "--words", scratch / "words.txt", "--table", scratch / "table.csv"],
            "report": ["--html", scratch / "new.html"],
        }.items():
            commands[f"{name}, {2 * copies} million"] = timing.lexscore("change", name, larger, *arguments)
    costs = interleaved(commands, rounds=1)
    ratio(costs, "measure, 100 million", "measure, 10 million", "10 at most, in 1,024 MiB")
    ratio(costs, "report, 100 million", "report, 10 million")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        speeches = timing.speeches(Path(temporary))
        against_others(speeches, Path(temporary))
        cores(speeches, Path(temporary))
        scaling(speeches, Path(temporary))
